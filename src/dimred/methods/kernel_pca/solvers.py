"""The top of the centred kernel's spectrum: exactly, from landmarks, or for the linear kernel by PCA."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from dimred.methods.kernel_pca.kernels import Kernel
from dimred.methods.kernel_pca.matrices import Features, KernelMatrix
from dimred.methods.kernel_pca.refinement import refine
from dimred.methods.linalg.axes import principal_axes, working_type
from dimred.methods.linalg.eigen import TOLERANCE, WIDTH, centred, inverse_root, lanczos_pays, top_eigenpairs
from dimred.methods.linalg.rows import project, spaced_rows
from dimred.numerics.arrays import Data, Indices, Matrix, Vector

CORNER = 8
REFINED_ROWS, REFINED_EIGENVALUES, REFINED_LANDMARKS = 6000, 26, 700
"""From this many rows, up to this many eigenvalues come from refining Nyström's approximation."""
RECOMPUTED_FEATURES = 100
"""Up to this many features, computing the kernel twice is about as fast as storing it."""
ROUGH_SHARE, ROUGH_TOLERANCE = 8, 0.01
"""With many rows, Nyström's method starts at the solution for one block of rows in so many."""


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
    """k eigenvalues of the centred kernel matrix, and the eigenvectors of the first `wanted`."""
    points, tolerances = kernel.shifted(X), _tolerances(k, wanted, dtype)
    n, d = points.shape
    K = KernelMatrix(kernel, points, dtype, keep=d > RECOMPUTED_FEATURES)
    if n >= REFINED_ROWS and k <= REFINED_EIGENVALUES and dtype == np.float32:
        features = Features(X, kernel, spaced_rows(n, REFINED_LANDMARKS), dtype)
        eigenvalues, vectors = refine(K, features, tolerances)
    else:
        eigenvalues, vectors = K.eigenpairs(tolerances)
    alphas, means = centred(vectors) * inverse_root(eigenvalues)[:, None], K.means
    corner = kernel(points[:CORNER], points[:CORNER]) - means[:CORNER] - means[:CORNER, None] + means.mean()
    scores = alphas.T * eigenvalues  # the centred kernel times α, since α is its eigenvector
    return Solution(points, np.arange(n), alphas, alphas @ means, scores, eigenvalues, means.mean(), corner)


def nystroem(X: Data, kernel: Kernel, k: int, wanted: int, dtype: DTypeLike, rows: Indices) -> Solution:
    """PCA of Nyström's features for the landmarks in these rows."""
    features = Features(X, kernel, rows, dtype)
    columns, m, start = features.columns, features.size, None
    if columns.n >= 4 * ROUGH_SHARE * columns.rows and k <= WIDTH and lanczos_pays(m, WIDTH):
        rough = partial(features.times_scatter, every=ROUGH_SHARE)
        start = top_eigenpairs(rough, m, WIDTH, dtype, ROUGH_TOLERANCE)[1]
    tolerances = _tolerances(k, wanted, dtype)
    eigenvalues, axes = top_eigenpairs(features.times_scatter, m, k, dtype, tolerances, start)
    coefficients = features.over_R(axes, transposed=True)
    mean_feature = features.over_R(columns.mean[None])[0]
    first = features.over_R(kernel(kernel.shifted(X[:CORNER]), features.landmarks)) - mean_feature
    return Solution(
        features.landmarks,
        features.rows,
        coefficients,
        coefficients @ columns.mean,
        columns.scores(coefficients),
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
