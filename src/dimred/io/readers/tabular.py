"""Delimited text and Excel."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

from dimred.common.errors import UserError, suggest
from dimred.common.text import listing
from dimred.io.readers.extras import needs_extra
from dimred.io.scratch import scratch_file
from dimred.io.tables.cells import spell
from dimred.io.tables.delimited import read_delimited
from dimred.io.tables.table import Request, Table
from dimred.io.tables.vectors import with_spelled_vectors

_HEAD_ROWS = 100


def read_text(path: Path, request: Request) -> Table:
    return with_spelled_vectors(read_delimited(path, request), request)


def read_excel(path: Path, request: Request) -> Table:
    """A sheet is read as the text that it would be saved as, so that one set of rules holds for both."""
    with needs_extra("excel"):
        from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheet, decimal = _choose_sheet(book, request.spec.sheet), request.spec.decimal or "."
    with scratch_file() as copy:
        with copy.open("w", encoding="utf-8", newline="") as target:
            rows = sheet.to_python(skip_empty_area=False)
            csv.writer(target, delimiter="\t").writerows(
                [spell(cell, decimal) for cell in row] for row in rows
            )
        spec = replace(request.spec, format="text", sheet=None, encoding="utf-8", decimal=decimal)
        table = read_text(copy, replace(request, spec=spec))
    note = f"Read the sheet {sheet.name}, of {listing(book.sheet_names)}."
    return table.noting(note) if len(book.sheet_names) > 1 else table


def _choose_sheet(book: Any, name: str | None) -> Any:
    if name is not None:
        if name not in book.sheet_names:
            raise UserError(f"there is no sheet {name!r}. {suggest(name, book.sheet_names)}")
        return book.get_sheet_by_name(name)
    from python_calamine import SheetVisibleEnum

    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    filled = [sheet for sheet in map(book.get_sheet_by_name, visible) if sheet.height]
    if not filled:
        raise UserError("the workbook's visible sheets are empty. To read a hidden one, set sheet.")
    return next(filter(_has_numbers, filled), filled[0])


def _has_numbers(sheet: Any) -> bool:
    """In most rows, unlike a cover sheet."""
    rows = sheet.to_python(nrows=_HEAD_ROWS)
    return 2 * sum(any(type(cell) in (int, float) for cell in row) for row in rows) > len(rows)
