"""Whether the data has a gap between two sets of points.

Two kinds of evidence cover each other's faults. A dip in the density along a line can be tested in any
number of dimensions, but a bend in a sheet looks like one too, and nested rings show none. The number of
links across the border follows any shape, but decides alone only where it is very small.
A dip needs many points, so it also counts if the sets lie further apart than the halves of one cloud would.

The constants were chosen on the `TUNED` shapes in benchmarks/shapes.py.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from dimred.metrics.groups.dip import dip_evidence, project, separation
from dimred.metrics.points import DensePoints, Points
from dimred.metrics.ranks import nearest_rows, paired_squares
from dimred.neighbors.search import nearest_neighbors
from dimred.neighbors.space import fit_space
from dimred.numerics.arrays import Array, Indices, Matrix, Vector

LEAST_SIZE = 6
"""Fewer points are never a group."""
NEIGHBORS_PER_LOG = 4
"""Times ln n. The widest chance gap in a curve of n points spans about ln n of them, and must be bridged."""
MOST_EXACT_WORK = 2 * 10**10
"""Multiplications, about a second's worth. Beyond them, the approximate search finds the neighbours."""
NEIGHBORS_PER_POINT = 0.7
"""A small set is judged by fewer neighbours, or its points would have to find them outside."""
CUT_OFF, CHANCE_LINKS = 0.17, 3
"""Sets are apart if the links across, plus the second number, are below this share of their width."""
FINER = 0.65
"""The links are counted again among this share of the neighbours. Among few points, the others reach across
the gap between curved clusters."""
NARROW, WIDE = 0.15, 0.4
"""The line is tested if the links across are below the first share of the width, plus the second times the
compactness. A long set can bend, so it needs the narrower border."""
WIDE_PER_EVIDENCE, WIDEST = 0.15, 1.2
"""Sets that lie very far apart may have a wider border: per multiple of the needed evidence, and at most."""
HALVES, HALVES_PER_DIMENSION = 2.8, 2.5
"""The halves of one cloud have a separation of up to the first number, plus the second over the dimension."""
VOTERS, VOTES = 0.3, 3
"""The share of its neighbours that decide a point's side, and how often they do."""
EVIDENCE, PER_PLACE, PER_PLACE_AND_DIMENSION = 2.0, 0.3, 3.0
"""The log-likelihood ratio that a gap needs: the first number, plus the log of the number of places for
a set of this size, times the second and the third over the dimension. Curves have the most chance gaps."""
THIN, SEAM_NEIGHBORS, SEAM_LINKS, SEAM_DENSITY = 0.3, 11, 3, 0.5
"""The layers of a rolled sheet have a gap between them, but are joined elsewhere. So where one over the
dimension is at least the first number, sets are one if among so many neighbours so many links cross, and the
density at their ends is this share of the sparser set's."""
LARGER = 3
"""Of the larger set, only the nearest part is tested for a dip: so many times the smaller set."""


def _nearest(points: Points, k: int) -> Indices:
    n = points.X.shape[0]
    if isinstance(points, DensePoints) and n * n * points.width > MOST_EXACT_WORK:
        return nearest_neighbors(fit_space(points.X).transform(points.X), k).indices.astype(np.int64)
    return nearest_rows(points, np.arange(n), k)


class DataGraph:
    """The nearest neighbours of distinct points. A link joins two points that list each other."""

    def __init__(self, points: Points) -> None:
        n = points.X.shape[0]
        rows, k = np.arange(n), min(round(NEIGHBORS_PER_LOG * np.log(n)), n // 3)
        self.points, self.neighbors = points, _nearest(points, k)
        self.lengths = np.sqrt(np.maximum(paired_squares(points, rows, self.neighbors), 1e-30))
        starts, ends = np.repeat(rows, k), self.neighbors.ravel()
        closeness = csr_array((np.tile(np.arange(k, 0, -1), n), (starts, ends)), (n, n))
        # Per neighbour, the later of the places at which the two list each other, or k if it is no link.
        self.link_ranks = np.maximum(k - closeness[ends, starts].reshape(n, k), np.arange(k))
        self._borders: dict[tuple[bytes, bytes], Border] = {}

    def links_between(self, parts: Indices) -> Matrix:
        """For each pair of parts, how often a point of one lists one of the other. Close links weigh more."""
        count = parts.max() + 1
        pairs = parts[:, None] * count + parts[self.neighbors]
        links = np.bincount(pairs.ravel(), 1 / (1 + self.link_ranks.ravel()), count**2)
        links[:: count + 1] = 0
        return (links.reshape(count, count) + links.reshape(count, count).T).astype(np.float32)

    def has_gap(self, first: Indices, second: Indices, leniency: float = 1) -> bool:
        smaller, larger = sorted((first, second), key=lambda rows: (len(rows), rows[0]))
        k = min(self.neighbors.shape[1], int(NEIGHBORS_PER_POINT * len(smaller)))
        border = Border(self, smaller, larger, k)
        if len(smaller) < LEAST_SIZE or border.across > border.within / 2:
            return False
        border = self._borders.setdefault((smaller.tobytes(), larger.tobytes()), border).smoothed
        if min(len(border.smaller), len(border.larger)) < LEAST_SIZE:
            return False
        # The maximum-likelihood estimate of one over the intrinsic dimension (Levina and Bickel).
        nearest = np.log(self.lengths[smaller, :LEAST_SIZE])
        thinness = np.mean(nearest[:, -1:] - nearest[:, :-1])
        if thinness >= THIN and border.has_seam(thinness):
            return False
        if border.is_cut(k) or (border.across < border.width / 2 and border.is_cut(round(FINER * k))):
            return True
        # How wide the border is, in the terms of the constants that limit it.
        wideness = (border.across / (leniency * max(border.width, 1e-9)) - NARROW) / border.compactness
        if wideness > WIDEST:
            return False
        log_places = np.log(len(self.neighbors) / len(smaller))
        needed = EVIDENCE + (PER_PLACE + PER_PLACE_AND_DIMENSION * thinness) * log_places
        excess = separation(*border.line) / (HALVES + HALVES_PER_DIMENSION * thinness)
        apart = 2 * len(border.smaller) * np.log(max(excess, 1)) ** 2
        if wideness > max(WIDE, WIDE_PER_EVIDENCE * apart / needed):
            return False
        return bool(leniency * apart >= needed or leniency * border.dip >= needed)

    def forget_borders(self) -> None:
        self._borders.clear()

    def places(self, rows: Indices) -> Indices:
        """Per point, its place among `rows`, or -1."""
        places = np.full(len(self.neighbors), -1, np.int32)
        places[rows] = np.arange(len(rows))
        return places


@dataclass(frozen=True, eq=False)
class Border:
    """Two sets of points, and the links among their k nearest neighbours."""

    graph: DataGraph
    smaller: Indices
    larger: Indices
    k: int

    def _linked(self, rows: Indices, others: Indices, k: int) -> Array:
        """Per row and neighbour, the neighbour's place among `others` if the two are linked, or else -1."""
        places = self.graph.places(others)[self.graph.neighbors[rows, :k]]
        return np.where(self.graph.link_ranks[rows, :k] < k, places, -1)

    def _across(self, k: int) -> int:
        return int(np.count_nonzero(self._linked(self.smaller, self.larger, k) >= 0))

    def has_seam(self, thinness: float) -> bool:
        """Whether the sets meet at about the density that they have elsewhere."""
        k = min(self.k, SEAM_NEIGHBORS)
        starts, places = np.nonzero(self._linked(self.smaller, self.larger, k) >= 0)
        if len(starts) < SEAM_LINKS:
            return False

        def radii(rows: Indices) -> Vector:
            return self.graph.lengths[rows, :k].mean(axis=1)

        ends = self.smaller[starts], self.graph.neighbors[self.smaller[starts], places]
        inside = max(np.median(radii(self.smaller)), np.median(radii(self.larger)))
        return bool(np.median(np.maximum(*map(radii, ends))) * SEAM_DENSITY**thinness < inside)

    def is_cut(self, k: int) -> bool:
        """Whether hardly any links among k neighbours cross the border."""
        return self._across(k) + CHANCE_LINKS < CUT_OFF * (self.width if k == self.k else self._width(k))

    @cached_property
    def across(self) -> int:
        return self._across(self.k)

    @cached_property
    def width(self) -> float:
        return self._width(self.k)

    @property
    def compactness(self) -> float:
        return max(self.width, 1e-9) / max(self.within, 1)

    @cached_property
    def within(self) -> float:
        """The links inside the smaller set."""
        return np.count_nonzero(self._linked(self.smaller, self.smaller, self.k) >= 0) / 2

    @cached_property
    def smoothed(self) -> "Border":
        """With each point on the side of most of its nearest neighbours, since a map misplaces a few."""
        rows = np.concatenate([self.smaller, self.larger])
        voters = self.graph.neighbors[rows, : max(3, round(VOTERS * self.k))]
        sides = np.zeros(len(self.graph.neighbors), np.int8)
        sides[self.smaller], sides[self.larger] = -1, 1
        for _ in range(VOTES):
            sides[rows] = np.sign(2 * sides[voters].sum(axis=1) + sides[rows])
        return Border(self.graph, rows[sides[rows] < 0], rows[sides[rows] > 0], self.k)

    @cached_property
    def _ordered(self) -> tuple[Indices, Indices]:
        """Each set, ordered by the length of the shortest path from the other."""
        rows, size = np.concatenate([self.smaller, self.larger]), len(self.smaller)
        ends = self.graph.places(rows)[self.graph.neighbors[rows]]
        inside = ends >= 0
        bounds = np.r_[0, inside.sum(axis=1).cumsum()].astype(np.int32)
        steps = csr_array((self.graph.lengths[rows][inside], ends[inside], bounds), (len(rows), len(rows)))
        crosses = inside & ((ends >= size) != (np.arange(len(rows)) >= size)[:, None])
        starts = np.union1d(ends[crosses], np.flatnonzero(crosses.any(axis=1)))

        def from_side(sources: Indices) -> Vector:
            return dijkstra(steps, directed=False, indices=sources, min_only=True)

        return (
            self.smaller[np.argsort(from_side(starts[starts >= size])[:size], kind="stable")],
            self.larger[np.argsort(from_side(starts[starts < size])[size:], kind="stable")],
        )

    def _width(self, k: int) -> float:
        """The links that a cut through the middle of the narrower set severs, parallel to the border."""

        def severed(ordered: Indices) -> float:
            n, ends = len(ordered), self._linked(ordered, ordered, k)
            opened = np.where(ends >= 0, np.sign(ends - np.arange(n)[:, None]), 0).sum(axis=1)
            return float(opened.cumsum()[n // 4 : n - n // 4].mean())

        return min(map(severed, self._ordered))

    @cached_property
    def line(self) -> tuple[Vector, Vector]:
        smaller, larger = self._ordered
        return project(self.graph.points, smaller, larger[: LARGER * len(smaller)])

    @cached_property
    def dip(self) -> float:
        return dip_evidence(*self.line)
