"""Passes over the rows of a data matrix, a block at a time, so that it is never copied whole."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from dimred.common.errors import Impossible
from dimred.methods.linalg.products import KERNEL_ROWS, times
from dimred.numerics.arrays import Data, Indices, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks, sum_blocks

BLOCK_ENTRIES = 2**18
"""A block of this many numbers stays in a core's cache between one operation and the next."""
SPARSE_ROWS = 2048
SHORT_ROW, JOINED_ROWS = 128, 16
DENSE_BYTES = 10**9
"""The most that a method makes dense of sparse data."""


def float_type(X: Data) -> np.dtype:
    return np.result_type(X.dtype, np.float32)


def block_rows(width: int, multiple: int = KERNEL_ROWS) -> int:
    return multiple * int(np.clip(BLOCK_ENTRIES // (multiple * width), 1, 3072 // multiple))


def spaced_rows(n: int, most: int) -> Indices:
    """Up to `most` row numbers in order, drawn with a fixed seed, since a stride may hit a period."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))


def check_dense(X: Data, rows: int, remedy: str) -> None:
    """Refuse to make so many rows of sparse data dense, if they are too many."""
    if is_sparse(X) and (size := 8 * rows * X.shape[1]) > DENSE_BYTES:
        raise Impossible(f"This needs {size / 1e9:.1f} GB of the sparse data in dense form. {remedy}")


def subtract(block: Matrix, origin: Vector) -> Matrix:
    """block - origin. NumPy is slow on short rows, so these are joined."""
    if len(origin) > SHORT_ROW or len(block) % JOINED_ROWS or not block.flags.c_contiguous:
        return block - origin
    joined = block.reshape(-1, JOINED_ROWS * len(origin))
    return (joined - origin[None].repeat(JOINED_ROWS, axis=0).ravel()).reshape(block.shape)


def map_rows(
    function: Callable[[Matrix], Matrix], X: Data, columns: int, rows: int, dtype: DTypeLike | None = None
) -> Matrix:
    """`function` of dense blocks of X."""
    return _fill_rows(lambda block, out: np.copyto(out, function(block)), X, columns, rows, dtype)


def _fill_rows(
    write: Callable[[Matrix, Matrix], object], X: Data, columns: int, rows: int, dtype: DTypeLike | None
) -> Matrix:
    """`write(block, out)` for blocks of X. The last is padded, so a row rounds the same in any batch."""
    result = np.empty((X.shape[0], columns), dtype or float_type(X))

    def fill(part: slice) -> None:
        block = np.ascontiguousarray(dense(X[part]))
        if len(block) == rows:
            write(block, result[part])
            return
        out = np.empty((rows, columns), result.dtype)
        write(np.pad(block, ((0, rows - len(block)), (0, 0)), "edge"), out)
        result[part] = out[: len(block)]

    map_blocks(fill, X.shape[0], rows)
    return result


def column_means(X: Data) -> Vector:
    """Exact for a constant column, and as good at any offset."""
    n, d = X.shape
    first = dense(X[:1])[0].astype(float_type(X))
    if is_sparse(X):
        entries = max(BLOCK_ENTRIES, 8 * d)
        mean = sum_blocks(lambda part: np.bincount(X.indices[part], X.data[part], d), X.nnz, entries) / n
        return np.where(np.isclose(mean, first, rtol=1e-13, atol=0), first, mean)

    def total(part: slice) -> Vector:
        return (np.ones(part.stop - part.start, first.dtype) @ subtract(X[part], first)).astype(float)

    return first + sum_blocks(total, n, block_rows(d, 4)) / n


def square_norms(X: Data, origin: Vector) -> Vector:
    """|x - origin|² of each row."""

    def of_dense(part: slice) -> Vector:
        shifted = subtract(X[part], origin)
        return np.einsum("ij,ij->i", shifted, shifted)

    def of_sparse(part: slice) -> Vector:
        terms = X[part].astype(float)
        terms.data *= terms.data - 2 * origin[terms.indices]
        return terms @ np.ones(d) + origin @ origin

    n, d = X.shape
    work, rows = (of_sparse, SPARSE_ROWS) if is_sparse(X) else (of_dense, block_rows(d, 1))
    return np.concatenate(map_blocks(work, n, rows))


def project(X: Data, mean: Vector, axes: Matrix, dtype: DTypeLike | None = None) -> Matrix:
    """(X - mean) axesᵀ as `dtype`, by default that of X, and worked out in that of `axes` if it is finer."""
    if is_sparse(X) and X.dtype == axes.dtype == np.float32 and dtype is None:
        from dimred.methods.linalg.sparse_scatter import project_sparse

        return project_sparse(X, mean, axes)
    if is_sparse(X):
        weights, shift = np.ascontiguousarray(axes.T, float), axes @ mean
        result = np.empty((X.shape[0], len(axes)), dtype or float_type(X))
        map_blocks(lambda part: np.copyto(result[part], X[part] @ weights - shift), X.shape[0], SPARSE_ROWS)
        return result
    finer = np.result_type(dtype or X.dtype, axes.dtype)
    origin, weights = mean.astype(finer), np.ascontiguousarray(axes.T, finer)

    def write(block: Matrix, out: Matrix) -> None:
        times(subtract(block.astype(finer, copy=False), origin), weights, out)

    return _fill_rows(write, X, len(axes), block_rows(X.shape[1]), dtype)


def combine(Y: Matrix, axes: Matrix, mean: Vector) -> Matrix:
    """Y axes + mean: the way back from `project`."""
    return map_rows(lambda block: block @ axes + mean, Y, len(mean), block_rows(len(mean)))
