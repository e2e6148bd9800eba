"""Survey a map of few dimensions without measuring the distance to every point.

The points near a query lie in a thin slab across the map's longest axis. Sorted along that axis, they are
one run of rows. The result is that of `ranks.survey`.
"""

import numpy as np

from dimred.metrics.points import DensePoints
from dimred.metrics.ranks import INDEX_BITS, survey_share
from dimred.numerics.arrays import Array, Indices, Matrix, Vector
from dimred.numerics.compiled import kernel

_INDEX = 2**INDEX_BITS - 1
_NO_LIMIT = 2**63 - 1


class Slabs:
    def __init__(self, points: DensePoints, k: int) -> None:
        """At least the first k ranks are exact."""
        places = (points.X - points.center.astype(float)) * points.factor
        places = np.ascontiguousarray(places[:, np.argsort(-places.var(axis=0), kind="stable")])
        self._places = places
        self._stride, self._last_near = survey_share(len(places), k)
        rows = np.arange(len(places))
        self._shares = [self._gather(rows[turn :: self._stride]) for turn in range(self._stride)]
        self._sorted = self._gather(np.argsort(places[:, 0], kind="stable"))

    def keys(self, query: int, rows: Indices) -> Array:
        """The keys of these rows' distances from the query."""
        return _keys(*self._gather(rows), 0, len(rows), self._places[query], _NO_LIMIT)

    def survey(self, query: int, turn: int) -> tuple[Array, int]:
        """The sorted keys of the near points and of a share of the far ones, and how many are near."""
        place, share = self._places[query], self._shares[turn % self._stride]
        far = _keys(*share, 0, len(share[1]), place, _NO_LIMIT)
        far.sort()
        limit = far[self._last_near]
        radius = np.sqrt((limit | _INDEX).view(np.float64)) * (1 + 1e-9)
        along = self._sorted[0][0]
        start, stop = along.searchsorted(place[0] - radius), along.searchsorted(place[0] + radius, "right")
        near = _keys(*self._sorted, start, stop, place, limit)
        near = near[near != query]  # at distance 0, a key is just the row
        near.sort()
        far = far[self._last_near + 1 :]
        return np.concatenate([near, far[far != query]]), len(near)

    def _gather(self, rows: Indices) -> tuple[Matrix, Indices]:
        return np.ascontiguousarray(self._places.take(rows, axis=0).T), rows.astype(np.int64)


@kernel()
def _keys(coordinates: Matrix, rows: Indices, start: int, stop: int, place: Vector, limit: int) -> Array:
    """As `ranks.as_keys`, for those points from `start` to `stop` whose key is at most `limit`."""
    squared = np.zeros(stop - start)
    for axis in range(len(place)):
        values, origin = coordinates[axis, start:stop], place[axis]
        for i in range(len(values)):
            squared[i] += (values[i] - origin) ** 2
    keys, names, kept = squared.view(np.int64), rows[start:stop], 0
    for i in range(len(keys)):
        key = (keys[i] + _INDEX // 2) & ~_INDEX | names[i]
        keys[kept] = key
        kept += key <= limit
    return keys[:kept]
