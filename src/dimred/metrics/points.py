"""Squared distances between the rows of a matrix, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from dimred.neighbors.scaling import Scaling, fit_scaling
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import blocks, map_blocks

MAX_COPY = 2**26
"""Values in the largest float64 copy that is kept (512 MB). More are converted anew for every block."""
MAX_DENSIFIED = 2**23
"""Sparse data of up to this many values is quicker to treat as dense."""

Rows = slice | Indices


class Points(Protocol):
    """Rows whose Euclidean distances order pairs as a metric does."""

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
    if is_sparse(X) and X.shape[0] * X.shape[1] > MAX_DENSIFIED:
        from dimred.metrics.sparse import sparse_points

        return sparse_points(X, metric)
    X = dense(X).astype(np.result_type(X.dtype, np.float32), copy=False)
    space = fit_scaling(X, metric)
    if metric == "euclidean":
        return DensePoints(X, space.center, 1 / space.scale, space)
    return DensePoints(space.transform(X), np.zeros_like(space.center), 1.0, space)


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
