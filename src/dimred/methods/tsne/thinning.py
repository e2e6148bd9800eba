"""A sample of P's edges that pulls as P does on average, for the early steps, which arrange the map."""

import numpy as np

from dimred.methods.edges import SLACK, Edges
from dimred.methods.tsne.attraction import block_rows
from dimred.numerics.arrays import Indices, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks

PER_ROW = 32  # fewer are quicker, but leave flaws in the arrangement that later steps do not repair


def thin(P: Edges) -> Edges:
    """At most PER_ROW edges a row, on average.

    An edge below the weight τ = 1 / (n × PER_ROW) is kept with the chance p / τ, and then weighs τ.
    The draw is a hash of its two ends, so the result is symmetric and needs no seed.
    """
    n = len(P.starts) - 1
    least, counts = np.float32(1 / (n * PER_ROW)), np.empty(n, np.int64)
    tickets = np.random.default_rng(0).integers(2**32, size=n, dtype=np.uint32)

    def sample(rows: slice) -> tuple[Indices, Vector]:
        starts = P.starts[rows.start : rows.stop + 1]
        columns, weights = np.empty(starts[-1] - starts[0], "u4"), np.empty(starts[-1] - starts[0], "f4")
        _sample(starts, P.columns, P.weights, tickets[rows], tickets, least, counts[rows], columns, weights)
        return columns[: counts[rows].sum()].copy(), weights[: counts[rows].sum()].copy()

    slack = np.zeros(SLACK, np.uint32), np.zeros(SLACK, np.float32)
    columns, weights = map(np.concatenate, zip(*map_blocks(sample, n, block_rows(P)), slack, strict=True))
    return Edges(np.append(0, counts.cumsum()), columns, weights)


@kernel()
def _sample(
    starts: Indices,
    columns: Indices,
    p: Vector,
    own_tickets: Indices,
    tickets: Indices,
    least: np.float32,
    counts: Indices,
    kept_columns: Indices,
    kept_p: Vector,
) -> None:
    kept, unit = np.uint64(0), least * np.float32(2**-32)
    for i in range(len(counts)):
        before = kept
        for edge in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            draw = np.float32(np.uint32(own_tickets[i] + tickets[columns[edge]]))  # uniform, modulo 2³²
            kept_columns[kept], kept_p[kept] = columns[edge], max(p[edge], least)
            kept += np.uint64(draw * unit < p[edge])
        counts[i] = kept - before
