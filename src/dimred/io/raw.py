"""A data set as it was read, before any preparation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, free_name, listing
from dimred.numerics.arrays import Array, Data, Indices, Matrix, is_sparse, is_whole

MAX_DENSE_VALUES = 4_000_000_000
"""32 GB in float64. A million samples of 2,000 features are half of it."""

Content = Literal[
    "counts", "genes", "taxa", "cytometry", "distances", "vectors", "survey", "spectra", "images"
]


@dataclass(frozen=True, eq=False)
class Raw:
    X: Data
    """Numbers of any type, dense or CSR. NaN is a missing value."""
    columns: Sequence[str] | None = None
    """The names of X's columns. Unset, they are counted."""
    ids: Array | None = None
    id_name: str = "id"
    metadata: dict[str, Array] = field(default_factory=dict)
    headless: bool = False
    """Whether `columns` are only the numbers that the columns have in the file."""
    is_transposed: bool = False
    """Whether the samples were the columns of the file."""
    label: str | None = None
    sources: Matrix | None = None
    sample_rate: int | None = None
    not_features: dict[str, str] = field(default_factory=dict)
    """Why a column of the file is no feature."""
    ignored: tuple[str, ...] = ()
    """Columns of a transposed table that are no samples. The config may name them."""
    dropped: dict[str, str] = field(default_factory=dict)
    """Why a sample of the file was left out, by its id."""
    notes: tuple[str, ...] = ()
    """What else the summary should say about the reading."""
    place: Callable[[int, int], str] | None = None
    """Where a row and column of X stand in the file, if they have a line there."""
    holds: Content | None = None
    """What the file's layout says about its values. Only `dimred init` uses this, and the next."""
    last_column: str | None = None

    @property
    def names(self) -> Sequence[str]:
        return numbered(self.X.shape[1]) if self.columns is None else self.columns

    @property
    def named(self) -> bool:
        return self.columns is not None and not self.headless

    def locate(self, row: int, column: int) -> str:
        if self.place:
            return self.place(row, column)
        sample = f"row {row + 1}" if self.ids is None else f"sample {self.ids[row]}"
        return f"{sample}, column {self.names[column]}"

    def noting(self, *lines: str) -> "Raw":
        return replace(self, notes=(*self.notes, *lines))

    @property
    def sample_names(self) -> Array:
        """The ids, or else the row numbers, counted from 1."""
        return text(map(str, range(1, self.X.shape[0] + 1))) if self.ids is None else self.ids

    def with_ids(self) -> "Raw":
        if self.ids is not None:
            return self
        return replace(self, ids=self.sample_names, id_name=free_name("row", self.metadata))

    def take(self, rows: Indices) -> "Raw":
        """These samples alone. A recording with instants left out is no longer sound."""
        if len(rows) == self.X.shape[0]:
            return self
        return replace(
            self,
            X=self.X[rows],
            ids=None if self.ids is None else self.ids[rows],
            metadata={name: column[rows] for name, column in self.metadata.items()},
            sources=None if self.sources is None else self.sources[rows],
            sample_rate=None,
            place=lambda row, column: self.locate(rows[row], column),
        )

    def without(self, leaving: Array, reason: str) -> "Raw":
        """Drop the samples that a mask marks, and say so."""
        if not leaving.any():
            return self
        ids = self.sample_names[leaving]
        kept = replace(
            self.with_ids().take(np.flatnonzero(~leaving)), dropped=self.dropped | dict.fromkeys(ids, reason)
        )
        return kept.noting(f"Dropped {count(len(ids), 'sample')} {reason}: {listing(ids)}.")

    def transposed(self) -> "Raw":
        """Rows as features and columns as samples. What described the rows is lost."""
        return Raw(
            self.X.T.tocsr() if is_sparse(self.X) else self.X.T,
            columns=None if self.ids is None else distinct(self.ids),
            ids=None if self.columns is None else text(self.columns),
            notes=self.notes,
            is_transposed=True,
        )

    def take_columns(self, columns: Sequence[int]) -> "Raw":
        names = self.names
        return replace(
            self,
            X=self.X[:, columns],
            columns=[names[j] for j in columns],
            headless=not self.named,
            place=self.place and (lambda row, column: self.locate(row, columns[column])),
        )


def concatenated(names: list[str], parts: list[Raw], column: str) -> Raw:
    """Files with the same features. Their names become this column, and a prefix of the ids."""
    from scipy.sparse import vstack

    for name, part in zip(names := distinct(names), parts, strict=True):
        if part.columns != parts[0].columns:
            raise UserError(f"{names[0]} and {name} list different features. Give one file, or merge them.")
    origin = np.repeat(text(names), [part.X.shape[0] for part in parts])
    ids, blocks = origin + "_" + np.concatenate([part.sample_names for part in parts]), [p.X for p in parts]
    X = vstack(blocks, format="csr") if is_sparse(blocks[0]) else np.vstack(blocks)
    return replace(parts[0], X=X, ids=ids, metadata={column: origin}).noting(f"Joined {listing(names)}.")


def numbered(last: int, prefix: str = "x") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, last + 1)]


def distinct(names: Iterable[str]) -> list[str]:
    """The names in order, repeats numbered."""
    names = list(names)
    taken, numbers, result = set(names), dict[str, int](), []
    for name in names:
        unique = name
        while name in numbers and unique in taken:
            numbers[name] += 1
            unique = f"{name}_{numbers[name]}"
        numbers.setdefault(name, 1)
        taken.add(unique)
        result.append(unique)
    return result


def text(cells: Iterable[str]) -> Array:
    return np.array(list(cells), object)


def as_words(column: Array) -> Array:
    """A column as text, 3.0 as "3" and NaN as ""."""
    if column.dtype == object:
        return column
    values, codes = np.unique(column, return_inverse=True)
    whole = is_whole(values)
    return text("" if x != x else str(int(x) if whole else x) for x in values.tolist())[codes]


def as_column(vector: Array) -> Array:
    """Floats, or text for whatever they cannot hold."""
    kind = vector.dtype.kind
    if kind == "f" or (kind in "iu" and (np.abs(vector) < 2**53).all()):
        return vector.astype(np.float64)
    return text(cell.decode() if isinstance(cell, bytes) else str(cell) for cell in vector.tolist())


def check_dense_size(samples: int, features: int, way_out: str) -> None:
    if samples * features > MAX_DENSE_VALUES:
        raise UserError(
            f"{samples:,} x {features:,} values would take {samples * features * 8 / 1e9:,.0f} GB, "
            f"and the limit for dense data is {MAX_DENSE_VALUES * 8 / 1e9:,.0f} GB. {way_out}"
        )
