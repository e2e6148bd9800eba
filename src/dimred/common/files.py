"""Tables, JSON and file names that leave the pipeline, with users' text kept as text."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]*([eE][+-]?\d+)?\Z)")
_ROWS_AT_ONCE = 65_536


def as_text(cell: str) -> str:
    """Mark a cell that a spreadsheet would run as a formula with the apostrophe that means text."""
    return "'" + cell if _FORMULA.match(cell) else cell


def write_columns(path: Path, columns: Mapping[str, Any]) -> None:
    """Write a UTF-8 CSV from lists or 1-D arrays. None and NaN are empty; floats read back exactly."""
    length = len(next(iter(columns.values()), ()))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, columns))
        for start in range(0, length, _ROWS_AT_ONCE):
            cells = (_cells(column[start : start + _ROWS_AT_ONCE]) for column in columns.values())
            writer.writerows(zip(*cells, strict=True))


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]], first: Iterable[str] = ()) -> None:
    """Write a CSV from mappings: the columns in `first`, then the others as they appear."""
    names = dict.fromkeys([*first, *(name for row in rows for name in row)])
    write_columns(path, {name: [row.get(name) for row in rows] for name in names})


def _cells(column: Any) -> list[Any]:
    if hasattr(column, "dtype"):
        if column.dtype.kind in "iuf" and (column == column).all():
            return (column.astype(str) if column.dtype == "float32" else column).tolist()
        column = column.tolist()
    return [as_text(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in column]


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False, default=lambda array: array.tolist())
    path.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_atomically(path: Path, text: str) -> None:
    """Readers see the old file or the whole new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


SCRATCH = Path(".snakemake") / "dimred"
"""Notes between Snakemake and its jobs. They are made again when missing."""
