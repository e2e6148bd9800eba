"""New rows in a fitted map. Each minimises its own KL(p(·|i) ‖ q(·|i)); the map does not move."""

from functools import partial

import numpy as np

from dimred.common.progress import advance
from dimred.methods.edges import SLACK, Edges
from dimred.methods.tsne.attraction import attract, block_rows
from dimred.methods.tsne.optimizer import bounding_box, with_two_columns
from dimred.methods.tsne.repulsion import build_field, choose_split
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import map_blocks, meanwhile

CANDIDATES = 10  # nearest training rows whose places are tried as the start
STEPS, RATE, MOMENTUM = 60, 0.5, 0.8  # more or longer steps change no score
BORDER = 0.05  # of the map's extent: how far outside it a new point may go
BLOCK_ROWS = 512


def place(indices: Indices, p: Matrix, fitted: Matrix, exaggeration: float) -> Matrix:
    """From each new row's nearest training rows, and its conditionals over them."""
    n, count = indices.shape
    columns, weights = (np.pad(array.ravel(), (0, SLACK)) for array in (indices, p))
    P = Edges(count * np.arange(n + 1), columns.astype(np.uint32), weights)
    fixed = with_two_columns(fitted)
    box = bounding_box(fixed)
    box = bounding_box((box + BORDER * (box - box[::-1])).astype(np.float32))
    field = build_field(fixed, box, choose_split(fixed, box))

    Y = np.concatenate(map_blocks(lambda rows: _best_start(indices[rows], p[rows], fixed), n, BLOCK_ROWS))
    pull, velocity = np.empty_like(Y), np.zeros_like(Y)
    for step in range(STEPS):
        with meanwhile(partial(attract, P, Y, fixed, pull), n, block_rows(P)):
            potential, push = field.at(Y)
        velocity = MOMENTUM * velocity + RATE * (push / (exaggeration * potential[:, None]) - pull)
        np.clip(Y + velocity, box[0], box[1], out=Y)
        advance("Placing rows", step + 1, STEPS)
    return Y[:, : fitted.shape[1]]


def _best_start(indices: Indices, p: Matrix, fixed: Matrix) -> Matrix:
    """Among the places of a row's nearest neighbours, the one with the least Σ_j p_j log(1 + |y - y_j|²).

    A mean would put a row whose neighbours lie in two clusters in the void between them.
    """
    squares = sum((axis[indices[:, :CANDIDATES, None]] - axis[indices[:, None, :]]) ** 2 for axis in fixed.T)
    best = (p[:, None, :] * np.log1p(squares)).sum(axis=2).argmin(axis=1)
    return fixed[indices[np.arange(len(p)), best]]
