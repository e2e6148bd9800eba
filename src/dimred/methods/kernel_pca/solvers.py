"""The top of the centred kernel's spectrum: exactly, from landmarks, or for the linear kernel by PCA."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from dimred.common.progress import advance
from dimred.methods.kernel_pca.kernels import Kernel
from dimred.methods.linalg.axes import principal_axes, working_type
from dimred.methods.linalg.eigen import inverse_root, top_eigenpairs
from dimred.methods.linalg.rows import block_rows, project
from dimred.numerics.arrays import Data, Matrix, Vector
from dimred.numerics.parallel import blocks, iter_blocks, map_blocks, sum_blocks, threads

CORNER = 8
TILE = 240
"""The side of a square of the kernel matrix that stays in cache while it is used twice,
and that OpenBLAS multiplies by a Lanczos block without repacking it."""
STORED_BYTES = 10**9
"""Kernel values against the landmarks are kept up to this size, and computed anew in each pass beyond it."""
REDUNDANT = 30
"""A landmark this many rounding errors from the span of the others adds only noise."""


@dataclass(frozen=True)
class Solution:
    """scores = k(X, landmarks) coefficientsᵀ - offsets, with coefficients scaled as λ αᵀα = 1."""

    landmarks: Matrix
    coefficients: Matrix
    offsets: Vector
    scores: Matrix
    eigenvalues: Vector
    kernel_mean: float
    corner: Matrix
    """The first rows and columns of the centred kernel matrix."""


def exact(X: Data, kernel: Kernel, k: int, dtype: DTypeLike) -> Solution:
    """Lanczos on the kernel matrix, of which only the upper triangle is stored, in strips of columns."""
    points = kernel.shifted(X)
    n, left, right = len(points), kernel.left(points, dtype), kernel.right(points, dtype)

    def strip(columns: slice) -> Matrix:
        values = np.empty((columns.stop, columns.stop - columns.start), dtype)
        for rows in blocks(columns.stop, TILE):
            kernel.between(left[rows], right[columns], out=values[rows])
        return values

    strips = map_blocks(strip, n, TILE)

    def times_kernel(V: Matrix) -> Matrix:
        vectors = np.ascontiguousarray(V.T, dtype)

        def term(columns: slice) -> Matrix:
            values, result = strips[columns.start // TILE], np.zeros_like(vectors)
            for rows in blocks(columns.stop, TILE):
                if rows != columns:
                    np.matmul(values[rows], vectors[columns], out=result[rows])
                result[columns] += values[rows].T @ vectors[rows]
            return result.astype(float, copy=False)

        return sum_blocks(term, n, TILE).T

    eigenvalues, vectors = top_eigenpairs(lambda V: _centre(times_kernel(_centre(V))), n, k, dtype)
    alphas = _centre(vectors) * inverse_root(eigenvalues)[:, None]
    means = times_kernel(np.full((1, n), 1 / n))[0]
    corner = strips[0][:CORNER, :CORNER] - means[:CORNER] - means[:CORNER, None] + means.mean()
    scores = alphas.T * eigenvalues  # the centred kernel times α, since α is its eigenvector
    return Solution(points, alphas, alphas @ means, scores, eigenvalues, means.mean(), corner)


def nystroem(X: Data, kernel: Kernel, k: int, dtype: DTypeLike, landmarks: Matrix) -> Solution:
    """PCA of the features φ(x) = k(x, landmarks) R⁻¹, where RᵀR is the landmarks' kernel matrix.

    φ(x) · φ(y) is Nyström's approximation of k(x, y). The features are never formed: Lanczos applies
    R⁻¹ to its few vectors instead, which saves the n m² operations that otherwise dominate.
    """
    from scipy.linalg import lapack, solve_triangular

    with threads():
        W = kernel(landmarks, landmarks)
        noise = REDUNDANT * float(np.spacing(np.ones((), dtype))) * W.diagonal().max()
        factor, pivots, m, _ = lapack.dpstrf(W.T, tol=noise, overwrite_a=True)
        R, landmarks = np.asfortranarray(factor[:m, :m]), landmarks[pivots[:m] - 1]

        def over_R(V: Matrix, transposed: bool = False) -> Matrix:
            """V R⁻¹, or V R⁻ᵀ."""
            return solve_triangular(R, V.T, trans=int(not transposed), check_finite=False).T

        columns = _LandmarkColumns(X, kernel, kernel.right(landmarks, dtype))
        eigenvalues, axes = top_eigenpairs(
            lambda V: over_R(columns.times_scatter(over_R(V, transposed=True))), m, k, dtype
        )
        coefficients = over_R(axes, transposed=True)
        mean_feature = over_R(columns.mean[None])[0]
        first = over_R(kernel(kernel.shifted(X[:CORNER]), landmarks)) - mean_feature
    scores, offsets = columns.scores(coefficients), coefficients @ columns.mean
    return Solution(
        landmarks, coefficients, offsets, scores, eigenvalues, mean_feature @ mean_feature, first @ first.T
    )


class _LandmarkColumns:
    """C = k(X, landmarks) less its column means, in blocks of rows."""

    def __init__(self, X: Data, kernel: Kernel, right: Matrix):
        self.X, self.kernel, self.right, self.n = X, kernel, right, X.shape[0]
        self.rows = 8 * block_rows(max(right.shape))
        self.stored: list[Matrix] = []
        total = np.zeros(len(right))
        for index, (values, sums) in enumerate(iter_blocks(self._with_sums, self.n, self.rows)):
            advance("kernel", index * self.rows + len(values), self.n)
            total += sums
            if (index + 1) * self.rows * values[0].nbytes <= STORED_BYTES:
                self.stored.append(values)
        self.mean = total / self.n

    def _values(self, rows: slice) -> Matrix:
        if rows.start < len(self.stored) * self.rows:
            return self.stored[rows.start // self.rows]
        left = self.kernel.left(self.kernel.shifted(self.X[rows]), self.right.dtype)
        return self.kernel.between(left, self.right)

    def _with_sums(self, rows: slice) -> tuple[Matrix, Vector]:
        values = self._values(rows)
        return values, values.sum(axis=0, dtype=float)

    def scores(self, V: Matrix) -> Matrix:
        """C Vᵀ."""
        vectors = V.T.astype(self.right.dtype)
        products = map_blocks(lambda rows: self._values(rows) @ vectors, self.n, self.rows)
        return np.concatenate(products) - self.mean @ vectors

    def times_scatter(self, V: Matrix) -> Matrix:
        """V CᵀC."""
        vectors = np.ascontiguousarray(V.T, self.right.dtype)
        shift = (self.mean @ vectors).astype(vectors.dtype)

        def term(rows: slice) -> Matrix:
            values = self._values(rows)
            scores = values @ vectors - shift
            return scores.T @ values - np.outer(scores.sum(axis=0, dtype=float), self.mean)

        return sum_blocks(term, self.n, self.rows)


def linear(X: Data, kernel: Kernel, k: int) -> Solution:
    """The linear kernel's components are PCA's, so no n × n matrix is needed. The axes act as landmarks."""
    n, k = X.shape[0], min(k, *X.shape)
    axes = principal_axes(X, k, working_type(X))
    scores, first = project(X, axes.mean, axes.directions), kernel.shifted(X[:CORNER])
    eigenvalues = (n - 1) * axes.variances[:k]
    return Solution(axes.directions, np.eye(k), np.zeros(k), scores, eigenvalues, 0.0, first @ first.T)


def _centre(V: Matrix) -> Matrix:
    return V - V.mean(axis=1, keepdims=True)
