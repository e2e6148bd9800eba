"""How well rows that a method never saw are placed among those that it was fitted to."""

import numpy as np

from dimred.metrics.counting import count_before
from dimred.metrics.points import as_points
from dimred.metrics.ranks import MAX_ENTRIES, nearest_columns
from dimred.numerics.arrays import Data, Indices, Matrix, dense, is_sparse
from dimred.numerics.parallel import map_blocks


def placed_neighbors(
    X: Data, Y: Matrix, X_new: Data, Y_new: Matrix, metric: str, k: int
) -> tuple[Indices, Indices]:
    """Per new row, the k fitted rows nearest to it in the embedding, and their ranks in the data."""
    n = len(Y)
    in_data = as_points(_stack(X, X_new), metric).toward(slice(0, n))
    in_embedding = as_points(np.vstack([Y, Y_new])).toward(slice(0, n))

    def of_block(part: slice) -> tuple[Indices, Indices]:
        rows = np.arange(n + part.start, n + part.stop)
        neighbors = nearest_columns(in_embedding(rows), k)
        return neighbors, 1 + count_before(np.ascontiguousarray(in_data(rows), float), neighbors)

    neighbors, ranks = zip(
        *map_blocks(of_block, len(Y_new), 1 + min(128, MAX_ENTRIES // (4 * n))), strict=True
    )
    return np.concatenate(neighbors), np.concatenate(ranks)


def _stack(X: Data, X_new: Data) -> Data:
    if not is_sparse(X):
        return np.vstack([X, dense(X_new)])
    from scipy.sparse import csr_array, vstack

    return vstack([X, csr_array(X_new)], format="csr")
