"""R's `.rds` and `.rda` files: data frames, matrices and `dist`, also inside objects. No R code is run."""

import math
import re
import warnings
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.raw import Raw, distinct, text
from dimred.io.readers.arrow import from_arrow
from dimred.io.readers.extras import needs_extra
from dimred.io.readers.matrices import choose_array, from_array
from dimred.io.readers.sparse import compressed
from dimred.io.tables.cells import spell, to_metadata
from dimred.io.tables.table import Request, Table
from dimred.numerics.arrays import Array

_ROW_NAMES = "__index_level_0__"
_ASSAY = re.compile(r".*@(.*\$|.*@)?(otu_table|\w*counts|exprs|data)|.*@assays@.*listData\$\w+")
_DEEPEST = 6
"""Environments may contain each other."""
_NO_TABLE = (
    "it holds no data frame or matrix that can be read without R. Save the matrix alone, with the names of "
    "its rows and columns, by saveRDS(), or convert a single-cell object to .h5ad."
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
        "sample_data": _Frame,
        "DFrame": _bioconductor_frame,
        "DataFrame": _bioconductor_frame,
        "DGEList": _gene_counts,
        "otu_table": _taxa,
        "dgCMatrix": _sparse,
        "dist": _distances,
        "Date": lambda days, _: _dates(days, "D"),
        "POSIXct": lambda seconds, _: _dates(seconds, "s"),
        "ts": lambda values, _: values,
    }

    class Converter(rdata.conversion.SimpleConverter):
        def _convert_next(self, data: Any) -> Any:
            """A promise, as in an ExpressionSet, stands for the value that R has stored in it."""
            is_promise = hasattr(data, "info") and data.info.type.name == "PROM"
            return super()._convert_next(data.value[0] if is_promise else data)

    with path.open("rb") as file:
        is_workspace = file.read(2) == b"RD"
    with warnings.catch_warnings(action="ignore"):  # about classes that are read as their plain values
        try:
            parsed = rdata.parser.parse_file(path, extension=".rda" if is_workspace else ".rds")
            content = Converter(constructors).convert(parsed)
        except NotImplementedError:
            raise UserError(_NO_TABLE) from None
    objects = _flattened(content if is_workspace or isinstance(content, dict) else {"x": content})
    usable = {name: size for name, item in objects.items() if (size := _size(item))}
    assays = [name for name in usable if _ASSAY.fullmatch(name) and getattr(objects[name], "named", False)]
    usable = {name: size for name, size in usable.items() if name in assays or "@" not in name}
    if not usable:
        raise UserError(_NO_TABLE)
    counts = {name: usable[name] for name in assays if name.endswith("counts")}
    name = choose_array(counts or usable, usable, request)
    notes = [f"Read the object {name}, of {listing(usable)}."] if len(usable) > 1 else []
    if isinstance(item := objects[name], _Frame):
        n = len(next(iter(item.columns.values())))
        factors = {
            key: each for key, each in objects.items() if hasattr(each, "categories") and len(each) == n
        }
        return _from_frame(replace(item, columns={**item.columns, **factors}), request).noting(*notes)
    raw, frames = item.noting(*notes), [each for each in objects.values() if isinstance(each, _Frame)]

    def describing(names: Any) -> dict[str, Any]:
        fitting = (each for each in frames if np.array_equal(each.attributes["row.names"], names))
        return {str(key): column for each in fitting for key, column in each.columns.items()}

    # Bioconductor and Seurat keep their samples in columns.
    in_columns = not raw.holds and (name in assays or (describing(raw.columns) and not describing(raw.ids)))
    if (in_columns if request.spec.transpose is None else request.spec.transpose) and not raw.is_transposed:
        raw = raw.transposed()
    vectors = {key: each for key, each in describing(raw.ids).items() if getattr(each, "ndim", 0) == 1}
    return replace(raw, metadata={key: _annotation(column) for key, column in vectors.items()})


def _annotation(column: Any) -> Array:
    import pyarrow

    return to_metadata(text(map(spell, pyarrow.array(column, from_pandas=True).to_pylist())), ".")


def _size(item: Any) -> int:
    """The number of values in a data frame or a matrix, and 0 for anything else."""
    if isinstance(item, _Frame):
        return sum(np.size(column) for column in item.columns.values())
    return math.prod(item.X.shape) if isinstance(item, Raw) else 0


def _flattened(objects: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Members go by the names that R would use, such as `study$counts` and `cells@assays$RNA@counts`."""
    found: dict[str, Any] = {}
    for key, item in objects.items():
        name = f"{prefix}{key}"
        if isinstance(item, SimpleNamespace):
            found |= _flattened(vars(item), f"{name}@")
        elif isinstance(item, list) and key == "listData":  # assays without names
            found |= _flattened({str(j): each for j, each in enumerate(item, 1)}, f"{name}$")
        elif isinstance(item, Mapping) and name.count("$") < _DEEPEST:
            own = item.maps[0] if isinstance(item, ChainMap) else item  # not what encloses an environment
            found |= _flattened({**own, **(getattr(item, "frame", None) or {})}, f"{name}$")
        else:
            is_numbers = getattr(item, "ndim", 0) == 2 and item.dtype.kind in "biuf"
            found[name] = _from_matrix(item) if is_numbers else item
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
    names = [dict(matrix.coords).get(axis) for axis in getattr(matrix, "dims", ())]
    return _named(from_array(_unmasked(matrix)), *(names or (None, None)))


def _taxa(matrix: Any, attributes: Mapping[str, Any]) -> Raw:
    raw = _from_matrix(matrix)
    return replace(raw.transposed() if attributes["taxa_are_rows"][0] else raw, holds="taxa")


def _bioconductor_frame(slots: Any, attributes: Mapping[str, Any]) -> _Frame:
    return _Frame(slots.listData or {}, {"row.names": slots.rownames})


def _gene_counts(members: Mapping[str, Any], attributes: Mapping[str, Any]) -> SimpleNamespace:
    counts = replace(_from_matrix(members["counts"]).transposed(), holds="counts")
    return SimpleNamespace(counts=counts, samples=members["samples"])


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
