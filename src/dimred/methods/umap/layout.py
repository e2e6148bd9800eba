"""The schedule of UMAP's stochastic gradient descent, for a whole map and for new points in it.

umap-learn visits each edge as often as its weight says, pulls both ends together and pushes one end
from five random points. So the force on a point is its degree times the mean of two pulls to a neighbour
drawn by weight and five pushes. Here every point takes the same number of such steps. That drops the
factor of the degree, which moves no equilibrium, and it keeps hubs from overshooting.
"""

import numpy as np

from dimred.arrays import Array, Indices, Matrix, Vector
from dimred.methods.edges import Edges
from dimred.methods.umap.forces import GROUP, NEGATIVES, draw_partners, move
from dimred.parallel import map_blocks, thread_count
from dimred.progress import advance

STEPS = 6  # per point and epoch; umap-learn's mean at 15 neighbours
RATE = 0.25  # at the first epoch; it falls to 0
FALL = 1
SLOTS_PER_EDGE = 3  # how finely a point's table of partners follows the weights
CROWD = 8192  # points drawn per epoch to push the others: few enough to stay in cache
PLACING_STEPS, PLACING_RATE = 200, 0.05
LEAST_GROUPS = 20  # per block: less work is not worth waking a thread for
GOLDEN = (5**0.5 - 1) / 2


def lay_out(edges: Edges, start: Matrix, a: float, b: float, epochs: int, rng: np.random.Generator) -> Matrix:
    n = len(start)
    partners = _partners(edges, rng.random(n), epochs * STEPS)
    slots = _slot_order(partners, epochs * STEPS).reshape(epochs, STEPS)
    positions, groups, size = _by_axis(start), len(partners), min(n, CROWD)
    for epoch in range(epochs):
        rates = np.full(STEPS, RATE * (1 - epoch / epochs) ** FALL, np.float32)
        crowd = positions.take(rng.integers(n, size=size + GROUP), axis=1)
        picks = rng.integers(size, size=(groups, STEPS, NEGATIVES))
        positions = _moved(positions, a, b, rates, positions, partners, slots[epoch], crowd, picks)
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
    return _moved(start, a, b, rates, anchors, partners, slots, crowd, picks)[:, :n].T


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


def _moved(positions: Matrix, a: float, b: float, *plan: Array) -> Matrix:
    """The positions after the steps of `plan`, which holds the last arguments of `move`."""
    moved, groups = np.empty_like(positions), positions.shape[1] // GROUP
    size = max(LEAST_GROUPS, -(-groups // (2 * thread_count())))
    map_blocks(lambda part: move(positions, moved, part.start, part.stop, a, b, *plan), groups, size)
    return moved
