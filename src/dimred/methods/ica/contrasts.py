"""Contrasts G: measures of how far a source of unit variance is from Gaussian.

The iteration needs only g = G′ and the sum of g′ over the samples.
"""

from collections.abc import Callable

import numpy as np

from dimred.numerics.arrays import Matrix, Vector

Contrast = Callable[[Matrix], tuple[Matrix, Vector]]
"""y ↦ g(y), Σ g′(y), with a column per source. It may overwrite y."""


def logcosh(y: Matrix) -> tuple[Matrix, Vector]:
    """G = log cosh y."""
    g = np.tanh(y, out=y)
    return g, len(y) - _dot(g, g)


def exp(y: Matrix) -> tuple[Matrix, Vector]:
    """G = -exp(-y²/2)."""
    bell = np.exp(-0.5 * y * y)
    g = y * bell
    return g, bell.sum(axis=0) - _dot(y, g)


def kurtosis(y: Matrix) -> tuple[Matrix, Vector]:
    """G = y⁴/4."""
    return y * y * y, 3 * _dot(y, y)


def count_gaussian(contrast: Contrast, departures: Vector, n: int) -> int:
    """How many sources are no further from Gaussian than a search through n samples of noise would find.

    The best of all directions in k dimensions lies about 2√k standard errors from zero by chance.
    """
    y = np.linspace(-9, 9, 91)
    weights = np.exp(-y * y / 2)
    weights /= weights.sum()
    g, slopes = contrast(y[None].copy())
    terms = y * g[0] - slopes
    terms -= (weights @ (terms * y * y)) * (y * y - 1) / 2  # whitening fixes the sample's variance
    standard_error = np.sqrt(weights @ terms**2 / n)
    return int(np.sum(np.abs(departures) < (1.5 + 2 * np.sqrt(len(departures))) * standard_error))


def _dot(a: Matrix, b: Matrix) -> Vector:
    return np.ones(len(a), a.dtype) @ (a * b)


CONTRASTS: dict[str, Contrast] = {"logcosh": logcosh, "exp": exp, "kurtosis": kurtosis}
