"""Weighted neighbour lists made symmetric: the sparse matrices that t-SNE and UMAP lay out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dimred.numerics.arrays import Array, Data, Indices, Matrix
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import blocks, map_blocks, thread_count
from dimred.numerics.simd import LANES, prefetch

SLACK = 16
"""Zeros after the last edge, so that a kernel may read whole vectors past the end of any row."""
MIN_SHARE, MAX_SHARES = 1 << 18, 8
"""A thread's share has at least this many neighbours, and shares are few, since each needs n counters."""


@dataclass(frozen=True)
class Edges:
    """A symmetric matrix by rows: row i is `columns` and `weights` from `starts[i]` to `starts[i + 1]`."""

    starts: Array
    """int64, since there may be more than 2³¹ edges."""
    columns: Array
    """uint32, in no particular order within a row."""
    weights: Array
    """float32."""

    @classmethod
    def from_sparse(cls, W: Data, order: Indices) -> Self:
        """Row and column r of the result are those `order[r]` of a symmetric CSR matrix."""
        W = W[order][:, order]
        columns, weights = np.pad(W.indices, (0, SLACK)), np.pad(W.data, (0, SLACK))
        return cls(W.indptr.astype(np.int64), columns.astype(np.uint32), weights.astype(np.float32))

    def to_sparse(self) -> Data:
        from scipy.sparse import csr_array

        n, count = len(self.starts) - 1, self.starts[-1]
        return csr_array((self.weights[:count], self.columns[:count], self.starts), (n, n))


def symmetrize(indices: Indices, weights: Matrix, overlap: float = 0, order: Indices | None = None) -> Edges:
    """A + Aᵀ - overlap · A∘Aᵀ, where A[i, indices[i, j]] = weights[i, j]. Zero weights make no edge.

    With `order`, row and column r of the result stand for point `order[r]`.
    """
    n = len(indices)
    order = np.arange(n) if order is None else order.astype(np.int64)
    rank = np.empty(n, np.uint32)
    rank[order] = np.arange(n)
    lists = np.ascontiguousarray(indices, np.int32), np.ascontiguousarray(weights, np.float32), rank
    # A row lists its own edges, then the incoming ones by source, so the shares leave no trace in the result.
    share = max(-(-n // min(thread_count(), MAX_SHARES)), MIN_SHARE // indices.shape[1])
    counts = np.zeros(n, np.int64)

    def count(rows: slice) -> Indices:
        incoming = np.zeros(n, np.int64)
        _count_edges(*lists, order[rows], counts[rows], incoming)
        return incoming

    free = np.cumsum([counts, *map_blocks(count, n, share)], axis=0)  # where each share writes in each row
    starts = np.append(0, free[-1].cumsum())
    free += starts[:-1]
    entries = np.empty(starts[-1] + SLACK, np.uint32), np.empty(starts[-1] + SLACK, np.float32)

    def fill(rows: slice) -> None:
        _list_both_ways(*lists, order[rows], starts[rows], free[rows.start // share], *entries)

    def merge(rows: slice) -> None:
        _merge_mutual(
            starts[rows], free[-1, rows], *entries, np.float32(overlap), np.full(n, -1), counts[rows]
        )

    map_blocks(fill, n, share)
    map_blocks(merge, n, share)
    packed = np.append(0, counts.cumsum())
    for array in entries:
        for rows in blocks(n, share):  # close the gap that merging left at the end of each share
            begin, end = packed[rows.start], packed[rows.stop]
            array[begin:end] = array[starts[rows.start] :][: end - begin]
        array.resize(packed[-1] + SLACK, refcheck=False)
        array[-SLACK:] = 0
    return Edges(packed, *entries)


@kernel(forceinline=True, no_cpython_wrapper=True)
def _prefetch_row(indices: Indices, weights: Matrix, row: int) -> None:
    for at in range(row * indices.shape[1], (row + 1) * indices.shape[1], LANES):
        prefetch(indices, at)
        prefetch(weights, at)


@kernel()
def _count_edges(
    indices: Indices, weights: Matrix, rank: Indices, points: Indices, own: Indices, incoming: Indices
) -> None:
    for i in range(len(points)):
        point, count = points[i], 0
        _prefetch_row(indices, weights, points[min(i + 4, len(points) - 1)])
        for j in range(indices.shape[1]):
            if weights[point, j] > 0:
                count += 1
                incoming[rank[np.uint32(indices[point, j])]] += 1
        own[i] = count


@kernel()
def _list_both_ways(
    indices: Indices,
    weights: Matrix,
    rank: Indices,
    points: Indices,
    starts: Indices,
    free: Indices,
    columns: Indices,
    values: Array,
) -> None:
    for i in range(len(points)):
        point, row, forth = points[i], rank[points[i]], starts[i]
        _prefetch_row(indices, weights, points[min(i + 2, len(points) - 1)])
        for j in range(indices.shape[1]):  # scattered writes would wait for memory one after the other
            back = free[rank[np.uint32(indices[point, j])]]
            prefetch(columns, back)
            prefetch(values, back)
        for j in range(indices.shape[1]):
            weight, column = weights[point, j], rank[indices[point, j]]
            if weight > 0:
                back = free[column]
                columns[forth], values[forth] = column, weight
                columns[back], values[back] = row, weight
                forth, free[column] = forth + 1, back + 1


@kernel()
def _merge_mutual(
    starts: Indices,
    ends: Indices,
    columns: Indices,
    values: Array,
    overlap: np.float32,
    seen: Indices,
    counts: Indices,
) -> None:
    """Join the two entries of each mutual edge, and move the rows up to each other."""
    kept = starts[0]
    for i in range(len(starts)):
        first = kept
        for entry in range(np.uint64(starts[i]), np.uint64(ends[i])):
            column, weight = columns[entry], values[entry]
            mutual = seen[column] >= first  # half of the incoming edges are, so a branch would be slow
            at = np.uint64(seen[column] if mutual else kept)
            twin = values[at] * np.float32(mutual)
            columns[at], values[at], seen[column] = column, twin + weight - overlap * (twin * weight), at
            kept += 1 - mutual
        counts[i] = kept - first
