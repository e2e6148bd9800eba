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
from dimred.numerics.simd import (
    LANES,
    absolute,
    add_byte_products,
    count_below,
    load,
    splat,
    store,
    store_below,
    to_bits,
)

ROWS, WIDTH = 6, 2 * LANES  # a tile of queries by points, whose sums stay in vector registers
BLOCK_VALUES = 2**19  # that a thread puts into panels at a time
STRETCH = 64  # panels between looks at which queries are finished, as those among many copies soon are
ROUNDS = [1, 4]  # a query visits its nearest cell, then its cells up to the fourth, and then the rest
EXCESS = 8  # pruning may leave one point in so many more than asked for, which saves it some rounds
TINY = 1e-30  # added to the sizes of two rows, so that rows of zeros are at distance 0

# A key is a squared distance's bits followed by a point's id, so keys sort by distance, then by id.
_HALF = np.uint64(32)
_EMPTY = np.uint64(0x7F800000_FFFFFFFF)  # point -1 at infinite distance
# A visit is its round, then a cell's number, then the query's.
_ROUND = 1 << 60
_SQUARE, _ABSOLUTE, _BYTES = range(3)  # what is summed over the features


@dataclass(frozen=True)
class Panels:
    """Points sorted by cell, in panels of WIDTH; the last panel of a cell is filled up at infinity."""

    values: Matrix
    """Panel by feature by point."""
    ids: Indices
    starts: Indices
    """The first panel of each cell, then the number of panels."""
    norm: Norm
    count: int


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
    if norm == Norm.CODED:  # the processor multiplies unsigned bytes by signed ones, so these get 128 added
        values.view(np.uint32)[:, :-3] ^= 0x80808080
    return Panels(values, ids, starts, norm, len(points))


def nearest(
    queries: Matrix, panels: Panels, k: int, cells: Indices | None = None, own: Indices | None = None
) -> tuple[Indices, Matrix]:
    """For each query, the k nearest points in its row of `cells`, and their distances, in order.

    `own` are the queries' ids if they are among the points and are to be left out.
    Where the cells hold too few points, the rest are -1 at infinite distance. The cell -1 is skipped.
    """
    count, kept = len(queries), k + (own is not None)
    visits = np.arange(count)
    if cells is not None:
        # Queries go through a cell together, while its points are in cache. But each meets its nearest
        # cells in earlier rounds than the others, which then pass few points under its limit.
        rounds = np.searchsorted(ROUNDS, np.arange(cells.shape[1]), "right")
        visits = np.sort((rounds * _ROUND | cells.astype(np.int64) << 32 | visits[:, None])[cells >= 0])
    found = np.empty((2, count, 2 * kept + 2 * WIDTH + LANES), np.float32)
    state = found[0], found[1].view(np.int32), np.zeros(count, np.int64), np.full(count, np.inf, np.float32)
    scratch = np.zeros(count + ROWS, np.uint64), aligned_zeros((ROWS, WIDTH))
    form = panels.norm == Norm.EUCLIDEAN, panels.norm == Norm.RELATIVE, panels.norm == Norm.CODED
    _scan(queries, panels.values, panels.ids, panels.starts, *form, visits, kept, *state, *scratch)
    keys = np.full((count, kept + kept // EXCESS), _EMPTY)
    _to_keys(*state[:3], kept, np.full(count, -1) if own is None else own.astype(np.int64), keys)
    keys.sort(axis=1)
    return keys[:, :k].astype(np.int32), np.sqrt(keys.view(np.float32)[:, 1 : 2 * k : 2])


@kernel()
def _transpose(points: Matrix, ids: Indices, values: Matrix) -> None:
    for panel in range(len(ids)):
        for lane in range(WIDTH):
            row = ids[panel, lane]
            for feature in range(points.shape[1]):
                values[panel, feature, lane] = points[np.uint32(row), feature] if row >= 0 else np.inf


@kernel()
def _add(sums: Any, column: Any, value: float, term: int) -> Any:
    if term == _BYTES:
        return add_byte_products(sums[0], column[0], value), add_byte_products(sums[1], column[1], value)
    left, right = column[0] - value, column[1] - value
    if term == _ABSOLUTE:
        return sums[0] + absolute(left), sums[1] + absolute(right)
    return sums[0] + left * left, sums[1] + right * right


@kernel(forceinline=True, no_cpython_wrapper=True)
def _sum_features(
    queries: Matrix, visitors: Indices, v: int, values: Matrix, panel: int, count: int, term: int, out: Matrix
) -> None:
    """Over the first `count` features, from the ROWS queries `visitors[v:]` to the points of a panel."""
    a = b = c = d = e = f = splat(0), splat(0)
    for feature in range(count):
        at = (panel * queries.shape[1] + feature) * WIDTH
        column = load(values, at), load(values, at + LANES)
        a = _add(a, column, queries[visitors[v], feature], term)
        b = _add(b, column, queries[visitors[v + 1], feature], term)
        c = _add(c, column, queries[visitors[v + 2], feature], term)
        d = _add(d, column, queries[visitors[v + 3], feature], term)
        e = _add(e, column, queries[visitors[v + 4], feature], term)
        f = _add(f, column, queries[visitors[v + 5], feature], term)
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
    euclidean: bool,
    relative: bool,
    coded: bool,
    squares: Matrix,
) -> None:
    """Squared distances from the ROWS queries `visitors[v:]` to the points of a panel."""
    count = queries.shape[1] - relative - 3 * coded
    extras = (panel * queries.shape[1] + count) * WIDTH  # where the columns that are not summed begin
    if euclidean:
        _sum_features(queries, visitors, v, values, panel, count, _SQUARE, squares)
    elif coded:
        _sum_features(queries, visitors, v, values, panel, count, _BYTES, squares)
        for half in range(2 * ROWS):
            q, at = visitors[v + half // 2], extras + half % 2 * LANES
            product = (to_bits(load(squares, half * LANES)) - queries[q, count + 2]) * load(values, at)
            norms = load(values, at + WIDTH) + queries[q, count + 1]
            store(squares, half * LANES, absolute(norms - product * (queries[q, count] + queries[q, count])))
    else:
        _sum_features(queries, visitors, v, values, panel, count, _ABSOLUTE, squares)
        for half in range(2 * ROWS):
            length = load(squares, half * LANES)
            if relative:
                sizes = load(values, extras + half % 2 * LANES) + queries[visitors[v + half // 2], count]
                length = length / (sizes + TINY)
            store(squares, half * LANES, length * length)


@kernel(forceinline=True, no_cpython_wrapper=True)
def _prune(found: Matrix, tags: Indices, q: int, count: int, k: int) -> tuple[int, np.float32]:
    """Keep the nearest k in row q, or a few more, in their order. Returns their number and a bound on them.

    Bisection by counting has few branches to mispredict, which makes it several times faster than a heap.
    It runs on the bits of the distances, which sort as the distances do.
    """
    start, low, high, kept = q * found.shape[1], np.int32(0x7F800000), np.int32(0), count
    for i in range(count):
        bits = np.float32(found[q, np.uint64(i)]).view(np.int32)
        low, high = min(low, bits), max(high, bits)
    store(found, start + count, splat(np.inf))
    while kept > k + k // EXCESS and low < high:
        middle, within = np.int32(low + (high - low) // 2), 0
        for at in range(start, start + count, LANES):
            within += count_below(load(found, at), np.int32(middle + 1).view(np.float32))
        enough = within >= k
        low, high = low if enough else np.int32(middle + 1), middle if enough else high
        kept = within if enough else kept
    bound, beyond, free = np.int32(high).view(np.float32), np.int32(high + 1).view(np.float32), 0
    if kept <= k + k // EXCESS:
        for at in range(start, start + count, LANES):
            free += store_below(found, tags, start + free, load(found, at), load(tags, at), beyond)
        return free, bound
    ties = k  # too many lie at the bound itself, so only the first of those stay
    for i in range(count):
        ties -= found[q, i] < bound
    for i in range(count):
        square = found[q, i]
        found[q, free], tags[q, free] = square, tags[q, i]
        free += square < bound or (square == bound and ties > 0)
        ties -= square == bound
    return free, bound


@kernel()
def _to_keys(found: Matrix, tags: Indices, counts: Indices, k: int, own: Indices, keys: Array) -> None:
    for q in range(len(keys)):
        count = _prune(found, tags, q, counts[q], k)[0] if counts[q] > keys.shape[1] else counts[q]
        for i in range(count):
            key = np.uint64(np.float32(found[q, i]).view(np.uint32)) << _HALF | np.uint64(tags[q, i])
            keys[q, i] = _EMPTY if tags[q, i] == own[q] else key


@kernel()
def _scan(
    queries: Matrix,
    values: Matrix,
    ids: Indices,
    starts: Indices,
    euclidean: bool,
    relative: bool,
    coded: bool,
    visits: Indices,
    k: int,
    found: Matrix,
    tags: Indices,
    counts: Indices,
    limits: Array,
    visitors: Indices,
    squares: Matrix,
) -> None:
    """Make the visits, and collect the squared distances and ids of the points under each query's limit."""
    end = present = 0
    while end < len(visits):
        begin, cell = end, visits[end] % _ROUND >> 32
        while end < len(visits) and visits[end] >> 32 == visits[begin] >> 32:
            end += 1
        for panel in range(starts[cell], starts[cell + 1]):
            if (panel - starts[cell]) % STRETCH == 0:
                present = 0
                for visit in range(begin, end):
                    visitors[present] = np.uint32(visits[visit])
                    present += limits[visitors[present]] > 0
            for v in range(0, present, ROWS):
                _tile(queries, visitors, v, values, panel, euclidean, relative, coded, squares)
                hits = 0  # one branch for the tile is well predicted, and one for each point would not be
                for half in range(2 * ROWS):
                    hits += count_below(load(squares, half * LANES), limits[visitors[v + half // 2]])
                for r in range(min(ROWS, present - v) if hits else 0):
                    q: Any = np.int64(visitors[v + r])
                    count, limit, start = counts[q], limits[q], q * found.shape[1]
                    for half in (0, LANES):
                        square, tag = load(squares, r * WIDTH + half), load(ids, panel * WIDTH + half)
                        count += store_below(found, tags, start + count, square, tag, limit)
                    if count >= 2 * k + WIDTH:
                        count, limits[q] = _prune(found, tags, q, count, k)
                    counts[q] = count
