"""P: Gaussian conditionals over each point's neighbours, with a bandwidth that meets the perplexity."""

import math

import numpy as np

from dimred.methods.edges import Edges, symmetrize
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks
from dimred.numerics.simd import LANES, clip, exp, first, load, splat, store, total

BLOCK_ENTRIES = 1 << 17
ENTROPY_TOLERANCE = 1e-5
MAX_PASSES = 60
MAX_LOG_BETA = 40.0
"""Where more neighbours tie for nearest than the perplexity allows, β stops here and they share equally."""


def conditionals(distances: Matrix, perplexities: tuple[float, ...]) -> Matrix:
    """p(j|i), averaged over the perplexities. Each row of distances is sorted."""
    result = np.zeros(distances.shape, np.float32)

    def calibrate(rows: slice) -> None:
        squares, p = np.zeros((2, distances.shape[1] + LANES), np.float32)
        for perplexity in map(float, perplexities):
            _add_gaussians(distances[rows], perplexity, 1 / len(perplexities), squares, p, result[rows])

    map_blocks(calibrate, len(distances), max(1, BLOCK_ENTRIES // distances.shape[1]))
    return result


def joint(indices: Indices, conditional: Matrix, order: Indices | None = None) -> Edges:
    """p_ij = (p(j|i) + p(i|j)) / 2n."""
    P = symmetrize(indices, conditional, order=order)
    np.divide(P.weights, 2 * len(indices), out=P.weights)
    return P


@kernel()
def _add_gaussians(
    distances: Matrix, perplexity: float, share: float, squares: Vector, p: Vector, result: Matrix
) -> None:
    """Add rows of exp(-β d²) that sum to `share` and have entropy log(perplexity)."""
    n, k = distances.shape
    for i in range(n):
        # Taking out the row's nearest distance and its scale changes β, but not the result.
        row = distances[i]
        least, most = np.float64(row[0]) ** 2, np.float64(row[-1]) ** 2
        scale = max(
            np.float64(row[min(int(perplexity), k - 1)]) ** 2 - least, 1e-12 * (most - least) + 1e-300
        )
        for j in range(k):
            squares[j] = (np.float64(row[j]) - row[0]) * (np.float64(row[j]) + row[0]) * (1 / scale)
        log_beta, low, high = 1.0, -MAX_LOG_BETA, MAX_LOG_BETA
        for _ in range(MAX_PASSES):
            mass, mean, variance = _moments(squares, k, math.exp(log_beta), p)
            surplus = math.log(mass / perplexity) + mean
            if abs(surplus) < ENTROPY_TOLERANCE or high - low < 1e-5:
                break
            # Newton's method on log β, whose slope is minus the variance, inside a shrinking bracket.
            low, high = (log_beta, high) if surplus > 0 else (low, log_beta)
            newton = log_beta + min(max(surplus / max(variance, 1e-12), -2), 2)
            log_beta = newton if low < newton < high else (low + high) / 2
        for j in range(k):
            result[i, j] += p[j] * np.float32(share / mass)


@kernel(forceinline=True, no_cpython_wrapper=True)
def _moments(squares: Vector, k: int, beta: float, p: Vector) -> tuple[float, float, float]:
    """Write p = exp(-β squares). Returns its sum, and the mean and the variance of β squares under it."""
    mass = moment = second = splat(0)
    for at in range(0, k, LANES):
        energy = clip(load(squares, at) * beta, 0, 60)  # subnormal numbers are slow
        weight = first(exp(0 - energy), k - at)
        store(p, at, weight)
        mass, moment, second = mass + weight, moment + weight * energy, second + weight * energy * energy
    mean = total(moment) / total(mass)
    return total(mass), mean, total(second) / total(mass) - mean * mean
