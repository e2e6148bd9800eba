"""UMAP's stochastic gradient steps, for groups of points that move side by side in vector lanes.

Positions are stored axis by point, unless noted. A point reads the others where the last epoch left them
and writes only itself, so there is no race and the threads cannot change the result.
"""

from typing import Any

import numpy as np

from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.simd import (
    LANES,
    clip,
    floor,
    from_bits,
    gather_pairs,
    load,
    prefetch,
    splat,
    store,
    to_bits,
)

GROUP = 8 * LANES  # points that step together: enough independent work to hide the latency of a step
MAX_FORCE = 4  # per axis, as in umap-learn
SOFTENING = 1e-3  # keeps the repulsion between close points finite


@kernel()
def log2(x: Any) -> Any:
    """To 0.001. The bits of a positive float spell its logarithm, but for a smooth periodic term."""
    rough = to_bits(x) * 2.0**-23 - 127
    f = rough - floor(rough)
    return rough + f * (1 - f) * (0.4229 - 0.1563 * f)


@kernel()
def exp2(x: Any) -> Any:
    """To 0.02%, by the same rule."""
    x = clip(x, -100, 100)
    f = x - floor(x)
    return from_bits((x + 127 - f * (1 - f) * (0.3041 + 0.0782 * f)) * 2.0**23)


@kernel(inline="always")
def _interact(
    own: Matrix,
    others: Matrix,
    first: int,
    axes: int,
    a: float,
    b: float,
    push: float,
    rate: float,
    attract: bool,
    scratch: Matrix,
) -> None:
    """Move each point of `own` down the gradient of its term with the matching one of `others[:, first:]`.

    Several short passes run twice as fast as one, whose long chain of operations stalls the processor.
    """
    stride = others.shape[1]
    for at in range(0, GROUP, LANES):
        store(scratch, at, splat(1e-12))  # not 0, for points that coincide
    for axis in range(axes):
        for at in range(0, GROUP, LANES):
            apart = load(own, axis * GROUP + at) - load(others, axis * stride + first + at)
            store(scratch, at, load(scratch, at) + apart * apart)
    for at in range(0, GROUP, LANES):
        store(scratch, GROUP + at, b * log2(load(scratch, at)))
    for at in range(0, GROUP, LANES):
        store(scratch, GROUP + at, a * exp2(load(scratch, GROUP + at)))
    for at in range(0, GROUP, LANES):
        square, odds = load(scratch, at), load(scratch, GROUP + at)  # d² and a d²ᵇ
        if attract:
            store(scratch, at, -2 * b * odds / (square * (1 + odds)))
        else:
            store(scratch, at, 2 * b * push / ((SOFTENING + square) * (1 + odds)))
    for axis in range(axes):
        for at in range(0, GROUP, LANES):
            here = load(own, axis * GROUP + at)
            force = load(scratch, at) * (here - load(others, axis * stride + first + at))
            store(own, axis * GROUP + at, here + rate * clip(force, -MAX_FORCE, MAX_FORCE))


@kernel(forceinline=True, no_cpython_wrapper=True)
def _gather(points: Matrix, rows: Indices, first: int, out: Matrix) -> None:
    """Turn `points[rows.flat[first : first + GROUP]]` into axis by point."""
    for axis in range(0, points.shape[1], 2):
        for at in range(0, GROUP, LANES):
            pair = gather_pairs(points, points.shape[1], axis, rows, first + at)
            store(out, axis * GROUP + at, pair[0])
            store(out, (axis + 1) * GROUP + at, pair[1])


@kernel()
def move(
    ahead: Matrix,
    positions: Matrix,
    further: Matrix,
    partners: Indices,
    slots: Indices,
    crowd: Matrix,
    picks: Indices,
    a: float,
    b: float,
    push: float,
    rate: float,
    momentum: float,
    groups: slice,
) -> None:
    """An epoch with Nesterov's momentum for some groups, in one step per slot.

    The steps lead from `ahead` to the new `positions`, which the momentum extends to `further`.
    `ahead` and `further` are point by axis, with an even number of axes, so that one load fetches two.
    In step s, point i of group g is pulled twice as hard as usual to `ahead[partners[g, slots[s], i]]`,
    and then pushed, `push` times as hard as usual, from each of `crowd[:, picks[g, s] + i]`.
    """
    axes, width = len(positions), ahead.shape[1]
    own, partner = np.empty((width, GROUP), np.float32), np.empty((width, GROUP), np.float32)
    scratch, in_order = np.empty((2, GROUP), np.float32), np.arange(GROUP).astype(np.uint32)
    for group in range(groups.start, groups.stop):
        begin = group * GROUP
        _gather(ahead[begin:], in_order, 0, own)
        for step in range(len(slots)):
            drawn = (group * partners.shape[1] + slots[step]) * GROUP
            for at in range(0, GROUP, LANES):
                prefetch(partners, drawn + partners.shape[1] * GROUP + at)  # those of the next group
            _gather(ahead, partners, drawn, partner)
            _interact(own, partner, 0, axes, a, b, push, 2 * rate, True, scratch)
            for negative in range(picks.shape[2]):
                _interact(own, crowd, picks[group, step, negative], axes, a, b, push, rate, False, scratch)
        for axis in range(axes):
            for at in range(0, GROUP, LANES):
                here, place = load(own, axis * GROUP + at), axis * positions.shape[1] + begin + at
                store(own, axis * GROUP + at, here + momentum * (here - load(positions, place)))
                store(positions, place, here)
            for i in range(GROUP):
                further[np.uint64(begin + i), axis] = own[axis, i]


@kernel()
def draw_partners(
    starts: Indices,
    columns: Indices,
    weights: Vector,
    phases: Vector,
    partners: Indices,
    rows: slice,
) -> None:
    """Fill the slots of some rows with their neighbours, as often as their weights say.

    This is systematic sampling: slot s takes the neighbour at (s + phase) / slots of the row's total.
    Each row is then turned by a random amount, so that not all points meet their nearest in the same step.
    """
    slots = partners.shape[1]
    for row in range(rows.start, rows.stop):
        total = 0.0
        for edge in range(starts[row], starts[row + 1]):
            total += weights[edge]
        edge, covered = starts[row], np.float64(weights[starts[row]])
        shift = int(phases[row] * 2**20) % slots
        for slot in range(slots):
            while covered < (slot + phases[row]) / slots * total and edge + 1 < starts[row + 1]:
                edge += 1
                covered += weights[edge]
            place = slot + shift
            partners[row // GROUP, place - slots * (place >= slots), row % GROUP] = (
                columns[edge] if total else row
            )
