"""The "new method" of this study: metric MDS in which short distances count more."""

import numpy as np
from scipy.spatial.distance import cdist


class WeightedMDS:
    """Minimize the sum of (d - δ)² / d**power over all pairs by majorization (SMACOF), from a PCA start.

    d is a pair's distance in the data and δ in the map. Power 0 is plain metric MDS, and 1 is Sammon's map.
    """

    def __init__(self, n_components=2, power=2.0, max_iter=100, tol=1e-4):
        self.n_components, self.power, self.max_iter, self.tol = n_components, power, max_iter, tol

    def fit_transform(self, X):
        X = X - X.mean(axis=0, dtype=float)
        distances = cdist(X, X)
        distances /= distances.mean()
        weights = np.maximum(distances, 0.01) ** -self.power  # duplicate rows must not get infinite weight
        np.fill_diagonal(weights, 0)
        inverse = np.linalg.inv(_laplacian(weights) + 1)  # adding 1 fixes the map's centre at the origin
        Y = X @ np.linalg.svd(X, full_matrices=False)[2][: self.n_components].T
        losses = [np.inf]
        for _ in range(self.max_iter):
            mapped = cdist(Y, Y)
            losses.append((weights * (distances - mapped) ** 2).sum() / (weights * distances**2).sum())
            if losses[-2] - losses[-1] < self.tol * losses[-1]:
                break
            Y = inverse @ (_laplacian(weights * distances / np.maximum(mapped, 1e-12)) @ Y)
        self.facts_ = {"loss": losses[-1], "iterations": len(losses) - 1}
        return Y


def _laplacian(weights):
    return np.diag(weights.sum(axis=1)) - weights
