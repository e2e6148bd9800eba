"""Scores that compare the distances between all pairs of queries in the data and in the embedding."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.metrics.points import Points
from dimred.metrics.ranks import midranks
from dimred.metrics.sampling import Estimate, error_by_groups
from dimred.numerics.arrays import Indices, Vector
from dimred.numerics.parallel import map_blocks

SHEPARD_PAIRS = 3000
BLOCK_ROWS = 48


@dataclass(frozen=True)
class Pairs:
    """The pairs (1, 0), (2, 0), (2, 1), (3, 0), ... of some queries."""

    lengths: Vector
    """In float32, as multiples of `unit`, so that no scale of the data is out of range."""
    unit: float
    ranks: Vector


def measure_pairs(points: Points, queries: Indices) -> Pairs:
    squared, unit = points.toward(queries), float(points.distance(np.array(1.0)))
    lengths = np.empty(_before(len(queries)), np.float32)

    def fill(part: slice) -> None:
        earlier = np.concatenate([row[:i] for i, row in enumerate(squared(queries[part]), part.start)])
        lengths[_before(part.start) : _before(part.stop)] = points.distance(earlier) / unit

    map_blocks(fill, len(queries), BLOCK_ROWS)
    return Pairs(lengths, unit, midranks(lengths))


def pair_scores(data: Pairs, embedding: Pairs, queries: int) -> dict[str, Estimate]:
    """Without a correlation if the data's distances are all equal, and without stress if they are zero."""

    def correlation(group: slice) -> float:
        pairs = _within(group)
        return cosine(midranks(data.lengths[pairs]), midranks(embedding.lengths[pairs]))

    def stress(group: slice) -> float:
        return _stress(data.lengths[_within(group)], embedding.lengths[_within(group)])

    scores = {}
    if data.ranks.any():
        error = error_by_groups(correlation, queries)
        scores["distance_correlation"] = Estimate(cosine(data.ranks, embedding.ranks), error)
    if data.lengths.any():
        error = error_by_groups(stress, queries)
        scores["stress"] = Estimate(_stress(data.lengths, embedding.lengths), error)
    return scores


def shepard(pairs: Pairs) -> Vector:
    """The distances of a seeded sample of the pairs, which is the same in data and embedding."""
    count = len(pairs.lengths)
    chosen = np.random.default_rng(0).choice(count, min(count, SHEPARD_PAIRS), replace=False)
    return pairs.lengths[chosen].astype(float) * pairs.unit


def _before(query: Any) -> Any:
    """The number of pairs among the queries before this one."""
    return query * (query - 1) // 2


def _within(group: slice) -> Indices:
    later, earlier = (group.start + rows for rows in np.tril_indices(group.stop - group.start, -1))
    return _before(later) + earlier


def cosine(a: Vector, b: Vector) -> float:
    ab, aa, bb = (np.einsum("i,i", x, y, dtype=float) for x, y in ((a, b), (a, a), (b, b)))
    return float(np.clip(ab / np.sqrt(aa * bb), -1, 1)) if aa and bb else 0.0


def _stress(data: Vector, embedding: Vector) -> float:
    """min over s of |data - s embedding| / |data|: the sine of the angle between the two."""
    return float(np.sqrt(1 - cosine(data, embedding) ** 2))
