"""Contrasts G: measures of how far a source of unit variance is from Gaussian.

The iteration needs only g = G′ and the sum of g′ over the samples.
"""

from collections.abc import Callable

import numpy as np

from dimred.arrays import Matrix, Vector

Contrast = Callable[[Matrix], tuple[Matrix, Vector]]
"""y ↦ g(y), Σ g′(y), with a column per source."""


def logcosh(y: Matrix) -> tuple[Matrix, Vector]:
    """G = log cosh y."""
    g = np.tanh(y)
    return g, len(y) - _dot(g, g)


def exp(y: Matrix) -> tuple[Matrix, Vector]:
    """G = -exp(-y²/2)."""
    bell = np.exp(-0.5 * y * y)
    g = y * bell
    return g, bell.sum(axis=0) - _dot(y, g)


def kurtosis(y: Matrix) -> tuple[Matrix, Vector]:
    """G = y⁴/4."""
    return y * y * y, 3 * _dot(y, y)


def _dot(a: Matrix, b: Matrix) -> Vector:
    return np.einsum("ij,ij->j", a, b)


CONTRASTS: dict[str, Contrast] = {"logcosh": logcosh, "exp": exp, "kurtosis": kurtosis}
