"""Kernel PCA of a given kernel matrix, which need not be positive semi-definite."""

from dataclasses import dataclass

import numpy as np

from dimred.common.errors import Impossible
from dimred.methods.base import Fit
from dimred.methods.linalg.eigen import centred_eigenpairs, inverse_root
from dimred.methods.linalg.rows import column_means, project, spaced_rows
from dimred.numerics.arrays import Matrix, Vector

ROUNDING = 30
"""Eigenvalues within this many rounding errors of the matrix's norm count as zero."""


@dataclass(frozen=True)
class Model:
    means: Vector
    coefficients: Matrix
    eigenvalues: Vector

    def transform(self, K: Matrix) -> Matrix:
        """From each new row's kernel values with all training rows."""
        return project(K, self.means, self.coefficients)


def fit(K: Matrix, k: int) -> Fit[Model]:
    _check(K)
    dtype, K = K.dtype, K.astype(float, copy=False)
    shift = float(np.linalg.norm(K))
    values, vectors = centred_eigenpairs(K, k, shift)
    values[values <= ROUNDING * np.finfo(dtype).eps * shift] = 0
    if values[0] == 0:
        raise Impossible(
            "The centred kernel has no positive eigenvalue. It must hold similarities that vary."
        )
    alphas = vectors * inverse_root(values)[:, None]
    embedding = np.ascontiguousarray(alphas.T * values, dtype)
    return Fit(embedding, Model(column_means(K), alphas, values), {"solver": "exact"})


def _check(K: Matrix) -> None:
    if K.shape[0] != K.shape[1]:
        raise Impossible(f"A precomputed kernel must be a square matrix, but its shape is {K.shape}.")
    if not np.isfinite(K.sum(dtype=float)):
        raise Impossible(
            "The kernel has values that are not finite. Check its parameters, or scale the data."
        )
    rows = spaced_rows(len(K), 100)
    if np.abs(K[rows] - K[:, rows].T).max() > 1e-4 * np.abs(K[rows]).max():
        raise Impossible("The kernel matrix is not symmetric. Pass (K + K.T) / 2 if that is what you mean.")
