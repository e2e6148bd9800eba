"""Which columns of a table are features, which one is the id, and which are metadata."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NoReturn

import numpy as np

from dimred.common.text import count, listing
from dimred.io.errors import StrayCell
from dimred.io.raw import Raw, as_words, distinct, numbered, text
from dimred.io.tables.cells import (
    VECTOR,
    holds_numbers,
    is_missing,
    is_number,
    is_word,
    to_metadata,
    to_numbers,
)
from dimred.io.tables.table import EXCLUDED, TEXT, Request, Settled, Table, column_names, settle
from dimred.numerics.arrays import Array, is_whole

_UNNAMED = r"|unnamed: \d+|\.\.\.1|__index_level_\d+__"
_IDENTIFIER = re.compile(
    rf"{_UNNAMED}|(.*[ _.-])?id(entifier)?|.*(?-i:[a-z]I[Dd])|(sample|row)[ _.]?(id|number|no\.?)",
    re.IGNORECASE,
)
"""Names under which whole numbers are no measurement, even if some repeat."""
ID_NAME = re.compile(
    rf"{_IDENTIFIER.pattern}|index|#|no\.|barcode|name|(sample|row)([ _.]?names?)?", re.IGNORECASE
)
_DATE_NAME = re.compile(r"(.*[ _.-])?(date|datetime|timestamp)([ _.-].*)?", re.IGNORECASE)
_SMALLEST_DATE = 10_000
"""Spreadsheets count days from 1900; 20240131 and Unix time are larger still."""
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
SUMMARY_ROWS = (
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
)
"""What HTSeq and STAR write among the genes."""


def numeric_columns(header: Sequence[str] | None, head: list[list[str]], settled: Settled) -> list[int]:
    """The columns to parse as numbers, from their first cells. The rest are judged once they are read."""
    names, transposed = column_names(header, len(head)), settled.transposed

    def looks_numeric(j: int, cells: list[str]) -> bool:
        return (
            (any(map(is_number, cells)) if transposed else holds_numbers(cells))
            and not _holds_dates(names[j], cells)
            and not ((j == 0 or not transposed) and _may_be_id(header, j, cells))
        )

    return [
        j
        for j, cells in enumerate(head)
        if (names[j] in settled.features and not any(map(VECTOR.fullmatch, cells[:1])))
        or (names[j] not in settled.not_features and looks_numeric(j, cells))
    ]


def refuse_stray(cell: str, row: str, column: str, decimal: str) -> NoReturn:
    remedy = "Fix the cell, add its text to missing_codes, or add the column to exclude."
    if is_number(cell):
        remedy = f'The decimal mark is taken to be "{decimal}". Fix the cell, or set decimal.'
    raise StrayCell(f"{row}, column {column}: {cell[:60]!r} is not a number. {remedy}", column, cell)


def to_raw(table: Table, request: Request) -> Raw:
    """Samples in rows, each column in its role.

    The table may have been parsed for another request, which lets `dimred init` read a file only once.
    """
    settled = settle(table.names, table.declared, request)
    table = _without_totals(table.with_words(settled.not_features))
    raw = _transposed(table, settled) if settled.transposed else _upright(table, settled)
    label = table.declared.label
    varies = label in raw.metadata and len(set(as_words(raw.metadata[label]))) > 1
    return replace(raw, label=label if varies else None, holds=table.declared.holds)


def _upright(table: Table, settled: Settled) -> Raw:
    names, id_column = table.names, _find_id(table, settled)
    late, metadata, not_features = {}, {}, {}
    for j, words in table.words.items():
        name, cells = names[j], words.tolist()
        if j == id_column or not (any(cells) or (table.header and table.header[j])):
            continue
        if name in settled.not_features:
            not_features[name] = settled.not_features[name]
        elif not holds_numbers(cells) or _holds_dates(name, cells):
            not_features[name] = "empty" if all(map(is_missing, cells)) else TEXT
        elif table.header and _IDENTIFIER.fullmatch(table.header[j]) and _may_be_id(table.header, j, cells):
            not_features[name] = "identifier"
        else:
            late[j] = _numbers(table, j)
            continue
        metadata[name] = words if name in table.declared.categorical else to_metadata(words, table.decimal)

    table = table.with_numbers(late)
    columns = [names[j] for j in table.numeric]
    id_name = names[id_column] if id_column is not None and settled.id else _id_name(table, id_column)
    if re.fullmatch(r"__index_level_\d+__", id_name):
        id_name = _id_name(table, None)
    locate = replace(table, numbers=table.numbers[:0], words={}).row  # which keeps no values alive
    return Raw(
        table.numbers,
        columns,
        ids=None if id_column is None else table.words[id_column],
        id_name=id_name,
        metadata=metadata,
        headless=table.header is None,
        last_column=next(reversed(names), None),
        not_features=not_features,
        notes=table.notes if id_column is None else (*table.notes, f"Ids from column {id_name}."),
        place=lambda row, column: f"{locate(row)}, column {columns[column]}",
    )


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
        counts = map(str, range(int(cells[0] == "1"), len(cells) + 1))
        return j == 0 and len(cells) > 3 and all(map(str.__eq__, cells, counts))
    if not ID_NAME.fullmatch(header[j]) or (j > 0 and not header[j]):
        return False
    return is_whole(_first_numbers(cells))


def _holds_dates(name: str, cells: Sequence[str]) -> bool:
    return bool(_DATE_NAME.fullmatch(name) and (_first_numbers(cells) >= _SMALLEST_DATE).all())


def _first_numbers(cells: Sequence[str]) -> Array:
    numbers = to_numbers([cell.replace(",", ".") for cell in cells[:1000] if is_number(cell)], ".")
    return np.empty(0) if numbers is None else numbers


def _find_id(table: Table, settled: Settled) -> int | None:
    """The column named as the id; else one that looks like it; else the first text that never repeats."""
    names = table.names
    if settled.id:
        return names.index(settled.id)
    free = {j: words.tolist() for j, words in table.words.items() if names[j] not in settled.reserved}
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


def _transposed(table: Table, settled: Settled) -> Raw:
    """Numeric columns are samples, and one column of text names the features."""
    names, header = table.names, table.header
    naming = names.index(settled.id) if settled.id else min(table.words, default=None)
    others = {
        j: words for j, words in table.words.items() if j != naming and names[j] not in settled.not_features
    }
    table = table.with_numbers({j: _numbers(table, j) for j in others if holds_numbers(others[j].tolist())})
    notes = list(table.notes)
    if unused := [names[j] for j, words in table.words.items() if j != naming and any(words)]:
        notes.append(f"Columns that are no samples: {listing(unused)}.")
    if naming is None:
        notes.append(f"No column names the features. If {names[0]} does, set it as id.")

    features = text(numbered(len(table.numbers))) if naming is None else table.words[naming]
    clades = {name.rpartition("|")[0] for name in features if "__" in name and "|" in name}  # of MetaPhlAn
    summaries = {*SUMMARY_ROWS, *clades}
    leaving = np.array([name in summaries for name in features], bool)
    for name in table.declared.flags:
        leaving |= table.words[names.index(name)] != ""
    if leaving.any():
        notes.append(
            f"Dropped {count(leaving.sum(), 'summary or flagged row')}: {listing(features[leaving])}."
        )
    kept = np.flatnonzero(~leaving)

    def pick(cells: Sequence[str]) -> Array:
        return text(cells[j] for j in table.numeric)

    titles = distinct(cells[naming or 0] or cells[0] for cells in table.sample_rows)
    metadata = {
        title: to_metadata(pick(cells), table.decimal)
        for title, cells in zip(titles, table.sample_rows, strict=True)
    }
    return Raw(
        (table.numbers[kept] if leaving.any() else table.numbers).T,
        None if naming is None else distinct(features[kept]),
        ids=None if header is None else pick(header),
        metadata=metadata,
        not_features=dict.fromkeys(metadata, EXCLUDED),
        is_transposed=True,
        ignored=tuple(names[j] for j in table.words),
        notes=tuple(notes),
        place=lambda row, column: f"{table.row(kept[column])}, column {names[table.numeric[row]]}",
    )
