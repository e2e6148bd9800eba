"""What was done to the values of a data set, in a form that can be done again to new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.numerics.arrays import Data, Indices, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks

_DENSE_BLOCK = 1 << 17
"""Values per block: few enough to stay in cache, enough to hide Python's overhead."""
_SPARSE_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class Preparation:
    """The steps are taken in the order of the fields; None leaves a step out."""

    columns: tuple[str, ...]
    """The features that go in."""
    named: bool = True
    """Whether their names came from the data, rather than from counting them."""
    fill: Vector | None = None
    """Per column, what replaces a missing or infinite value."""
    total: float | None = None
    """What each row is scaled to add up to. An empty row stays empty."""
    log1p: bool = False
    kept: Indices | None = None
    mean: Vector | None = None
    factor: Vector | None = None
    """One over the standard deviation; 0 for a constant feature."""
    dtype: str = "float64"
    sparse: bool = False

    def apply(self, X: Data, overwrite: bool = False) -> Data:
        """Prepare rows that have `columns`. With `overwrite`, their memory is reused where it fits."""
        n, size = X.shape[0], block_rows(X)
        if self.sparse:
            from scipy.sparse import csr_array, vstack

            parts = map_blocks(lambda rows: csr_array(self.block(X[rows]), dtype=self.dtype), n, size)
            return vstack(parts, format="csr")

        shape = (n, len(self.columns if self.kept is None else self.kept))
        fits = not is_sparse(X) and (X.shape, X.dtype) == (shape, self.dtype) and X.flags.carray
        out = X if overwrite and fits else np.empty(shape, self.dtype)
        map_blocks(lambda rows: np.copyto(out[rows], dense(self.block(X[rows]))), n, size)
        return out

    def block(self, rows: Data) -> Data:
        """A few rows, prepared, as a float64 copy."""
        rows = rows.astype(np.float64) if is_sparse(rows) else np.array(rows, np.float64, order="C")
        values = stored(rows)
        if self.fill is not None:
            np.copyto(values, per_column(self.fill, rows), where=~np.isfinite(values))
        if self.total is not None:
            totals = rows.sum(axis=1)
            values *= _per_row(self.total / np.where(totals > 0, totals, np.inf), rows)
        if self.log1p:
            np.log1p(values, out=values)
        if self.kept is not None:
            rows = rows[:, self.kept]
        if self.mean is not None:
            rows = dense(rows)
            rows -= self.mean
        if self.factor is not None:
            stored(rows)[...] *= per_column(self.factor, rows)
        return rows


def block_rows(X: Data) -> int:
    if is_sparse(X):
        return max(1, _SPARSE_BLOCK * X.shape[0] // max(X.nnz, 16 * X.shape[0]))
    return max(1, _DENSE_BLOCK // X.shape[1])


def stored(X: Data) -> Any:
    """The values that a matrix stores, as a view."""
    return X.data if is_sparse(X) else X


def per_column(values: Vector, X: Data) -> Vector:
    """One value per column, lined up with `stored(X)`."""
    return values[X.indices] if is_sparse(X) else values


def _per_row(values: Vector, X: Data) -> Matrix:
    return np.repeat(values, np.diff(X.indptr)) if is_sparse(X) else values[:, None]
