"""New rows in a fitted map: each goes where the places of its nearest training rows gather."""

import numpy as np

from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import map_blocks

ROUNDS = 10  # more change no score
WIDTH = 0.5  # h, in median distances: narrower sits on one neighbour, wider falls between two groups
BLOCK_VALUES = 2**16


def place(indices: Indices, weights: Matrix, fitted: Matrix) -> Matrix:
    """For each row, the y that minimises Σ_j w_j log(h² + |y - y_j|²), by reweighted means.

    It starts at the median of the y_j, and h follows their spread. So a row whose neighbours lie in two
    clusters joins one of them, where a mean would leave it in the void between.
    """
    Y = np.empty((len(indices), fitted.shape[1]), fitted.dtype)

    def settle(part: slice) -> None:
        places = fitted[indices[part]].astype(float)
        y = np.median(places, axis=1, keepdims=True)
        squares = np.square(places - y).sum(axis=2, keepdims=True)
        softening = WIDTH**2 * np.median(squares, axis=1, keepdims=True) + 1e-100
        for _ in range(ROUNDS):
            pull = weights[part, :, None] / (softening + squares)
            y = (pull * places).sum(axis=1, keepdims=True) / pull.sum(axis=1, keepdims=True)
            squares = np.square(places - y).sum(axis=2, keepdims=True)
        Y[part] = y[:, 0]

    map_blocks(settle, len(Y), 1 + BLOCK_VALUES // (indices.shape[1] * Y.shape[1]))
    return Y
