"""Which of a table's first rows names the columns, and whether units follow it."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from dimred.io.tables.cells import is_number, is_word, to_numbers
from dimred.io.tables.dialect import Row, lower_half, usual_width
from dimred.io.tables.roles import ID_NAME

_TITLE_ROWS = 5


def find_header(rows: list[Row], wanted: bool | None) -> tuple[int, list[str] | None]:
    """The row at which the table begins, and the column names if that row holds them."""
    width = usual_width(rows)
    data = [row.cells for row in lower_half(rows) if len(row.cells) == width]
    numeric = [j for j in range(width) if any(is_number(cells[j]) for cells in data)]
    if numeric == [0] and len(rows[0].cells) == width and not rows[0].cells[0] and all(rows[0].cells[1:]):
        numeric = []  # text beside pandas' unnamed index

    def aligned(index: int) -> list[str]:
        """R leaves out the name of its row names; NumPy starts its header with #."""
        first, *rest = rows[index].cells
        cells = rest if first == "#" and len(rest) >= width else [first.removeprefix("# "), *rest]
        if not any(cells[width:]):  # delimiters after the last name
            cells = cells[:width]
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
        fits, uncommented = len(cells) == width, not row.cells[0].startswith("#")
        variety = len(set(cells)) - ("" in cells[1:])
        if not numeric:  # every row looks like names, and the first of equals wins
            names_ids = bool(cells[0] and ID_NAME.fullmatch(cells[0]))
            return fits, all(cells[1:]), variety, names_ids, uncommented
        touching = index + 1 < len(rows) and rows[index + 1].line == row.line + 1
        return fits, variety, words(index), touching, uncommented, len(row.cells) >= width

    wide = [index for index in range(len(rows)) if len(aligned(index)) >= width]
    start = next(filter(is_data, wide), len(rows))
    named = [index for index in wide if index < start and 2 * words(index) >= len(numeric)]
    if wanted is False or (wanted is None and not numeric and _is_categorical(rows[wide[0] :], width)):
        return wide[0], None
    if named:
        best = max(named, key=merit)
        return best, aligned(best)
    # A row with a few numbers and no words is a sample with missing values, not a title.
    incomplete = (i for i in wide if i < start and any(map(is_number, rows[i].cells)) and not words(i))
    start = next(incomplete, start if start < len(rows) else wide[0])
    below = [row.cells for row in rows[start + 1 :] if len(row.cells) == width]
    return start, aligned(start) if wanted or _names_columns(aligned(start), below, numeric) else None


def _is_categorical(rows: list[Row], width: int) -> bool:
    """Whether no row of a table of text can be its header, because each repeats words of its columns."""
    table = [row.cells for row in rows if len(row.cells) == width]
    times = [Counter(column) for column in zip(*table, strict=True)]
    repeats = ([seen[cell] > 1 for seen, cell in zip(times, cells, strict=True) if cell] for cells in table)
    return width > 2 and all(2 * sum(repeated) > width for repeated in islice(repeats, _TITLE_ROWS))


def _names_columns(first: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether a first row of numbers (years, wavelengths, 0 1 2) is unlike every row below it.

    So it is if it has a word of its own in each column of a few repeated words.
    """
    if not below:
        return False
    if ID_NAME.fullmatch(first[0]) and all(cells[0] for cells in below):
        return True
    textual = set(range(len(below[0]))).difference(numeric)
    levels = {j: {cells[j] for cells in below} for j in textual}
    factors = [j for j, seen in levels.items() if any(seen) and 10 * len(seen) <= len(below)]
    if factors and all(is_word(first[j]) and first[j] not in levels[j] for j in factors):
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


def holds_units(cells: list[str], below: list[str]) -> bool:
    """No number, and either brackets throughout, or nothing above the text that would name a sample."""
    if any(map(is_number, cells)) or not any(is_word(cell) or cell == "-" for cell in cells):
        return False
    names = [cell for cell, lower in zip(cells, below, strict=False) if is_word(lower)]
    return set(names) in ({""}, {"-"}) or all(re.fullmatch(r"-?|\(.*\)|\[.*\]", cell) for cell in cells)
