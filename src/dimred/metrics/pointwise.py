"""Local trustworthiness and continuity of the points of large data that are not queries.

The share of a seeded sample of landmarks that lies nearer to a point than its neighbour does estimates
that neighbour's rank. A few of each point's sorted distances to the landmarks are enough for it.
"""

import numpy as np

from dimred.metrics.neighborhoods import rank_quality
from dimred.metrics.points import DensePoints, Points
from dimred.metrics.ranks import nearest_rows
from dimred.metrics.sampling import draw
from dimred.neighbors.search import build_index, nearest_neighbors
from dimred.neighbors.space import fit_space
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.parallel import map_blocks

LANDMARKS = 512
KEPT = np.array([1, 2, 4, 8, 16, 32, 64, 128, 208, 304, 400, 480, 512])
"""The places, among a point's sorted distances to the landmarks, that are stored."""
MAX_WORK = 10**9
"""Stored numbers that one run may read to measure neighbours' distances: about a second or two."""
MAX_NEIGHBORS = 5 * 10**7
"""The most entries in the embedding's neighbour graph."""
MAX_SEARCH = 5 * 10**10
"""Multiplications for finding neighbours in the data, once per data set: about a second or two."""
UNINDEXED_COST = 100
"""What a pair costs, in those multiplications, where no index applies and the distances are sorted."""


def covered_rows(data: Points, k: int) -> Indices:
    """The rows that are affordable: all, for most data."""
    n = data.X.shape[0]
    return np.sort(draw(n, MAX_WORK // (max(k, 10) * data.width) if n * k <= MAX_NEIGHBORS else 0))


def data_neighbors(data: Points, k: int) -> tuple[Indices, Indices]:
    """As many seeded rows as the search can afford, and the k nearest neighbours of each."""
    n = data.X.shape[0]
    if not isinstance(data, DensePoints):
        rows = np.sort(draw(n, 1 + MAX_SEARCH // (n * UNINDEXED_COST * (1 + data.width // 50))))
        return rows, nearest_rows(data, rows, k).astype(np.int32)
    index, _ = build_index(fit_space(data.X).transform(data.X), k + 1)
    compared = n * index.cells.probes / len(index.cells.centers) if index.cells else n
    rows = np.sort(draw(n, 1 + int(MAX_SEARCH / (compared * data.width))))
    found, _ = index.query(index.points[rows], k + 1)
    self_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return rows, np.take_along_axis(found, self_last[:, :k], axis=1)


def landmark_radii(points: Points, rows: Indices) -> Matrix:
    """Per row, its squared distances to the landmarks at the kept places."""
    n = points.X.shape[0]
    landmarks = np.resize(draw(n, LANDMARKS), LANDMARKS)
    squared = points.toward(landmarks)

    def radii(part: slice) -> Matrix:
        distances = squared(rows[part]).astype(np.float32)
        distances.sort(axis=1)
        return distances[:, KEPT - 1]

    return np.concatenate(map_blocks(radii, len(rows), 256))


def estimate_trustworthiness(data: Points, Y: Matrix, rows: Indices, radii: Matrix, k: int) -> Vector:
    graph = nearest_neighbors(fit_space(Y).transform(Y), k)
    # Taking the rows as they lie in the embedding finds most of their neighbours still in cache.
    order, scores = np.argsort(np.argsort(graph.index.order)[rows]), np.empty(len(rows))
    scores[order] = _rank_quality(data, rows[order], graph.indices[rows[order]], radii[order])
    return scores


def estimate_continuity(embedding: Points, rows: Indices, neighbors: Indices) -> Vector:
    return _rank_quality(embedding, rows, neighbors, landmark_radii(embedding, rows))


def _rank_quality(points: Points, rows: Indices, neighbors: Indices, radii: Matrix) -> Vector:
    """How near each row's neighbours, found in the other space, are among `points`."""
    n, k = points.X.shape[0], neighbors.shape[1]

    def of_block(part: slice) -> Vector:
        squares, own = points.paired(rows[part], neighbors[part]), radii[part]
        passed = (squares[:, :, None] > own[:, None, :]).sum(axis=2)
        below, above = np.maximum(passed - 1, 0), np.minimum(passed, len(KEPT) - 1)
        low, high = np.take_along_axis(own, below, 1), np.take_along_axis(own, above, 1)
        along = np.divide(squares - low, high - low, out=np.zeros(low.shape), where=high > low)
        # Between two places the count of nearer landmarks runs from the first to one short of the second.
        nearer = np.where(passed > 0, KEPT[below] + along * (KEPT[above] - KEPT[below] - 1), 0)
        return rank_quality(1 + nearer * (n - 2) / LANDMARKS, n)

    return np.concatenate(map_blocks(of_block, len(rows), 1 + 2**19 // (k * max(points.width, len(KEPT)))))
