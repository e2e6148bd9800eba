"""Whether the data has a gap between two sets of points.

Two kinds of evidence cover each other's faults. A dip in the density along a line can be tested in any
number of dimensions, but a bend in a sheet looks like one too, and nested rings show none. The number of
links across the border follows any shape, but decides alone only where it is very small.

The constants were chosen on the `TUNED` shapes in benchmarks/shapes.py.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from dimred.metrics.groups.dip import dip_evidence, project
from dimred.metrics.points import Points
from dimred.metrics.ranks import nearest_rows, paired_squares
from dimred.numerics.arrays import Array, Indices, Matrix, Vector

LEAST_SIZE = 6
"""Fewer points are never a group."""
NEIGHBORS_PER_LOG = 4
"""Times ln n. The widest chance gap in a curve of n points spans about ln n of them, and must be bridged."""
NEIGHBORS_PER_POINT = 0.7
"""A small set is judged by fewer neighbours, or its points would have to find them outside."""
CUT_OFF, CHANCE_LINKS = 0.17, 3
"""Sets are apart if the links across, plus the second number, are below this share of their width."""
NARROW, NARROW_IF_COMPACT = 0.15, 0.4
"""The dip is tested if the links across are below the first share of the width, plus the second times the
compactness. A long set can bend, so it needs the narrower border."""
EVIDENCE, PER_PLACE, PER_PLACE_AND_DIMENSION = 2.0, 0.3, 3.0
"""The log-likelihood ratio that a dip needs: the first number, plus the log of the number of places for
a set of this size, times the second and the third over the dimension. Curves have the most chance gaps."""
LARGER = 3
"""Of the larger set, only the nearest part is tested for a dip: so many times the smaller set."""


class DataGraph:
    """The nearest neighbours of distinct points. A link joins two points that list each other."""

    def __init__(self, points: Points) -> None:
        n = points.X.shape[0]
        rows, k = np.arange(n), min(round(NEIGHBORS_PER_LOG * np.log(n)), n // 3)
        self.points, self.neighbors = points, nearest_rows(points, rows, k)
        self.lengths = np.sqrt(np.maximum(paired_squares(points, rows, self.neighbors), 1e-30))
        starts, ends = np.repeat(rows, k), self.neighbors.ravel()
        closeness = csr_array((np.tile(np.arange(k, 0, -1), n), (starts, ends)), (n, n))
        # Per neighbour, the later of the places at which the two list each other, or k if it is no link.
        self.link_ranks = np.maximum(k - closeness[ends, starts].reshape(n, k), np.arange(k))
        self._borders: dict[tuple[bytes, bytes], Border] = {}

    def links_between(self, parts: Indices) -> Matrix:
        """For each pair of parts, how often a point of one lists a point of the other."""
        count = parts.max() + 1
        links = np.bincount((parts[:, None] * count + parts[self.neighbors]).ravel(), minlength=count**2)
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
        if border.across + CHANCE_LINKS < CUT_OFF * border.width:
            return True
        compactness = border.width / max(border.within, 1)
        if border.across > leniency * (NARROW + NARROW_IF_COMPACT * compactness) * border.width:
            return False
        # The maximum-likelihood estimate of one over the intrinsic dimension (Levina and Bickel).
        nearest = np.log(self.lengths[smaller, :LEAST_SIZE])
        per_place = PER_PLACE + PER_PLACE_AND_DIMENSION * np.mean(nearest[:, -1:] - nearest[:, :-1])
        return leniency * border.dip >= EVIDENCE + per_place * np.log(len(self.neighbors) / len(smaller))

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

    def _linked(self, rows: Indices, others: Indices) -> Array:
        """Per row and neighbour, the neighbour's place among `others` if the two are linked, or else -1."""
        places = self.graph.places(others)[self.graph.neighbors[rows]]
        return np.where(self.graph.link_ranks[rows] < self.k, places, -1)

    @cached_property
    def across(self) -> int:
        return int(np.count_nonzero(self._linked(self.smaller, self.larger) >= 0))

    @cached_property
    def within(self) -> float:
        """The links inside the smaller set."""
        return np.count_nonzero(self._linked(self.smaller, self.smaller) >= 0) / 2

    @cached_property
    def smoothed(self) -> "Border":
        """With each point on the side of most of its links, since a map misplaces a few."""
        rows, size = np.concatenate([self.smaller, self.larger]), len(self.smaller)
        places = self._linked(rows, rows)
        for_larger = (places >= size).sum(axis=1)
        lead = 2 * for_larger - (places >= 0).sum(axis=1) + (np.arange(len(rows)) >= size)
        return Border(self.graph, rows[lead <= 0], rows[lead > 0], self.k)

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

    @cached_property
    def width(self) -> float:
        """The links that a cut through the middle of the narrower set severs, parallel to the border."""

        def severed(ordered: Indices) -> float:
            n, ends = len(ordered), self._linked(ordered, ordered)
            opened = np.where(ends >= 0, np.sign(ends - np.arange(n)[:, None]), 0).sum(axis=1)
            return float(opened.cumsum()[n // 4 : n - n // 4].mean())

        return min(map(severed, self._ordered))

    @cached_property
    def dip(self) -> float:
        smaller, larger = self._ordered
        return dip_evidence(*project(self.graph.points, smaller, larger[: LARGER * len(smaller)]))
