"""Passes over the rows of a data matrix, a block at a time, so that it is never copied whole."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dimred.arrays import Data, Matrix, Vector, dense, is_sparse
from dimred.parallel import map_blocks, sum_blocks

BLOCK_ENTRIES = 2**18
"""A block of this many numbers stays in a core's cache between one operation and the next."""
SPARSE_ROWS = 2048


def block_rows(width: int) -> int:
    """Rows per block: a multiple of what any BLAS kernel takes at once, so all rows are treated alike."""
    return 48 * int(np.clip(BLOCK_ENTRIES // (48 * width), 1, 64))


def spaced_rows(n: int, most: int) -> Any:
    """Up to `most` row numbers in order, drawn with a fixed seed, since a stride may hit a period."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))


def map_rows(function: Callable[[Matrix], Matrix], X: Data, columns: int, rows: int) -> Matrix:
    """`function` of dense blocks of X. The last is padded, so a row rounds the same in any batch."""
    result = np.empty((X.shape[0], columns), np.result_type(X.dtype, np.float32))

    def fill(part: slice) -> None:
        block = np.ascontiguousarray(dense(X[part]))
        size = len(block)
        result[part] = function(np.pad(block, ((0, rows - size), (0, 0)), "edge") if size < rows else block)[
            :size
        ]

    map_blocks(fill, X.shape[0], rows)
    return result


def column_means(X: Data) -> Vector:
    n, d = X.shape
    if is_sparse(X):
        return sum_blocks(lambda part: np.ones(part.stop - part.start) @ X[part], n, SPARSE_ROWS) / n
    # Differences from one row are small whatever the offset, and exactly zero in a constant column.
    first = np.asarray(X[0], np.result_type(X.dtype, np.float32))

    def total(part: slice) -> Vector:
        return (np.ones(part.stop - part.start, first.dtype) @ (X[part] - first)).astype(float)

    return first + sum_blocks(total, n, block_rows(d)) / n


def sum_of_squares(X: Data, mean: Vector) -> float:
    """Σ |x - mean|² over the rows."""

    def of_dense(part: slice) -> float:
        centred = X[part] - mean
        return float(np.vdot(centred, centred))

    def of_sparse(part: slice) -> float:
        block = X[part]
        zeros = block.shape[0] - np.bincount(block.indices, minlength=len(mean))
        stored = block.data - mean[block.indices]
        return float(stored @ stored + zeros @ mean**2)

    n, d = X.shape
    return sum_blocks(of_sparse, n, SPARSE_ROWS) if is_sparse(X) else sum_blocks(of_dense, n, block_rows(d))


def project(X: Data, mean: Vector, axes: Matrix) -> Matrix:
    """(X - mean) axesᵀ, as the type of X, worked out in the finer of the types of X and `axes`."""
    if is_sparse(X):
        weights, shift = np.ascontiguousarray(axes.T, float), axes @ mean
        result = np.empty((X.shape[0], len(axes)), np.result_type(X.dtype, np.float32))
        map_blocks(lambda part: np.copyto(result[part], X[part] @ weights - shift), X.shape[0], SPARSE_ROWS)
        return result
    dtype = np.result_type(X.dtype, axes.dtype)
    origin, weights = mean.astype(dtype), np.ascontiguousarray(axes.T, dtype)
    return map_rows(lambda block: (block - origin) @ weights, X, len(axes), block_rows(X.shape[1]))


def combine(Y: Matrix, axes: Matrix, mean: Vector) -> Matrix:
    """Y axes + mean: the way back from `project`."""
    return map_rows(lambda block: block @ axes + mean, Y, len(mean), block_rows(len(mean)))
