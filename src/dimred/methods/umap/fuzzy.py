"""The two kinds of membership that UMAP matches: between neighbours in the data, and in the map."""

import math

import numpy as np

from dimred.methods.edges import Edges, symmetrize
from dimred.methods.graph import Graph
from dimred.methods.umap.tuning import Tuning
from dimred.numerics.arrays import Indices, Matrix
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks

NARROWEST = 1e-3  # least bandwidth, as a share of the mean distance: ties can put the sum out of reach
TOLERANCE = 1e-6


def fuzzy_edges(graph: Graph, tuning: Tuning, order: Indices | None = None) -> Edges:
    """r (A + Aᵀ - A∘Aᵀ) + (1 - r) A∘Aᵀ, for the memberships A and r = `set_op_mix_ratio`."""
    union, weights = tuning.set_op_mix_ratio, memberships(graph.distances, tuning.local_connectivity)
    edges = symmetrize(graph.indices, weights, overlap=2 - 1 / union, order=order)
    np.multiply(edges.weights, union, out=edges.weights)
    return edges


def memberships(distances: Matrix, connectivity: float = 1.0) -> Matrix:
    """exp(-max(d - ρ, 0) / σ) for each row of sorted distances to the other points of a neighbourhood.

    ρ is the row's first positive distance, or with `connectivity` a later one, interpolated between whole
    numbers. σ makes the row sum to log₂ of the neighbourhood's size.
    """
    weights = np.empty(distances.shape, np.float32)
    map_blocks(
        lambda part: _memberships(distances[part], float(connectivity), weights[part]), len(distances), 4096
    )
    return weights


@kernel()
def _memberships(distances: Matrix, connectivity: float, weights: Matrix) -> None:
    rows, k = distances.shape
    target = math.log2(k + 1)
    for i in range(rows):
        rho, mean, left = 0.0, 0.0, connectivity
        for j in range(k):
            if distances[i, j] > 0 and left > 0:
                rho, left = rho + min(left, 1.0) * (distances[i, j] - rho), left - 1
            mean += distances[i, j] / (k + 1)
        # The log of the sum is convex in β = 1/σ, so Newton's steps from 0 never overshoot.
        beta, sharpest = 0.0, 1 / (NARROWEST * mean)
        while True:
            total = slope = 0.0
            for j in range(k):
                beyond = max(distances[i, j] - rho, 0.0)
                weights[i, j] = math.exp(np.float32(-beta * beyond))
                total += weights[i, j]
                slope += weights[i, j] * beyond
            excess = math.log(total / target)
            if excess < TOLERANCE or slope == 0 or beta >= sharpest:
                break
            beta = min(beta + excess * total / slope, sharpest)


def fit_curve(min_dist: float) -> tuple[float, float]:
    """The a and b with which 1 / (1 + a d²ᵇ) best fits exp(-max(d - min_dist, 0)), by Gauss-Newton.

    Distances are in units of `spread`.
    """
    d = np.linspace(0, 3, 300)[1:]
    wanted = np.exp(-np.maximum(d - min_dist, 0))
    design = np.column_stack([np.ones_like(d), 2 * np.log(d)])
    log_a_and_b = np.array([0.0, 1.0])
    for _ in range(20):
        curve = 1 / (1 + np.exp(design @ log_a_and_b))
        jacobian = design * (curve * (curve - 1))[:, None]
        log_a_and_b += np.linalg.solve(jacobian.T @ jacobian, jacobian.T @ (wanted - curve))
    return math.exp(log_a_and_b[0]), float(log_a_and_b[1])
