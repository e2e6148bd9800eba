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
def column_moments(
    starts: Indices, stops: Indices, columns: Indices, values: Array, width: int, factors: Vector
) -> Matrix:
    sums = np.zeros((width, 2))
    for row in range(len(starts)):
        factor = factors[row]
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            column, value = np.uint64(columns[entry]), values[entry] * factor
            sums[column, 0] += value
            sums[column, 1] += value * value
    return sums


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
