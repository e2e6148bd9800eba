"""Which islands of a map are separate in the data, and which gaps the method made up.

The map is cut into many small pieces. These are merged, the most strongly linked in the data first, unless
the data has a gap between them. So a group remains only with evidence against each of its neighbours.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dimred.metrics.groups.gaps import LEAST_SIZE, DataGraph
from dimred.metrics.groups.islands import find_islands, find_pieces
from dimred.metrics.points import as_points
from dimred.metrics.sampling import draw
from dimred.neighbors.search import build_index
from dimred.neighbors.space import fit_space
from dimred.numerics.arrays import Array, Data, Indices, Matrix, is_sparse
from dimred.numerics.parallel import threads

SAMPLE, SAMPLE_SHARE, LARGEST_SAMPLE = 10_000, 0.2, 20_000
"""The rows that are examined: at least, as a share of all, and at most. More would find rarer groups, in time
that grows with their square."""
LEAST_ROWS = 3 * LEAST_SIZE
"""With fewer distinct rows, no gap can be told from chance."""
LENIENCY = 2
"""How much less evidence keeps pieces apart in the first of the two rounds of merging."""
BALANCE = 0.75
"""Parts merge in the order of their links over this power of both sizes. With less, a large group absorbs
the next cluster piece by piece, each piece too small to be tested."""


class SampleGroups(NamedTuple):
    """Per sample, counted from 0 and from the largest. Every island lies within one group."""

    groups: Indices
    islands: Indices


class GroupFinder:
    """Finds the groups in any number of maps of the data X, and shares the work on X between them."""

    def __init__(self, X: Data, metric: str = "euclidean") -> None:
        size = min(max(SAMPLE, int(SAMPLE_SHARE * X.shape[0])), LARGEST_SAMPLE)
        self._rows = rows = _distinct(X, np.sort(draw(X.shape[0], size)))
        sample = X[np.ix_(rows, rows)] if metric == "precomputed" else X[rows]
        with threads():
            self._graph = DataGraph(as_points(sample, metric)) if len(rows) >= LEAST_ROWS else None

    def find(self, Y: Matrix) -> SampleGroups:
        if self._graph is None:
            return SampleGroups(np.zeros(len(Y), int), np.zeros(len(Y), int))
        with threads():
            places = fit_space(Y).transform(Y)
            examined = places[self._rows]
            groups = _supported(find_pieces(examined), self._graph)
            self._graph.forget_borders()
            islands = find_islands(examined, groups)
            nearest = build_index(examined, 1)[0].query(places, 1)[0][:, 0]
        return SampleGroups(_by_size(groups[nearest]), _by_size(islands[nearest]))


def find_groups(X: Data, Y: Matrix, metric: str = "euclidean") -> SampleGroups:
    """The supported groups and the islands of the map Y of the data X."""
    return GroupFinder(X, metric).find(Y)


def _distinct(X: Data, rows: Indices) -> Indices:
    """The first of each set of equal rows. Copies would look like tight clusters."""
    weights = np.random.default_rng(0).normal(size=X.shape[1])
    fingerprints = X[rows] @ weights if is_sparse(X) else np.einsum("ij,j->i", X[rows], weights)
    return rows[np.sort(np.unique(fingerprints, return_index=True)[1])]


def _supported(pieces: Indices, graph: DataGraph) -> Indices:
    """Each point's group.

    Two merged clusters are harder to tell from a third than each was, so one close call could merge them
    all. A lenient first round therefore finds candidates, which can later be tested pair by pair.
    """
    candidates = _merge(pieces, graph, lambda first, second: graph.has_gap(first, second, LENIENCY))
    members = [np.flatnonzero(candidates == each) for each in range(candidates.max() + 1)]
    links = graph.links_between(candidates)

    def apart(first: Indices, second: Indices) -> bool:
        pairs = ((a, b) for a in np.unique(candidates[first]) for b in np.unique(candidates[second]))
        return graph.has_gap(first, second) or all(
            graph.has_gap(members[a], members[b]) for a, b in pairs if links[a, b]
        )

    return _merge(candidates, graph, apart)


def _merge(parts: Indices, graph: DataGraph, apart: Callable[[Indices, Indices], bool]) -> Indices:
    """Merge linked parts until all that remain are apart."""
    merged, sizes, links = parts.copy(), np.bincount(parts), graph.links_between(parts)
    untested = links / np.outer(sizes, sizes) ** BALANCE
    bounds = untested.max(axis=1)  # per row, at least its maximum, so that no step searches the whole table
    while bounds[a := bounds.argmax()] > 0:
        b = untested[a].argmax()
        if untested[a, b] < bounds[a]:
            bounds[a] = untested[a, b]
            continue
        if apart(np.flatnonzero(merged == a), np.flatnonzero(merged == b)):
            untested[a, b] = untested[b, a] = 0
            continue
        merged[merged == b] = a
        sizes[a] += sizes[b]
        links[a] = links[:, a] = links[a] + links[b]
        links[a, a] = links[b] = links[:, b] = untested[b] = untested[:, b] = 0
        untested[a] = untested[:, a] = links[a] / (sizes[a] * sizes) ** BALANCE
        np.maximum(bounds, untested[a], out=bounds)
        bounds[a] = untested[a].max()
    return _by_size(merged)


def _by_size(names: Array) -> Indices:
    _, firsts, codes, sizes = np.unique(names, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[codes]
