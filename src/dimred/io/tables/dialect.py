"""How lines of text are split into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dimred.common.errors import UserError
from dimred.io.tables.cells import VECTOR, is_number

_DELIMITERS = "\t;,| "
"""In order of preference: commas and spaces also occur inside cells."""

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    quote: str | None = '"'
    escape: str | None = None
    comment: str = ""
    """What a line that is no data begins with."""

    def split(self, text: str, first_line: int = 1, strict: bool = True) -> Iterator[Row]:
        """The rows that are neither blank nor comments."""
        lines: Iterator[str] = io.StringIO(text, newline=None)
        if self.comment:
            lines = ("\n" if line.lstrip('" \t').startswith(self.comment) else line for line in lines)
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict and not self.escape,  # ARFF allows spaces after a closing quote
        )
        line = first_line
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error:
            raise UserError(f"line {line} opens a quote that does not close at the end of a cell.") from None


def find_dialect(text: str) -> Dialect:
    """The dialect of these first lines of a table."""
    scores = {}
    for mark in (mark for mark in _DELIMITERS if mark in text or (mark == " " and "\t" in text)):
        quote = "'" if re.match(rf"'[^'\n]*'{re.escape(mark)}+'", text) and '"' not in text else '"'
        dialect = Dialect(mark, None if _is_word_list(text, mark) else quote)
        rows = list(dialect.split(text, strict=False))
        if rows and usual_width(rows) > 1:
            scores[dialect] = _plausibility(rows)
    tabs, spaces = (next((each for each in scores if each.delimiter == mark), None) for mark in "\t ")
    if tabs and spaces:  # spaces would also split "Sample 1", so they win only where tabs clearly fail
        pads = scores[tabs].regular < scores[spaces].regular == 1
        if not pads and 2 * scores[tabs].digits >= scores[spaces].digits:
            del scores[spaces]
    return max(scores, key=scores.__getitem__, default=Dialect(","))


def lower_half(rows: Sequence[Row]) -> Sequence[Row]:
    """Rows that are data, whatever stands above the table."""
    return rows[len(rows) // 2 :]


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in lower_half(rows)).most_common(1)[0][0]


class _Plausibility(NamedTuple):
    """The right delimiter gives rows of one width, and frees the most digits as numbers."""

    mostly_regular: bool
    digits: int
    regular: float


def _plausibility(rows: list[Row]) -> _Plausibility:
    width, data = usual_width(rows), lower_half(rows)
    regular = sum(len(row.cells) == width for row in data) / len(data)
    numbers = [
        [cell for cell in map(str.strip, row.cells) if is_number(cell) or VECTOR.fullmatch(cell)]
        for row in data[:10]
    ]
    return _Plausibility(
        regular >= 0.5, sum(len(cell.strip(",")) for row in numbers for cell in row), regular
    )


def _is_word_list(text: str, delimiter: str) -> bool:
    """Whether each line is a word and its vector, with no header. Quote marks belong to such words."""
    lines = [line.split(delimiter)[1:] for line in text.splitlines()[:3]]
    if len(lines[-1]) < 2 or not all(
        is_number(cell.strip()) for cells in lines for cell in cells[:20] if cell.strip()
    ):
        return False
    quoted = [line for line in text.splitlines() if line.startswith('"')]
    if not quoted:
        return delimiter == " " and '"' not in text
    return not all(re.match(rf'"([^"]|"")*"{re.escape(delimiter)}', line) for line in quoted)
