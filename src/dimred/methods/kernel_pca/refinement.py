"""Exact eigenvectors of a smooth kernel in a few passes over its matrix.

Nyström's approximation ΦΦᵀ gives vectors V. A pass finds V K, which shows how good they are. It also gives
new features, with which the approximation is exact on V, as it is on the landmarks. The next V is then
typically a hundred times better.
"""

import numpy as np

from dimred.methods.kernel_pca.matrices import Features, KernelMatrix
from dimred.methods.linalg.eigen import all_eigenpairs, centred, inverse_root, orthonormal, top_eigenpairs
from dimred.numerics.arrays import Matrix, Vector

SPARE_VECTORS = 6
"""Beyond the wanted ones. They keep the last of those apart from its neighbours in the spectrum."""
FIRST_TOLERANCE = 1e-3
"""The landmarks alone are seldom more accurate than this, so their eigenvectors need not be."""
MOST_EXCESS, LEAST_GAIN = 1000, 4
"""Lanczos takes over if the errors start at so many times the tolerance, or shrink by less in a pass."""
LANCZOS_VECTORS, LANCZOS_TOLERANCE = 32, 0.1
"""The width and the accuracy of its start."""


def refine(K: KernelMatrix, features: Features, tolerances: Vector) -> tuple[Vector, Matrix]:
    """The top eigenpairs of the centred K, with |v K - λ v| ≤ tolerance · λ."""
    k, spare, limit = len(tolerances), np.ones(SPARE_VECTORS), MOST_EXCESS
    if features.size < k + SPARE_VECTORS:
        return K.eigenpairs(tolerances)
    approximation = _Approximation(features)
    V = approximation.eigenvectors(np.r_[np.maximum(tolerances, FIRST_TOLERANCE), spare])
    while True:
        V = orthonormal(centred(V), V[:0])
        product = K.times(V)
        projected = product @ V.T
        values, ritz = all_eigenpairs(projected)
        V, product = ritz @ V, ritz @ product
        if _largest_missed_group(K, features) > values[k - 1]:
            return K.eigenpairs(tolerances)
        errors = np.linalg.norm(centred(product[:k]) - values[:k, None] * V[:k], axis=1)
        # Only rounding makes `projected` asymmetric, and no residual can get below that noise.
        rounding = np.sqrt(V.shape[1]) * np.std(projected - projected.T)
        excess = np.max(errors / (tolerances * values[:k] + rounding))
        if excess <= 1 or limit <= excess <= 2:  # to stall so close is rounding, which Lanczos would share
            return values[:k], V[:k]
        start = approximation.extend(V, product)
        if not excess < limit:
            rough = np.full(min(LANCZOS_VECTORS, features.size), LANCZOS_TOLERANCE)
            return K.eigenpairs(tolerances, approximation.eigenvectors(rough, start))
        V, limit = approximation.eigenvectors(np.r_[tolerances / 3, spare], start), excess / LEAST_GAIN


def _largest_missed_group(K: KernelMatrix, features: Features) -> float:
    """The most that the landmarks miss of a row's sum.

    A tight group of so many samples, with no landmark near it, has an eigenvalue of about that size.
    """
    mean = features.over_R(features.columns.mean[None])
    return len(K.means) * float(np.max(K.means - features.scores(mean) - np.vdot(mean, mean)))


class _Approximation:
    """The landmarks' features Φ, followed by those that passes have added."""

    def __init__(self, features: Features):
        self.features = features
        self.added, self.overlaps = np.empty((0, features.columns.n)), np.empty((0, features.size))

    def _scores(self, axes: Matrix) -> Matrix:
        old, new = np.hsplit(axes, [self.features.size])
        return self.features.scores(old) + new @ self.added

    def eigenvectors(self, tolerances: Vector, start: Matrix | None = None) -> Matrix:
        square = self.added @ self.added.T

        def times_scatter(axes: Matrix) -> Matrix:
            old, new = np.hsplit(axes, [self.features.size])
            return np.hstack(
                [self.features.times_scatter(old) + new @ self.overlaps, old @ self.overlaps.T + new @ square]
            )

        size = self.features.size + len(self.added)
        return self._scores(top_eigenpairs(times_scatter, size, len(tolerances), float, tolerances, start)[1])

    def extend(self, V: Matrix, product: Matrix) -> Matrix:
        """Become exact on V, given V K, by a block step of Cholesky's method. Returns V's new axes."""
        features = self.features
        axes = np.hstack([features.over_R(product[:, features.rows]), V @ self.added.T])
        missed = centred(product) - self._scores(axes)
        values, vectors = all_eigenpairs(missed @ V.T)
        noise = np.finfo(np.float32).eps * np.vdot(product[0], V[0])
        new = (vectors * inverse_root(values + noise)[:, None]) @ missed
        self.added = np.vstack([self.added, new])
        self.overlaps = np.vstack([self.overlaps, features.over_R(features.columns.transposed_times(new))])
        return np.hstack([axes, V @ new.T])
