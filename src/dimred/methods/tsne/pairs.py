"""The short-range part of the repulsion, summed directly over the pairs within a cutoff.

With w = 1 / (1 + r²) and u = max(0, 1 - (1 + r²) / (1 + cutoff²)), that part is w u³. It ends smoothly at
the cutoff and leaves a smooth rest for the mesh. An infinite cutoff makes u = 1: the sum over all pairs.
"""

from dataclasses import dataclass

import numpy as np

from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks, thread_count
from dimred.numerics.simd import LANES, load, positive, splat, store

BLOCK_ROWS, ALL_PAIRS_BLOCK_ROWS = 2048, 512
"""Some 0.1 ms of work, for short and for long rows."""
BLOCKS_PER_THREAD = 6  # at most, since each takes the interpreter from the other threads for a moment
SLICES = 4
"""Cells per cutoff along the first axis: more trim the pairs out of range, and lengthen the sort."""


def short_range(squares: Matrix, cutoff: float) -> Matrix:
    """The potential that this module sums, at squared distances."""
    return np.maximum(0, 1 - (1 + squares) / (1 + cutoff**2)) ** 3 / (1 + squares)


@dataclass(frozen=True)
class Cells:
    """Points sorted into strips that are one cutoff wide, and along each strip into thin cells."""

    cutoff: float
    shape: Indices
    """Cells along x, y and z; x runs fastest."""
    order: Indices
    cell: Indices
    """Of each sorted point."""
    starts: Indices
    """Where each cell's points begin."""
    points: Matrix
    """3 × (n + LANES), sorted; zeros fill the missing axis and the end."""


def sort_into_cells(Y: Matrix, box: Matrix, cutoff: float) -> Cells:
    """`box` holds the lowest and the highest corner."""
    n, d = Y.shape
    density = np.array([SLICES, 1, 1][:d]) / cutoff
    shape = np.ones(3, np.int64)
    shape[:d] = (box[1] - box[0]) * density + 1
    starts, points = np.zeros(shape.prod() + 2, np.uint32), np.zeros((3, n + LANES), np.float32)
    unsorted, order, cell = np.empty((3, n), np.uint32)
    _counting_sort(Y, box[0], density, shape, unsorted, order, cell, starts, points)
    return Cells(cutoff, shape, order, cell, starts, points)


def add_pairs(sources: Cells, targets: Cells, potential: Vector, force: Matrix) -> None:
    """Add the short-range field of the sources at the targets, which were sorted in the same box."""
    fade = np.float32(1 / (1 + sources.cutoff**2))

    def add(rows: slice) -> None:
        block = targets.points, targets.cell, targets.order, rows.start, rows.stop
        sums = np.empty((4, LANES), np.float32)
        _add_pairs(sources.points, sources.starts, sources.shape, fade, *block, sums, potential, force)

    size = max(BLOCK_ROWS, len(force) // (BLOCKS_PER_THREAD * thread_count()))
    map_blocks(add, len(force), size if fade else ALL_PAIRS_BLOCK_ROWS)


@kernel()
def _counting_sort(
    Y: Matrix,
    corner: Vector,
    density: Vector,
    shape: Indices,
    unsorted: Indices,
    order: Indices,
    cell: Indices,
    starts: Indices,
    points: Matrix,
) -> None:
    n, deep, one = len(Y), Y.shape[1] == 3, np.uint32(1)
    for i in range(n):
        x, y = int((Y[i, 0] - corner[0]) * density[0]), int((Y[i, 1] - corner[1]) * density[1])
        z = int((Y[i, 2] - corner[2]) * density[2]) if deep else 0
        unsorted[i] = (z * shape[1] + y) * shape[0] + x
    for place in unsorted:
        starts[place + one + one] += 1
    before = 0
    for place in range(len(starts)):
        starts[place] = before = before + starts[place]
    for i in range(n):
        place = unsorted[i]
        at = starts[place + one]
        starts[place + one], order[at], cell[at] = at + 1, i, place
        points[0, at], points[1, at] = Y[i, 0], Y[i, 1]
        if deep:
            points[2, at] = Y[i, 2]


@kernel()
def _add_pairs(
    sources: Matrix,
    starts: Indices,
    shape: Indices,
    fade: np.float32,
    targets: Matrix,
    cell: Indices,
    order: Indices,
    begin: int,
    stop: int,
    sums: Matrix,
    potential: Vector,
    force: Matrix,
) -> None:
    """Each lane is one target. Sources out of its range add exact zeros, so its lane mates do not matter."""
    nx, ny, nz, length = shape[0], shape[1], shape[2], targets.shape[1]
    twice_fade, deep = fade + fade, force.shape[1] == 3
    while begin < stop:
        strip, end = cell[begin] // nx, min(begin + LANES, stop)
        while cell[end - 1] >= (strip + 1) * nx:
            end -= 1
        left, right = max(cell[begin] % nx - SLICES, 0), min(cell[end - 1] % nx + SLICES + 1, nx)
        x, y, z = load(targets, begin), load(targets, length + begin), load(targets, 2 * length + begin)
        height = fx = fy = fz = dz = splat(0)
        for sz in range(max(strip // ny - 1, 0), min(strip // ny + 2, nz)):
            for sy in range(max(strip % ny - 1, 0), min(strip % ny + 2, ny)):
                row = (sz * ny + sy) * nx
                for j in range(np.uint64(starts[row + left]), np.uint64(starts[row + right])):
                    dx, dy = x - sources[0, j], y - sources[1, j]
                    spread = 1 + dx * dx + dy * dy
                    if deep:
                        dz = z - sources[2, j]
                        spread += dz * dz
                    w = 1 / spread
                    if fade:
                        u = positive(1 - spread * fade)
                        wuu = w * (u * u)
                        height += wuu * u
                        push = wuu * (w + twice_fade)  # -d(w u³)/dr², since w u = w - fade
                    else:
                        height += w
                        push = w * w
                    fx, fy = fx + push * dx, fy + push * dy
                    if deep:
                        fz += push * dz
        for column, value in enumerate((fx, fy, fz, height)):
            store(sums, column * LANES, value)
        for i in range(begin, end):
            potential[order[i]] += sums[3, i - begin]
            for axis in range(force.shape[1]):
                force[order[i], axis] += sums[axis, i - begin]
        begin = end
