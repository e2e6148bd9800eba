"""Scores that compare each query's ranking of the other points in the data and in the embedding.

A query's ranking in the data is kept as a ladder. For small data every rank is a rung. For large data
the first ranks are, and each later rung stands for a band of ranks, the bands widening geometrically.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dimred.metrics.points import DensePoints, Points
from dimred.metrics.ranks import (
    as_keys,
    key_columns,
    key_squares,
    map_distances,
    paired_squares,
    sort_keys,
    survey,
    surveyed_ranks,
)
from dimred.metrics.sampling import Estimate, groups, mean
from dimred.numerics.arrays import Array, Indices, Matrix, Vector
from dimred.numerics.parallel import map_blocks

SINGLE_RUNGS, BANDS = 128, 384
"""Rungs for large data. More shrink the error of interpolating between them, and grow the file."""
LEVEL = 1e-6
"""Squared distances this close, relatively, are equal as far as float32 can tell."""
CURVE_POINTS = 100
SLAB_DIMENSIONS = 4
"""In more dimensions a slab holds most points, and a matrix product is the faster way to measure them."""


@dataclass(frozen=True)
class Ladder:
    tops: Indices
    """Per rung, the last rank that it stands for."""
    points: Indices
    """Per query and rung, the point in the middle of the rung's ranks."""
    squares: Matrix | None
    """The squared distances to these points; not needed where every rank is a rung."""

    @property
    def widths(self) -> Indices:
        return np.diff(self.tops, prepend=0)

    @property
    def ranks(self) -> Indices:
        return _middles(self.tops)


@dataclass(frozen=True)
class CoRanking:
    """Per query, how the two rankings see each other's neighbours."""

    n: int
    neighbors: Indices
    """The nearest points in the embedding."""
    data_ranks: Array
    """Their ranks in the data."""
    embedding_ranks: Indices
    """The ranks in the embedding of the points on the ladder."""


def build_ladder(data: Points, queries: Indices, k: int) -> Ladder:
    n = data.X.shape[0]
    index = np.min_scalar_type(n)
    if len(queries) == n:
        orders = map_distances(
            data, queries, lambda _, squared: key_columns(sort_keys(squared)).astype(index)
        )
        return Ladder(np.arange(1, n), np.concatenate(orders), None)
    single = min(max(k, SINGLE_RUNGS), n - 1)
    tops = np.union1d(np.arange(1, single), np.geomspace(single, n - 1, BANDS).round().astype(int))
    rungs = _middles(tops)

    def on_rungs(keys: Array, near: int) -> Array:
        corners = np.unique(np.clip([0, near - 1, near, len(keys) - 1], 0, len(keys) - 1))
        places = np.interp(rungs, surveyed_ranks(corners, len(keys), near, n), corners)
        return keys[places.round().astype(int)]

    def climb(part: slice, squared: Matrix) -> Array:
        return np.array(
            [on_rungs(*survey(row, turn, single)) for turn, row in enumerate(squared, part.start)]
        )

    keys = np.concatenate(map_distances(data, queries, climb))
    return Ladder(tops, key_columns(keys).astype(index), key_squares(keys))


def _middles(tops: Indices) -> Indices:
    return tops - np.diff(tops, prepend=0) // 2


def co_rank(data: Points, embedding: Points, queries: Indices, ladder: Ladder, k: int) -> CoRanking:
    n = embedding.X.shape[0]
    counting = np.arange(1, n, dtype=ladder.points.dtype)

    def of_all(part: slice, squared: Matrix) -> tuple[Indices, Indices]:
        orders, rank_of = key_columns(sort_keys(squared)), np.empty(n, counting.dtype)
        ranks = np.empty_like(ladder.points[part])
        for row, (order, rungs) in enumerate(zip(orders, ladder.points[part], strict=True)):
            rank_of[order] = counting
            ranks[row] = rank_of.take(rungs)
        return orders[:, :k].astype(np.int32), ranks

    if ladder.squares is None:
        blocks = map_distances(embedding, queries, of_all)
    else:
        blocks = _survey_rungs(embedding, queries, ladder.points, k)
    neighbors, ranks = map(np.concatenate, zip(*blocks, strict=True))
    data_ranks = np.empty(neighbors.shape)
    if ladder.squares is not None:
        data_ranks[:] = _between_rungs(data, queries, neighbors, ladder.squares, ladder)
    query, rung = np.divmod(np.flatnonzero(ranks <= k), ranks.shape[1])
    data_ranks[query, ranks[query, rung] - 1] = ladder.ranks[rung]
    return CoRanking(n, neighbors, data_ranks, ranks)


def _survey_rungs(
    embedding: Points, queries: Indices, rungs: Indices, k: int
) -> list[tuple[Indices, Indices]]:
    """In blocks of queries, their k nearest points in the embedding and the ranks of their rungs there."""
    n, exact = embedding.X.shape[0], max(k, SINGLE_RUNGS)

    def read(surveys: Iterable[tuple[Array, int]], wanted: Iterable[Array]) -> tuple[Indices, Indices]:
        neighbors, ranks = [], []
        for (keys, near), own in zip(surveys, wanted, strict=True):
            places = np.minimum(keys.searchsorted(own), len(keys) - 1)
            neighbors.append(key_columns(keys[:k]))
            ranks.append(surveyed_ranks(places, len(keys), near, n))
        return np.array(neighbors, np.int32), np.round(ranks).astype(rungs.dtype)

    def from_distances(part: slice, squared: Matrix) -> tuple[Indices, Indices]:
        wanted = as_keys(np.take_along_axis(squared, rungs[part], axis=1), rungs[part])
        return read((survey(row, turn, exact) for turn, row in enumerate(squared, part.start)), wanted)

    if not isinstance(embedding, DensePoints) or embedding.width > SLAB_DIMENSIONS:
        return map_distances(embedding, queries, from_distances)
    from dimred.metrics.slabs import Slabs  # it loads numba, which small data does without

    slabs = Slabs(embedding, exact)

    def from_slabs(part: slice) -> tuple[Indices, Indices]:
        turns = range(part.start, part.stop)
        return read(map(slabs.survey, queries[part], turns), map(slabs.keys, queries[part], rungs[part]))

    return map_blocks(from_slabs, len(queries), 64)


def _between_rungs(
    data: Points, queries: Indices, others: Indices, squares: Matrix, ladder: Ladder
) -> Matrix:
    """Ranks of points that are on no rung, from their distances. A level stretch counts at its middle."""
    ranks, found = ladder.ranks, paired_squares(data, queries, others)
    estimates = [
        (np.interp(x * (1 - LEVEL), rungs, ranks) + np.interp(x * (1 + LEVEL), rungs, ranks)) / 2
        for x, rungs in zip(found.astype(float), squares, strict=True)
    ]
    return np.maximum(estimates, np.count_nonzero(ladder.tops == np.arange(1, len(ranks) + 1)) + 1)


def rank_quality(ranks: Array, n: int) -> Vector:
    """Venna and Kaski's score for each row of k ranks: 1 if none is above k, 0 if they are the last."""
    k = ranks.shape[1]
    excess = np.maximum(ranks.astype(float) - k, 0).sum(axis=1)
    return np.maximum(1 - 2 * excess / (k * (2 * n - 3 * k - 1)), 0)


def local_scores(ranking: CoRanking, k: int) -> dict[str, Estimate]:
    return {
        "trustworthiness": mean(rank_quality(ranking.data_ranks[:, :k], ranking.n)),
        "continuity": mean(rank_quality(ranking.embedding_ranks[:, :k], ranking.n)),
        "neighbor_recall": mean((ranking.embedding_ranks[:, :k] <= k).mean(axis=1)),
    }


def rnx_curve(ranking: CoRanking, ladder: Ladder) -> tuple[Indices, Vector, Estimate]:
    """R_NX(K) = ((n - 1) Q(K) - K) / (n - 1 - K), with Q(K) the recall of K neighbours, and its area.

    The area is the mean over K = 1 ... n - 2 with weights 1/K. The curve is thinned out for plotting.
    """
    n, ranks, sizes, widths = ranking.n, ranking.embedding_ranks, ladder.tops[:-1], ladder.widths
    own_rung = np.arange(len(widths), dtype=ranks.dtype)
    rung_of = np.r_[0, np.repeat(own_rung, widths)]

    def kept(group: slice) -> Vector:
        """A point is kept from the rung on which it is among the nearest in both rankings."""
        if ladder.squares is None:
            counts = np.bincount(np.maximum(ranks[group] - 1, own_rung).ravel(), minlength=len(widths))
        else:
            rungs = np.maximum(rung_of[ranks[group]], own_rung)
            counts = np.bincount(rungs.ravel(), np.tile(widths, len(rungs)), len(widths))
        return np.cumsum(counts)[:-1] / (group.stop - group.start)

    def area(curve: Vector) -> float:
        K = np.arange(1, n - 1)
        return float(np.average(np.interp(K, sizes, curve), weights=1 / K))

    parts = groups(len(ranks))
    curves = ((n - 1) * np.array([kept(group) for group in parts]) / sizes - sizes) / (n - 1 - sizes)
    curve = np.minimum(np.average(curves, axis=0, weights=[part.stop - part.start for part in parts]), 1)
    shown = np.unique(np.searchsorted(sizes, np.geomspace(1, sizes[-1], CURVE_POINTS).round()))
    return sizes[shown], curve[shown], Estimate(area(curve), mean(np.array([*map(area, curves)])).error)
