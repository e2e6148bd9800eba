"""P: Gaussian conditionals over each point's neighbours, with a bandwidth that meets the perplexity."""

import numpy as np

from dimred.methods.edges import Edges, symmetrize
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.parallel import map_blocks

BLOCK_ENTRIES = 1 << 16
"""Distances calibrated at a time: enough to hide NumPy's call overhead, few enough to stay in cache."""
ENTROPY_TOLERANCE = 1e-5
MAX_PASSES = 60
MAX_LOG_BETA = 40
"""Where more neighbours tie for nearest than the perplexity allows, β stops here and they share equally."""


def gaussians(distances: Matrix, perplexity: float) -> Matrix:
    """Rows of exp(-β d²) that sum to 1 and have entropy log(perplexity). Each row of distances is sorted."""
    # Taking out each row's nearest distance and its scale changes β, but not the result.
    excess = np.square(distances, dtype=np.float64)
    excess -= excess[:, :1].copy()
    scale = excess[:, min(int(perplexity), excess.shape[1] - 1), None]
    scale = np.maximum(scale, 1e-12 * excess[:, -1:] + 1e-300)
    squares = (excess / scale).astype(np.float32)

    result, rows = np.empty_like(squares), np.arange(len(squares))
    log_beta = np.ones(len(rows), np.float32)
    low, high = np.full_like(log_beta, -MAX_LOG_BETA), np.full_like(log_beta, MAX_LOG_BETA)
    for passes_left in reversed(range(MAX_PASSES)):
        energy = np.minimum(squares * np.exp(log_beta)[:, None], 60)  # subnormal numbers are slow
        p = np.exp(-energy)
        mass = np.einsum("ij->i", p)
        mean = np.einsum("ij,ij->i", p, energy) / mass
        variance = np.einsum("ij,ij->i", p * energy, energy) / mass - mean**2
        surplus = np.log(mass / perplexity) + mean
        done = (abs(surplus) < ENTROPY_TOLERANCE) | (high - low < 1e-5) | (passes_left == 0)
        if done.any():
            result[rows[done]] = p[done] / mass[done, None]
        if done.all():
            break
        # Newton's method on log β, whose slope is minus the variance, inside a shrinking bracket.
        low, high = np.where(surplus > 0, log_beta, low), np.where(surplus > 0, high, log_beta)
        newton = log_beta + np.clip(surplus / np.maximum(variance, 1e-12), -2, 2)
        log_beta = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
        if done.any():
            rows, squares, log_beta, low, high = (a[~done] for a in (rows, squares, log_beta, low, high))
    return result


def conditionals(distances: Matrix, perplexities: tuple[float, ...]) -> Matrix:
    """p(j|i), averaged over the perplexities."""
    result = np.empty(distances.shape, np.float32)

    def calibrate(rows: slice) -> None:
        result[rows] = sum(gaussians(distances[rows], scale) for scale in perplexities) / len(perplexities)

    map_blocks(calibrate, len(distances), max(1, BLOCK_ENTRIES // distances.shape[1]))
    return result


def joint(indices: Indices, conditional: Matrix, order: Indices | None = None) -> Edges:
    """p_ij = (p(j|i) + p(i|j)) / 2n."""
    P = symmetrize(indices, conditional, order=order)
    np.divide(P.weights, 2 * len(indices), out=P.weights)
    return P
