"""The inner loop of every search: compare queries with cells of points, and keep the nearest.

Distances are summed from differences, feature by feature. Unlike |x|² - 2x·y + |y|² from a matrix
product, that does not cancel, and it gives a pair the same bits in whatever company it is met.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from dimred.arrays import Array, Indices, Matrix
from dimred.compiled import kernel

# A tile of ROWS queries by LANES points keeps its sums in vector registers.
ROWS = 4
LANES = 32

_HALF = np.uint64(32)
_EMPTY = np.uint64(0x7F800000_FFFFFFFF)  # the key of point -1 at infinite distance


@dataclass(frozen=True)
class Panels:
    """Points sorted by cell, in panels of LANES; the last panel of a cell is filled up at infinity."""

    values: Matrix
    """Panel by feature by lane."""
    ids: Indices
    starts: Indices
    """The first panel of each cell, and the number of panels."""


def pack(points: Matrix, cell_of: Indices, cells: int) -> Panels:
    sizes = np.bincount(cell_of, minlength=cells)
    starts = np.concatenate([[0], np.cumsum(-(-sizes // LANES))])
    used = np.arange(starts[-1] * LANES) < np.repeat(starts[:-1] * LANES + sizes, np.diff(starts) * LANES)
    ids = np.full((starts[-1], LANES), -1, np.int32)
    ids.ravel()[used] = np.argsort(cell_of, kind="stable")
    values = _aligned((len(ids), points.shape[1], LANES))
    _transpose(points, ids, values)
    return Panels(values, ids, starts)


def nearest(
    queries: Matrix, panels: Panels, k: int, cell: Indices, query: Indices, gap: Array
) -> tuple[Indices, Matrix]:
    """Ids and squared distances of the k nearest points met, in order; -1 and infinity where too few.

    Visit v compares `query[v]` with `cell[v]`, unless that query already has k points within a squared
    distance of `gap[v]`. It is fastest with the nearest cells first and runs of visits to one cell.
    """
    keys = np.full((len(queries), 2 * k + LANES), _EMPTY)
    _scan(queries, panels.values, panels.ids, panels.starts, cell, query, gap, k, keys)
    keys.sort(axis=1)
    return keys[:, :k].astype(np.int32), (keys[:, :k] >> _HALF).astype(np.uint32).view(np.float32)


def _aligned(shape: tuple[int, ...]) -> Matrix:
    """An empty float32 array that starts on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    buffer = np.empty(size + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][:size].reshape(shape)


@kernel()
def _transpose(points: Matrix, ids: Indices, values: Matrix) -> None:
    for panel in range(len(ids)):
        for lane in range(LANES):
            row = ids[panel, lane]
            for feature in range(points.shape[1]):
                values[panel, feature, lane] = points[row, feature] if row >= 0 else np.float32(np.inf)


@intrinsic
def _tile(typing: Any, queries: Any, rows: Any, values: Any, panel: Any, limits: Any, out: Any) -> Any:
    """`out[r] = ((values[panel] - queries[rows[r], :, None]) ** 2).sum(axis=0)` for r below ROWS.

    Returns for each r the bit mask of `out[r] < limits[rows[r]]`. Written in LLVM's portable vector
    instructions, because numba neither keeps a tile in registers nor makes bit masks.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, index = ir.VectorType(ir.FloatType(), LANES), context.get_value_type(types.intp)

        def array(position: int) -> Any:
            return context.make_array(signature.args[position])(context, builder, arguments[position])

        def address(position: int, *at: Any) -> Any:
            at = tuple(index(i) if isinstance(i, int) else i for i in at)
            return cgutils.get_item_pointer(context, builder, signature.args[position], array(position), at)

        def lanes(position: int, *at: Any) -> Any:
            return builder.bitcast(address(position, *at, 0), vector.as_pointer())

        def broadcast(position: int, *at: Any) -> Any:
            first = builder.insert_element(vector(None), builder.load(address(position, *at)), index(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        rows = cgutils.unpack_tuple(builder, arguments[1])
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, builder.extract_value(array(0).shape, 1)) as feature:
            column = builder.load(lanes(2, arguments[3], feature.index), align=4)
            for row, total in zip(rows, sums, strict=True):
                step = builder.fsub(column, broadcast(0, row, feature.index))
                square = builder.fmul(step, step, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), square, flags=["contract"]), total)
        masks = []
        for r, (row, total) in enumerate(zip(rows, sums, strict=True)):
            builder.store(builder.load(total), lanes(5, r), align=4)
            within = builder.fcmp_ordered("<", builder.load(total), broadcast(4, row))
            masks.append(builder.zext(builder.bitcast(within, ir.IntType(LANES)), index))
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.intp, ROWS)(queries, rows, values, panel, limits, out), generate


@kernel()
def _prune(keys: Array, q: int, count: int, k: int) -> tuple[int, np.uint64]:
    """Keep the smallest k keys of row q, or a few more. Returns their number and a bound on them.

    Bisection by counting has no branch to mispredict, which makes it several times faster than a heap.
    """
    low, high, kept = _EMPTY, np.uint64(0), count
    for i in range(count):
        low, high = min(low, keys[q, i]), max(high, keys[q, i])
    while kept > k + k // 8:
        middle, below = low + ((high - low) >> np.uint64(1)), 0
        for i in range(count):
            below += keys[q, i] <= middle
        if below >= k:
            high, kept = middle, below
        else:
            low = middle + np.uint64(1)
    free = np.uint64(0)
    for i in range(count):
        key = keys[q, i]
        keys[q, i] = _EMPTY
        keys[q, free] = key
        free += np.uint64(key <= high)
    if kept < count:
        keys[q, kept] = _EMPTY
    return kept, high


@kernel()
def _scan(
    queries: Matrix,
    values: Matrix,
    ids: Indices,
    starts: Indices,
    cell: Indices,
    query: Indices,
    gap: Array,
    k: int,
    keys: Array,
) -> None:
    """Collect in `keys` each query's nearest points. A key is the distance's bits, then the id's."""
    counts, visitors = np.zeros(len(queries), np.int64), np.zeros(len(queries) + ROWS, np.int64)
    limits = np.full(len(queries), np.inf, np.float32)
    squares = np.empty((ROWS, LANES), np.float32)
    visit = 0
    while visit < len(cell):
        here, present = cell[visit], 0
        while visit < len(cell) and cell[visit] == here and present < len(queries):
            visitors[present] = query[visit]
            present += gap[visit] < limits[query[visit]]
            visit += 1
        for panel in range(starts[here], starts[here + 1]):
            for v in range(0, present, ROWS):
                rows = visitors[v], visitors[v + 1], visitors[v + 2], visitors[v + 3]
                masks = _tile(queries, rows, values, panel, limits, squares)
                if not masks[0] | masks[1] | masks[2] | masks[3]:
                    continue
                for r in range(min(ROWS, present - v)):
                    q, mask = visitors[v + r], masks[r]
                    count = counts[q]
                    while mask:
                        lane = trailing_zeros(mask)
                        bits = np.uint64(np.float32(squares[r, lane]).view(np.uint32))
                        keys[q, count] = bits << _HALF | np.uint64(ids[panel, lane])
                        count, mask = count + 1, mask & (mask - 1)
                    if count >= 2 * k:
                        count, bound = _prune(keys, q, count, k)
                        limits[q] = np.uint32(bound >> _HALF).view(np.float32)
                    counts[q] = count
