"""Products with the scatter matrix of a large sparse matrix, which is centred only implicitly."""

import numpy as np

from dimred.arrays import Data, Indices, Matrix, Vector
from dimred.compiled import kernel
from dimred.parallel import blocks, sum_blocks

LANES = 16
"""Vectors per pass: a constant, so that the inner loops become single vector instructions."""
BLOCK_NONZEROS = 2**21
"""Larger blocks leave fewer partial results to add up; smaller ones feed more threads."""


@kernel(fastmath={"contract"})
def _scatter_rows(
    starts: Indices, columns: Indices, values: Vector, vectors: Matrix, shift: Vector
) -> tuple[Matrix, Vector]:
    """Xᵀ T and the column sums of T, where T = X vectors - shift, for some rows X of a CSR matrix."""
    result, sums, scores = np.zeros_like(vectors), np.zeros(LANES), np.empty_like(shift)
    for row in range(len(starts) - 1):
        where, what = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        for lane in range(LANES):
            scores[lane] = -shift[lane]
        for entry in range(len(where)):
            column, value = np.uint64(where[entry]), what[entry]
            for lane in range(LANES):
                scores[lane] += value * vectors[column, lane]
        for entry in range(len(where)):
            column, value = np.uint64(where[entry]), what[entry]
            for lane in range(LANES):
                result[column, lane] += value * scores[lane]
        for lane in range(LANES):
            sums[lane] += scores[lane]
    return result, sums


def scatter_product(X: Data, mean: Vector, V: Matrix) -> Matrix:
    """V (X - mean)ᵀ (X - mean), worked out in the type of V."""
    n, d = X.shape

    def of_lanes(lanes: Matrix) -> Matrix:
        vectors = np.zeros((d, LANES), V.dtype)
        vectors[:, : len(lanes)] = lanes.T
        shift = (mean @ vectors).astype(V.dtype)

        def of_rows(part: slice) -> Matrix:
            starts = X.indptr[part.start : part.stop + 1]
            result, sums = _scatter_rows(starts, X.indices, X.data, vectors, shift)
            return result - np.outer(mean, sums)

        return sum_blocks(of_rows, n, max(1, n * BLOCK_NONZEROS // max(X.nnz, 1))).T[: len(lanes)]

    return np.concatenate([of_lanes(V[part]) for part in blocks(len(V), LANES)])
