"""Sums over the features of pairs of rows, in float64. A pair gets the same bits in any batch."""

import numpy as np

from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel

Parts = tuple[Indices, Indices, Vector]
"""A CSR matrix as its row starts, columns and values."""
TILE_VALUES, LEAST_TILE = 2**16, 64  # values of the right rows that stay in cache for all left rows


@kernel()
def add_differences(left: Matrix, right: Matrix, out: Matrix) -> None:
    """out[i, j] += Σ_f |left[i, f] - right[f, j]|."""
    tile = max(LEAST_TILE, TILE_VALUES // len(right))
    for first in range(0, right.shape[1], tile):
        for row in range(len(left)):
            sums = out[row, first : first + tile]
            for feature in range(len(right)):
                value, others = np.float64(left[row, feature]), right[feature, first : first + tile]
                for at in range(len(sums)):
                    sums[at] += abs(value - others[at])


@kernel(inline="always")
def _term(a: float, b: float, overlap: bool) -> float:
    """The product, or the overlap: the part of |a| and |b| that cancels in |a - b|. Both are 0 if a is."""
    return max(min(a, b), -max(a, b), 0.0) if overlap else a * b


@kernel()
def add_shared(left: Parts, right: Parts, overlap: bool, out: Matrix) -> None:
    """out += left @ right for two CSR matrices, with overlaps in place of products if asked."""
    (starts, features, values), (right_starts, columns, right_values) = left, right
    for row in range(len(out)):
        sums = out[row]
        for entry in range(starts[row], starts[row + 1]):
            span = slice(right_starts[features[entry]], right_starts[features[entry] + 1])
            where, what, value = columns[span], right_values[span], np.float64(values[entry])
            for at in range(len(where)):
                sums[np.uint64(where[at])] += _term(value, np.float64(what[at]), overlap)


@kernel(fastmath={"reassoc", "contract"})
def paired_shared(X: Parts, d: int, rows: Indices, others: Indices, overlap: bool) -> Matrix:
    """The sum of the products, or of the overlaps, of X[rows[i]] and X[others[i, j]]."""
    starts, features, values = X
    shared, unpacked = np.empty(others.shape), np.zeros(d)
    for i, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            unpacked[features[entry]] += values[entry]
        for j, other in enumerate(others[i]):
            span, total = slice(starts[other], starts[other + 1]), 0.0
            where, what = features[span], values[span]
            for at in range(len(where)):
                total += _term(unpacked[np.uint64(where[at])], np.float64(what[at]), overlap)
            shared[i, j] = total
        for entry in range(starts[row], starts[row + 1]):
            unpacked[features[entry]] = 0
    return shared
