"""The true neighbours that a sample's card names. Both pages seek them among the samples that they show."""

import numpy as np

from dimred.metrics.points import Points, as_points
from dimred.metrics.ranks import nearest_rows
from dimred.metrics.reference import shrink
from dimred.numerics.arrays import Data, Indices

NEIGHBORS = 10
_MOST_EXACT = 5000
"""Up to this many samples, comparing all pairs is quicker than loading the compiled search."""


def shown_points(X: Data, metric: str, rows: Indices) -> Points:
    return as_points(X[np.ix_(rows, rows)] if metric == "precomputed" else X[rows], metric)


def neighbors_of(points: Points, rows: Indices) -> Indices:
    return nearest_rows(points, rows, _size(points))


def neighbor_graph(points: Points) -> Indices:
    """Every sample's neighbours, nearest first. -1 for the samples that a search of seconds did not reach."""
    n = points.X.shape[0]
    if n <= _MOST_EXACT:
        return neighbors_of(points, np.arange(n)).astype(np.int32)
    from dimred.metrics.pointwise import data_neighbors

    graph = np.full((n, NEIGHBORS), -1, np.int32)
    rows, found = data_neighbors(points, NEIGHBORS)
    graph[rows] = found
    return graph


def _size(points: Points) -> int:
    return max(1, shrink(NEIGHBORS, points.X.shape[0]))
