"""The schedule of UMAP's stochastic gradient descent, for a whole map and for new points in it.

umap-learn visits each edge as often as its weight says, pulls both ends together and pushes one end
from five random points. So the force on a point is its degree times the mean of two pulls to a neighbour
drawn by weight and five pushes. Here every point takes the same number of such steps. That drops the
factor of the degree, which moves no equilibrium, and it keeps hubs from overshooting.
"""

import numpy as np

from dimred.arrays import Array, Indices, Matrix, Vector
from dimred.methods.edges import Edges
from dimred.methods.umap.forces import GROUP, draw_partners, move
from dimred.parallel import map_blocks, thread_count
from dimred.progress import advance

STEPS = 4  # per point and epoch: more get further, but against ever staler positions
NEGATIVES = 5  # random points that push, for each neighbour that pulls
RATE = 0.2  # of the first epoch: higher parts clusters more, and keeps less of the start's arrangement
MOMENTUM = 0.75  # lets whole clusters travel, which single steps against fixed neighbours hardly can
SETTLING = 0.3  # the last share of the epochs, which does without momentum so that its noise dies down
SLOTS_PER_EDGE = 3  # how finely a point's table of partners follows the weights, at 4 bytes a slot
CROWD = 8192  # points drawn per epoch to push the others: few enough to stay in cache
PLACING_STEPS, PLACING_RATE = 200, 0.05
LEAST_GROUPS = 20  # per block: less work is not worth waking a thread for
GOLDEN = (5**0.5 - 1) / 2


def lay_out(edges: Edges, start: Matrix, a: float, b: float, epochs: int, rng: np.random.Generator) -> Matrix:
    """The map of a symmetric fuzzy graph."""
    n, crowd_size = len(start), min(len(start), CROWD)
    partners = _partners(edges, rng.random(n), epochs * STEPS)
    ahead = _by_axis(start)
    positions = ahead.copy()
    for epoch, slots in enumerate(_slot_order(partners, epochs * STEPS).reshape(epochs, STEPS)):
        left = 1 - epoch / epochs
        rates = np.full(STEPS, RATE * left**2, np.float32)
        crowd = ahead.take(rng.integers(n, size=crowd_size + GROUP), axis=1)
        picks = rng.integers(crowd_size, size=(len(partners), STEPS, NEGATIVES))
        plan = rates, ahead, partners, slots, crowd, picks
        ahead = _step(ahead, positions, MOMENTUM * (left > SETTLING), a, b, plan)
        advance("UMAP", epoch + 1, epochs)
    return positions[:, :n].T


def place(indices: Indices, weights: Matrix, embedding: Matrix, a: float, b: float) -> Matrix:
    """Positions of new points with these neighbours in a fixed map.

    All meet the same sequence of random points, so that none depends on its place in the batch.
    """
    n, k = indices.shape
    edges = Edges(np.arange(n + 1) * k, indices.ravel().view(np.uint32), weights.ravel())
    partners = _partners(edges, np.full(n, 0.5), PLACING_STEPS)
    anchors = _by_axis(embedding)
    met = np.random.default_rng(0).integers(len(embedding), size=(PLACING_STEPS, NEGATIVES))
    crowd = anchors.take(np.repeat(met, GROUP), axis=1)
    picks = np.tile(GROUP * np.arange(met.size).reshape(met.shape), (len(partners), 1, 1))
    rates = np.linspace(PLACING_RATE, 0, PLACING_STEPS, dtype=np.float32)
    start = _by_axis(np.median(embedding[indices[:, :5]], axis=1))
    slots = _slot_order(partners, PLACING_STEPS)
    return _step(start, start.copy(), 0.0, a, b, (rates, anchors, partners, slots, crowd, picks))[:, :n].T


def _by_axis(points: Matrix) -> Matrix:
    """Axis by point, filled up to whole groups."""
    positions = np.zeros((points.shape[1], len(points) + -len(points) % GROUP), np.float32)
    positions[:, : len(points)] = points.T
    return positions


def _partners(edges: Edges, phases: Vector, steps: int) -> Indices:
    """Group by slot by point: neighbours, each in a share of the slots that matches its weight."""
    n = len(phases)
    slots = min(steps, SLOTS_PER_EDGE * int(edges.starts[-1]) // n + 8)
    partners = np.zeros((-(-n // GROUP), slots, GROUP), np.uint32)
    table = edges.starts, edges.columns, edges.weights, phases, partners
    map_blocks(lambda part: draw_partners(*table, part.start, part.stop), n, 32 * GROUP)
    return partners


def _slot_order(partners: Indices, steps: int) -> Indices:
    """The golden-ratio sequence, in which any few steps spread evenly over the slots."""
    return (np.arange(steps) * GOLDEN % 1 * partners.shape[1]).astype(np.int64)


def _step(
    ahead: Matrix, positions: Matrix, momentum: float, a: float, b: float, plan: tuple[Array, ...]
) -> Matrix:
    """Call `move` on all groups, with `plan` as its last arguments. Returns where the next epoch starts."""
    further, groups = np.empty_like(ahead), ahead.shape[1] // GROUP

    def work(part: slice) -> None:
        move(ahead, positions, further, momentum, part.start, part.stop, a, b, *plan)

    map_blocks(work, groups, max(LEAST_GROUPS, -(-groups // (2 * thread_count()))))
    return further
