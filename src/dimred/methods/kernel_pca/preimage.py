"""Pre-images: a ridge regression from the scores back to the data, after Bakır et al. (2004)."""

from dataclasses import dataclass

import numpy as np

from dimred.methods.kernel_pca.kernels import Kernel, median_distance
from dimred.methods.linalg.eigen import all_eigenpairs
from dimred.methods.linalg.rows import block_rows, column_means, map_rows, spaced_rows, square_norms
from dimred.numerics.arrays import Data, Matrix, Vector, dense
from dimred.numerics.parallel import sum_blocks

CENTRES = 200
"""Gaussian bumps in the regression. More follow a finer shape, at a cost that grows with their square."""
RIDGES = np.logspace(-10, 0, 21)
"""The penalties tried, as shares of the features' largest eigenvalue."""


@dataclass(frozen=True)
class Preimage:
    """x = (y / width, exp(-|y - centres|² / 2 width²)) weights + intercept."""

    centres: Matrix
    width: float
    weights: Matrix
    intercept: Vector

    def __call__(self, Y: Matrix) -> Matrix:
        def of_block(block: Matrix) -> Matrix:
            return _features(block, self.centres, self.width) @ self.weights + self.intercept

        return map_rows(of_block, Y, len(self.intercept), block_rows(max(self.weights.shape)))


def _features(Y: Matrix, centres: Matrix, width: float) -> Matrix:
    return np.hstack([Y.astype(float) / width, Kernel("rbf", np.zeros(Y.shape[1]), width)(Y, centres)])


def fit_preimage(Y: Matrix, X: Data) -> tuple[Preimage, float]:
    """The regression, and its squared error as a share of the sum of squares of X.

    Generalised cross-validation picks the penalty, so small data is not merely interpolated.
    """
    n, mean = len(Y), column_means(X)
    total = float(square_norms(X, mean).sum())
    centres = Y[spaced_rows(n, min(CENTRES, n // 2 + 1))].astype(float)
    width = max(
        median_distance(centres) / 2, float(Y.std(dtype=float)) / 100
    )  # copies of a row differ by rounding

    def moments(rows: slice) -> Matrix:
        F = _features(Y[rows], centres, width)
        return np.hstack([F.sum(axis=0)[:, None], F.T @ F, F.T @ (dense(X[rows]) - mean)])

    sums = sum_blocks(moments, n, max(384, block_rows(len(mean) + CENTRES)))
    feature_mean, (square, cross) = sums[:, 0] / n, np.hsplit(sums[:, 1:], [len(sums)])
    values, vectors = all_eigenpairs(square - n * np.outer(feature_mean, feature_mean))
    values, vectors = values[values > 0], vectors[values > 0]
    targets = vectors @ cross
    kept = values / (values + RIDGES[:, None] * values[0])
    errors = np.maximum(0, total - (kept * (2 - kept)) @ (np.square(targets).sum(axis=1) / values))
    best = np.argmin(errors / np.maximum(n - 1 - kept.sum(axis=1), 1e-9) ** 2)
    weights = (vectors.T * kept[best] / values) @ targets
    return Preimage(centres, width, weights, mean - feature_mean @ weights), float(errors[best] / total)
