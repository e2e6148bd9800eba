"""The schedule of UMAP's stochastic gradient descent.

umap-learn visits each edge as often as its weight says, pulls both ends together and pushes one end
from five random points. So the force on a point is its degree times the mean of two pulls to a neighbour
drawn by weight and five pushes. Here every point takes the same number of such steps. That drops the
factor of the degree, which moves no equilibrium, and it keeps hubs from overshooting.
"""

from functools import partial

import numpy as np

from dimred.common.progress import advance
from dimred.methods.edges import Edges
from dimred.methods.umap.forces import GROUP, draw_partners, move
from dimred.methods.umap.tuning import Tuning
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import map_blocks, thread_count

STEPS = 4  # per point and epoch: more get further, but against ever staler positions
RATE = 0.2  # of the first epoch: higher parts clusters more, and keeps less of the start's arrangement
MOMENTUM = 0.8  # lets whole clusters travel, which single steps against fixed neighbours hardly can
GATHERING = 0.2  # the first share of the epochs, in which one point pushes, so that split clusters join
SETTLING = 0.3  # the last share of the epochs, which does without momentum so that its noise dies down
SLOTS_PER_EDGE = 3  # how finely a point's table of partners follows the weights, at 4 bytes a slot
LEAST_SLOTS = 64
CROWD = 8192  # points drawn per epoch to push the others: few enough to stay in cache
LEAST_GROUPS = 20  # per block: less work is not worth waking a thread for
GOLDEN = (5**0.5 - 1) / 2


def lay_out(
    edges: Edges, start: Matrix, a: float, b: float, epochs: int, rng: np.random.Generator, tuning: Tuning
) -> Matrix:
    """The map of a symmetric fuzzy graph."""
    n, k = start.shape
    partners = partner_table(edges, epochs * STEPS, rng)
    groups, width = partners.shape[:2]
    # In the golden-ratio sequence, any few steps in a row spread evenly over the slots.
    all_slots = (np.arange(epochs * STEPS) * GOLDEN % 1 * width).astype(np.int64).reshape(epochs, STEPS)
    positions = np.pad(start.T, ((0, 0), (0, groups * GROUP - n))).astype(np.float32, order="C")
    ahead, further = np.zeros((2, groups * GROUP, k + k % 2), np.float32)
    ahead[:n, :k] = start
    size = max(LEAST_GROUPS, -(-groups // (2 * thread_count())))
    for epoch, slots in enumerate(all_slots):
        done = epoch / epochs
        rate = tuning.learning_rate * RATE * (1 - done) ** 2
        momentum = MOMENTUM if done < 1 - SETTLING else 0.0
        negatives = min(tuning.negative_sample_rate, 1) if done < GATHERING else tuning.negative_sample_rate
        crowd = ahead.take(rng.integers(n, size=min(n, CROWD) + GROUP), axis=0).T.copy()
        picks = rng.integers(min(n, CROWD), size=(groups, STEPS, negatives))
        forces = a, b, float(tuning.repulsion_strength), rate, momentum
        step = partial(move, ahead, positions, further, partners, slots, crowd, picks, *forces)
        map_blocks(step, groups, size)
        ahead, further = further, ahead
        advance("UMAP", epoch + 1, epochs)
    return positions[:, :n].T


def partner_table(edges: Edges, steps: int, rng: np.random.Generator) -> Indices:
    """Group by slot by point: neighbours, each in a share of the slots that matches its weight."""
    n = len(edges.starts) - 1
    width = min(steps, max(LEAST_SLOTS, SLOTS_PER_EDGE * int(edges.starts[-1]) // n))
    partners = np.zeros((-(-n // GROUP), width, GROUP), np.uint32)
    draw = partial(draw_partners, edges.starts, edges.columns, edges.weights, rng.random(n), partners)
    map_blocks(draw, n, LEAST_GROUPS * GROUP)
    return partners
