"""What scoring needs to know about the original data. It is worked out once and shared by all runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from dimred.common.errors import UserError
from dimred.metrics.labels import class_members, nearest_classes
from dimred.metrics.neighborhoods import Ladder, build_ladder
from dimred.metrics.pairs import Pairs, measure_pairs
from dimred.metrics.points import Points
from dimred.metrics.pointwise import covered_rows, data_neighbors, landmark_radii
from dimred.metrics.ranks import MAX_ROWS
from dimred.metrics.sampling import draw
from dimred.numerics.arrays import Indices, Matrix

MIN_ROWS = 3
"""With fewer, no point has a nearer and a farther neighbour."""


@dataclass(frozen=True)
class Reference:
    sizes: tuple[int, ...]
    """The neighbourhood sizes as asked for."""
    queries: Indices
    ladder: Ladder
    pairs: Pairs
    nearest_classes: Indices | None
    covered: Indices | None
    """Rows beyond the queries' reach whose local trustworthiness is estimated, from their `radii`."""
    radii: Matrix | None
    searched: Indices | None = None
    """The same for local continuity, which is estimated from their `neighbors` in the data."""
    neighbors: Indices | None = None


def shrink(size: int, n: int) -> int:
    """The largest neighbourhood up to `size` that is below n/2, where the scores are defined."""
    return min(size, (n - 1) // 2)


def build_reference(data: Points, codes: Indices | None, sizes: Sequence[int], sample: int) -> Reference:
    n = data.X.shape[0]
    if not MIN_ROWS <= n <= MAX_ROWS:
        raise UserError(f"Scores need {MIN_ROWS} to {MAX_ROWS:,} samples, but the data has {n:,}.")
    queries, covered = draw(n, sample), covered_rows(data, shrink(sizes[0], n))
    estimated = len(covered) > len(queries)
    searched, neighbors = data_neighbors(data, shrink(sizes[0], n)) if estimated else (None, None)
    return Reference(
        sizes=tuple(sizes),
        queries=queries,
        ladder=build_ladder(data, queries, shrink(max(sizes), n)),
        pairs=measure_pairs(data, queries),
        nearest_classes=None if codes is None else nearest_classes(data, class_members(codes)),
        covered=covered if estimated else None,
        radii=landmark_radii(data, covered) if estimated else None,
        searched=searched,
        neighbors=neighbors,
    )
