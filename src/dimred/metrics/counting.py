"""Exact ranks of every point's few nearest neighbours, by counting where sorting would be slow.

Dense rows are first compared in float32, at twice the speed. The rows for which rounding or a tie could
have decided anything are then done again in float64.
"""

from dataclasses import replace

import numba
import numpy as np

from dimred.metrics.points import DensePoints, Points
from dimred.metrics.ranks import map_distances, nearest_rows
from dimred.neighbors.search import Index
from dimred.neighbors.space import fit_space
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel

EPSILON = float(np.finfo(np.float32).eps)
MAX_NORM = 1e30
"""Beyond this squared length, float32 products may overflow."""


def cross_ranks(chooser: Points, judge: Points, k: int) -> Indices:
    """The ranks that `judge` gives to each point's k nearest neighbours according to `chooser`."""
    neighbors = _neighbors(chooser, k)
    rows, ranks = np.arange(len(neighbors)), np.zeros_like(neighbors)
    if isinstance(judge, DensePoints) and (norms := judge.norms()).max() < MAX_NORM:
        rounding = EPSILON * np.sqrt(judge.width + 2)

        def roughly(part: slice, squared: Matrix) -> None:
            ranks[part] = _sure_ranks(squared, neighbors[part], norms[part], rounding)

        map_distances(replace(judge, dtype=np.float32), rows, roughly)
    unsure = rows[~ranks.all(axis=1)]

    def exactly(part: slice, squared: Matrix) -> None:
        ranks[unsure[part]] = count_before(squared, neighbors[unsure[part]])

    map_distances(judge, unsure, exactly)
    return ranks


def _neighbors(points: Points, k: int) -> Indices:
    unsure = rows = np.arange(points.X.shape[0])
    neighbors = np.empty((len(rows), k), np.int64)
    if isinstance(points, DensePoints):
        single = fit_space(points.X).transform(points.X)
        found, lengths = Index(single).query(single, k + 2)
        rounding = 4 * EPSILON * (np.linalg.norm(single, axis=1) + np.sqrt(points.width) * lengths[:, -1])
        sure = lengths[:, -1] - lengths[:, -2] > rounding
        inner = found[sure, :-1]
        neighbors[sure], unsure = inner[inner != rows[sure, None]].reshape(-1, k), rows[~sure]
    neighbors[unsure] = nearest_rows(points, unsure, k)
    return neighbors


@kernel(locals={"below": numba.int32, "within": numba.int32})
def _sure_ranks(squared: Matrix, columns: Indices, norms: Vector, rounding: float) -> Indices:
    """As `count_before`, but 0 where another value lies so close that rounding may have swapped the two."""
    ranks = np.empty_like(columns)
    for row in range(len(squared)):
        values = squared[row]
        for place, column in enumerate(columns[row]):
            slack = rounding * (3 * norms[row] + 2 * abs(values[column]))  # at least |x|² + |y|²
            low, high, below, within = (
                np.float32(values[column] - slack),
                np.float32(values[column] + slack),
                0,
                0,
            )
            for j in range(len(values)):
                below += values[j] < low
                within += values[j] <= high
            ranks[row, place] = below if within == below + 1 else 0
    return ranks


@kernel()
def count_before(squared: Matrix, columns: Indices) -> Indices:
    """How many values of its row come before each column's. The query's own -∞ makes that a rank."""
    ranks = np.empty_like(columns)
    for row in range(len(squared)):
        for place, column in enumerate(columns[row]):
            earlier, later = squared[row, :column], squared[row, column:]
            value, count = later[0], 0
            for j in range(len(earlier)):
                count += earlier[j] <= value
            for j in range(len(later)):
                count += later[j] < value
            ranks[row, place] = count
    return ranks
