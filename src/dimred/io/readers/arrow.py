"""Tables with typed columns: Parquet, Feather, JSON Lines, and whatever else is read through Arrow."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.text import free_name, listing
from dimred.io.formats import members
from dimred.io.raw import check_dense_size
from dimred.io.readers.extras import needs_extra
from dimred.io.tables.cells import clean, spell, to_words
from dimred.io.tables.pieces import utf8_pieces
from dimred.io.tables.roles import numeric_columns
from dimred.io.tables.table import Declared, Request, Table, column_names, settle
from dimred.io.tables.vectors import with_vectors
from dimred.numerics.arrays import Array, Matrix

_HEAD_ROWS = 100
_SMALLER = "Write a file with fewer rows or columns."


def read_parquet(path: Path, request: Request) -> Table:
    from pyarrow import parquet

    if not path.is_dir():
        with parquet.ParquetFile(path, pre_buffer=False) as file:
            check_dense_size(file.metadata.num_rows, len(file.schema_arrow), _SMALLER)
            return from_arrow(file.read(use_threads=False), request)
    from pyarrow import dataset

    parts = dataset.dataset(
        list(map(str, members(path, "parquet"))),
        partitioning=dataset.HivePartitioning.discover(infer_dictionary=True),
        partition_base_dir=str(path),
    )
    check_dense_size(parts.count_rows(), len(parts.schema), _SMALLER)
    return from_arrow(parts.to_table(use_threads=False), request)


def read_feather(path: Path, request: Request) -> Table:
    from pyarrow import feather, ipc

    with path.open("rb") as file:
        if file.read(4) == b"\xff" * 4:  # Arrow's stream format, in which Hugging Face stores data sets
            file.seek(0)
            return from_arrow(ipc.open_stream(file).read_all(), request)
    return from_arrow(feather.read_table(path, use_threads=False), request)


def read_jsonl(path: Path, request: Request) -> Table:
    """A record per line, or one list of records."""
    import pyarrow
    from pyarrow.json import ReadOptions, read_json

    with utf8_pieces(path, request.spec.encoding) as pieces:
        if pieces[0].read().lstrip().startswith(b"["):
            records = pyarrow.array(json.loads(pieces[0].path.read_bytes()))
            stored = pyarrow.Table.from_struct_array(records)
        else:
            longest = max(piece.stop - piece.start for piece in pieces)
            stored = read_json(pieces[0].path, ReadOptions(use_threads=False, block_size=longest + 1))
    return from_arrow(stored, request)


def read_labelled(path: Path, request: Request) -> Table:
    """SPSS's and Stata's files. Codes with labels are categories, unless several columns share a scale."""
    import pyarrow

    with needs_extra("spss"):
        import pyreadstat

    with path.open("rb") as file:
        read = pyreadstat.read_sav if file.read(3) == b"$FL" else pyreadstat.read_dta
    about = read(str(path), metadataonly=True, output_format="dict")[1]
    check_dense_size(about.number_rows or 0, len(about.column_names), _SMALLER)
    columns, about = read(str(path), output_format="dict")
    labels = about.variable_value_labels
    scales = Counter(tuple(each.values()) for each in labels.values())

    def typed(name: str, cells: list[Any]) -> Any:
        words = labels.get(name, {})
        is_rating = len(words) > 2 and scales[tuple(words.values())] > 2
        if not words or is_rating or not set(cells) <= {None, *words}:
            return pyarrow.array(cells, from_pandas=True)
        return pyarrow.array(list(map(words.get, cells)), pyarrow.string()).dictionary_encode()

    return from_arrow(pyarrow.table({name: typed(name, cells) for name, cells in columns.items()}), request)


def from_arrow(stored: Any, request: Request) -> Table:
    from pyarrow import types

    pandas = json.loads((stored.schema.metadata or {}).get(b"pandas", b"{}"))
    stored, index, levels = _with_index(stored.flatten(), pandas.get("index_columns", []))
    nested = [
        j for j, kind in enumerate(stored.schema.types) if types.is_nested(kind) or types.is_binary(kind)
    ]
    vectors = {stored.column_names[j]: _vectors(stored[j]) for j in nested}
    stored = stored.select([j for j in range(stored.num_columns) if j not in nested])

    header, kinds = list(map(clean, stored.column_names)), stored.schema.types
    names = column_names(header, len(header))
    coded = {each["field_name"] for each in pandas.get("columns", ()) if each["pandas_type"] == "categorical"}
    categorical = [
        name
        for name, kind in zip(names, kinds, strict=True)
        if name in coded or types.is_dictionary(kind) or types.is_temporal(kind)
    ]
    declared = Declared(id=index, annotations=levels, categorical=categorical)
    quantities = {j for j, kind in enumerate(kinds) if _is_quantity(kind)}
    head = [_cells(stored[j][:_HEAD_ROWS]) if j in quantities else [] for j in range(len(names))]
    numeric = [j for j in numeric_columns(header, head, settle(names, declared, request)) if j in quantities]
    single = bool(numeric) and all(types.is_float32(kinds[j]) for j in numeric)
    numbers: Array = np.empty(
        (stored.num_rows, len(numeric)), np.float32 if single else np.float64, order="F"
    )
    for position, j in enumerate(numeric):
        numbers[:, position] = stored[j].to_numpy()
    words = {j: to_words(_cells(stored[j])) for j in sorted(set(range(len(names))).difference(numeric))}
    unread = [name for name, matrix in vectors.items() if matrix is None]
    notes = (f"Not read (neither values nor vectors of one length): {listing(unread)}.",) if unread else ()
    table = Table(header, numeric, numbers, words, declared=declared, notes=notes)
    return with_vectors(
        table, {name: matrix for name, matrix in vectors.items() if matrix is not None}, request
    )


def _cells(column: Any) -> list[str]:
    return list(map(spell, column.to_pylist()))


def _is_quantity(kind: Any) -> bool:
    from pyarrow import types

    return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)


def _with_index(stored: Any, levels: list[Any]) -> tuple[Any, str | None, list[str]]:
    """The table with pandas' index as one column, that column's name, and the levels of a longer index."""
    import pyarrow

    if len(levels) == 1 and isinstance(span := levels[0], dict):  # a range is stored as its bounds
        values = np.arange(span["start"], span["stop"], span["step"])
        is_default = span["name"] is None and (span["start"], span["step"]) == (0, 1)
        if is_default or len(values) != stored.num_rows:
            return stored, None, []
        name = free_name(str(span["name"] or "__index_level_0__"), stored.column_names)
        return stored.append_column(name, pyarrow.array(values)), name, []
    levels = [name for name in levels if name in stored.column_names]
    if len(levels) < 2:
        return stored, next(iter(levels), None), []
    name = free_name("id", stored.column_names)
    ids = list(map("_".join, zip(*(_cells(stored[level]) for level in levels), strict=True)))
    return stored.append_column(name, pyarrow.array(ids)), name, levels


def _vectors(column: Any) -> Matrix | None:
    """A column of lists of numbers, all of one length, as a matrix. An absent list is a row of NaN."""
    from pyarrow import compute

    if not (hasattr(column.type, "value_type") and _is_quantity(column.type.value_type)):
        return None
    lengths = compute.list_value_length(column).drop_null().unique().to_pylist()
    if len(lengths) != 1 or not lengths[0]:
        return None
    values = compute.list_flatten(column).to_numpy().reshape(-1, lengths[0])
    if not column.null_count:
        return values
    matrix = np.full((len(column), lengths[0]), np.nan, np.result_type(values, np.float32))
    matrix[column.is_valid().to_numpy()] = values
    return matrix
