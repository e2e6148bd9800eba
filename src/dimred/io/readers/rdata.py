"""R's `.rds` and `.rda` files: data frames, matrices (also sparse) and `dist` objects. No R code is run."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.raw import Raw, distinct, text
from dimred.io.readers.arrow import from_arrow
from dimred.io.readers.extras import needs_extra
from dimred.io.readers.matrices import choose_array, from_array
from dimred.io.readers.sparse import compressed
from dimred.io.tables.table import Request, Table

_ROW_NAMES = "__index_level_0__"
_NO_TABLE = (
    "it holds no data frame or matrix that can be read without R. From a Seurat or Bioconductor object, "
    "save the counts with saveRDS(), or convert it to .h5ad."
)


@dataclass(frozen=True)
class _Frame:
    """A data frame as R has it. Unlike one of pandas, it may have a matrix as a column."""

    columns: Mapping[str, Any]
    attributes: Mapping[str, Any]


def read_r(path: Path, request: Request) -> Table | Raw:
    with needs_extra("r"):
        import rdata

    constructors = dict(rdata.conversion.DEFAULT_CLASS_MAP) | {
        "data.frame": _Frame,
        "dgCMatrix": _sparse,
        "dist": _distances,
        "Date": lambda days, _: _dates(days, "D"),
        "POSIXct": lambda seconds, _: _dates(seconds, "s"),
        "ts": lambda values, _: values,
    }
    with path.open("rb") as file:
        is_workspace = file.read(2) == b"RD"
    with warnings.catch_warnings(action="ignore"):  # about classes that are read as their plain values
        try:
            parsed = rdata.parser.parse_file(path, extension=".rda" if is_workspace else ".rds")
            content = rdata.conversion.convert(parsed, constructors)
        except NotImplementedError:
            raise UserError(_NO_TABLE) from None
    objects = _flattened(content if is_workspace or isinstance(content, dict) else {"x": content})
    usable = {name: size for name, item in objects.items() if (size := _size(item))}
    if not usable:
        raise UserError(_NO_TABLE)
    name = choose_array(usable, usable, request)
    item = objects[name]
    result = _from_frame(item, request) if isinstance(item, _Frame) else _from_matrix(item)
    notes = (f"Read the object {name}, of {listing(usable)}.",) if len(usable) > 1 else ()
    return replace(result, notes=result.notes + notes)


def _size(item: Any) -> int:
    """The number of values in a data frame or a matrix, and 0 for anything else."""
    if isinstance(item, _Frame):
        return sum(np.size(column) for column in item.columns.values())
    matrix = item.X if isinstance(item, Raw) else item
    return math.prod(matrix.shape) if getattr(matrix, "ndim", 0) == 2 else 0


def _flattened(objects: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The members of lists go by the names that R would use, such as `study$counts`."""
    found: dict[str, Any] = {}
    for name, item in objects.items():
        found |= _flattened(item, f"{prefix}{name}$") if isinstance(item, dict) else {f"{prefix}{name}": item}
    return found


def _from_frame(frame: _Frame, request: Request) -> Table:
    import pyarrow

    def to_arrow(column: Any) -> Any:
        if getattr(column, "ndim", 1) == 2:
            matrix = np.asarray(_unmasked(column))
            return pyarrow.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
        return pyarrow.array(getattr(column, "values", column), from_pandas=True)

    columns = {str(name): to_arrow(column) for name, column in frame.columns.items()}
    row_names = frame.attributes["row.names"]
    counting = np.arange(1, len(row_names) + 1).astype(str)
    if not np.ma.is_masked(row_names) and (row_names.astype(str) != counting).any():
        columns = {_ROW_NAMES: pyarrow.array(row_names.astype(str))} | columns
    return from_arrow(pyarrow.table(columns), request)


def _unmasked(array: Any) -> Any:
    values = array.data if hasattr(array, "coords") else array
    return values.astype(float).filled(np.nan) if np.ma.is_masked(values) else np.asarray(values)


def _from_matrix(matrix: Any) -> Raw:
    if isinstance(matrix, Raw):
        return matrix
    rows, columns = (
        (matrix.coords.get(axis) for axis in matrix.dims) if hasattr(matrix, "coords") else (None, None)
    )
    return _named(from_array(_unmasked(matrix)), rows, columns)


def _named(raw: Raw, rows: Any, columns: Any) -> Raw:
    return replace(
        raw,
        ids=None if rows is None else text(map(str, np.asarray(rows))),
        columns=None if columns is None else distinct(map(str, np.asarray(columns))),
    )


def _sparse(slots: Any, attributes: Mapping[str, Any]) -> Raw:
    matrix = compressed(False, {"data": slots.x, "indices": slots.i, "indptr": slots.p}, slots.Dim)
    names = slots.Dimnames
    return _named(from_array(matrix), *(names.values() if isinstance(names, dict) else names))


def _distances(triangle: Any, attributes: Mapping[str, Any]) -> Raw:
    from scipy.spatial.distance import squareform

    labels = attributes.get("Labels")
    return _named(Raw(squareform(_unmasked(triangle), checks=False), holds="distances"), labels, labels)


def _dates(numbers: Any, unit: str) -> Any:
    return _unmasked(numbers).astype(float).astype(f"datetime64[{unit}]")
