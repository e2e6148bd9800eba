"""The principal axes of a data matrix of any shape, without a centred or dense copy of it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from dimred.common.errors import Impossible
from dimred.methods.base import Cost
from dimred.methods.linalg.eigen import (
    WIDTH,
    Operator,
    all_eigenpairs,
    check_size,
    lanczos_pays,
    matrix_operator,
    signs,
    top_eigenpairs,
)
from dimred.methods.linalg.products import column_products
from dimred.methods.linalg.rows import (
    SPARSE_ROWS,
    block_rows,
    column_means,
    float_type,
    spaced_rows,
    square_norms,
    subtract,
)
from dimred.numerics.arrays import Data, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks, sum_blocks

DENSE_SIDE, SPARSE_SIDE = 2500, 1200
"""Up to this shorter side, forming the scatter or Gram matrix is quicker than many passes over the data."""
COMPILED_SIDE, COMPILED_WORK = 4000, 10**10
"""Tall float32 sparse data of up to this many features has its scatter matrix formed by a compiled kernel,
if dense products would take more multiplications than these."""
DEPTH = 2048
"""Rows per term of a scatter matrix: enough that adding up the terms costs little beside the products."""
ORIGIN_ROWS = 256
"""The mean of so many rows is close enough to that of all to take sums of squares about it."""
SMALL_WORK = 10**9
"""Below this many multiplications, float64 costs nothing that one would notice."""
ILL_CONDITIONED = 1e-4
"""Axes from the Gram matrix with less than this share of the top variance need orthogonalising again."""


@dataclass(frozen=True)
class Axes:
    mean: Vector
    directions: Matrix
    """Orthonormal rows, each with its largest entry positive."""
    variances: Vector
    """Falling; at least as many as there are directions."""
    total: float
    scores: Matrix | None
    """The rows' coordinates, where they came with the axes."""


def check_samples(n: int) -> None:
    if n < 2:
        raise Impossible(f"Variance needs at least 2 samples, but the data has {n} sample.")


def check_components(k: float, n: int, d: int) -> None:
    check_samples(n)
    if k > min(n, d):
        limit = f"{d} feature(s)" if d <= n else f"{n} samples"
        raise Impossible(f"k = {k} is more than the data's {limit}. Use k of at most {min(n, d)}.")


def check_variance(total: float) -> float:
    if not 0 < total < np.inf:
        raise Impossible("All rows are equal." if total <= 0 else "The variance overflows. Rescale the data.")
    return total


def principal_cost(n: int, d: int, k: float) -> Cost:
    side = min(n, d, max(DENSE_SIDE, 8 * k))
    k = k if k >= 1 else side
    basis = (3 * k + 400) * d if side < min(n, d) else 0
    numbers = 6 * side**2 + 2 * DEPTH * side + k * (n + 4 * d) + basis
    return Cost(megabytes=10 + 8e-6 * numbers, seconds=n * d * (2e-9 + 4e-11 * side) + 3e-10 * side**3)


def working_type(X: Data) -> DTypeLike:
    """float32 for large float32 data, unless its offset or its scale would use up the digits."""
    n, d = X.shape
    if X.dtype != np.float32 or n * d * min(n, d) < SMALL_WORK:
        return np.float64
    sample = dense(X[spaced_rows(n, 32)]).astype(float)
    spread, offset = np.linalg.norm(sample.std(axis=0)), np.linalg.norm(sample.mean(axis=0))
    most_offset = 2 if is_sparse(X) else 30  # sparse data is centred only after it is multiplied
    return np.float32 if max(1e-12, offset / most_offset) < spread < 1e12 else np.float64


def principal_axes(X: Data, k: int | float, dtype: DTypeLike, tolerance: float = 0) -> Axes:
    """The first k axes or, for k < 1, the fewest that hold this share of the variance."""
    n, d = X.shape
    side = min(n, d)
    direct = side <= (SPARSE_SIDE if is_sparse(X) else DENSE_SIDE) or not lanczos_pays(side, int(k))
    direct = direct or _compiled_scatter_pays(X, dtype)
    if direct:
        check_size(side, int(k))
        mean, matrix = _gram(X, dtype) if n < d else _scatter(X, dtype)
        total, solve = float(np.trace(matrix)), partial(_of_matrix, matrix, dtype, tolerance)
    else:
        mean = column_means(X)
        total = float(square_norms(X, mean).sum())
        solve = partial(
            top_eigenpairs, _scatter_operator(X, mean, dtype), d, dtype=dtype, tolerance=tolerance
        )
    check_variance(total)

    values, vectors = solve(max(int(k), WIDTH))
    if k < 1:
        wanted = k * total * (1 - 1e-12)
        while values.sum() < wanted and values[-1] > 0 and len(values) < side:
            # No later axis holds more than the last one found, which bounds how many are missing.
            missing = int((wanted - values.sum()) / values[-1])
            values, vectors = solve(min(side, len(values) + max(len(values), missing)))
        k = int(min(np.count_nonzero(values), 1 + np.searchsorted(np.cumsum(values), wanted)))
    k = int(k)
    directions, scores = vectors[:k], None
    if direct and n < d:
        directions, scores = _from_gram(X, mean.astype(dtype), vectors[:k], values[:k])
    flips = signs(directions)
    scores = None if scores is None else np.ascontiguousarray(scores * flips, float_type(X))
    directions = np.ascontiguousarray(directions * flips[:, None], dtype)
    return Axes(mean, directions, values / (n - 1), total / (n - 1), scores)


def _of_matrix(matrix: Matrix, dtype: DTypeLike, tolerance: float, k: int) -> tuple[Vector, Matrix]:
    if lanczos_pays(len(matrix), 3 * k // 2):  # it must gain more here, as the matrix is already there
        return top_eigenpairs(matrix_operator(matrix), len(matrix), k, dtype, tolerance)
    return all_eigenpairs(matrix)


def _compiled_scatter_pays(X: Data, dtype: DTypeLike) -> bool:
    n, d = X.shape
    return is_sparse(X) and dtype == np.float32 and d <= min(n, COMPILED_SIDE) and n * d * d > COMPILED_WORK


def _scatter(X: Data, dtype: DTypeLike) -> tuple[Vector, Matrix]:
    """The mean and the scatter matrix about it."""
    n, d = X.shape
    if _compiled_scatter_pays(X, dtype):
        from dimred.methods.linalg.sparse_scatter import scatter_matrix

        mean = column_means(X)
        return mean, scatter_matrix(X, mean)
    sample = dense(X[spaced_rows(n, ORIGIN_ROWS)])
    origin = column_means(sample).astype(dtype)
    centred = np.all(2 * np.abs(origin) <= np.abs(sample - origin).mean(axis=0))  # zero is as good an origin

    def term(rows: slice) -> Matrix:
        block, moments = dense(X[rows]), np.empty((d + 1, d))
        shifted = (
            block.astype(np.result_type(block, dtype), copy=False) if centred else subtract(block, origin)
        )
        moments[:d], moments[d] = column_products(shifted), np.ones(len(shifted), shifted.dtype) @ shifted
        return moments

    moments = sum_blocks(term, n, max(DEPTH, block_rows(d)))
    rest = moments[d] / n
    return rest if centred else origin + rest, moments[:d] - n * np.outer(rest, rest)


def _gram(X: Data, dtype: DTypeLike) -> tuple[Vector, Matrix]:
    """The mean, and the products of all pairs of centred rows."""
    mean = column_means(X)
    origin = mean.astype(dtype)

    def term(columns: slice) -> Matrix:
        centred = dense(X[:, columns]) - origin[columns]
        return (centred @ centred.T).astype(float, copy=False)

    return mean, sum_blocks(term, X.shape[1], DEPTH)


def _from_gram(X: Data, origin: Vector, vectors: Matrix, values: Vector) -> tuple[Matrix, Matrix | None]:
    """An eigenvector u of the Gram matrix gives the axis u (X - mean) / √λ, and the scores u √λ."""
    U = vectors.astype(origin.dtype)
    # Centring afterwards saves a copy. Unlike in a Gram matrix, it loses no more than X's own rounding.
    parts = map_blocks(lambda part: U @ dense(X[:, part]), X.shape[1], DEPTH // 4)
    axes = np.concatenate(parts, axis=1) - np.outer(U.sum(axis=1), origin)
    if values[-1] < ILL_CONDITIONED * values[0]:
        return np.linalg.qr(axes.T).Q.T, None
    return axes / np.linalg.norm(axes, axis=1, keepdims=True), vectors.T * np.sqrt(values)


def _scatter_operator(X: Data, mean: Vector, dtype: DTypeLike) -> Operator:
    if is_sparse(X) and dtype == np.float32:
        from dimred.methods.linalg.sparse_scatter import scatter_product

        return partial(scatter_product, X, mean)
    origin = mean.astype(dtype)

    def of_dense(V: Matrix, rows: slice) -> Matrix:
        centred = X[rows] - origin
        return ((V @ centred.T) @ centred).astype(float, copy=False)

    def of_sparse(V: Matrix, rows: slice) -> Matrix:
        block = X[rows]
        scores = block @ V.T - V @ mean
        return (block.T @ scores).T - np.outer(scores.sum(axis=0), mean)

    term, size = (of_sparse, SPARSE_ROWS) if is_sparse(X) else (of_dense, 4 * block_rows(X.shape[1]))
    return lambda V: sum_blocks(partial(term, V.astype(dtype)), X.shape[0], size)
