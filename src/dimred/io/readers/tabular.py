"""Delimited text, Excel and Parquet."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import listing
from dimred.io.raw import Raw, check_dense_size
from dimred.io.readers.extras import needs_extra
from dimred.io.scratch import scratch_file
from dimred.io.tables.cells import clean, to_words
from dimred.io.tables.delimited import read_delimited
from dimred.io.tables.roles import Request, Table, numeric_columns, to_raw
from dimred.numerics.arrays import Array

_HEAD_ROWS = 100


def read_text(path: Path, request: Request) -> Raw:
    return to_raw(read_delimited(path, request), request)


def read_excel(path: Path, request: Request) -> Raw:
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
                [_spell(cell, decimal) for cell in row] for row in rows
            )
        spec = replace(request.spec, format="text", sheet=None, encoding="utf-8", decimal=decimal)
        raw = read_text(copy, replace(request, spec=spec))
    if len(book.sheet_names) > 1:
        return raw.noting(f"Read the sheet {sheet.name}, of {listing(book.sheet_names)}.")
    return raw


def _choose_sheet(book: Any, name: str | None) -> Any:
    if name is not None:
        if name not in book.sheet_names:
            raise UserError(f"there is no sheet {name!r}. {suggest(name, book.sheet_names)}")
        return book.get_sheet_by_name(name)
    filled = [sheet for sheet in map(book.get_sheet_by_name, book.sheet_names) if sheet.height]
    if not filled:
        raise UserError("the workbook is empty.")
    return next(filter(_has_numbers, filled), filled[0])


def _has_numbers(sheet: Any) -> bool:
    """In most rows, unlike a cover sheet."""
    rows = sheet.to_python(nrows=_HEAD_ROWS)
    return 2 * sum(any(type(cell) in (int, float) for cell in row) for row in rows) > len(rows)


def _spell(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return " ".join(str(cell).splitlines())  # so that lines are the sheet's rows


def read_parquet(path: Path, request: Request) -> Raw:
    from pyarrow import parquet, types

    with parquet.ParquetFile(path, pre_buffer=False) as file:
        schema = file.schema_arrow
        check_dense_size(file.metadata.num_rows, len(schema), "Write a file with fewer rows or columns.")
        stored = file.read(use_threads=False)
    pandas = schema.pandas_metadata or {}
    index = [name for name in pandas.get("index_columns", ()) if isinstance(name, str)]
    targets = json.loads((schema.metadata or {}).get(b"PANDAS_ATTRS", b"{}")).get("targets", [])
    targets = [name for name in targets if name in schema.names]
    spec = request.spec
    spec = replace(spec, id=spec.id or next(iter(index), None), exclude=(*spec.exclude, *targets))
    request = replace(request, spec=spec)

    def cells(column: Any) -> list[str]:
        return ["" if value is None else _spell(value, ".") for value in column.to_pylist()]

    def is_quantity(kind: Any) -> bool:
        return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)

    header, kinds = list(map(clean, schema.names)), schema.types
    head = [cells(column[:_HEAD_ROWS]) if is_quantity(column.type) else [] for column in stored.columns]
    numeric = [j for j in numeric_columns(header, head, request) if is_quantity(kinds[j])]
    single = bool(numeric) and all(types.is_float32(kinds[j]) for j in numeric)
    numbers: Array = np.empty(
        (stored.num_rows, len(numeric)), np.float32 if single else np.float64, order="F"
    )
    for position, j in enumerate(numeric):
        numbers[:, position] = stored[j].to_numpy()
    words = {j: to_words(cells(stored[j])) for j in sorted(set(range(len(header))).difference(numeric))}
    categorical = [j for j in words if types.is_dictionary(kinds[j]) or types.is_temporal(kinds[j])]
    raw = to_raw(Table(header, numeric, numbers, words, categorical=categorical), request)
    return replace(raw, label=next((name for name in targets if name in raw.metadata), None))
