"""New rows in a fitted map. Each minimises its own KL(p(·|i) ‖ q(·|i)); the map does not move."""

import numpy as np

from dimred.arrays import Indices, Matrix
from dimred.methods.edges import SLACK, Edges
from dimred.methods.tsne.affinities import conditionals
from dimred.methods.tsne.attraction import attract, block_rows
from dimred.methods.tsne.optimizer import bounding_box, with_two_columns
from dimred.methods.tsne.repulsion import build_field, choose_split
from dimred.parallel import meanwhile
from dimred.progress import advance

CANDIDATES = 10  # nearest training rows whose places are tried as the start
STEPS, RATE, MOMENTUM = 60, 0.5, 0.8
BORDER = 0.05  # of the map's extent: how far outside it a new point may go
PERPLEXITY = 1.0


def place(
    indices: Indices, distances: Matrix, fitted: Matrix, perplexities: tuple[float, ...], exaggeration: float
) -> Matrix:
    """From each new row's nearest training rows. A row equal to one of them lands on it."""
    (n, count), k = indices.shape, fitted.shape[1]
    fixed, p = with_two_columns(fitted), conditionals(distances, tuple(PERPLEXITY * q for q in perplexities))
    P = Edges(
        count * np.arange(n + 1),
        np.pad(indices.ravel().astype(np.uint32), (0, SLACK)),
        np.pad(p.ravel(), (0, SLACK)),
    )
    box = bounding_box(fixed)
    box = (box + BORDER * (box - box[::-1])).astype(np.float32).astype(np.float64)
    field = build_field(fixed, box, choose_split(fixed, box))

    Y = _best_start(fixed[indices], p)
    pull, velocity = np.empty_like(Y), np.zeros_like(Y)
    for step in range(STEPS):
        with meanwhile(lambda rows: attract(P, Y, fixed, pull, rows), n, block_rows(P)):
            potential, push = field.at(Y)
        velocity = MOMENTUM * velocity + RATE * (push / (exaggeration * potential[:, None]) - pull)
        np.clip(Y + velocity, *box, out=Y)
        advance("Placing rows", step + 1, STEPS)
    return np.where(distances[:, :1] == 0, fitted[indices[:, 0]], Y[:, :k])


def _best_start(places: Matrix, p: Matrix) -> Matrix:
    """The place, among a row's nearest neighbours, with the least Σ_j p_j log(1 + |y - y_j|²).

    A mean would put a row whose neighbours lie in two clusters in the void between them.
    """
    costs = [
        (p * np.log1p(np.square(places - places[:, c, None]).sum(axis=2))).sum(axis=1)
        for c in range(min(CANDIDATES, p.shape[1]))
    ]
    return places[np.arange(len(p)), np.argmin(costs, axis=0)]
