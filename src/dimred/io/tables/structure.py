"""How a table is laid out, judged from its first lines: its dialect, header and decimal mark."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.io.errors import NeedsKey
from dimred.io.source import Source
from dimred.io.tables.cells import clean, is_missing, is_number
from dimred.io.tables.dialect import Dialect, Row, find_dialect, usual_width
from dimred.io.tables.header import find_header, holds_units
from dimred.io.tables.pieces import NOT_TEXT
from dimred.io.tables.signatures import SIGNATURES, Signature
from dimred.io.tables.table import Declared, column_names

_HEAD_LINES, _HEAD_CHARACTERS, _HEAD_LINES_AT_LEAST = 300, 100_000, 30
_PREAMBLE_LINES = 2000
_PREAMBLE = re.compile(r'"?[#!^]|[\s,;|]*$')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: list[str] | None
    body: list[Row]
    """The first rows of data."""
    width: int
    decimal: str = "."
    padded: bool = False
    """Whether spaces stand between delimiters and quotes."""
    erased: tuple[str, ...] = ()
    """Patterns to remove from cells."""
    declared: Declared = field(default_factory=Declared)
    sample_rows: list[list[str]] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    @property
    def skipped(self) -> int:
        """The lines above the first row of data."""
        return self.body[0].line - 1

    def erase(self, cells: Iterable[str]) -> list[str]:
        if not self.erased:
            return list(cells)
        pattern = re.compile("|".join(self.erased))
        return [pattern.sub("", clean(cell)) for cell in cells]

    def head(self) -> list[list[str]]:
        """The first cells of each column."""
        if not self.body:
            raise UserError("there are no rows of data below the header.")
        full = (self.erase(row.cells + [""] * self.width)[: self.width] for row in self.body)
        return list(map(list, zip(*full, strict=True)))


def find_layout(lines: Iterable[str], spec: Source) -> Layout:
    """The layout of the table that begins with these lines."""
    preamble, text = first_lines(lines)
    if len(_CONTROL.findall(text)) > 1 + len(text) / 50:
        raise UserError(NOT_TEXT)
    dialect = find_dialect(text or preamble)
    rows = clean_rows(dialect, preamble + text)
    if not rows:
        raise UserError("the file is empty.")
    layout = _by_signature(rows, dialect) if spec.header is not False else None
    if layout is None:
        width, comments = usual_width(clean_rows(dialect, text) or rows), preamble.count("\n")
        rows = [row for row in rows if row.line > comments or len(row.cells) >= width - 1]
        layout = _by_evidence(rows, dialect, spec.header)
    decimal, notes = (spec.decimal, ()) if spec.decimal else _find_decimal(layout.head(), dialect.delimiter)
    notes = notes or (("Commas read as decimal marks.",) if decimal == "," else ())
    return replace(
        layout, decimal=decimal, padded=f'{dialect.delimiter} "' in text, notes=layout.notes + notes
    )


def first_lines(lines: Iterable[str]) -> tuple[str, str]:
    """The comments at the top, and enough of what follows to judge a table by."""
    preamble, head, size = list[str](), list[str](), 0
    for line in lines:
        if not head and len(preamble) < _PREAMBLE_LINES and _PREAMBLE.match(line):
            preamble.append(line.rstrip("\r\n") + "\n")
            continue
        head.append(line)
        size += len(line)
        if len(head) >= (_HEAD_LINES if size < _HEAD_CHARACTERS else _HEAD_LINES_AT_LEAST):
            break
    return "".join(preamble), "".join(head)


def clean_rows(dialect: Dialect, text: str, first_line: int = 1) -> list[Row]:
    return [
        Row(row.line, list(map(clean, row.cells))) for row in dialect.split(text, first_line, strict=False)
    ]


def _by_signature(rows: list[Row], dialect: Dialect) -> Layout | None:
    lines = ["\t".join(cell.replace("\n", " ").replace("\t", " ") for cell in row.cells) for row in rows]
    text = "".join(line.rstrip("\t") + "\n" for line in lines)
    for signature in SIGNATURES:
        found = re.search(signature.pattern, text, re.MULTILINE | re.IGNORECASE)
        if found and (layout := _declared_layout(signature, found, rows, dialect)):
            return layout
    return None


def _declared_layout(
    signature: Signature, found: re.Match[str], rows: list[Row], dialect: Dialect
) -> Layout | None:
    groups, start = found.groupdict(), found.string.count("\n", 0, found.end())
    dialect = replace(dialect, comment=signature.comment)
    stop = start + int(groups.get("rows", 0))
    body = [row for row in rows[stop:] if not signature.comment or row.cells[0] != signature.comment]
    header = groups["header"].split("\t") if "header" in groups else None
    width = len(header) if header else 1 + int(groups["width"])
    if not header and (width < 3 or not body or usual_width(body) != width):
        return None
    roles = [line.split("\t") for line in groups.get("roles", "").splitlines()]
    declared = signature.declare(column_names(header, width), int(groups.get("columns", 0)), roles)
    if header:
        header = [re.sub(f"(?i){signature.affix}", "", name) for name in header]
    about = _split_characteristics([line.split("\t") for line in groups.get("about", "").splitlines()], width)
    about = [[re.sub(signature.affix, "", name), *cells] for name, *cells in about if len(set(cells)) > 1]
    return Layout(
        dialect,
        header,
        body,
        width,
        erased=(signature.erased,) if signature.erased else (),
        declared=declared,
        sample_rows=[*about, *((row.cells + [""] * width)[:width] for row in rows[start:stop])],
        notes=(f"Read as {signature.name}. {signature.note}".strip(),),
    )


def _split_characteristics(rows: list[list[str]], width: int) -> list[list[str]]:
    """GEO's cells such as `tissue: liver`, in any order, become a row per key."""
    plain, by_key = [], dict[str, list[str]]()
    for name, *cells in (row[:width] for row in rows):
        if "characteristics" in name and all(": " in cell for cell in cells if cell):
            for j, cell in enumerate(cells, start=1):
                if cell:
                    key, _, value = cell.partition(": ")
                    by_key.setdefault(key, [key] + [""] * (width - 1))[j] = value
        else:
            plain.append([name, *cells, *[""] * (width - 1 - len(cells))])
    return [*by_key.values(), *plain]


def _by_evidence(rows: list[Row], dialect: Dialect, has_header: bool | None) -> Layout:
    first, header = find_header(rows, has_header)
    body, line = rows[first + (header is not None) :], rows[first].line
    notes = [f"Skipped {count(line - 1, 'line')} above the table."] if first or line > 2 else []
    if header and len(body) > 2 and holds_units(body[0].cells, body[1].cells):
        notes.append(f"Skipped the units in line {body.pop(0).line}.")
    if has_header is None and header is None:
        notes.append(f"No header. If line {line} names the columns, set header: true.")
    if has_header is None and header and sum(map(is_number, header)) > len(header) / 2:
        notes.append(f"Line {line} names the columns. If it is data, set header: false.")
    return Layout(dialect, header, body, len(header) if header else usual_width(rows), notes=tuple(notes))


def _find_decimal(head: list[list[str]], delimiter: str) -> tuple[str, tuple[str, ...]]:
    """The mark, and a note if it is in doubt. Most numbers can be read in one way only, but 1,234 in two."""
    if delimiter == "," and not any("," in "".join(column) for column in head):
        return ".", ()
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
        return max(".,", key=votes.__getitem__), ()
    if not doubtful or delimiter == ",":
        return ".", ()
    for cell, column in doubtful:
        if any(map(str.isdigit, column)):  # beside 950, it may well be a thousand and more
            doubt = f"{cell} may be a fraction or thousands"
            likelier = "," if "," in cell and delimiter == ";" else "."
            raise NeedsKey(f'{doubt}. Set decimal: "." or decimal: ",".', "decimal", likelier, doubt)
    cell = doubtful[0][0]
    mark, other = (",", ".") if "," in cell else (".", ",")
    note = f'{cell} was read as a fraction. If its mark separates thousands, set decimal: "{other}".'
    return mark, (note,) if mark == "," or delimiter == ";" else ()
