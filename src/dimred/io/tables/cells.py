"""What a cell of a table says: a number, nothing, or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from dimred.io.raw import text
from dimred.numerics.arrays import Array, Vector

MISSING = ("", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "<NA>", "?", ".", "-")
_MISSING = {word.lower() for word in MISSING}
_CELLS_JUDGED = 5000
_GROUPING = " \u202f'’"
_CURRENCIES = "$€£¥"
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[+\-−]?[{_CURRENCIES}]?"
        rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+|inf|infinity)"
        rf"(?:e[+\-]?\d+)?(?:\s?[%{_CURRENCIES}])?",
        re.IGNORECASE,
    )
    for mark, other in _OTHER_MARK.items()
}
_TO_PYTHON = {
    mark: str.maketrans(mark + "−", ".-", other + _GROUPING + _CURRENCIES + "%")
    for mark, other in _OTHER_MARK.items()
}
VECTOR = re.compile(r"\[\s*(?:[-+\d.e]+[\s,]+){2,}[-+\d.e]+\s*\]", re.IGNORECASE)
"""A whole vector in one cell, as pandas writes lists and arrays."""
_CODE = re.compile(r"0\d+|\d{16,}")
"""Digits that a float would change: leading zeros, or too many."""


def clean(cell: str) -> str:
    """Without the spaces around it, and with one spelling of each accent and space."""
    return unicodedata.normalize("NFC", cell.strip().strip("\0").replace("\u00a0", " "))


def spell(cell: object, decimal: str = ".") -> str:
    """A typed cell as the one line of text that it would be saved as."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return "" if cell is None else " ".join(str(cell).splitlines())


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether a clean cell is a number with one of these decimal marks."""
    return bool(_NUMBER[marks[0]].fullmatch(cell) or (marks[1:] and _NUMBER[marks[1]].fullmatch(cell)))


def is_word(cell: str, marks: str = ".,") -> bool:
    return not is_missing(cell) and not is_number(cell, marks)


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether clean cells are meant as numbers: half of them are, or most of the different ones."""
    filled = list(filter(None, cells))
    counts = Counter(filled[:: 1 + len(filled) // _CELLS_JUDGED])
    numbers = [times for cell, times in counts.items() if is_number(cell)]
    words = sum(times for cell, times in counts.items() if not is_missing(cell)) - sum(numbers)
    kinds = sum(not is_missing(cell) for cell in counts)
    return bool(numbers) and (sum(numbers) >= words or 2 * len(numbers) > kinds)


def to_numbers(cells: Sequence[str], decimal: str) -> Vector | None:
    """The cells' values, NaN where missing; None if there is a word among them."""
    with suppress(ValueError):
        if {"_", _OTHER_MARK[decimal]}.isdisjoint("".join(cells)):  # Python reads 1_2 as 12
            return np.array(cells, np.float64)
    value_of = dict.fromkeys(cells, np.nan)
    for cell in value_of:
        if is_number(tidy := clean(cell), decimal):
            value_of[cell] = float(tidy.translate(_TO_PYTHON[decimal])) / (100 if "%" in tidy else 1)
        elif not is_missing(tidy):
            return None
    return np.array([value_of[cell] for cell in cells])


def to_words(cells: Sequence[str]) -> Array:
    """Clean text, in which equal cells share their memory."""
    joined = "".join(cells)
    tidy = str.strip if joined.isascii() and "\0" not in joined else clean
    different = set(cells)
    if len(different) == len(cells):
        return text(map(tidy, cells))
    word_of = dict(zip(different, map(tidy, different), strict=True))
    return text(map(word_of.__getitem__, cells))


def to_metadata(words: Array, decimal: str) -> Array:
    """Numbers where that loses nothing, and otherwise the text."""
    cells = words.tolist()
    numbers = to_numbers(cells, decimal)
    if numbers is None or not np.isfinite(numbers).any() or any(map(_CODE.fullmatch, set(cells))):
        return words
    return numbers
