"""Tables of the distances from any rows to a fixed set of rows, in float64, for the metrics that no
matrix product gives: manhattan, braycurtis, jaccard and precomputed. Sparse rows stay sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.neighbors.metric import RELATIVE, jaccard_from_braycurtis
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector, dense, is_sparse

UNIT_ROWS = 32  # rows whose distances set the unit, which need only be roughly right


@dataclass(frozen=True)
class Columns:
    """Some columns of a precomputed matrix."""

    chosen: Indices

    def distances(self, X: Data) -> Matrix:
        return X.take(self.chosen, axis=1).astype(float, copy=False)


@dataclass(frozen=True)
class DenseTargets:
    metric: str
    by_feature: Matrix
    sizes: Vector

    def distances(self, X: Data) -> Matrix:
        from dimred.neighbors.sums import add_differences

        rows = np.ascontiguousarray(compared(dense(X), self.metric), float)
        manhattan = np.zeros((len(rows), len(self.sizes)))
        add_differences(rows, self.by_feature, manhattan)
        return from_manhattan(manhattan, sizes(rows), self.sizes, self.metric)


@dataclass(frozen=True)
class SparseTargets:
    """Σ |x - y| = Σ |x| + Σ |y| - 2 Σ overlap(x, y), and only features that both rows have overlap."""

    metric: str
    by_feature: tuple[Array, Array, Array]
    sizes: Vector

    def distances(self, X: Data) -> Matrix:
        from scipy.sparse import csr_array

        from dimred.neighbors.sums import add_shared

        rows = compared(csr_array(X), self.metric)
        overlaps = np.zeros((rows.shape[0], len(self.sizes)))
        add_shared(parts(rows), self.by_feature, True, overlaps)
        return from_overlaps(overlaps, sizes(rows), self.sizes, self.metric)


Targets = Columns | DenseTargets | SparseTargets
"""`distances(X)` has a row for each row of X and a column for each target."""


def targets(X: Data, metric: str, chosen: slice | Indices = slice(None)) -> Targets:
    """Some of the rows of X as targets."""
    if metric == "precomputed":
        return Columns(np.arange(X.shape[0])[chosen])
    rows = compared(X[chosen], metric)
    if is_sparse(rows):
        return SparseTargets(metric, parts(rows.tocsc()), sizes(rows))
    return DenseTargets(metric, np.array(rows.T, order="C"), sizes(rows))


def paired_distances(X: Data, metric: str, rows: Indices, others: Indices, all_sizes: Vector) -> Matrix:
    """From each of `rows` to those in its row of `others`. X is as `compared` gives it, with its `sizes`."""
    if metric == "precomputed":
        return X[rows[:, None], others].astype(float, copy=False)
    if is_sparse(X):
        from dimred.neighbors.sums import paired_shared

        overlaps = paired_shared(parts(X), X.shape[1], rows, others, True)
        return from_overlaps(overlaps, all_sizes[rows], all_sizes[others], metric)
    steps = np.subtract(X.take(others, axis=0), X[rows, None], dtype=float)
    return from_manhattan(np.abs(steps, out=steps).sum(axis=2), all_sizes[rows], all_sizes[others], metric)


def typical_distance(X: Data, metric: str) -> float:
    """A power of two near the distances between rows. In that unit they and their squares fit float32."""
    rows = np.linspace(0, X.shape[0] - 1, min(X.shape[0], UNIT_ROWS)).astype(int)
    table = targets(X, metric, rows).distances(X[rows])
    return 2.0 ** int(np.frexp(np.median(table[table > 0]))[1]) if table.any() else 1.0


def compared(X: Data, metric: str) -> Data:
    """The rows as they are compared: only presence counts for jaccard. Sparse rows come in feature order."""
    if is_sparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return (X != 0).astype(np.float32) if metric == "jaccard" else X


def sizes(X: Data) -> Vector:
    """Σ |x| of each row."""
    if is_sparse(X):
        return abs(X) @ np.ones(X.shape[1])  # summed as the overlaps are, so equal rows are at exactly 0
    return np.abs(X, order="C").sum(axis=1, dtype=float)


def parts(X: Data) -> Any:
    return X.indptr, X.indices, X.data


def from_shared(shared: Matrix, of_rows: Vector, of_columns: Array) -> Matrix:
    """of_rows + of_columns - 2 shared, in place: Σ |x - y| from overlaps, or |x - y|² from products."""
    shared *= -2
    shared += of_columns
    shared += of_rows[:, None]
    return shared


def from_overlaps(overlaps: Matrix, of_rows: Vector, of_columns: Array, metric: str) -> Matrix:
    """As `from_manhattan`."""
    manhattan = np.maximum(from_shared(overlaps, of_rows, of_columns), 0, out=overlaps)
    return from_manhattan(manhattan, of_rows, of_columns, metric)


def from_manhattan(manhattan: Matrix, of_rows: Vector, of_columns: Array, metric: str) -> Matrix:
    """The metric's distances, from Manhattan distances, which are overwritten, and the rows' `sizes`.

    Two rows of zeros are at distance 0.
    """
    if metric in RELATIVE:
        manhattan /= np.maximum(of_rows, np.finfo(float).tiny)[:, None] + of_columns
    return jaccard_from_braycurtis(manhattan) if metric == "jaccard" else manhattan
