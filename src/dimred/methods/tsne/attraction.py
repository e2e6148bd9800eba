"""Sums over the edges of P, with w_ij = 1 / (1 + |y_i - y_j|²). Maps are float32, with 2 or 3 columns."""

from typing import Any

from dimred.methods.edges import Edges
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks
from dimred.numerics.simd import LANES, first, gather_pairs, load, log, prefetch, splat, total

BLOCK_EDGES = 1 << 19
"""Edges in a block, on average: about 0.2 ms of work, against some 0.01 ms to hand it to a thread."""
AHEAD = 1024
"""Edges fetched before their turn: a large P streams from main memory at every step."""


def block_rows(P: Edges) -> int:
    return max(1, BLOCK_EDGES * (len(P.starts) - 1) // len(P.weights))


def attract(P: Edges, Y: Matrix, others: Matrix, pull: Matrix, rows: slice) -> None:
    """pull_i = Σ_j p_ij w_ij (y_i - others_j), for a block of rows."""
    _attract(P.starts[rows.start : rows.stop + 1], P.columns, P.weights, Y[rows], others, pull[rows])


def edge_cost(P: Edges, Y: Matrix) -> float:
    """Σ p_ij log(p_ij / w_ij), which is KL(P‖Q) less log Z."""

    def block(rows: slice) -> float:
        return _cost(P.starts[rows.start : rows.stop + 1], P.columns, P.weights, Y[rows], Y)

    return sum(map_blocks(block, len(Y), block_rows(P)))


@kernel(forceinline=True, no_cpython_wrapper=True)
def _next_edges(columns: Indices, p: Vector, edge: int, Y: Matrix, i: int, others: Matrix) -> Any:
    """p_ij, and y_i - others_j along each axis, for LANES edges."""
    prefetch(columns, edge + AHEAD)
    prefetch(p, edge + AHEAD)
    if Y.shape[1] == 2:
        x, y = gather_pairs(others, 2, 0, columns, edge)
        return load(p, edge), Y[i, 0] - x, Y[i, 1] - y, splat(0)
    x, y = gather_pairs(others, 3, 0, columns, edge)
    y, z = gather_pairs(others, 3, 1, columns, edge)
    return load(p, edge), Y[i, 0] - x, Y[i, 1] - y, Y[i, 2] - z


@kernel()
def _attract(starts: Indices, columns: Indices, p: Vector, Y: Matrix, others: Matrix, pull: Matrix) -> None:
    for i in range(len(Y)):
        fx = fy = fz = splat(0)
        for edge in range(starts[i], starts[i + 1], LANES):
            weight, dx, dy, dz = _next_edges(columns, p, edge, Y, i, others)
            pw = first(weight, starts[i + 1] - edge) / (1 + dx * dx + dy * dy + dz * dz)
            fx, fy, fz = fx + pw * dx, fy + pw * dy, fz + pw * dz
        pull[i, 0], pull[i, 1] = total(fx), total(fy)
        if Y.shape[1] == 3:
            pull[i, 2] = total(fz)


@kernel()
def _cost(starts: Indices, columns: Indices, p: Vector, Y: Matrix, others: Matrix) -> float:
    cost = 0.0
    for i in range(len(Y)):
        terms = splat(0)
        for edge in range(starts[i], starts[i + 1], LANES):
            weight, dx, dy, dz = _next_edges(columns, p, edge, Y, i, others)
            terms += first(weight, starts[i + 1] - edge) * log(weight * (1 + dx * dx + dy * dy + dz * dz))
        cost += total(terms)
    return cost
