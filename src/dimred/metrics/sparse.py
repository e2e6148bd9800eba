"""Squared distances between the rows of a large sparse matrix, which is never made dense."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.neighbors.scaling import unit_rows
from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector
from dimred.numerics.compiled import kernel

Parts = tuple[Indices, Indices, Vector]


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
        by_feature = _parts((self.X if everything else self.X[columns]).tocsc())
        norms, levels = self.norms[columns], self.levels[columns]

        def squared(rows: Any) -> Matrix:
            products = np.outer(-self.levels[rows], levels)
            _add_products(_parts(self.X[rows]), by_feature, products)
            return _from_products(products, self.norms[rows], norms)

        return squared

    def paired(self, rows: Indices, others: Indices) -> Matrix:
        products = _paired_products(_parts(self.X), self.X.shape[1], rows, others)
        products -= self.levels[rows, None] * self.levels[others]
        return _from_products(products, self.norms[rows], self.norms[others])

    def distance(self, squared: Array) -> Array:
        squared = np.maximum(squared, 0)
        return np.sqrt(squared) if self.metric == "euclidean" else squared / 2


def sparse_points(X: Data, metric: str) -> SparsePoints:
    n, d = X.shape
    if metric == "euclidean":
        rows = np.arange(n)
        return SparsePoints(X, metric, _paired_products(_parts(X), d, rows, rows[:, None])[:, 0], np.zeros(n))
    unit = unit_rows(X, metric)
    levels = unit.sum(axis=1).astype(float) / np.sqrt(d) if metric == "correlation" else np.zeros(n)
    return SparsePoints(unit, metric, np.ones(n), levels)


def _parts(X: Data) -> Parts:
    return X.indptr, X.indices, X.data


def _from_products(products: Matrix, of_rows: Vector, of_columns: Array) -> Matrix:
    products *= -2
    products += of_columns
    products += of_rows[:, None]
    return products


@kernel()
def _add_products(left: Parts, right: Parts, out: Matrix) -> None:
    """out += left @ right, for two CSR matrices."""
    (starts, features, values), (right_starts, columns, right_values) = left, right
    for row in range(len(out)):
        sums = out[row]
        for entry in range(starts[row], starts[row + 1]):
            span = slice(right_starts[features[entry]], right_starts[features[entry] + 1])
            where, what, value = columns[span], right_values[span], np.float64(values[entry])
            for at in range(len(where)):
                sums[np.uint64(where[at])] += value * what[at]


@kernel(fastmath={"reassoc", "contract"})
def _paired_products(X: Parts, d: int, rows: Indices, others: Indices) -> Matrix:
    """X[rows[i]] · X[others[i, j]]."""
    starts, features, values = X
    products, unpacked = np.empty(others.shape), np.zeros(d)
    for i, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            unpacked[features[entry]] += values[entry]
        for j, other in enumerate(others[i]):
            span, total = slice(starts[other], starts[other + 1]), 0.0
            where, what = features[span], values[span]
            for at in range(len(where)):
                total += unpacked[np.uint64(where[at])] * what[at]
            products[i, j] = total
        for entry in range(starts[row], starts[row + 1]):
            unpacked[features[entry]] = 0
    return products
