"""The top of the centred kernel's spectrum: exactly, from landmarks, or for the linear kernel by PCA."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from dimred.methods.kernel_pca.kernels import Kernel
from dimred.methods.kernel_pca.matrices import KernelMatrix, LandmarkColumns
from dimred.methods.linalg.axes import principal_axes, working_type
from dimred.methods.linalg.eigen import TOLERANCE, WIDTH, centred, inverse_root, lanczos_pays, top_eigenpairs
from dimred.methods.linalg.rows import project, spaced_rows
from dimred.numerics.arrays import Data, Indices, Matrix, Vector
from dimred.numerics.parallel import threads

CORNER = 8
ROUGH_ROWS, ROUGH_LANDMARKS, ROUGH_VECTORS, ROUGH_TOLERANCE = 6000, 600, 32, 0.1
"""From this many rows, Lanczos starts at a rough Nyström solution, which halves its passes."""
ROUGH_SHARE = 8
"""With many rows, Nyström itself starts at the solution for one block of rows in so many."""
PASSING, PASSING_FEATURES = 4, 100
"""After such a start a smooth kernel needs no more passes than these. With few features, computing its
values again in each is about as fast as storing them, and takes no memory."""
REDUNDANT = 30
"""A landmark this many rounding errors from the span of the others adds only noise."""


@dataclass(frozen=True)
class Solution:
    """scores = k(X, landmarks) coefficientsᵀ - offsets, with coefficients scaled as λ αᵀα = 1."""

    landmarks: Matrix
    rows: Indices | None
    """Which rows of X the landmarks are, if they are any."""
    coefficients: Matrix
    offsets: Vector
    scores: Matrix
    eigenvalues: Vector
    kernel_mean: float
    corner: Matrix
    """The first rows and columns of the centred kernel matrix."""


def exact(X: Data, kernel: Kernel, k: int, wanted: int, dtype: DTypeLike) -> Solution:
    """Lanczos on the kernel matrix, for k eigenvalues and the eigenvectors of the first `wanted`."""
    points, start = kernel.shifted(X), None
    n, d = points.shape
    if n >= ROUGH_ROWS and k <= ROUGH_VECTORS // 2 and dtype == np.float32:
        rows = spaced_rows(n, ROUGH_LANDMARKS)
        start = nystroem(X, kernel, ROUGH_VECTORS, 0, dtype, rows, ROUGH_TOLERANCE).scores.T
    K = KernelMatrix(kernel, points, dtype, PASSING if start is not None and d <= PASSING_FEATURES else 0)
    eigenvalues, vectors = top_eigenpairs(
        lambda V: centred(K.times(centred(V))), n, k, dtype, _tolerances(k, wanted, dtype), start
    )
    alphas, means = centred(vectors) * inverse_root(eigenvalues)[:, None], K.means
    corner = kernel(points[:CORNER], points[:CORNER]) - means[:CORNER] - means[:CORNER, None] + means.mean()
    scores = alphas.T * eigenvalues  # the centred kernel times α, since α is its eigenvector
    return Solution(points, np.arange(n), alphas, alphas @ means, scores, eigenvalues, means.mean(), corner)


def nystroem(
    X: Data, kernel: Kernel, k: int, wanted: int, dtype: DTypeLike, rows: Indices, tolerance: float = 0
) -> Solution:
    """PCA of the features φ(x) = k(x, landmarks) R⁻¹, where RᵀR is the landmarks' kernel matrix.

    φ(x) · φ(y) is Nyström's approximation of k(x, y). The features are never formed: Lanczos applies
    R⁻¹ to its few vectors instead, which saves the n m² operations that otherwise dominate.
    """
    from scipy.linalg import lapack, solve_triangular

    with threads():
        landmarks = kernel.shifted(X[rows])
        W = kernel(landmarks, landmarks)
        noise = REDUNDANT * float(np.spacing(np.ones((), dtype))) * W.diagonal().max()
        factor, pivots, m, _ = lapack.dpstrf(W.T, tol=noise, overwrite_a=True)
        R, kept = np.asfortranarray(factor[:m, :m]), pivots[:m] - 1
        landmarks, rows = landmarks[kept], rows[kept]

        def over_R(V: Matrix, transposed: bool = False) -> Matrix:
            """V R⁻¹, or V R⁻ᵀ."""
            return solve_triangular(R, V.T, trans=int(not transposed), check_finite=False).T

        columns = LandmarkColumns(X, kernel, kernel.right(landmarks, dtype))

        def scatter(every: int, V: Matrix) -> Matrix:
            return over_R(columns.times_scatter(over_R(V, transposed=True), every))

        start = None
        if columns.n >= 4 * ROUGH_SHARE * columns.rows and k <= WIDTH and lanczos_pays(m, WIDTH):
            start = top_eigenpairs(partial(scatter, ROUGH_SHARE), m, WIDTH, dtype, ROUGH_TOLERANCE**2)[1]
        tolerances = np.maximum(tolerance, _tolerances(k, wanted, dtype))
        eigenvalues, axes = top_eigenpairs(partial(scatter, 1), m, k, dtype, tolerances, start)
        coefficients = over_R(axes, transposed=True)
        mean_feature = over_R(columns.mean[None])[0]
        first = over_R(kernel(kernel.shifted(X[:CORNER]), landmarks)) - mean_feature
    scores, offsets = columns.scores(coefficients), coefficients @ columns.mean
    return Solution(
        landmarks,
        rows,
        coefficients,
        offsets,
        scores,
        eigenvalues,
        mean_feature @ mean_feature,
        first @ first.T,
    )


def linear(X: Data, kernel: Kernel, k: int) -> Solution:
    """The linear kernel's components are PCA's, so no n × n matrix is needed. The axes act as landmarks."""
    n, k = X.shape[0], min(k, *X.shape)
    axes = principal_axes(X, k, working_type(X))
    scores, first = project(X, axes.mean, axes.directions), kernel.shifted(X[:CORNER])
    eigenvalues = (n - 1) * axes.variances[:k]
    return Solution(axes.directions, None, np.eye(k), np.zeros(k), scores, eigenvalues, 0.0, first @ first.T)


def _tolerances(k: int, wanted: int, dtype: DTypeLike) -> Vector:
    """An eigenvalue alone is as exact at the square root of the residual that its eigenvector needs."""
    return TOLERANCE[np.dtype(dtype).name] ** np.where(np.arange(k) < wanted, 1, 0.5)
