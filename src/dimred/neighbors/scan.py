"""The inner loop of every search: compare queries with cells of points, and keep the nearest.

Distances are summed from differences, feature by feature. Unlike |x|² - 2x·y + |y|² from a matrix
product, that does not cancel, and it gives a pair the same bits in whatever company it is met.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.neighbors.metric import Norm
from dimred.numerics.arrays import Array, Indices, Matrix, aligned_zeros
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks
from dimred.numerics.simd import LANES, absolute, below, load, splat, store, trailing_zeros

ROWS, WIDTH = 6, 2 * LANES  # a tile of queries by points, whose sums stay in vector registers
BLOCK_VALUES = 2**19  # that a thread puts into panels at a time
STRETCH = 64  # panels between looks at which queries are finished, as those among many copies soon are
TINY = 1e-30  # added to the sizes of two rows, so that rows of zeros are at distance 0

# A key is a squared distance's bits followed by a point's id, so keys sort by distance, then by id.
_HALF = np.uint64(32)
_EMPTY = np.uint64(0x7F800000_FFFFFFFF)  # point -1 at infinite distance
# A visit is this flag unless it is its query's first, then a cell's number, then the query's.
_LATER = 1 << 62


@dataclass(frozen=True)
class Panels:
    """Points sorted by cell, in panels of WIDTH; the last panel of a cell is filled up at infinity."""

    values: Matrix
    """Panel by feature by point."""
    ids: Indices
    starts: Indices
    """The first panel of each cell, then the number of panels."""
    norm: Norm


def pack(
    points: Matrix, labels: Indices | None = None, cells: int = 1, norm: Norm = Norm.EUCLIDEAN
) -> Panels:
    """Without labels, all points form one cell."""
    points = np.ascontiguousarray(points, np.float32)
    labels = np.zeros(len(points), np.int8) if labels is None else labels
    sizes = np.bincount(labels, minlength=cells)
    starts = np.concatenate([[0], np.cumsum(-(-sizes // WIDTH))])
    used = np.arange(starts[-1] * WIDTH) < np.repeat(starts[:-1] * WIDTH + sizes, np.diff(starts) * WIDTH)
    ids = np.full((starts[-1], WIDTH), -1, np.int32)
    ids.ravel()[used] = np.argsort(labels, kind="stable")
    values = aligned_zeros((len(ids), points.shape[1], WIDTH))
    map_blocks(
        lambda part: _transpose(points, ids[part], values[part]), len(ids), 1 + 2**14 // points.shape[1]
    )
    return Panels(values, ids, starts, norm)


def nearest(
    queries: Matrix, panels: Panels, k: int, cells: Indices | None = None, own: Indices | None = None
) -> tuple[Indices, Matrix]:
    """For each query, the k nearest points in its row of `cells`, and their distances, in order.

    `own` are the queries' ids if they are among the points and are to be left out.
    Where the cells hold too few points, the rest are -1 at infinite distance.
    """
    count, kept = len(queries), k + (own is not None)
    visits = np.arange(count)
    if cells is not None:
        # Queries go through a cell together, while its points are in cache. But each meets its first
        # cell before the others, which then pass few points under its limit.
        visits = cells.astype(np.int64) << 32 | visits[:, None]
        visits[:, 1:] |= _LATER
        visits = np.sort(visits, axis=None)
    keys = np.full((count, 2 * kept + WIDTH), _EMPTY)
    state = keys, np.zeros(count, np.int64), np.full(count, np.inf, np.float32)
    scratch = np.zeros(count + ROWS, np.uint64), np.empty((ROWS, WIDTH), np.float32)
    form = panels.norm != Norm.EUCLIDEAN, panels.norm == Norm.RELATIVE
    _scan(queries, panels.values, panels.ids, panels.starts, *form, visits, kept, *state, *scratch)
    keys = keys[:, : max(k, state[1].max())]
    if own is not None:
        keys[keys == own.astype(np.uint64)[:, None]] = _EMPTY
    keys.sort(axis=1)
    return keys[:, :k].astype(np.int32), np.sqrt((keys[:, :k] >> _HALF).astype(np.uint32).view(np.float32))


@kernel()
def _transpose(points: Matrix, ids: Indices, values: Matrix) -> None:
    for panel in range(len(ids)):
        for feature in range(points.shape[1]):
            for lane in range(WIDTH):
                row = ids[panel, lane]
                values[panel, feature, lane] = points[np.uint32(row), feature] if row >= 0 else np.inf


@kernel()
def _add(sums: Any, column: Any, value: float, manhattan: bool) -> Any:
    left, right = column[0] - value, column[1] - value
    if manhattan:
        return sums[0] + absolute(left), sums[1] + absolute(right)
    return sums[0] + left * left, sums[1] + right * right


@kernel(inline="always")
def _sum_features(
    queries: Matrix,
    visitors: Indices,
    v: int,
    values: Matrix,
    panel: int,
    count: int,
    manhattan: bool,
    out: Matrix,
) -> None:
    """Over the first `count` features, from the ROWS queries `visitors[v:]` to the points of a panel."""
    a = b = c = d = e = f = splat(0), splat(0)
    for feature in range(count):
        at = (panel * queries.shape[1] + feature) * WIDTH
        column = load(values, at), load(values, at + LANES)
        a = _add(a, column, queries[visitors[v], feature], manhattan)
        b = _add(b, column, queries[visitors[v + 1], feature], manhattan)
        c = _add(c, column, queries[visitors[v + 2], feature], manhattan)
        d = _add(d, column, queries[visitors[v + 3], feature], manhattan)
        e = _add(e, column, queries[visitors[v + 4], feature], manhattan)
        f = _add(f, column, queries[visitors[v + 5], feature], manhattan)
    halves = a + b + c + d + e + f
    for half in range(2 * ROWS):
        store(out, half * LANES, halves[half])


@kernel(inline="always")
def _tile(
    queries: Matrix,
    visitors: Indices,
    v: int,
    values: Matrix,
    panel: int,
    manhattan: bool,
    relative: bool,
    squares: Matrix,
) -> None:
    """Squared distances from the ROWS queries `visitors[v:]` to the points of a panel."""
    count = queries.shape[1] - relative
    if not manhattan:
        _sum_features(queries, visitors, v, values, panel, count, False, squares)
        return
    _sum_features(queries, visitors, v, values, panel, count, True, squares)
    for half in range(2 * ROWS):
        length = load(squares, half * LANES)
        if relative:
            sizes = load(values, (panel * (count + 1) + count) * WIDTH + half % 2 * LANES)
            length = length / (sizes + queries[visitors[v + half // 2], count] + TINY)
        store(squares, half * LANES, length * length)


@kernel()
def _prune(keys: Array, q: int, count: int, k: int) -> tuple[int, np.float32]:
    """Keep the smallest k keys of row q, or a few more. Returns their number and a bound on their distance.

    Bisection by counting has few branches to mispredict, which makes it several times faster than a heap.
    """
    low, high, kept = _EMPTY, np.uint64(0), count
    for i in range(count):
        low, high = min(low, keys[q, i]), max(high, keys[q, i])
    while kept > k + k // 8:
        middle, within = low + ((high - low) >> np.uint64(1)), 0
        for i in range(count):
            within += keys[q, i] <= middle
        if within >= k:
            high, kept = middle, within
        else:
            low = middle + np.uint64(1)
    free = np.uint64(0)
    for i in range(count):
        key = keys[q, i]
        keys[q, free] = key
        free += np.uint64(key <= high)
    for i in range(kept, count):
        keys[q, i] = _EMPTY
    return kept, np.uint32(high >> _HALF).view(np.float32)


@kernel()
def _scan(
    queries: Matrix,
    values: Matrix,
    ids: Indices,
    starts: Indices,
    manhattan: bool,
    relative: bool,
    visits: Indices,
    k: int,
    keys: Array,
    counts: Indices,
    limits: Array,
    visitors: Indices,
    squares: Matrix,
) -> None:
    """Make the visits, and collect in a query's `keys` the points that it meets under its limit."""
    end = present = 0
    while end < len(visits):
        begin, cell = end, visits[end] % _LATER >> 32
        while end < len(visits) and visits[end] >> 32 == visits[begin] >> 32:
            end += 1
        for panel in range(starts[cell], starts[cell + 1]):
            if (panel - starts[cell]) % STRETCH == 0:
                present = 0
                for visit in range(begin, end):
                    visitors[present] = np.uint32(visits[visit])
                    present += limits[visitors[present]] > 0
            for v in range(0, present, ROWS):
                _tile(queries, visitors, v, values, panel, manhattan, relative, squares)
                for r in range(min(ROWS, present - v)):
                    q, at = visitors[v + r], r * WIDTH
                    left, right = load(squares, at), load(squares, at + LANES)
                    hits = below(left, limits[q]) | below(right, limits[q]) << LANES
                    if not hits:
                        continue
                    count = counts[q]
                    while hits:
                        lane = np.uint64(trailing_zeros(hits))  # type: ignore[call-arg]
                        bits = np.float32(squares[r, lane]).view(np.uint32)
                        keys[q, np.uint64(count)] = np.uint64(bits) << _HALF | np.uint64(ids[panel, lane])
                        count, hits = count + 1, hits & (hits - 1)
                    if count >= 2 * k:
                        count, limits[q] = _prune(keys, q, count, k)
                    counts[q] = count
