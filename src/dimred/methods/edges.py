"""Weighted neighbour lists made symmetric: the sparse matrices that t-SNE and UMAP lay out."""

from dataclasses import dataclass

import numpy as np

from dimred.arrays import Array, Indices, Matrix
from dimred.compiled import kernel

SLACK = 16
"""Zeros after the last edge, so that a kernel may read whole vectors past the end of any row."""


@dataclass(frozen=True)
class Edges:
    """A symmetric matrix by rows: row i is `columns` and `weights` from `starts[i]` to `starts[i + 1]`."""

    starts: Array
    """int64, since there may be more than 2³¹ edges."""
    columns: Array
    """uint32, in no particular order within a row."""
    weights: Array
    """float32."""


def symmetrize(indices: Indices, weights: Matrix, overlap: float = 0, order: Indices | None = None) -> Edges:
    """A + Aᵀ - overlap · A∘Aᵀ, where A[i, indices[i, j]] = weights[i, j]. Zero weights make no edge.

    With `order`, row and column r of the result stand for point `order[r]`.
    """
    n = len(indices)
    order = np.arange(n) if order is None else order.astype(np.int64)
    rank = np.empty(n, np.uint32)
    rank[order] = np.arange(n)
    lists = indices.astype(np.int32, copy=False), weights.astype(np.float32, copy=False), order, rank
    starts = np.zeros(n + 1, np.int64)
    _count_ends(*lists, starts[1:])
    starts = starts.cumsum()
    columns, values = np.empty(starts[-1] + SLACK, np.uint32), np.empty(starts[-1] + SLACK, np.float32)
    _list_both_ways(*lists, starts[:-1].copy(), columns, values)
    _merge_repeats(starts, columns, values, np.float32(overlap), np.full(n, -1))
    for array in (columns, values):
        array.resize(starts[-1] + SLACK, refcheck=False)
        array[-SLACK:] = 0
    return Edges(starts, columns, values)


@kernel()
def _count_ends(indices: Indices, weights: Matrix, order: Indices, rank: Indices, counts: Indices) -> None:
    for row in range(len(order)):
        point = order[row]
        for j in range(indices.shape[1]):
            if weights[point, j] > 0:
                counts[row] += 1
                counts[rank[indices[point, j]]] += 1


@kernel()
def _list_both_ways(
    indices: Indices,
    weights: Matrix,
    order: Indices,
    rank: Indices,
    free: Indices,
    columns: Indices,
    values: Array,
) -> None:
    for row in range(len(order)):
        point = order[row]
        for j in range(indices.shape[1]):
            weight, column = weights[point, j], rank[indices[point, j]]
            if weight > 0:
                columns[free[row]], values[free[row]] = column, weight
                free[row] += 1
                columns[free[column]], values[free[column]] = row, weight
                free[column] += 1


@kernel()
def _merge_repeats(starts: Indices, columns: Indices, values: Array, overlap: float, seen: Indices) -> None:
    """Join the two entries of each mutual edge and close the gaps, in place."""
    kept = 0
    for row in range(len(starts) - 1):
        first, starts[row] = starts[row], kept
        for entry in range(first, starts[row + 1]):
            column, weight = columns[entry], values[entry]
            twin = seen[column]
            if twin >= starts[row]:
                values[twin] = values[twin] + weight - overlap * (values[twin] * weight)
            else:
                columns[kept], values[kept], seen[column] = column, weight, kept
                kept += 1
    starts[-1] = kept
