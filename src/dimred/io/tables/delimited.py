"""Parse delimited text into one array, a piece per thread.

Arrow parses the pieces that are regular. Any other piece, and a small file, goes through Python's `csv`,
which can skip blank rows, read numbers as people write them, and say on which line a fault is.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.io.raw import check_dense_size
from dimred.io.source import Source
from dimred.io.tables.cells import MISSING, clean, holds_numbers, is_number, is_word, to_numbers, to_words
from dimred.io.tables.dialect import Row
from dimred.io.tables.pieces import Piece, lines_of, outside_quotes, utf8_pieces
from dimred.io.tables.roles import numeric_columns, refuse_stray
from dimred.io.tables.structure import Layout, clean_rows, find_layout
from dimred.io.tables.table import Request, Table, column_names, settle
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.numerics.parallel import iter_blocks

ARROW_PAYS_BYTES = 300_000
"""A smaller file is parsed in less time than Arrow takes to import."""
_FOOTER_LINES = 100
_SENTENCE = re.compile(r"^[#*=_`-]|^(foot)?notes?\b|^sources?\b|:( |$)|(\S+ +){3}", re.IGNORECASE)


@dataclass(frozen=True)
class _Plan:
    layout: Layout
    numeric: list[int]
    textual: list[int]
    transposed: bool
    missing: list[str]


@dataclass(frozen=True)
class _Part:
    lines: Indices
    words: list[Array]
    sample_rows: list[list[str]] = field(default_factory=list)


def read_delimited(
    path: Path, request: Request, find: Callable[[Iterable[str], Source], Layout] = find_layout
) -> Table:
    codes = request.spec.missing_codes
    words_for_missing = [code for code in codes if isinstance(code, str)] if isinstance(codes, tuple) else []
    with utf8_pieces(path, request.spec.encoding) as pieces:
        layout = find(lines_of(pieces), request.spec)
        layout = replace(
            layout, erased=(*layout.erased, *(f"^{re.escape(code)}$" for code in words_for_missing))
        )
        settled = settle(column_names(layout.header, layout.width), layout.declared, request)
        numeric = numeric_columns(layout.header, layout.head(), settled)
        textual = sorted(set(range(layout.width)).difference(numeric))
        plan = _Plan(layout, numeric, textual, settled.transposed, [*MISSING, *words_for_missing])
        pieces, footer = _without_footer(pieces, layout) if numeric else (pieces, ())
        multiline = layout.dialect.quote and not layout.dialect.escape
        numbers, parts = _parse(outside_quotes(pieces) if multiline else pieces, plan)
    words = {j: np.concatenate([part.words[i] for part in parts]) for i, j in enumerate(textual)}
    if layout.erased:  # ids stay as they are
        words = {
            j: cells if j == 0 and settled.id else to_words(layout.erase(cells)) for j, cells in words.items()
        }
    return Table(
        layout.header,
        numeric,
        numbers,
        words,
        lines=np.concatenate([part.lines for part in parts]),
        decimal=layout.decimal,
        sample_rows=[*layout.sample_rows, *(cells for part in parts for cells in part.sample_rows)],
        declared=layout.declared,
        notes=(*layout.notes, *footer),
    )


def _without_footer(pieces: list[Piece], layout: Layout) -> tuple[list[Piece], tuple[str, ...]]:
    """Cut off sources and footnotes: last lines of one cell each, the first and last of which are prose."""
    last, footer, notes = pieces[-1], list[bytes](), list[str]()
    lines_above = sum(piece.lines for piece in pieces) - layout.body[0].line
    for line in last.read().splitlines(keepends=True)[:0:-1][: min(lines_above, _FOOTER_LINES)]:
        cells = [cell for row in clean_rows(layout.dialect, line.decode()) for cell in row.cells]
        is_note = not any(cells[1:]) or (is_word(cells[0]) and len(cells) < layout.width / 2)
        if not is_note or line.count(b'"') % 2 or any(map(is_number, cells)):
            break
        footer.append(line)
        notes += filter(None, [" ".join(cells).strip()])
    if not notes or not (_SENTENCE.search(notes[0]) and _SENTENCE.search(notes[-1])):
        return pieces, ()
    body = replace(last, stop=last.stop - sum(map(len, footer)), lines=last.lines - len(footer))
    return [*pieces[:-1], body], (f"Skipped {count(len(notes), 'line')} below the table: {notes[-1][:40]}",)


def _parse(pieces: list[Piece], plan: _Plan) -> tuple[Matrix, list[_Part]]:
    """Each piece fills as many rows as it has lines; then the rows left over by blank lines are closed up."""
    skipped = plan.layout.skipped
    starts = np.cumsum([0, *(piece.lines for piece in pieces)]).tolist()
    offsets = [max(0, start - skipped) for start in starts]
    check_dense_size(offsets[-1], len(plan.numeric), "Cut the file down, or store counts as a sparse matrix.")
    numbers = np.empty((offsets[-1], len(plan.numeric)))
    by_arrow = pieces[-1].stop > ARROW_PAYS_BYTES and not plan.layout.padded

    def parse(span: slice) -> _Part:
        data, out = pieces[span.start].read(), numbers[offsets[span.start] : offsets[span.stop]]
        if (above := skipped - starts[span.start]) > 0:
            data = b"".join(data.splitlines(keepends=True)[above:])
        line = skipped + offsets[span.start] + 1
        return (by_arrow and _parse_regular(data, line, plan, out)) or _parse_any(data, line, plan, out)

    parts, filled = list(iter_blocks(parse, len(pieces), 1)), 0  # in order, so the first fault is reported
    for offset, part in zip(offsets, parts, strict=False):
        if filled < offset:
            numbers[filled : filled + len(part.lines)] = numbers[offset : offset + len(part.lines)]
        filled += len(part.lines)
    return numbers[:filled], parts


def _parse_regular(data: bytes, line: int, plan: _Plan, out: Matrix) -> _Part | None:
    """None unless every line is one full row of plain numbers and text."""
    import pyarrow
    from pyarrow import csv

    dialect = plan.layout.dialect
    if dialect.comment and dialect.comment.encode() in data:
        return None
    if dialect.delimiter == " ":  # word2vec ends each line with a space
        data = data.replace(b" \n", b"\n")
    names = list(map(str, range(plan.layout.width)))
    types = dict.fromkeys(names, pyarrow.float64()) | {names[j]: pyarrow.string() for j in plan.textual}
    try:
        (batch,) = csv.read_csv(
            pyarrow.py_buffer(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote if dialect.quote and dialect.quote.encode() in data else False,
                escape_char=dialect.escape or False,
            ),
            csv.ConvertOptions(
                column_types=types, null_values=plan.missing, decimal_point=plan.layout.decimal
            ),
        ).to_batches()
    except (ValueError, OverflowError):
        return None
    if batch.num_rows != len(out) or not plan.numeric:
        return None
    out[:] = batch.select(plan.numeric).to_tensor(null_to_nan=True).to_numpy()
    words = [to_words(batch[j].to_pylist()) for j in plan.textual]
    valueless = np.flatnonzero(np.isnan(out).all(axis=1)) if batch[plan.numeric[0]].null_count else ()
    if any(not any(cells[row] for cells in words) for row in valueless):
        return None
    return _Part(line + np.arange(len(out)), words)


def _parse_any(data: bytes, line: int, plan: _Plan, out: Matrix) -> _Part:
    kept: list[int] = []
    words: list[list[str]] = [[] for _ in plan.textual]
    sample_rows = []
    for row in plan.layout.dialect.split(data.decode(), line):
        _check_width(row, plan.layout.width)
        _check_quotes(row, plan.layout)
        cells = plan.layout.erase([row.cells[j] for j in plan.numeric])
        if (numbers := to_numbers(cells, plan.layout.decimal)) is not None:
            out[len(kept)] = numbers
            kept.append(row.line)
            for column, j in zip(words, plan.textual, strict=True):
                column.append(row.cells[j])
        elif plan.transposed and not holds_numbers(map(clean, cells)):
            sample_rows.append(list(map(clean, row.cells)))
        else:
            j = plan.numeric[[is_word(clean(cell), plan.layout.decimal) for cell in cells].index(True)]
            name = column_names(plan.layout.header, plan.layout.width)[j]
            refuse_stray(clean(row.cells[j]), f"line {row.line}", name, plan.layout.decimal)
    return _Part(np.array(kept, int), list(map(to_words, words)), sample_rows)


def _check_quotes(row: Row, layout: Layout) -> None:
    """Two stray quote marks on different lines would swallow the rows between them."""
    for cell in row.cells if layout.width > 2 and "\n" in "".join(row.cells) else ():
        lines, mark = cell.split("\n")[:-1], layout.dialect.delimiter
        delimiters = {line.count(mark) for line in lines[1:]}
        if delimiters == {layout.width - 1} and is_number(lines[1].split(mark)[-1].strip()):
            raise UserError(f"line {row.line} opens a quote that runs over {len(lines)} rows. Close it.")


def _check_width(row: Row, width: int) -> None:
    if len(row.cells) < width:
        remedy = "Is the file cut short? Complete the line or remove it."
    elif any(map(str.strip, row.cells[width:])):
        remedy = "Put quotes around a cell that contains the delimiter."
    else:
        return
    raise UserError(f"line {row.line} has {len(row.cells)} of the table's {width} cells. {remedy}")
