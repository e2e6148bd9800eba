"""How a table is laid out, judged from its first lines: delimiter, header and decimal mark."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.io.source import Source
from dimred.io.tables.cells import clean, is_missing, is_number, is_word, to_numbers
from dimred.io.tables.pieces import NOT_TEXT
from dimred.io.tables.roles import ID_NAME

_DELIMITERS = "\t;,| "
"""In order of preference: commas and spaces also occur inside cells."""
_HEAD_LINES, _HEAD_CHARACTERS, _HEAD_LINES_AT_LEAST = 300, 100_000, 30
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    header: list[str] | None
    skipped: int
    """The lines above the first row of data."""
    head: list[list[str]]
    """The first cells of each column."""
    padded: bool
    """Whether spaces stand between delimiters and quotes."""
    notes: tuple[str, ...]


def split_rows(text: str, delimiter: str, first_line: int = 1, strict: bool = True) -> Iterator[Row]:
    """The rows that are not blank."""
    lines = io.StringIO(text, newline=None)
    source = (line.strip() + "\n" for line in lines) if delimiter == " " else lines
    reader, line = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict), first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error:
        raise UserError(f"line {line} opens a quote that does not close at the end of a cell.") from None


def find_layout(start: bytes, spec: Source) -> Layout:
    """The layout of the table that begins with these UTF-8 lines."""
    lines = start.splitlines(keepends=True)[:_HEAD_LINES]
    enough = int(np.searchsorted(np.cumsum([len(line) for line in lines]), _HEAD_CHARACTERS))
    text = b"".join(lines[: max(enough, _HEAD_LINES_AT_LEAST)]).decode("utf-8-sig")
    if len(_CONTROL.findall(text)) > 1 + len(text) / 50:
        raise UserError(NOT_TEXT)

    splits = {mark: list(split_rows(text, mark, strict=False)) for mark in _DELIMITERS if mark in text}
    splits = {mark: rows for mark, rows in splits.items() if rows and _usual_width(rows) > 1}
    delimiter = max(splits, key=lambda mark: _plausibility(splits[mark]), default=",")
    rows = [Row(row.line, list(map(clean, row.cells))) for row in split_rows(text, delimiter, strict=False)]
    if not rows:
        raise UserError("the file is empty.")

    first, header = _find_header(rows, spec.header)
    body = rows[first + (header is not None) :]
    width = _usual_width(rows) if header is None else len(header)
    units = body.pop(0) if header and len(body) > 2 and _holds_units(body[0].cells, body[1].cells) else None
    if not body:
        raise UserError("there are no rows of data below the header.")
    head = [list(cells) for cells in zip(*((row.cells + [""] * width)[:width] for row in body), strict=True)]
    decimal = spec.decimal or _find_decimal(head, delimiter)

    notes = [f"Skipped {count(rows[first].line - 1, 'line')} above the table."] if first else []
    if units:
        notes.append(f"Skipped the units in line {units.line}.")
    if spec.header is None and header is None:
        notes.append(f"No header. If line {rows[first].line} names the columns, set header: true.")
    if spec.header is None and header and sum(map(is_number, header)) > len(header) / 2:
        notes.append(f"Line {rows[first].line} names the columns. If it is data, set header: false.")
    if decimal == ",":
        notes.append("Commas read as decimal marks.")
    return Layout(delimiter, decimal, header, body[0].line - 1, head, f'{delimiter} "' in text, tuple(notes))


def _lower_half(rows: list[Row]) -> list[Row]:
    """Rows that are data, whatever stands above the table."""
    return rows[len(rows) // 2 :]


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in _lower_half(rows)).most_common(1)[0][0]


def _plausibility(rows: list[Row]) -> tuple[bool, int, float]:
    """The right delimiter gives rows of one width, and frees the most digits as numbers."""
    width, data = _usual_width(rows), _lower_half(rows)
    regular = sum(len(row.cells) == width for row in data) / len(data)
    digits = sum(len(cell) for row in data[:10] for cell in map(str.strip, row.cells) if is_number(cell))
    return regular >= 0.5, digits, regular


def _find_header(rows: list[Row], wanted: bool | None) -> tuple[int, list[str] | None]:
    """The row at which the table begins, and the column names if that row holds them."""
    width = _usual_width(rows)
    data = [row.cells for row in _lower_half(rows) if len(row.cells) == width]
    numeric = [j for j in range(width) if any(is_number(cells[j]) for cells in data)]
    if numeric == [0] and len(rows[0].cells) == width and not rows[0].cells[0] and all(rows[0].cells[1:]):
        numeric = []  # text beside pandas' unnamed index

    def aligned(index: int) -> list[str]:
        """R leaves out the name of its row names; NumPy starts its header with #."""
        first, *rest = rows[index].cells
        cells = rest if first == "#" and len(rest) >= width else [first.removeprefix("# "), *rest]
        if len(cells) == width - 1:
            return ["", *cells] if any(row[-1] for row in data) else [*cells, ""]
        return cells

    def words(index: int) -> int:
        cells = aligned(index)
        return sum(is_word(cells[j]) for j in numeric)

    def is_data(index: int) -> bool:
        cells = aligned(index)
        return 2 * sum(bool(cells[j]) and not is_word(cells[j]) for j in numeric) > len(numeric)

    def merit(index: int) -> tuple[int, ...]:
        """Names fit the width, differ from each other, and, unlike a title, touch the row below."""
        row, cells = rows[index], aligned(index)
        fits, variety, uncommented = len(cells) == width, len(set(cells)), not row.cells[0].startswith("#")
        if not numeric:  # every row looks like names, and the first of equals wins
            names_ids = bool(cells[0] and ID_NAME.fullmatch(cells[0]))
            return fits, all(cells[1:]), variety, names_ids, uncommented
        touching = index + 1 < len(rows) and rows[index + 1].line == row.line + 1
        return fits, variety, words(index), touching, uncommented, len(row.cells) >= width

    wide = [index for index in range(len(rows)) if len(aligned(index)) >= width]
    start = next(filter(is_data, wide), len(rows))
    named = [index for index in wide if index < start and 2 * words(index) >= len(numeric)]
    if wanted is False:
        return wide[0], None
    if named:
        best = max(named, key=merit)
        return best, aligned(best)
    # A row with a few numbers and no words is a sample with gaps, not a title.
    gappy = (i for i in wide if i < start and any(map(is_number, rows[i].cells)) and not words(i))
    start = next(gappy, start if start < len(rows) else wide[0])
    below = [row.cells for row in rows[start + 1 :] if len(row.cells) == width]
    return start, aligned(start) if wanted or _names_columns(aligned(start), below, numeric) else None


def _names_columns(first: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether a first row of numbers (years, wavelengths, 0 1 2) is unlike every row below it."""
    if not below:
        return False
    if ID_NAME.fullmatch(first[0]) and all(cells[0] for cells in below):
        return True

    def patterns(cells: list[str]) -> set[str]:
        numbers = [cells[j].replace(",", ".") for j in numeric if is_number(cells[j])]
        values = to_numbers(numbers, ".")
        steps = np.diff(values) if values is not None else np.empty(0)
        found = {
            "whole": len(numbers) >= 3 and all(map(str.isdigit, numbers)),
            "counting": len(numbers) >= 2 and numbers == list(map(str, range(len(numbers)))),
            "evenly spaced": len(numbers) >= 4 and len(set(steps)) == 1,
            "ordered": len(numbers) >= 10 and len(set(np.sign(steps))) == 1,
        }
        return {pattern for pattern, holds in found.items() if holds}

    peculiar = patterns(first) if len(set(first)) == len(first) else set()
    return bool(peculiar and peculiar.difference(*map(patterns, below)))


def _holds_units(cells: list[str], below: list[str]) -> bool:
    """No number, and either brackets throughout, or nothing above the text that would name a sample."""
    if any(map(is_number, cells)) or not any(is_word(cell) or cell == "-" for cell in cells):
        return False
    names = [cell for cell, lower in zip(cells, below, strict=False) if is_word(lower)]
    return set(names) in ({""}, {"-"}) or all(re.fullmatch(r"-?|\(.*\)|\[.*\]", cell) for cell in cells)


def _find_decimal(head: list[list[str]], delimiter: str) -> str:
    """Most numbers can be read in one way only. 1,234 can be read in two."""
    votes: Counter[str] = Counter()
    doubtful = []
    for column in head:
        cells = dict.fromkeys(column[:100])
        for cell in cells:
            if is_missing(cell) or not ("," in cell or "." in cell):
                continue
            marks = [mark for mark in ".," if is_number(cell, mark)]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks:
                doubtful.append((cell, column))
    if votes:
        return max(".,", key=votes.__getitem__)
    if not doubtful or delimiter == ",":
        return "."
    for cell, column in doubtful:
        if any(map(str.isdigit, column)):  # beside 950, it may well be a thousand and more
            raise UserError(f'{cell} may be a fraction or thousands. Set decimal: "." or decimal: ",".')
    return "," if "," in doubtful[0][0] else "."
