"""Sums and copies of some rows of a dense or sparse matrix, which itself is never copied."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from dimred.numerics.arrays import Array, Data, Indices, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import iter_blocks

T = TypeVar("T")
Part: TypeAlias = slice | Indices

DENSE_BLOCK = 1 << 17
"""Values per block: few enough to stay in cache, enough to hide Python's overhead."""
SPARSE_BLOCK = 1 << 20


@dataclass(frozen=True)
class Block:
    """Rows of X. `columns` are in ascending order, and None stands for all."""

    X: Data
    rows: Part

    def take(self, columns: Indices | None = None) -> Data:
        """A float64 copy."""
        if not is_sparse(self.X):
            rows = self.X[self.rows]
            return np.array(rows if columns is None else rows[:, columns], np.float64, order="C")
        from scipy.sparse import csr_array

        from dimred.preprocessing.csr_passes import take_columns

        wanted = self._mask(columns)
        places = np.where(wanted, np.cumsum(wanted) - 1, -1).astype(np.int32)
        data, indices, indptr = take_columns(*self._parts(), places)
        return csr_array((data, indices, indptr), shape=(len(indptr) - 1, int(wanted.sum())))

    def row_sums(self, columns: Indices | None = None) -> Vector:
        if not is_sparse(self.X):
            return self.take(columns).sum(axis=1)
        return self.weighted_sums(self._mask(columns).astype(float))

    def weighted_sums(self, weights: Vector) -> Vector:
        """Not by BLAS, whose rounding depends on a row's position."""
        if not is_sparse(self.X):
            return np.einsum("ij,j->i", self.X[self.rows], weights)
        from dimred.preprocessing.csr_passes import row_sums

        return row_sums(*self._parts(), weights)

    def row_nonzeros(self) -> Indices:
        if not is_sparse(self.X):
            return np.count_nonzero(self.X[self.rows], axis=1)
        from dimred.preprocessing.csr_passes import row_nonzeros

        return row_nonzeros(*self._parts())

    def column_counts(self, least: float) -> Indices:
        """Per column, the values of at least this size, which is above 0."""
        if not is_sparse(self.X):
            return np.count_nonzero(np.abs(self.take()) >= least, axis=0)
        from dimred.preprocessing.csr_passes import column_counts

        return column_counts(*self._parts(), self.X.shape[1], least)

    def column_sums(self) -> Vector:
        if not is_sparse(self.X):
            return self.take().sum(axis=0)
        from dimred.preprocessing.csr_passes import column_sums

        return column_sums(*self._parts(), self.X.shape[1])

    def residual_sums(self, totals: Vector, shares: Vector, clip: float) -> Matrix:
        """As `sparse.residual_sums`."""
        from scipy.sparse import csr_array

        from dimred.preprocessing.csr_passes import residual_sums

        block = self if is_sparse(self.X) else Block(csr_array(self.take()), slice(None))
        return residual_sums(*block._parts(), totals, shares, clip)

    def _parts(self) -> tuple[Indices, Indices, Indices, Array]:
        return self.X.indptr[:-1][self.rows], self.X.indptr[1:][self.rows], self.X.indices, self.X.data

    def _mask(self, columns: Indices | None) -> Array:
        mask = np.zeros(self.X.shape[1], bool)
        mask[slice(None) if columns is None else columns] = True
        return mask


@dataclass(frozen=True)
class Rows:
    """The rows `chosen` of X, in ascending order, to be worked on a block at a time."""

    X: Data
    chosen: Indices

    @classmethod
    def all(cls, X: Data) -> "Rows":
        return cls(X, np.arange(X.shape[0]))

    def __len__(self) -> int:
        return len(self.chosen)

    def block(self, part: slice) -> Block:
        return Block(self.X, part if len(self) == self.X.shape[0] else self.chosen[part])

    def each(self, work: Callable[[Block], T]) -> Iterator[T]:
        return iter_blocks(lambda part: work(self.block(part)), len(self), block_rows(self.X))

    def per_row(self, work: Callable[[Block], Array]) -> Array:
        return np.concatenate(list(self.each(work)))

    def moments(self, prepare: Callable[[Block], Data] = Block.take) -> tuple[Vector, Vector]:
        """Mean and standard deviation (over n). Sums are taken about the first row, so no offset cancels."""
        origin = dense(prepare(self.block(slice(0, 1))))[0]

        @np.errstate(over="ignore", invalid="ignore")
        def sums(part: Block) -> Array:
            block = prepare(part)
            if not is_sparse(block):
                block -= origin
                return np.array([block.sum(axis=0), np.einsum("ij,ij->j", block, block)])
            from dimred.preprocessing.csr_passes import shifted_sums

            filled, first, second = shifted_sums(block.indices, block.data, origin).T
            zeros = block.shape[0] - filled
            return np.array([first - zeros * origin, second + zeros * origin**2])

        first, second = np.asarray(sum(self.each(sums))) / len(self)
        with np.errstate(over="ignore", invalid="ignore"):
            return origin + first, np.sqrt(np.maximum(second - first**2, 0))


def block_rows(X: Data) -> int:
    if is_sparse(X):
        return max(1, SPARSE_BLOCK * X.shape[0] // max(X.nnz, 16 * X.shape[0]))
    return max(1, DENSE_BLOCK // max(X.shape[1], 1))


def stacked(parts: Iterable[Data], X: Data, dtype: str, overwrite: bool) -> Data:
    """One CSR matrix of blocks that hold some of the entries of X, in order.

    With `overwrite` they replace the entries of X that have been read.
    """
    from scipy.sparse import csr_array

    reused = overwrite and X.dtype == dtype and X.data.flags.writeable and X.indices.flags.writeable
    values, columns = (X.data, X.indices) if reused else (np.empty(X.nnz, dtype), np.empty_like(X.indices))
    starts, end = [np.zeros(1, int)], 0
    for part in parts:
        starts.append(end + part.indptr[1:].astype(int))
        values[end : end + part.nnz], columns[end : end + part.nnz] = part.data, part.indices
        end += part.nnz
    if not reused:  # the rest was never touched, so it took no memory
        values.resize(end, refcheck=False)
        columns.resize(end, refcheck=False)
    indptr = np.concatenate(starts).astype(columns.dtype)
    matrix = csr_array((len(indptr) - 1, part.shape[1]), dtype=dtype)  # the constructor would copy views
    matrix.data, matrix.indices, matrix.indptr = values[:end], columns[:end], indptr
    return matrix


def stored(X: Data) -> Any:
    """The values that a matrix stores, as a view."""
    return X.data if is_sparse(X) else X


def per_column(values: Vector, X: Data) -> Vector:
    """One value per column, lined up with `stored(X)`."""
    return values[X.indices] if is_sparse(X) else values


def per_row(values: Vector, X: Data) -> Matrix:
    """One value per row, lined up with `stored(X)`."""
    return np.repeat(values, np.diff(X.indptr)) if is_sparse(X) else values[:, None]
