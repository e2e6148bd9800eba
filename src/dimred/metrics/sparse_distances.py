"""Squared distances between the rows of a large sparse matrix, which is never made dense."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.neighbors.distance_tables import from_shared, parts
from dimred.neighbors.space import unit_rows
from dimred.neighbors.sums import add_shared, paired_shared
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector


@dataclass(frozen=True)
class SparsePoints:
    """|x - y|² = |x|² + |y|² - 2 (x·y - level_x level_y), where the levels centre rows for correlation."""

    X: Data
    metric: str
    norms: Vector
    levels: Vector

    @property
    def width(self) -> int:
        return 1 + self.X.nnz // self.X.shape[0]

    def toward(self, columns: Any) -> Callable[[Any], Matrix]:
        everything = isinstance(columns, slice) and columns == slice(None)
        by_feature = parts((self.X if everything else self.X[columns]).tocsc())
        norms, levels = self.norms[columns], self.levels[columns]

        def squared(rows: Any) -> Matrix:
            products = np.outer(-self.levels[rows], levels)
            add_shared(parts(self.X[rows]), by_feature, False, products)
            return from_shared(products, self.norms[rows], norms)

        return squared

    def paired(self, rows: Indices, others: Indices) -> Matrix:
        products = paired_shared(parts(self.X), self.X.shape[1], rows, others, False)
        products -= self.levels[rows, None] * self.levels[others]
        return from_shared(products, self.norms[rows], self.norms[others])

    def distance(self, squared: Array) -> Array:
        squared = np.maximum(squared, 0)
        return np.sqrt(squared) if self.metric == "euclidean" else squared / 2


def sparse_points(X: Data, metric: str) -> SparsePoints:
    n, d = X.shape
    if metric == "euclidean":
        rows = np.arange(n)
        norms = paired_shared(parts(X), d, rows, rows[:, None], False)[:, 0]
        return SparsePoints(X, metric, norms, np.zeros(n))
    unit = unit_rows(X, metric)
    levels = unit.sum(axis=1).astype(float) / np.sqrt(d) if metric == "correlation" else np.zeros(n)
    return SparsePoints(unit, metric, np.ones(n), levels)
