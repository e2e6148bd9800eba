"""A table as it was parsed, and what is known about its columns before their cells are judged."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import numpy as np

from dimred.io.raw import Content, as_words, distinct, text
from dimred.io.source import Source
from dimred.numerics.arrays import Array, Indices, Matrix

EXCLUDED, CATEGORIES, TEXT = "excluded", "categories or dates", "text or dates"


@dataclass(frozen=True)
class Request:
    spec: Source
    features: Collection[str] | None = None
    """The features, where they are known beforehand. Every other column is then metadata."""


@dataclass(frozen=True)
class Declared:
    """What a file says about its own columns. The config overrides it."""

    id: str | None = None
    label: str | None = None
    annotations: Collection[str] = ()
    """Columns that hold no values to embed, whatever their type."""
    categorical: Collection[str] = ()
    flags: Collection[str] = ()
    """Columns in which any entry marks its row as no data."""
    vector_of: Mapping[str, str] = field(default_factory=dict)
    """For each component of a column of vectors, that column's name."""
    features_in_rows: bool = False
    holds: Content | None = None


@dataclass(frozen=True)
class Table:
    header: Sequence[str] | None
    numeric: list[int]
    """The columns in `numbers`. All others are in `words`."""
    numbers: Matrix
    words: dict[int, Array]
    lines: Indices | None = None
    decimal: str = "."
    sample_rows: list[list[str]] = field(default_factory=list)
    """With features in rows, the rows that describe the samples."""
    declared: Declared = field(default_factory=Declared)
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return column_names(self.header, len(self.numeric) + len(self.words))

    def noting(self, *lines: str) -> "Table":
        return replace(self, notes=(*self.notes, *lines))

    def row(self, index: int) -> str:
        return f"row {index + 1}" if self.lines is None else f"line {self.lines[index]}"

    def with_words(self, names: Collection[str]) -> "Table":
        """Move these columns out of the numbers."""
        all_names = self.names
        leaving = {position: j for position, j in enumerate(self.numeric) if all_names[j] in names}
        if not leaving:
            return self
        moved = {j: as_words(self.numbers[:, position]) for position, j in leaving.items()}
        if self.decimal == ",":
            moved = {j: text(cell.replace(".", ",") for cell in cells) for j, cells in moved.items()}
        return replace(
            self,
            numeric=[j for j in self.numeric if j not in moved],
            numbers=np.delete(self.numbers, list(leaving), axis=1),
            words=dict(sorted((self.words | moved).items())),
        )

    def with_numbers(self, columns: dict[int, Array]) -> "Table":
        """Move these columns out of the words."""
        if not columns:
            return self
        positions = np.searchsorted(self.numeric, list(columns))
        return replace(
            self,
            numeric=sorted([*self.numeric, *columns]),
            numbers=np.insert(self.numbers, positions, np.column_stack(list(columns.values())), axis=1),
            words={j: cells for j, cells in self.words.items() if j not in columns},
        )


@dataclass(frozen=True)
class Settled:
    """The roles that the config and the file's declarations give to columns."""

    transposed: bool
    id: str | None
    features: set[str]
    not_features: dict[str, str]
    """The columns that are no features, with the reason."""
    reserved: set[str]
    """The columns that are not to be taken for the id."""


def column_names(header: Sequence[str] | None, width: int) -> list[str]:
    return distinct(name or f"x{j + 1}" for j, name in enumerate(header or [""] * width))


def matches(name: str, patterns: Sequence[str]) -> bool:
    return name in patterns or any(
        fnmatchcase(name, each) for each in patterns if "*" in each or "?" in each or "[" in each
    )


def settle(names: Sequence[str], declared: Declared, request: Request) -> Settled:
    spec = request.spec
    transposed = declared.features_in_rows if spec.transpose is None else spec.transpose
    selection = () if transposed else spec.features
    features = set(selection).intersection(names) - spec.named_columns
    not_features = dict.fromkeys(declared.categorical, CATEGORIES) | dict.fromkeys(
        declared.annotations, EXCLUDED
    )
    known = None if request.features is None or transposed else set(request.features)
    if known is not None and not (known and known.isdisjoint(names)):  # else it has other names, or none
        features = known.intersection(names)
        not_features = dict.fromkeys(names, EXCLUDED)
    elif selection:
        chosen = {
            name for name in names if matches(name, selection) or declared.vector_of.get(name) in selection
        }
        not_features = dict.fromkeys(declared.categorical, CATEGORIES)
        not_features |= {name: EXCLUDED for name in names if name not in chosen}
    not_features |= dict.fromkeys(filter(None, (declared.id, declared.label, *spec.named_columns)), EXCLUDED)
    id_name = next((name for name in (spec.id, declared.id) if name in names and name not in features), None)
    if id_name != spec.id and id_name in spec.named_columns and not transposed:
        id_name = None
    not_features = {name: reason for name, reason in not_features.items() if name not in features}
    reserved = {*spec.named_columns, *declared.categorical, *filter(None, [declared.label])}
    return Settled(transposed, id_name, features, not_features, reserved)
