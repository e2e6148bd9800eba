"""Products with the scatter matrix of a large float32 sparse matrix, which is centred only implicitly."""

import numpy as np

from dimred.numerics.arrays import Data, Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import blocks, sum_blocks
from dimred.numerics.simd import LANES, load, splat, store

BLOCK_NONZEROS = 2**21
"""Larger blocks leave fewer partial results to add up; smaller ones feed more threads."""


@kernel()
def _scatter_rows(
    starts: Indices, columns: Indices, values: Vector, vectors: Matrix, shift: Vector
) -> tuple[Matrix, Matrix]:
    """Xᵀ T and T, where T = X vectors - shift, for some rows X of a CSR matrix."""
    result, T = np.zeros_like(vectors), np.empty((len(starts) - 1, LANES), np.float32)
    for row in range(len(T)):
        where, what = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        scores = splat(0)
        for entry in range(len(where)):
            scores += what[entry] * load(vectors, LANES * where[entry])
        scores -= load(shift, 0)
        for entry in range(len(where)):
            at = LANES * where[entry]
            store(result, at, load(result, at) + what[entry] * scores)
        store(T, LANES * row, scores)
    return result, T


def scatter_product(X: Data, mean: Vector, V: Matrix) -> Matrix:
    """V (X - mean)ᵀ (X - mean), with one pass over X for every `LANES` rows of V."""
    n, d = X.shape

    def of_lanes(lanes: Matrix) -> Matrix:
        vectors = np.zeros((d, LANES), np.float32)
        vectors[:, : len(lanes)] = lanes.T
        shift = (mean @ vectors).astype(np.float32)

        def of_rows(part: slice) -> Matrix:
            starts = X.indptr[part.start : part.stop + 1]
            result, T = _scatter_rows(starts, X.indices, X.data, vectors, shift)
            return np.vstack([result, T.sum(axis=0, dtype=float)])

        sums = sum_blocks(of_rows, n, max(1, n * BLOCK_NONZEROS // max(X.nnz, 1)))
        return (sums[:-1] - np.outer(mean, sums[-1])).T[: len(lanes)]

    return np.concatenate([of_lanes(V[part]) for part in blocks(len(V), LANES)])
