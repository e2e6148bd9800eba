"""What a map shows, without a look at the data: small dense pieces, and islands with space between them."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from dimred.neighbors.search import nearest_neighbors
from dimred.numerics.arrays import Indices, Matrix

SMOOTHING, CLIMB = 10, 6
"""Neighbours that measure a point's density, and among which it looks for a denser one. Fewer give more
and purer pieces."""
CLIMB_PER_LOG = 0.8
"""Times ln n, if that is less. In a small map, the sixth neighbour is often in another cluster."""
VISIBLE_DIMENSIONS = 3
"""Nobody sees islands in a map of more dimensions, so there each group counts as one."""
VISIBLE_GAP = 0.025
"""The least space between islands, as a share of the map's width. Where points are sparse it is more."""
LEAST_POINTS, LEAST_SHARE = 6, 0.01
"""A speck with fewer points, or a smaller share of all, belongs to the nearest island of its group."""


def find_pieces(places: Matrix) -> Indices:
    """Points form a piece if stepping to the nearest denser neighbour leads them to the same peak."""
    graph, rows = nearest_neighbors(places, SMOOTHING), np.arange(len(places))
    height = np.argsort(np.argsort(-graph.distances.mean(axis=1), kind="stable"))
    steps = np.column_stack([rows, graph.indices[:, : min(CLIMB, round(CLIMB_PER_LOG * np.log(len(rows))))]])
    peaks = steps[rows, (height[steps] > height[:, None]).argmax(axis=1)]
    while (peaks != peaks[peaks]).any():
        peaks = peaks[peaks]
    return np.unique(peaks, return_inverse=True)[1]


def find_islands(places: Matrix, groups: Indices) -> Indices:
    """Each point's island: the parts of its group that a reader sees as separate."""
    if places.shape[1] > VISIBLE_DIMENSIONS:
        return groups
    width = np.ptp(np.quantile(places, [0.005, 0.995], axis=0), axis=0).max()
    least = max(LEAST_POINTS, LEAST_SHARE * len(places))
    islands = np.zeros_like(groups)
    for group in np.unique(groups):
        inside = groups == group
        islands[inside] = islands.max() + 1 + _connected(places[inside], VISIBLE_GAP * width, least)
    return islands


def _connected(places: Matrix, gap: float, least: float) -> Indices:
    spacings = KDTree(places).query(places, [min(SMOOTHING + 1, len(places))])[0]
    gap = max(gap, float(np.median(spacings))) or 1.0
    # One point stands for each small cell, since a tight cluster has too many close pairs to list.
    _, firsts, cell_of = np.unique(places // (gap / 4), axis=0, return_index=True, return_inverse=True)
    close = KDTree(places[firsts]).query_pairs(gap, output_type="ndarray")
    graph = coo_array((np.ones(len(close)), close.T), (len(firsts), len(firsts)))
    parts = connected_components(graph, directed=False)[1][cell_of]
    sizes = np.bincount(parts)
    large = sizes[parts] >= min(least, sizes.max())
    return parts[large][KDTree(places[large]).query(places)[1]]
