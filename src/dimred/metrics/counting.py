"""Exact ranks of every point's few nearest neighbours, by counting where sorting would be slow."""

import numpy as np

from dimred.arrays import Indices, Matrix
from dimred.compiled import kernel
from dimred.metrics.points import Points
from dimred.metrics.ranks import map_distances

STRETCH = 64
"""Distances tested at once for a new neighbour. Longer stretches are tested faster but searched oftener."""


def cross_ranks(chooser: Points, judge: Points, k: int) -> Indices:
    """The ranks that `judge` gives to each point's k nearest neighbours according to `chooser`."""
    rows = np.arange(chooser.X.shape[0])
    neighbors = np.concatenate(map_distances(chooser, rows, lambda part, squared: _nearest(squared, k)))
    return np.concatenate(map_distances(judge, rows, lambda part, squared: _ranks(squared, neighbors[part])))


@kernel()
def _nearest(squared: Matrix, k: int) -> Indices:
    """Per row, the columns of the k smallest values after the query's own -∞."""
    nearest = np.zeros((len(squared), k + 1), np.int64)
    for row in range(len(squared)):
        columns, best = nearest[row], np.full(k + 1, np.inf)
        for start in range(0, squared.shape[1], STRETCH):
            stretch, bound, nearer = squared[row, start : start + STRETCH], best[k], 0
            for j in range(len(stretch)):
                nearer += stretch[j] < bound
            for j in range(len(stretch) if nearer else 0):
                if stretch[j] < best[k]:
                    place = k
                    while place and best[place - 1] > stretch[j]:
                        best[place], columns[place] = best[place - 1], columns[place - 1]
                        place -= 1
                    best[place], columns[place] = stretch[j], start + j
    return nearest[:, 1:]


@kernel()
def _ranks(squared: Matrix, columns: Indices) -> Indices:
    """How many values of its row come before each column's. The query's own -∞ makes that a rank."""
    ranks = np.empty_like(columns)
    for row in range(len(squared)):
        for place, column in enumerate(columns[row]):
            earlier, later, value, count = (
                squared[row, :column],
                squared[row, column:],
                squared[row, column],
                0,
            )
            for j in range(len(earlier)):
                count += earlier[j] <= value
            for j in range(len(later)):
                count += later[j] < value
            ranks[row, place] = count
    return ranks
