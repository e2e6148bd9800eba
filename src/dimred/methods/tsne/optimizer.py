"""Gradient descent on KL(P‖Q), whose gradient is 4 (exaggeration · pull - push / Z)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from dimred.common.errors import Impossible
from dimred.methods.edges import Edges
from dimred.methods.tsne.attraction import attract, block_rows
from dimred.methods.tsne.repulsion import ALL_PAIRS, build_field, choose_split
from dimred.methods.tsne.thinning import thin
from dimred.numerics.arrays import Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks, meanwhile

GAIN_RISE, GAIN_FALL, MIN_GAIN = np.array([0.2, 0.8, 0.01], np.float32)  # the values usual in t-SNE
MAX_STEP = np.float32(5)  # along an axis, so that no point is shot out of the map
# The step size for the logarithm of the map's scale, by columns. More lowers KL, but makes a 2-D map grainy.
SCALE_RATE = {2: 0.13, 3: 0.6}
MIN_EXTENT = 1e-3  # a map that exaggeration shrinks below this is blown up again, before float32 loses it
MAX_EXTENT, MIN_CROWDING = 1e7, 1e-6  # past this extent, or below this Z / n, float32 cannot follow the map
SPLIT_STEPS = 25  # the split of the repulsion is chosen anew at least this often
BLOCK_ROWS = 1 << 17
JOINED_ROWS = 64  # taken as one long row, which vector code can handle


@dataclass(frozen=True)
class Schedule:
    exaggerations: Vector
    rates: Vector
    """One of each per step."""
    momentum: float
    accelerate: bool
    """Gains, a limit on the step, and a step in the map's scale."""
    exact: bool
    """Repulsion over all pairs, whatever their number."""
    thinned_steps: int = 0
    """The first so many steps attract along a sample of the edges."""


def descend(P: Edges, start: Matrix, schedule: Schedule) -> Iterator[tuple[Matrix, float]]:
    """The map and its Z at the start and after each step. It is one array, moved in place."""
    (n, k), Y = start.shape, with_two_columns(start)
    pull, velocity, gains = np.empty_like(Y), np.zeros_like(Y), np.ones_like(Y)
    box, split = bounding_box(Y), ALL_PAIRS
    edges = thin(P) if schedule.thinned_steps else P
    for step in range(len(schedule.rates) + 1):
        if step == schedule.thinned_steps:
            edges = P
        with meanwhile(partial(attract, edges, Y, Y, pull), n, block_rows(edges)):
            if not schedule.exact and (step % SPLIT_STEPS == 0 or not split.suits(box)):
                split = choose_split(Y, box)
            potential, push = build_field(Y, box, split).at(Y)
            push[:, k:] = 0
            Z = float(potential.sum(dtype=np.float64)) - n
        _require_together(MIN_CROWDING * n < Z, step)
        yield Y, Z
        if step < len(schedule.rates):
            _take_step(Y, velocity, gains, pull, push, Z, schedule, step)
            box = bounding_box(Y)
            extent = (box[1] - box[0])[:k]
            _require_together(extent.max() < MAX_EXTENT, step + 1)
            if extent.min() < MIN_EXTENT:
                zoom = np.clip(2 * MIN_EXTENT / (extent + 1e-12), 1, None)
                Y[:, :k] = (Y[:, :k] - box.mean(axis=0)[:k]) * zoom
                velocity[:, :k] *= zoom
                box = bounding_box(Y)


def _require_together(together: bool, step: int) -> None:
    if not together:
        raise Impossible(f"The optimization diverged in step {step}. Lower learning_rate, or set it to auto.")


def _take_step(
    Y: Matrix,
    velocity: Matrix,
    gains: Matrix,
    pull: Matrix,
    push: Matrix,
    Z: float,
    schedule: Schedule,
    step: int,
) -> None:
    exaggeration, rate = schedule.exaggerations[step], 4 * schedule.rates[step]
    # Plain descent spends most of its steps on slowly inflating the map, so the scale gets a step of its own.
    pressure = np.vdot(Y, push) / (Z * exaggeration) - np.vdot(Y, pull) if schedule.accelerate else 0
    growth = 1 + SCALE_RATE[Y.shape[1]] * max(pressure, 0)
    factors = np.array([rate * exaggeration, rate / Z, schedule.momentum, growth], np.float32)

    def move(rows: slice) -> None:
        _move(factors, schedule.accelerate, *(a[rows].ravel() for a in (Y, velocity, gains, pull, push)))

    map_blocks(move, len(Y), BLOCK_ROWS)


def with_two_columns(Y: Matrix) -> Matrix:
    """A float32 copy for the kernels, which see a 1-D map as a line in the plane."""
    return np.pad(Y.astype(np.float32, order="C"), [(0, 0), (0, int(Y.shape[1] == 1))])


def bounding_box(Y: Matrix) -> Matrix:
    """The lowest and the highest corner."""
    corners = np.repeat(Y[:1], 2 * JOINED_ROWS, axis=0).reshape(2, JOINED_ROWS, -1)
    _extremes(Y.ravel(), corners[0].ravel(), corners[1].ravel())
    return np.array([corners[0].min(axis=0), corners[1].max(axis=0)], float)


@kernel(fastmath=True)
def _extremes(values: Vector, low: Vector, high: Vector) -> None:
    for start in range(0, len(values), len(low)):
        part = values[start : start + len(low)]
        for i in range(len(part)):
            low[i], high[i] = min(low[i], part[i]), max(high[i], part[i])


@kernel()
def _move(
    factors: Vector, accelerate: bool, y: Vector, velocity: Vector, gains: Vector, pull: Vector, push: Vector
) -> None:
    inward, outward, momentum, growth = factors[0], factors[1], factors[2], factors[3]
    for i in range(len(y)):
        descent, last, gain = outward * push[i] - inward * pull[i], velocity[i], gains[i]
        if accelerate:
            gain = gain + GAIN_RISE if descent * last > 0 else max(gain * GAIN_FALL, MIN_GAIN)
        move = momentum * last + gain * descent
        if accelerate:
            move = min(max(move, -MAX_STEP), MAX_STEP)
        y[i], velocity[i], gains[i] = growth * y[i] + move, move, gain
