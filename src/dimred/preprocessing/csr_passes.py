"""Single passes over rows of a CSR matrix. Row i has the entries from `starts[i]` to `stops[i]`.

SciPy would copy the rows and convert their type first, which takes several times as long as the pass.
Unsigned indices spare numba its test for negative ones.
"""

import numpy as np

from dimred.numerics.arrays import Array, Indices, Matrix, Vector
from dimred.numerics.compiled import kernel


@kernel()
def row_sums(starts: Indices, stops: Indices, columns: Indices, values: Array, weights: Vector) -> Vector:
    sums = np.empty(len(starts))
    for row in range(len(starts)):
        total = 0.0
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            total += values[entry] * weights[np.uint64(columns[entry])]
        sums[row] = total
    return sums


@kernel()
def row_nonzeros(starts: Indices, stops: Indices, columns: Indices, values: Array) -> Indices:
    counts = np.empty(len(starts), np.int64)
    for row in range(len(starts)):
        found = 0
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            found += values[entry] != 0
        counts[row] = found
    return counts


@kernel()
def column_counts(
    starts: Indices, stops: Indices, columns: Indices, values: Array, width: int, least: float
) -> Indices:
    counts = np.zeros(width, np.int64)
    for row in range(len(starts)):
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            counts[np.uint64(columns[entry])] += abs(values[entry]) >= least
    return counts


@kernel()
def column_sums(starts: Indices, stops: Indices, columns: Indices, values: Array, width: int) -> Vector:
    sums = np.zeros(width)
    for row in range(len(starts)):
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            sums[np.uint64(columns[entry])] += values[entry]
    return sums


@kernel()
def shifted_sums(columns: Indices, values: Vector, origin: Vector) -> Matrix:
    """Per column, its number of entries, and the sums of value - origin and of its square."""
    sums = np.zeros((len(origin), 3))
    for entry in range(len(values)):
        at = np.uint64(columns[entry])
        shifted = values[entry] - origin[at]
        sums[at, 0] += 1
        sums[at, 1] += shifted
        sums[at, 2] += shifted * shifted
    return sums


@kernel()
def residual_sums(
    starts: Indices,
    stops: Indices,
    columns: Indices,
    values: Array,
    totals: Vector,
    shares: Vector,
    clip: float,
) -> Matrix:
    """Per column, how much the entries add to the sums of clipped Pearson residuals and of their squares.

    The expected count is μ = total · share, and a zero in the entry's place would have the residual -√μ.
    """
    table = np.zeros((len(shares), 4))  # what an entry reads and writes lies in one cache line
    for column in range(len(shares)):
        if shares[column] > 0:
            table[column, 2], table[column, 3] = np.sqrt(shares[column]), 1 / np.sqrt(shares[column])
    for row in range(len(starts)):
        root = np.sqrt(totals[row])
        inverse = 1 / root if root > 0 else 0.0
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            at = np.uint64(columns[entry])
            spread = root * table[at, 2]
            residual = max(min(values[entry] * inverse * table[at, 3] - spread, clip), -clip)
            table[at, 0] += residual + spread
            table[at, 1] += residual * residual - spread * spread
    return table[:, :2]


@kernel()
def take_columns(
    starts: Indices, stops: Indices, columns: Indices, values: Array, places: Indices
) -> tuple[Vector, Indices, Indices]:
    """The CSR parts of the columns that have a place. The others have -1."""
    room = 1
    for row in range(len(starts)):
        room += stops[row] - starts[row]
    data, indices, indptr = np.empty(room), np.empty(room, np.int32), np.zeros(len(starts) + 1, np.int32)
    filled = np.uint64(0)
    for row in range(len(starts)):
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            # Every entry is written, and the next one overwrites it if it is not wanted: there is no branch.
            place = places[np.uint64(columns[entry])]
            data[filled], indices[filled] = values[entry], place
            filled += np.uint64(place >= 0)
        indptr[row + 1] = filled
    return data[: indptr[-1]], indices[: indptr[-1]], indptr
