"""Which columns of a table are features, which one is the id, and which are metadata."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NoReturn

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.raw import Raw, distinct, text
from dimred.io.source import Source
from dimred.io.tables.cells import holds_numbers, is_missing, is_number, is_word, to_metadata, to_numbers
from dimred.numerics.arrays import Array, Indices, Matrix, is_whole

_UNNAMED = r"|unnamed: \d+|\.\.\.1|__index_level_\d+__"
_IDENTIFIER = re.compile(
    rf"{_UNNAMED}|(.*[ _.-])?id|.*(?-i:[a-z]I[Dd])|(sample|row)[ _.]?(id|number|no\.?)", re.IGNORECASE
)
"""Names under which whole numbers are no measurement, even if some repeat."""
ID_NAME = re.compile(
    rf"{_IDENTIFIER.pattern}|index|#|no\.|barcode|name|(sample|row)([ _.]?names?)?", re.IGNORECASE
)
_DATE_NAME = re.compile(r"(.*[ _.-])?(date|datetime|timestamp)([ _.-].*)?", re.IGNORECASE)
_SMALLEST_DATE = 10_000
"""Spreadsheets count days from 1900; 20240131 and Unix time are larger still."""
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


class StrayCell(UserError):
    """Text among the numbers of `column`."""

    column: str


@dataclass(frozen=True)
class Request:
    spec: Source
    features: Collection[str] | None = None
    """The features, where they are known beforehand. Every other column is then metadata."""

    @property
    def named(self) -> set[str]:
        """The columns that the config takes out of the features."""
        return {name for name in (self.spec.id, self.spec.label, *self.spec.exclude) if name}


@dataclass(frozen=True)
class Table:
    header: Sequence[str] | None
    numeric: list[int]
    """The columns in `numbers`. All others are in `words`."""
    numbers: Matrix
    words: dict[int, Array]
    lines: Indices | None = None
    decimal: str = "."
    word_rows: list[list[str]] = field(default_factory=list)
    """In a transposed table, the rows that hold text about the samples."""
    categorical: Collection[int] = ()
    """The columns that the file itself declares to be no quantities."""
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return column_names(self.header, len(self.numeric) + len(self.words))

    def row(self, index: int) -> str:
        return f"row {index + 1}" if self.lines is None else f"line {self.lines[index]}"


def column_names(header: Sequence[str] | None, width: int) -> list[str]:
    return distinct(name or f"x{j + 1}" for j, name in enumerate(header or [""] * width))


def numeric_columns(header: Sequence[str] | None, head: list[list[str]], request: Request) -> list[int]:
    """The columns to parse as numbers, from their first cells. The rest are judged once they are read."""
    names, transposed = column_names(header, len(head)), request.spec.transpose
    if (known := _known_features(names, request)) is not None:
        return [j for j, name in enumerate(names) if name in known]
    named = request.named
    return [
        j
        for j, cells in enumerate(head)
        if names[j] not in named
        and (any(map(is_number, cells)) if transposed else holds_numbers(cells))
        and not _holds_dates(names[j], cells)
        and not ((j == 0 or not transposed) and _may_be_id(header, j, cells))
    ]


def refuse_stray(cell: str, row: str, column: str, decimal: str) -> NoReturn:
    remedy = "Mend the cell, or add the column to exclude."
    if is_number(cell):
        remedy = f'The decimal mark is taken to be "{decimal}". Mend the cell, or set decimal.'
    error = StrayCell(f"{row}, column {column}: {cell[:60]!r} is not a number. {remedy}")
    error.column = column
    raise error


def to_raw(table: Table, request: Request) -> Raw:
    """Samples in rows, each column in its role."""
    table = _without_totals(table)
    if request.spec.transpose:
        return _transposed(table, request)
    names, known = table.names, _known_features(table.names, request)
    id_column = _find_id(table, request)
    late, metadata, aside = {}, {}, {}
    for j, words in table.words.items():
        name, cells = names[j], words.tolist()
        if j == id_column or not (any(cells) or (table.header and table.header[j])):
            continue
        if name in request.named or known is not None:
            aside[name] = "excluded"
        elif j in table.categorical:
            aside[name] = "categories or dates"
        elif not holds_numbers(cells) or _holds_dates(name, cells):
            aside[name] = "empty" if all(map(is_missing, cells)) else "text or dates"
        elif table.header and _IDENTIFIER.fullmatch(table.header[j]) and _may_be_id(table.header, j, cells):
            aside[name] = "identifier"
        else:
            late[j] = _numbers(table, j)
            continue
        metadata[name] = words if j in table.categorical else to_metadata(words, table.decimal)

    order = sorted([*table.numeric, *late])
    X = table.numbers
    if late:
        positions = np.searchsorted(table.numeric, list(late))
        X = np.insert(X, positions, np.column_stack(list(late.values())), axis=1)
    columns, id_name = [names[j] for j in order], _id_name(table, id_column)
    return Raw(
        X,
        columns,
        ids=None if id_column is None else table.words[id_column],
        id_name=id_name,
        metadata=metadata,
        headless=table.header is None,
        aside=aside,
        notes=table.notes if id_column is None else (*table.notes, f"Ids from column {id_name}."),
        place=lambda row, column: f"{table.row(row)}, column {columns[column]}",
    )


def _known_features(names: list[str], request: Request) -> set[str] | None:
    """None where the features are to be found out, as in a file that has none of the known names."""
    if request.features is None or request.spec.transpose:
        return None
    known = set(request.features)
    return None if known and known.isdisjoint(names) else known


def _numbers(table: Table, j: int) -> Array:
    cells = table.words[j].tolist()
    numbers = to_numbers(cells, table.decimal)
    if numbers is None:
        row = next(row for row, cell in enumerate(cells) if is_word(cell, table.decimal))
        refuse_stray(cells[row], table.row(row), table.names[j], table.decimal)
    return numbers


def _may_be_id(header: Sequence[str] | None, j: int, cells: Sequence[str]) -> bool:
    """By its name, unless it holds fractions; without a header, if it is first and counts the rows."""
    if header is None:
        counts = (str(number) for number in count(int(cells[0] == "1")))
        return j == 0 and len(cells) > 3 and all(map(str.__eq__, cells, counts))
    if not ID_NAME.fullmatch(header[j]) or (j > 0 and not header[j]):
        return False
    return is_whole(_first_numbers(cells))


def _holds_dates(name: str, cells: Sequence[str]) -> bool:
    return bool(_DATE_NAME.fullmatch(name) and (_first_numbers(cells) >= _SMALLEST_DATE).all())


def _first_numbers(cells: Sequence[str]) -> Array:
    numbers = to_numbers([cell.replace(",", ".") for cell in cells[:1000] if is_number(cell)], ".")
    return np.empty(0) if numbers is None else numbers


def _find_id(table: Table, request: Request) -> int | None:
    """The column named as the id; else one that looks like it; else the first text that never repeats."""
    names, named = table.names, request.named
    if request.spec.id in names:
        return names.index(request.spec.id)
    free = {j: words.tolist() for j, words in table.words.items() if names[j] not in named}
    by_name = (j for j, cells in free.items() if _may_be_id(table.header, j, cells))
    by_content = (j for j, cells in free.items() if not holds_numbers(cells))
    return next((j for j in chain(by_name, by_content) if len({"", *free[j]}) > len(free[j])), None)


def _id_name(table: Table, j: int | None) -> str:
    if j is None or table.header is None or re.fullmatch(_UNNAMED, table.header[j], re.IGNORECASE):
        return distinct([*table.names, "id"])[-1]
    return table.names[j]


def _without_totals(table: Table) -> Table:
    """A last row that is called a total, and is one, is no data."""
    numbers = table.numbers
    if len(numbers) < 3 or not any(_TOTAL.fullmatch(words[-1]) for words in table.words.values()):
        return table
    agrees = np.isclose(np.nansum(numbers[:-1], axis=0), numbers[-1], rtol=1e-2)
    if 2 * agrees.sum() < np.isfinite(numbers[-1]).sum():
        return table
    words = {j: cells[:-1] for j, cells in table.words.items()}
    note = f"Dropped the totals in {table.row(len(numbers) - 1)}."
    return replace(table, numbers=numbers[:-1], words=words, notes=(*table.notes, note))


def _transposed(table: Table, request: Request) -> Raw:
    """Numeric columns are samples, and one column of text names the features."""
    names, header = table.names, table.header
    naming = names.index(request.spec.id) if request.spec.id in names else min(table.words, default=None)
    unused = [j for j, words in table.words.items() if j != naming and any(words)]
    for j in unused:
        if names[j] not in request.named and holds_numbers(table.words[j].tolist()):
            raise UserError(
                f"column {names[j]} has no number in its first rows. Mend it, or add it to exclude."
            )

    def pick(cells: Sequence[str]) -> Array:
        return text(cells[j] for j in table.numeric)

    notes = list(table.notes)
    if unused:
        notes.append(f"Columns that are no samples: {listing(names[j] for j in unused)}.")
    if naming is None:
        notes.append(f"No column names the features. If {names[0]} does, set it as id.")
    rows = dict(zip(distinct(cells[naming or 0] for cells in table.word_rows), table.word_rows, strict=True))
    return Raw(
        table.numbers.T,
        None if naming is None else distinct(table.words[naming]),
        ids=None if header is None else pick(header),
        metadata={name: to_metadata(pick(cells), table.decimal) for name, cells in rows.items()},
        aside=dict.fromkeys(rows, "text or dates"),
        ignored=tuple(names[j] for j in table.words),
        notes=tuple(notes),
        place=lambda row, column: f"{table.row(column)}, column {names[table.numeric[row]]}",
    )
