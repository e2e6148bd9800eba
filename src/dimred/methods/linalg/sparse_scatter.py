"""The scatter matrix of a large float32 sparse matrix, and products with it. Centring stays implicit."""

from functools import partial

import numpy as np

from dimred.methods.linalg.rows import spaced_rows
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector, aligned_zeros
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import blocks, iter_blocks, map_blocks, sum_blocks
from dimred.numerics.simd import LANES, load, splat, store

BLOCK_NONZEROS = 2**21
"""Larger blocks leave fewer partial results to add up; smaller ones feed more threads."""
PANEL, PANEL_ROWS, TASK_ROWS = 4 * LANES, 1024, 16_384
"""The columns and rows that are dense at one time, so that they stay in cache, and a thread's rows."""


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
        vectors = aligned_zeros((d, LANES))
        vectors[:, : len(lanes)] = lanes.T
        shift = (mean @ vectors).astype(np.float32)

        def of_rows(part: slice) -> Matrix:
            starts = X.indptr[part.start : part.stop + 1]
            result, T = _scatter_rows(starts, X.indices, X.data, vectors, shift)
            return np.vstack([result, T.sum(axis=0, dtype=float)])

        sums = sum_blocks(of_rows, n, max(1, n * BLOCK_NONZEROS // max(X.nnz, 1)))
        return (sums[:-1] - np.outer(mean, sums[-1])).T[: len(lanes)]

    return np.concatenate([of_lanes(V[part]) for part in blocks(len(V), LANES)])


@kernel()
def _by_column(
    starts: Indices, columns: Indices, values: Vector, place: Indices
) -> tuple[Array, Array, Array]:
    """Some rows of a CSR matrix in CSC form, with each column moved to its `place`."""
    ends = np.zeros(len(place) + 2, np.uint32)
    for column in columns[starts[0] : starts[-1]]:
        ends[place[column] + 2] += 1
    for column in range(len(place)):
        ends[column + 2] += ends[column + 1]
    rows, entries = np.empty(ends[-1], np.uint16), np.empty(ends[-1], np.float32)
    for row in range(len(starts) - 1):
        where, what = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        for entry in range(len(where)):
            cursor = place[np.uint32(where[entry])] + 1
            at = ends[cursor]
            rows[at], entries[at], ends[cursor] = row, what[entry], at + 1
    return ends[:-1], rows, entries


@kernel(inline="always")
def _add_rows(rows: Indices, weights: Vector, panel: Matrix, sums: Array, at: int) -> None:
    """Add `weights @ panel[rows]` to the `PANEL` numbers of `sums` that start at `at`."""
    a = b = c = d = splat(0)
    for entry in range(len(rows)):
        weight, row = weights[entry], PANEL * rows[entry]
        a += weight * load(panel, row)
        b += weight * load(panel, row + LANES)
        c += weight * load(panel, row + 2 * LANES)
        d += weight * load(panel, row + 3 * LANES)
    for part in (a, b, c, d):
        store(sums, at, load(sums, at) + part)
        at += LANES


@kernel()
def _add_products(starts: Indices, rows: Indices, values: Vector, panel: Matrix, sums: Array) -> None:
    """Add the upper triangle of Xᵀ X, for a CSC matrix X, to `sums`, which holds it panel by panel."""
    for number in range(len(sums)):
        last = min((number + 1) * PANEL, len(starts) - 1)
        panel[:] = 0
        for column in range(number * PANEL, last):
            for entry in range(starts[column], starts[column + 1]):
                panel[rows[entry], column % PANEL] += values[entry]
        for column in range(last):
            span = slice(starts[column], starts[column + 1])
            _add_rows(rows[span], values[span], panel, sums, (number * sums.shape[1] + column) * PANEL)


def scatter_matrix(X: Data, mean: Vector) -> Matrix:
    """(X - mean)ᵀ (X - mean), by multiplying sparse columns with a few dense ones.

    Columns are taken from the emptiest to the fullest, so that of each pair the emptier is the sparse one.
    """
    n, d = X.shape
    filled = np.bincount(X[spaced_rows(n, 2000)].indices, minlength=d)
    place = np.argsort(np.argsort(filled, kind="stable")).astype(np.uint32)

    def of_rows(task: slice) -> Array:
        sums, panel = np.zeros((-(-d // PANEL), d, PANEL), np.float32), aligned_zeros((PANEL_ROWS, PANEL))
        for part in blocks(task.stop - task.start, PANEL_ROWS):
            starts = X.indptr[task.start + part.start : task.start + part.stop + 1]
            _add_products(*_by_column(starts, X.indices, X.data, place), panel, sums)
        return sums

    sums = np.zeros((-(-d // PANEL), d, PANEL))
    for term in iter_blocks(of_rows, n, TASK_ROWS):
        sums += term
    scatter = np.empty((d, d))

    def fill(part: slice) -> None:
        low, high = np.minimum(place[part, None], place), np.maximum(place[part, None], place)
        scatter[part] = sums[high // PANEL, low, high % PANEL] - np.outer(n * mean[part], mean)

    map_blocks(fill, d, PANEL)
    return scatter


@kernel()
def _project_rows(starts: Indices, columns: Indices, values: Vector, vectors: Matrix) -> Matrix:
    """X vectors, for some rows X of a CSR matrix and `PANEL` vectors in columns."""
    result = np.zeros((len(starts) - 1, PANEL), np.float32)
    for row in range(len(result)):
        where, what = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        _add_rows(where, what, vectors, result, PANEL * row)
    return result


def project_sparse(X: Data, mean: Vector, axes: Matrix) -> Matrix:
    """(X - mean) axesᵀ."""
    result = np.empty((X.shape[0], len(axes)), np.float32)

    def fill(group: slice, vectors: Matrix, shift: Vector, part: slice) -> None:
        products = _project_rows(X.indptr[part.start : part.stop + 1], X.indices, X.data, vectors)
        result[part, group] = products[:, : len(shift)] - shift

    for group in blocks(len(axes), PANEL):
        vectors = aligned_zeros((X.shape[1], PANEL))
        vectors[:, : group.stop - group.start] = axes[group].T
        map_blocks(partial(fill, group, vectors, axes[group] @ mean), X.shape[0], PANEL_ROWS)
    return result
