"""Squared distances between the rows of a matrix, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from dimred.metrics.sampling import draw
from dimred.neighbors.distance_tables import compared, paired_distances, sizes, targets, typical_distance
from dimred.neighbors.metric import EUCLIDEAN, check_training_rows
from dimred.neighbors.space import Scaling, fit_space
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import blocks, map_blocks, sum_blocks

MAX_COPY = 2**26
"""Values in the largest float64 copy that is kept (512 MB). More are converted anew for every block."""
MAX_DENSIFIED = 2**23
"""Sparse data of up to this many values is quicker to treat as dense."""

CENTROID_ROWS, LEAST_CENTROID_ROWS = 4000, 8
"""Rows that stand for the groups where centroids come from distances: in all, and at least per group."""

Rows = slice | Indices


class Points(Protocol):
    """Rows with "squared distances": the squares of lengths that order pairs as a metric does."""

    @property
    def X(self) -> Data: ...

    @property
    def width(self) -> int:
        """The numbers stored per row."""

    def toward(self, columns: Rows) -> Callable[[Rows], Matrix]:
        """rows ↦ their squared distances to `columns`. Rounding may leave a zero slightly negative."""

    def paired(self, rows: Indices, others: Indices) -> Matrix:
        """The squared distances from each of `rows` to the points in its row of `others`."""

    def distance(self, squared: Array) -> Array:
        """The metric's distances."""


def as_points(X: Data, metric: str = "euclidean") -> Points:
    """The rows of X under a metric. With "precomputed", X is the matrix of their distances."""
    check_training_rows(X, metric)
    if metric not in EUCLIDEAN:
        rows = compared(X if X.dtype.kind == "f" else X.astype(float), metric)
        return TablePoints(rows, metric, typical_distance(rows, metric))
    if is_sparse(X) and X.shape[0] * X.shape[1] > MAX_DENSIFIED:
        from dimred.metrics.sparse_distances import sparse_points

        return sparse_points(X, metric)
    X = dense(X).astype(np.result_type(X.dtype, np.float32), copy=False)
    space = fit_space(X, metric)
    if metric == "euclidean":
        return DensePoints(X, space.center, 1 / space.scale, space)
    return DensePoints(space.transform(X), np.zeros_like(space.center), 1.0, space)


def centroids(points: Points, groups: list[Indices]) -> Points:
    """The means of some groups of rows.

    Under a metric that is not Euclidean they are the means of the rows' principal coordinates. Their
    squared distance is the mean of that between the two groups, less half of the means within each.
    """
    if not isinstance(points, TablePoints):
        return as_points(np.array([_mean(points, rows) for rows in groups]))
    most = max(LEAST_CENTROID_ROWS, CENTROID_ROWS // len(groups))
    groups = [rows[draw(len(rows), most)] for rows in groups]
    counts, squared = np.array([len(rows) for rows in groups]), points.toward(np.concatenate(groups))

    def to_groups(part: slice) -> Vector:
        return np.add.reduceat(squared(groups[part.start]).mean(axis=0), counts.cumsum() - counts) / counts

    between = np.array(map_blocks(to_groups, len(groups), 1))
    within = np.diagonal(between) / 2
    return as_points(points.distance(between - within - within[:, None]), "precomputed")


def _mean(points: Points, rows: Indices) -> Vector:
    size = 1 + 2**20 // points.width
    total = sum_blocks(lambda part: points.X[rows[part]].astype(float).sum(axis=0), len(rows), size)
    return total / len(rows)


@dataclass(frozen=True)
class TablePoints:
    """Rows under a metric that no matrix product gives, or a matrix of distances."""

    X: Data
    metric: str
    unit: float

    @property
    def width(self) -> int:
        return 1 if self.metric == "precomputed" else max(1, self.X.size // self.X.shape[0])

    def toward(self, columns: Rows) -> Callable[[Rows], Matrix]:
        fixed = targets(self.X, self.metric, columns)
        return lambda rows: self._squared(fixed.distances(self.X[rows]))

    def paired(self, rows: Indices, others: Indices) -> Matrix:
        return self._squared(paired_distances(self.X, self.metric, rows, others, self._sizes))

    def distance(self, squared: Array) -> Array:
        return self.unit * np.sqrt(np.maximum(squared, 0))

    @cached_property
    def _sizes(self) -> Vector:
        return sizes(self.X) if self.metric != "precomputed" else np.zeros(0)

    def _squared(self, distances: Matrix) -> Matrix:
        distances /= self.unit
        return np.square(distances, out=distances)


@dataclass(frozen=True)
class DensePoints:
    X: Matrix
    center: Vector
    factor: float
    space: Scaling
    dtype: DTypeLike = np.float64

    @property
    def width(self) -> int:
        return self.X.shape[1]

    def toward(self, columns: Rows) -> Callable[[Rows], Matrix]:
        # |x - y|² = (-2x, 1, |x|²) · (y, |y|², 1): one matrix product, of centred rows lest it cancel.
        Y = self.X[columns]
        kept = np.empty((self.width + 2, len(Y)), self.dtype) if Y.size <= MAX_COPY else None
        if kept is not None:
            map_blocks(lambda part: np.copyto(kept[:, part], self._lift(Y[part]).T), len(Y), self._block)

        def squared(rows: Rows) -> Matrix:
            lifted = self._lift(self.X[rows])
            left = np.hstack([-2 * lifted[:, :-2], lifted[:, :-3:-1]])
            if kept is not None:
                return left @ kept
            result = np.empty((len(left), len(Y)), self.dtype)
            for part in blocks(len(Y), self._block):
                np.matmul(left, self._lift(Y[part]).T, out=result[:, part])
            return result

        return squared

    def norms(self) -> Vector:
        """The rows' squared distances from the centre."""
        exact = replace(self, dtype=np.float64)
        return np.concatenate(
            map_blocks(lambda part: exact._lift(self.X[part])[:, -2].copy(), len(self.X), self._block)
        )

    def paired(self, rows: Indices, others: Indices) -> Matrix:
        steps = self.X.take(others, axis=0)
        steps -= self.X[rows, None]
        steps *= self.factor
        return np.vecdot(steps, steps)

    def distance(self, squared: Array) -> Array:
        return self.space.distance(np.sqrt(np.maximum(squared, 0)))

    @property
    def _block(self) -> int:
        return 1 + 2**17 // self.width

    def _lift(self, rows: Matrix) -> Matrix:
        lifted = np.empty((len(rows), self.width + 2))
        centred = np.subtract(rows, self.center, out=lifted[:, :-2])
        centred *= self.factor
        lifted[:, -2], lifted[:, -1] = np.einsum("ij,ij->i", centred, centred), 1
        return lifted.astype(self.dtype, copy=False)
