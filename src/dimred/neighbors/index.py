"""Searching among float32 points, as `dimred.neighbors.space` makes them.

A query's answer does not depend on its batch or on the thread count.
"""

from dataclasses import dataclass

import numpy as np

from dimred.common.progress import advance
from dimred.neighbors.metric import Norm
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.numerics.parallel import iter_blocks, thread_count

EXACT_FEATURES = 4  # up to here, cells can prove cheaply that they missed nothing
BLOCK = 768  # queries that go through the cells together: more share more, until they outgrow the cache
MORE_CANDIDATES = 4  # times as many, for a query whose first lie too close together for the codes


@dataclass(frozen=True)
class Cells:
    centers: Matrix
    """Numbered so that consecutive cells lie side by side."""
    labels: Indices
    """The cell of each point: that of its nearest centre."""
    probes: int
    """How many cells a query visits at least."""
    ambiguity: float = 0.0
    """A query doubles its cells while the last is less than this many times as far as the first."""


@dataclass(frozen=True)
class Index:
    """Points among which to search. Without cells, every query is compared with them all."""

    points: Matrix
    cells: Cells | None = None
    norm: Norm = Norm.EUCLIDEAN
    coded: bool = False
    """Whether candidates are found by 8-bit codes, and only those are measured exactly."""

    def neighbors(self, k: int) -> tuple[Indices, Matrix]:
        """Each point's k nearest other points and their distances, nearest first."""
        return _Search(self, self.points, k, skip_self=True).run()

    def query(self, queries: Matrix, k: int) -> tuple[Indices, Matrix]:
        """Each query's k nearest points and their distances, nearest first."""
        return _Search(self, queries, k, skip_self=False).run()

    @property
    def order(self) -> Indices:
        """The points in an order that keeps near ones together, for loops that gather neighbours."""
        return np.argsort(self.cells.labels, kind="stable") if self.cells else np.arange(len(self.points))


def rough(points: Matrix, norm: Norm) -> Matrix:
    """The points in the form that `norm` compares."""
    from dimred.neighbors.codes import encode

    return encode(points) if norm == Norm.CODED else points


def nearest_centers(centers: Matrix, queries: Matrix, count: int, norm: Norm) -> tuple[Indices, Matrix]:
    """As `Index.query`, for queries that are `rough` already."""
    return Index(rough(centers, norm), norm=norm).query(queries, count)


class _Search:
    """One pass of queries through an index. With `skip_self`, query i is point i."""

    def __init__(self, index: Index, queries: Matrix, k: int, skip_self: bool):
        from dimred.neighbors.scan import pack

        if not 0 < k <= len(index.points) - skip_self:
            raise ValueError(f"Cannot find {k} neighbours among {len(index.points)} points.")
        if queries.shape[1] != index.points.shape[1]:  # the kernel checks no bounds
            raise ValueError(f"The queries have {queries.shape[1]} features, not {index.points.shape[1]}.")
        self.index, self.queries, self.k, self.skip_self = index, queries, k, skip_self
        self.norm = Norm.CODED if index.coded else index.norm
        self.rough_points, self.rough_queries = index.points, queries
        if index.coded:
            self.rough_points = rough(index.points, self.norm)
            self.rough_queries = self.rough_points if skip_self else rough(queries, self.norm)
        if index.cells:
            self.centers = pack(rough(index.cells.centers, self.norm), norm=self.norm)
        self.indices, self.distances = np.empty((len(queries), k), "i4"), np.empty((len(queries), k), "f4")
        self.trusted = np.ones(len(queries), bool)

    def run(self) -> tuple[Indices, Matrix]:
        index = self.index
        order: Indices = np.arange(len(self.queries))
        if self.skip_self:
            order = index.order
        elif index.cells:
            first = nearest_centers(index.cells.centers, self.rough_queries, 1, self.norm)[0]
            order = np.argsort(first[:, 0])
        self._answer(order, self.rough_points, self.norm)
        if not self.trusted.all():
            self._answer(order[~self.trusted[order]], index.points, index.norm)
        return self.indices, self.distances

    def _answer(self, order: Indices, points: Matrix, norm: Norm) -> None:
        """Answer these queries, in blocks of consecutive ones."""
        from dimred.neighbors.scan import pack

        cells = self.index.cells
        self.panels = (
            pack(points, cells.labels, len(cells.centers), norm) if cells else pack(points, norm=norm)
        )

        def answer(part: slice) -> int:
            if cells:
                self._probe(order[part], cells, cells.probes)
            else:
                self._visit(order[part], None)
            return part.stop

        for done in iter_blocks(answer, len(order), min(BLOCK, 48 + len(order) // (4 * thread_count()))):
            if self.skip_self:
                advance("neighbours", done, len(order))

    def _probe(self, rows: Indices, cells: Cells, probes: int) -> None:
        """Visit the nearest cells, and more of them for the queries that need it."""
        visited, reach = self._nearest_cells(rows, probes)
        first, last, wider = reach[:, 0], reach[:, -1].copy(), np.arange(len(rows))
        while visited.shape[1] < len(cells.centers):
            if not len(wider := wider[last[wider] < cells.ambiguity * first[wider]]):
                break
            more, reach = self._nearest_cells(rows[wider], 2 * visited.shape[1])
            visited = np.pad(visited, ((0, 0), (0, more.shape[1] - visited.shape[1])), constant_values=-1)
            visited[wider], last[wider] = more, reach[:, -1]
        self._visit(rows, visited)
        # A point within r of a query lies in a cell whose centre is at most 2r farther than the nearest.
        # With few features we insist on that proof; with many, only on having found k points.
        enough = (last - first) / 2 if self.queries.shape[1] <= EXACT_FEATURES else np.inf
        again = rows[(self.distances[rows, -1] >= enough) & (self.distances[rows, -1] > 0)]
        if len(again) and probes < len(cells.centers):
            self._probe(again, cells, 3 * probes)

    def _nearest_cells(self, rows: Indices, count: int) -> tuple[Indices, Matrix]:
        from dimred.neighbors.scan import nearest

        return nearest(_block(self.rough_queries, rows), self.centers, min(count, self.centers.count))

    def _visit(self, rows: Indices, visited: Indices | None) -> None:
        from dimred.neighbors.codes import spare_candidates, verify
        from dimred.neighbors.scan import nearest

        k, block, own = self.k, _block(self.queries, rows), rows if self.skip_self else None
        if self.panels.norm == self.index.norm:
            self.indices[rows], self.distances[rows] = nearest(block, self.panels, k, visited, own)
            return
        usual = k + spare_candidates(k)
        for count in (usual, MORE_CANDIDATES * usual):  # a search without codes must first copy all points
            found = nearest(_block(self.rough_queries, rows), self.panels, count, visited, own)
            self.indices[rows], self.distances[rows], trusted = verify(block, self.index.points, *found, k)
            self.trusted[rows] = trusted
            if trusted.all():
                break
            rows, block = rows[~trusted], block[~trusted]
            visited, own = (a if a is None else a[~trusted] for a in (visited, own))


def _block(points: Matrix, rows: Indices) -> Array:
    return np.asarray(points.take(rows, axis=0), np.float32, order="C")
