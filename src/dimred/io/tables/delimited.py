"""Parse delimited text into one array, a piece per thread.

Arrow parses the pieces that are regular. Any other piece, and a small file, goes through Python's `csv`,
which can skip blank rows, read numbers as people write them, and say on which line a fault is.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.io.raw import check_dense_size
from dimred.io.tables.cells import MISSING, clean, holds_numbers, is_word, to_numbers, to_words
from dimred.io.tables.pieces import Piece, utf8_pieces
from dimred.io.tables.roles import Request, Table, column_names, numeric_columns, refuse_stray
from dimred.io.tables.structure import Layout, Row, find_layout, split_rows
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.numerics.parallel import iter_blocks

ARROW_PAYS_BYTES = 300_000
"""A smaller file is parsed in less time than Arrow takes to import."""


@dataclass(frozen=True)
class _Plan:
    layout: Layout
    numeric: list[int]
    textual: list[int]
    transposed: bool

    @property
    def width(self) -> int:
        return len(self.layout.head)


@dataclass(frozen=True)
class _Part:
    lines: Indices
    words: list[Array]
    word_rows: list[list[str]] = field(default_factory=list)


def read_delimited(path: Path, request: Request) -> Table:
    with utf8_pieces(path, request.spec.encoding) as pieces:
        layout = find_layout(pieces[0].read() if pieces else b"", request.spec)
        numeric = numeric_columns(layout.header, layout.head, request)
        textual = sorted(set(range(len(layout.head))).difference(numeric))
        plan = _Plan(layout, numeric, textual, request.spec.transpose)
        numbers, parts = _parse(pieces, plan)
    return Table(
        layout.header,
        numeric,
        numbers,
        {j: np.concatenate([part.words[i] for part in parts]) for i, j in enumerate(textual)},
        lines=np.concatenate([part.lines for part in parts]),
        decimal=layout.decimal,
        word_rows=[cells for part in parts for cells in part.word_rows],
        notes=layout.notes,
    )


def _parse(pieces: list[Piece], plan: _Plan) -> tuple[Matrix, list[_Part]]:
    """Each piece fills as many rows as it has lines; then the gaps left by blank lines are closed."""
    skipped = plan.layout.skipped
    offsets = np.cumsum([0, pieces[0].lines - skipped, *(piece.lines for piece in pieces[1:])]).tolist()
    check_dense_size(offsets[-1], len(plan.numeric), "Cut the file down, or store counts as a sparse matrix.")
    numbers = np.empty((offsets[-1], len(plan.numeric)))
    by_arrow = pieces[-1].stop > ARROW_PAYS_BYTES and not plan.layout.padded

    def parse(span: slice) -> _Part:
        data, out = pieces[span.start].read(), numbers[offsets[span.start] : offsets[span.stop]]
        if span.start == 0:
            data = b"".join(data.removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)[skipped:])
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

    names = list(map(str, range(plan.width)))
    types = dict.fromkeys(names, pyarrow.float64()) | {names[j]: pyarrow.string() for j in plan.textual}
    try:
        (batch,) = csv.read_csv(
            pyarrow.py_buffer(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(delimiter=plan.layout.delimiter),
            csv.ConvertOptions(column_types=types, null_values=MISSING, decimal_point=plan.layout.decimal),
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
    word_rows = []
    for row in split_rows(data.decode(), plan.layout.delimiter, line):
        _check_width(row, plan.width)
        cells = [row.cells[j] for j in plan.numeric]
        if (numbers := to_numbers(cells, plan.layout.decimal)) is not None:
            out[len(kept)] = numbers
            kept.append(row.line)
            for column, j in zip(words, plan.textual, strict=True):
                column.append(row.cells[j])
        elif plan.transposed and not holds_numbers(map(clean, cells)):
            word_rows.append(list(map(clean, row.cells)))
        else:
            j = next(j for j in plan.numeric if is_word(clean(row.cells[j]), plan.layout.decimal))
            name = column_names(plan.layout.header, plan.width)[j]
            refuse_stray(clean(row.cells[j]), f"line {row.line}", name, plan.layout.decimal)
    return _Part(np.array(kept, int), list(map(to_words, words)), word_rows)


def _check_width(row: Row, width: int) -> None:
    if len(row.cells) < width:
        remedy = "Is the file cut short? Complete the line or remove it."
    elif any(map(str.strip, row.cells[width:])):
        remedy = "Put quotes around a cell that contains the delimiter."
    else:
        return
    raise UserError(f"line {row.line} has {len(row.cells)} of the table's {width} cells. {remedy}")
