"""Gradient descent on KL(P‖Q)."""

import math
from functools import partial

import numpy as np

from dimred.arrays import Array, Indices, Matrix
from dimred.compiled import kernel
from dimred.methods.edges import Edges
from dimred.methods.tsne import Settings
from dimred.methods.tsne.attraction import attract, block_rows, edge_cost
from dimred.methods.tsne.repulsion import Repulsion
from dimred.parallel import meanwhile
from dimred.progress import advance

KL_EVERY = 50
MAX_STEP = 5.0


def descend(P: Edges, start: Matrix, order: Indices, settings: Settings) -> tuple[Matrix, dict[str, Array]]:
    n, k = start.shape
    Y = np.zeros((n, max(k, 2)), np.float32)
    Y[:, :k] = start[order]
    pull, velocity, gains = np.empty_like(Y), np.zeros_like(Y), np.ones_like(Y)
    repulsion, rank = Repulsion(), np.argsort(order)
    kl, frames = {}, {}
    for step in range(settings.steps + 1):
        box = np.array([[c.min(), c.max()] for c in Y.T], np.float64).T.copy()
        with meanwhile(partial(attract, P, Y, Y, pull), n, block_rows(P)):
            field = repulsion.field(Y, box)
        push = field.at(Y)
        Z = push[:, 0].sum(dtype=np.float64) - n
        if step % KL_EVERY == 0 or step == settings.steps:
            kl[step] = edge_cost(P, Y) + math.log(Z)
        if step in settings.frames:
            frames[step] = Y[rank, :k]
        advance("t-SNE", step, settings.steps)
        if step == settings.steps:
            break
        factor = settings.early_exaggeration if step < settings.early_steps else settings.exaggeration
        rate = n / factor if settings.learning_rate == "auto" else 4 * settings.learning_rate
        _move(Y, velocity, gains, pull, push, k, rate * factor, rate / Z, settings.momentum, settings.gains)
    traces = {"kl_steps": np.array(list(kl)), "kl": np.array(list(kl.values()))}
    if frames:
        traces |= {"frame_steps": np.array(list(frames)), "frames": np.stack(list(frames.values()))}
    return Y[rank, :k], traces


@kernel()
def _move(
    Y: Matrix,
    velocity: Matrix,
    gains: Matrix,
    pull: Matrix,
    push: Matrix,
    k: int,
    a: float,
    b: float,
    momentum: float,
    adapt: bool,
) -> None:
    for i in range(len(Y)):
        for c in range(k):
            descent = b * push[i, 1 + c] - a * pull[i, c]
            if adapt:
                gains[i, c] = (
                    gains[i, c] + 0.2 if descent * velocity[i, c] > 0 else max(gains[i, c] * 0.8, 0.01)
                )
            v = momentum * velocity[i, c] + gains[i, c] * descent
            velocity[i, c] = min(max(v, -MAX_STEP), MAX_STEP) if adapt else v
            Y[i, c] += velocity[i, c]
