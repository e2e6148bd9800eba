"""Tables, JSON and file names that leave the pipeline, with users' text kept as text."""

import csv
import json
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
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


def slug(text: str, length: int = 60) -> str:
    """A readable stand-in for `text` that is safe in a path and a shell. Different texts may share one."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"(?:[^\w.-]|\.{2,})+", "_", plain)[:length].strip("._-") or "x"


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`, ... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def stems(names: Iterable[str]) -> dict[str, str]:
    """A slug for each name, distinct also where the file system ignores case."""
    found, taken = {}, set[str]()
    for name in names:
        taken.add(lowered := free_name(slug(name).lower(), taken))
        found[name] = slug(name) + lowered[len(slug(name)) :]
    return found
