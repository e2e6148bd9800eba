"""Whether two sets of points are two peaks of density, seen along the line that best tells them apart."""

import numpy as np

from dimred.metrics.points import Points
from dimred.metrics.sampling import draw
from dimred.numerics.arrays import Array, Indices, Vector

TRAINING = 150
"""Points of each set that choose the line. The time grows with their cube."""
SHRINKAGES = np.geomspace(1e-4, 1, 9)
"""Ridge penalties to try, as shares of the total sum of squares."""
DEPTH = 0.85
"""A dip counts only if its density is below this share of both peaks'. Large samples show any tiny dip."""
STEPS = 20
"""Windows begin and end on a grid with this many steps between the two sets' medians."""


def project(points: Points, first: Indices, second: Indices) -> tuple[Vector, Vector]:
    """Both sets along a shrunk linear discriminant, which is found from distances alone.

    No point is placed by a line that it helped to fit, since such a line finds a gap in anything: the
    training points get their leave-one-out predictions, which ridge regression has in closed form.
    """
    rows = np.concatenate([first, second])
    training = np.r_[draw(len(first), TRAINING), len(first) + draw(len(second), TRAINING)]
    y = (training >= len(first)).astype(float)
    products = -0.5 * points.toward(rows[training])(rows).astype(float)
    products -= products[training].mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(products[training])
    kept = values > 1e-9 * values[-1]  # distances that are not Euclidean also give negative values
    values, vectors = values[kept], vectors[:, kept]

    inverses = 1 / (values[:, None] + SHRINKAGES * values.sum())
    weights = vectors @ (inverses * (y @ vectors)[:, None])
    leverages = 1 / len(y) + vectors**2 @ (inverses * values[:, None])
    left_out_errors = (y[:, None] - y.mean() - products[training] @ weights) / (1 - leverages)
    best = np.argmin((left_out_errors**2).sum(axis=0))
    places = y.mean() + products @ weights[:, best]
    places[training] = y - left_out_errors[:, best]
    return places[: len(first)], places[len(first) :]


def separation(first: Vector, second: Vector) -> float:
    """The distance between the means in standard deviations. The halves of a Gaussian have 2.65."""
    return float((second.mean() - first.mean()) / np.sqrt((first.var() + second.var()) / 2 + 1e-30))


def dip_evidence(first: Vector, second: Vector) -> float:
    """The log-likelihood ratio for a dip between the medians of two sets of places on a line.

    Under a density with one peak, a window holds at least the density of the sparser of any two windows
    on either side of it. This finds the window that contradicts that most, against the weaker side.
    """
    low, high = np.median(first), np.median(second)
    if high <= low:
        return 0.0
    places = (np.concatenate([first, second]) - low) * (STEPS / (high - low))
    starts, stops = (1 + ends for ends in np.triu_indices(STEPS - 1, 1))
    left = _against_peak(places, starts, stops)
    right = _against_peak(STEPS - places, STEPS - stops, STEPS - starts)
    return float(np.minimum(left, right).max())


def _against_peak(places: Vector, starts: Indices, stops: Indices) -> Vector:
    """Per window, the best evidence that it is sparser than some window to its left that touches 0."""
    ordered = np.sort(places)
    lows, highs = (
        ends.ravel()[1:, None] for ends in np.meshgrid(-np.arange(STEPS // 2), np.arange(STEPS // 2))
    )
    in_dip = np.searchsorted(ordered, stops) - np.searchsorted(ordered, starts)
    in_peak = np.searchsorted(ordered, highs) - np.searchsorted(ordered, lows)
    share = DEPTH * (stops - starts) / (DEPTH * (stops - starts) + highs - lows)
    total = in_dip + in_peak
    evidence = _surprise(in_dip, total * share) + _surprise(in_peak, total * (1 - share))
    return np.where((highs <= starts) & (in_dip < total * share), evidence, 0).max(axis=0)


def _surprise(count: Array, expected: Array) -> Array:
    return count * np.log(np.maximum(count, 1) / np.maximum(expected, 1e-9))
