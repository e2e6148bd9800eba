"""Local trustworthiness of the points of large data that are not queries.

The share of a seeded sample of landmarks that lies nearer to a point than its neighbour in the embedding
estimates that neighbour's rank. A few of each point's sorted distances to the landmarks are enough for it.
"""

import numpy as np

from dimred.metrics.neighborhoods import rank_quality
from dimred.metrics.points import Points
from dimred.metrics.sampling import draw
from dimred.neighbors.scaling import fit_scaling
from dimred.neighbors.search import nearest_neighbors
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.parallel import map_blocks

LANDMARKS = 512
KEPT = np.array([1, 2, 4, 8, 16, 32, 64, 128, 208, 304, 400, 480, 512])
"""The places, among a point's sorted distances to the landmarks, that are stored."""
MAX_WORK = 10**9
"""Stored numbers that one run may read to measure neighbours' distances: about a second or two."""
MAX_NEIGHBORS = 5 * 10**7
"""The most entries in the embedding's neighbour graph."""


def covered_rows(data: Points, k: int) -> Indices:
    """The rows that are affordable: all, for most data."""
    n = data.X.shape[0]
    return np.sort(draw(n, MAX_WORK // (max(k, 10) * data.width) if n * k <= MAX_NEIGHBORS else 0))


def landmark_radii(data: Points, rows: Indices) -> Matrix:
    """Per row, its squared distances to the landmarks at the kept places."""
    n = data.X.shape[0]
    landmarks = np.resize(draw(n, LANDMARKS), LANDMARKS)
    squared = data.toward(landmarks)

    def radii(part: slice) -> Matrix:
        distances = squared(rows[part]).astype(np.float32)
        distances.sort(axis=1)
        return distances[:, KEPT - 1]

    return np.concatenate(map_blocks(radii, len(rows), 256))


def estimate_trustworthiness(data: Points, Y: Matrix, rows: Indices, radii: Matrix, k: int) -> Vector:
    n, graph = len(Y), nearest_neighbors(fit_scaling(Y).transform(Y), k)
    # Taking the rows as they lie in the embedding finds most of their neighbours still in cache.
    order, scores = np.argsort(np.argsort(graph.index.order)[rows]), np.empty(len(rows))

    def of_block(part: slice) -> None:
        these = order[part]
        squares, own = data.paired(rows[these], graph.indices[rows[these]]), radii[these]
        passed = (squares[:, :, None] > own[:, None, :]).sum(axis=2)
        below, above = np.maximum(passed - 1, 0), np.minimum(passed, len(KEPT) - 1)
        low, high = np.take_along_axis(own, below, 1), np.take_along_axis(own, above, 1)
        along = np.divide(squares - low, high - low, out=np.zeros(low.shape), where=high > low)
        # Between two places the count of nearer landmarks runs from the first to one short of the second.
        nearer = np.where(passed > 0, KEPT[below] + along * (KEPT[above] - KEPT[below] - 1), 0)
        scores[these] = rank_quality(1 + nearer * (n - 2) / LANDMARKS, n)

    map_blocks(of_block, len(rows), 1 + 2**19 // (k * max(data.width, len(KEPT))))
    return scores
