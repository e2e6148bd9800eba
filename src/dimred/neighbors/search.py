"""Nearest neighbours: the choice of an index that finds nearly all of them in the least time.

Few points are all compared. Many are split into cells by k-means, and a query is compared with the
points of its nearest cells: as many cells as it takes, on samples, to find nearly all true neighbours.
Nothing here takes a seed.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dimred.neighbors.index import EXACT_FEATURES, Cells, Index, nearest_centers, rough
from dimred.neighbors.metric import Norm
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.numerics.parallel import map_blocks

EXACT_POINTS = 5000  # up to here, cells would save too little time to be worth a missed neighbour
LEAST_CODED, CODED_PER_NEIGHBOR = 12, 40_000
"""Codes save time on every pair for each feature beyond the first number, and cost time on every neighbour,
which has to be checked. They pay once points × such features reach the second number per neighbour."""
MOST_CODED = 60_000  # more features would overflow the sums of codes
LEAST_TRUSTED = 0.9  # the share of the sample that codes must serve, since the rest is searched twice
CELLS_PER_ROOT = 2  # times √n: balances the comparisons with centres against those with points
POINTS_PER_CELL = 24  # in the sample for k-means
MOST_PROBED = 0.7  # the share of the cells beyond which it is as quick to compare all pairs
SAMPLE, SAMPLE_NEIGHBORS = 500, 2000  # at least so many rows and true neighbours measure the recall
SAMPLE_BLOCK = 126


@dataclass(frozen=True)
class Neighbors:
    indices: Indices
    distances: Matrix
    recall: float
    """The share of the true neighbours found: 1 if the search is exact, else measured on a sample."""
    index: Index


def nearest_neighbors(points: Matrix, k: int, norm: Norm = Norm.EUCLIDEAN) -> Neighbors:
    """Find the nearest other points of every point.

    Parameters
    ----------
    points : ndarray of shape (n, d)
        float32 points, from `dimred.neighbors.space.Scaling.transform`.
    k : int
        Neighbours per point, below n.
    norm : Norm
        That of the same `Scaling`.

    Returns
    -------
    Neighbors
        Each point's neighbours and their distances, nearest first, and the index for further queries.
    """
    index, recall = build_index(points, k, norm)
    return Neighbors(*index.neighbors(k), recall, index)


def build_index(points: Matrix, k: int, norm: Norm = Norm.EUCLIDEAN) -> tuple[Index, float]:
    """An index that finds up to k neighbours quickly, and its recall."""
    n, d = points.shape
    if n <= EXACT_POINTS:
        return Index(points, norm=norm), 1.0
    from dimred.neighbors.cells import calibrate, kmeans

    rows, count = np.random.default_rng(0).permutation(n), int(CELLS_PER_ROOT * n**0.5)
    sample, pool = rows[-max(SAMPLE, SAMPLE_NEIGHBORS // k) :], rows[-POINTS_PER_CELL * count :]
    coded = norm == Norm.EUCLIDEAN and LEAST_CODED + CODED_PER_NEIGHBOR * k / n <= d <= MOST_CODED
    all_pairs = _AllPairs(points, k, Norm.CODED if coded else norm)
    if coded:
        truth, trusted, found = all_pairs.search(sample)
        if trusted.mean() < LEAST_TRUSTED:
            coded, all_pairs = False, _AllPairs(points, k, norm)
    coded_recall = float(np.where(trusted, found, 1).mean()) if coded else 1.0

    used, rough_points = all_pairs.norm, all_pairs.rough_points
    centers = kmeans(points, rough_points, rows[: len(pool)], count, used)
    cells = Cells(centers, nearest_centers(centers, rough_points, 1, used)[0][:, 0], 0)
    if d <= EXACT_FEATURES and norm != Norm.RELATIVE:
        cells, recall = replace(cells, probes=8 + 8 * k * len(centers) // n), 1.0
    else:
        known = sample, truth if coded else all_pairs.neighbors(sample)
        cells, recall = calibrate(cells, rough_points, used, all_pairs.neighbors, known, pool)
    if cells.probes > MOST_PROBED * len(centers):
        return Index(points, None, norm, coded), coded_recall
    return Index(points, cells, norm, coded), recall * coded_recall


@dataclass(frozen=True)
class _AllPairs:
    """The true neighbours of a few of the points at a time."""

    points: Matrix
    k: int
    norm: Norm

    @cached_property
    def rough_points(self) -> Matrix:
        return rough(self.points, self.norm)

    @cached_property
    def _panels(self) -> Any:
        from dimred.neighbors.scan import pack

        return pack(self.rough_points, norm=self.norm)

    def neighbors(self, rows: Indices) -> Indices:
        return self.search(rows)[0]

    def search(self, rows: Indices) -> list[Array]:
        """Per row its neighbours, whether a search would trust the codes, and the share that it would find.

        With codes, the true neighbours are taken from twice as many candidates as a search has.
        """
        from dimred.neighbors.codes import spare_candidates, verify
        from dimred.neighbors.scan import nearest

        k, panels, usual = self.k, self._panels, self.k + spare_candidates(self.k)

        def search(part: slice) -> tuple[Array, ...]:
            own = rows[part]
            if self.norm != Norm.CODED:
                return nearest(self.points[own], panels, k, own=own)[:1]
            candidates, lengths = nearest(self.rough_points[own], panels, 2 * usual, own=own)
            truth, true_lengths, _ = verify(self.points[own], self.points, candidates, lengths, k)
            fewer = candidates[:, :usual].copy(), lengths[:, :usual]
            _, found, trusted = verify(self.points[own], self.points, *fewer, k)
            return truth, trusted, np.mean(found <= true_lengths[:, -1:], axis=1)

        return list(map(np.concatenate, zip(*map_blocks(search, len(rows), SAMPLE_BLOCK), strict=True)))
