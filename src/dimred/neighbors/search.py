"""The nearest neighbours of float32 points, as `dimred.neighbors.scaling` makes them.

Few points are all compared. Many are split into cells by k-means, and a query is compared with the
points of its nearest cells: as many cells as it takes, on a sample, to find nearly all true neighbours.
Nothing here takes a seed, and a query's answer does not depend on its batch or on the thread count.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from dimred.common.progress import advance
from dimred.neighbors.metric import Norm
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import iter_blocks, thread_count, threads

EXACT_POINTS = 5000  # up to here, cells would save too little time to be worth a missed neighbour
EXACT_FEATURES = 4  # up to here, cells can prove cheaply that they missed nothing
CELLS_PER_ROOT = 2  # times √n: balances the comparisons with centres against those with points
KMEANS_ROUNDS, KMEANS_POINTS_PER_CELL = 4, 24  # rounder cells need fewer probes, but take longer to find
RECALL = 0.96  # aimed at, three standard errors below the sample's mean, so that 0.95 holds
SAMPLE = 500  # queries whose true neighbours are found, to measure recall
BLOCK = 768  # queries that go through the cells together: more share more, until they outgrow the cache


@dataclass(frozen=True)
class Cells:
    centers: Matrix
    """Numbered so that consecutive cells lie side by side."""
    labels: Indices
    """The cell of each point: that of its nearest centre."""
    probes: int
    """How many cells a query visits at least."""


@dataclass(frozen=True)
class Index:
    """Points among which to search. Without cells, every query is compared with them all."""

    points: Matrix
    cells: Cells | None = None
    norm: Norm = Norm.EUCLIDEAN

    def neighbors(self, k: int) -> tuple[Indices, Matrix]:
        """Each point's k nearest other points and their distances, nearest first."""
        return _search(self, self.points, self.order, k, skip_self=True)

    def query(self, queries: Matrix, k: int) -> tuple[Indices, Matrix]:
        """Each query's k nearest points and their distances, nearest first."""
        if self.cells is None:
            return _search(self, queries, np.arange(len(queries)), k)
        return _search(self, queries, np.argsort(_nearest_center(self.cells.centers, queries, self.norm)), k)

    @property
    def order(self) -> Indices:
        """The points in an order that keeps near ones together, for loops that gather neighbours."""
        return np.argsort(self.cells.labels, kind="stable") if self.cells else np.arange(len(self.points))


@dataclass(frozen=True)
class Neighbors:
    indices: Indices
    distances: Matrix
    recall: float
    """The share of the true neighbours found: 1 if the search is exact, else measured on a sample."""
    index: Index


def nearest_neighbors(points: Matrix, k: int, norm: Norm = Norm.EUCLIDEAN) -> Neighbors:
    """The k nearest other points of every point, nearest first. k must be below their number."""
    index, recall = build_index(points, k, norm)
    return Neighbors(*index.neighbors(k), recall, index)


def build_index(points: Matrix, k: int, norm: Norm = Norm.EUCLIDEAN) -> tuple[Index, float]:
    """An index that finds up to k neighbours quickly, and its recall."""
    n, d = points.shape
    if n <= EXACT_POINTS:
        return Index(points, norm=norm), 1.0
    rng = np.random.default_rng(0)
    centers = _chain(_kmeans(points, int(CELLS_PER_ROOT * n**0.5), rng, norm))
    labels = _nearest_center(centers, points, norm)
    if d <= EXACT_FEATURES and norm != Norm.RELATIVE:
        probes, recall = 8 + 8 * k * len(centers) // n, 1.0
    else:
        probes, recall = _calibrate(points, centers, labels, k, rng.choice(n, SAMPLE, replace=False), norm)
    if 2 * probes > len(centers):
        return Index(points, norm=norm), 1.0
    return Index(points, Cells(centers, labels, probes), norm), recall


def _search(
    index: Index, queries: Matrix, order: Indices, k: int, skip_self: bool = False
) -> tuple[Indices, Matrix]:
    """Answer the queries in blocks of consecutive `order`. With `skip_self`, query i is point i."""
    from dimred.neighbors.scan import nearest, pack

    if not 0 < k <= len(index.points) - skip_self:
        raise ValueError(f"Cannot find {k} neighbours among {len(index.points)} points.")
    if queries.shape[1] != index.points.shape[1]:  # the kernel checks no bounds
        raise ValueError(f"The queries have {queries.shape[1]} features, not {index.points.shape[1]}.")
    cells = index.cells
    panels = (
        pack(index.points, cells.labels, len(cells.centers), index.norm)
        if cells
        else pack(index.points, norm=index.norm)
    )
    centers = pack(cells.centers, norm=index.norm) if cells else None
    indices, distances = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)

    def find(rows: Indices, probes: int) -> None:
        block, own = np.asarray(queries[rows], np.float32, order="C"), rows if skip_self else None
        if not cells or not centers:
            indices[rows], distances[rows] = nearest(block, panels, k, own=own)
            return
        visited, reach = nearest(block, centers, min(probes, len(cells.centers)))
        indices[rows], distances[rows] = nearest(block, panels, k, visited, own)
        # A point within r of a query lies in a cell whose centre is at most 2r farther than the nearest.
        # With few features we insist on that proof; with many, only on having found k points.
        enough = (reach[:, -1] - reach[:, 0]) / 2 if block.shape[1] <= EXACT_FEATURES else np.inf
        again = rows[(distances[rows, -1] >= enough) & (distances[rows, -1] > 0)]
        if len(again) and probes < len(cells.centers):
            find(again, 3 * probes)

    def answer(part: slice) -> int:
        find(order[part], cells.probes if cells else 0)
        return part.stop

    for done in iter_blocks(answer, len(queries), min(BLOCK, 48 + len(queries) // (4 * thread_count()))):
        if skip_self:
            advance("neighbours", done, len(queries))
    return indices, distances


def _nearest_center(centers: Matrix, points: Matrix, norm: Norm) -> Indices:
    return Index(centers, norm=norm).query(points, 1)[0][:, 0]


def _kmeans(points: Matrix, count: int, rng: np.random.Generator, norm: Norm) -> Matrix:
    """Up to `count` centres, from a few of Lloyd's rounds on a sample. Empty cells are dropped."""
    sample = points[rng.permutation(len(points))[: KMEANS_POINTS_PER_CELL * count]]
    centers = sample[:count]
    for _ in range(KMEANS_ROUNDS):
        labels = _nearest_center(centers, sample, norm)
        order = np.argsort(labels, kind="stable")
        _, firsts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
        centers = np.add.reduceat(sample[order], firsts) / sizes[:, None].astype(np.float32)
    return centers


def _chain(centers: Matrix) -> Matrix:
    """The centres along a walk that always steps to the nearest one not yet visited."""
    with threads():
        products = centers @ centers.T
    half_norms, walk = np.diag(products) / 2, [0]
    for _ in range(len(centers) - 1):
        half_norms[walk[-1]] = np.inf
        walk.append(int(np.argmin(half_norms - products[walk[-1]])))
    return centers[walk]


def _calibrate(
    points: Matrix, centers: Matrix, labels: Indices, k: int, rows: Indices, norm: Norm
) -> tuple[int, float]:
    """The fewest probes that reach the recall aimed at for these rows, and the recall they give.

    A true neighbour is found exactly if its cell is probed, so one exact search rates all counts.
    """
    truth = Index(points, norm=norm).query(points[rows], k + 1)[0][:, 1:]
    ranks = np.argsort(Index(centers, norm=norm).query(points[rows], len(centers))[0], axis=1)
    needed = np.take_along_axis(ranks, labels[truth], axis=1) + 1

    def recalls(probes: int) -> Matrix:
        return np.mean(needed <= probes, axis=1)

    def suffices(probes: int) -> bool:
        return bool(recalls(probes).mean() - 3 * recalls(probes).std() / len(rows) ** 0.5 >= RECALL)

    probes = bisect_left(range(len(centers)), True, key=suffices)
    return probes, float(recalls(probes).mean())
