"""HDF5 files: AnnData's, Cell Ranger's, BIOM, Loom, and plain arrays.

AnnData's layout is read with h5py alone. Importing anndata takes longer than reading 100,000 cells, and it
would load every layer and graph in the file.
"""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import listing
from dimred.io.declared import is_by_row, layers, members, shape_of
from dimred.io.raw import Raw, as_column, as_words, check_dense_size, distinct, numbered
from dimred.io.readers.extras import needs_extra
from dimred.io.readers.matrices import choose_array, from_array, from_arrays
from dimred.io.readers.sparse import compressed
from dimred.io.readers.tenx import from_cell_ranger, genes_only
from dimred.io.tables.table import Request
from dimred.numerics.arrays import Array, Data, is_whole

_COUNTS = re.compile(r"X|raw|(raw|umi)?[ _.-]?(counts?|umis?)([ _.-]?(raw|rna))?", re.IGNORECASE)
_JUDGED_VALUES = 200_000


class Layer(NamedTuple):
    holds: Literal["counts", "normalized", "scaled"]
    """Whole numbers, other numbers of 0 or more, or also negative ones."""
    is_subset: bool
    """Whether it has only some of the genes, as after the variable ones were chosen."""


def expression_layers(path: Path) -> dict[str, Layer]:
    """An AnnData file's `X`, its `raw` and its layers of counts, judged from their first values.

    Empty for a file that cannot be opened, since reading it says why.
    """
    with suppress(Exception):
        import h5py

        with h5py.File(path, locking=False) as file:
            items = {name: item for name, item in layers(file).items() if _COUNTS.fullmatch(name)}
            widest = max(shape_of(item)[1] for item in items.values())
            variable = members(file["var"]).get("highly_variable")
            only_variable = getattr(variable, "dtype", None) == np.bool and bool(np.all(variable))
            return {
                name: Layer(_holds(item), shape_of(item)[1] < widest or (only_variable and name != "raw"))
                for name, item in items.items()
            }
    return {}


def _holds(item: Any) -> Literal["counts", "normalized", "scaled"]:
    is_dense = hasattr(item, "shape")
    values = item[: 1 + _JUDGED_VALUES // item.shape[1]] if is_dense else item["data"][:_JUDGED_VALUES]
    return "scaled" if (values < 0).any() else "counts" if is_whole(values.astype(float)) else "normalized"


def read_hdf5(path: Path, request: Request) -> Raw:
    with needs_extra("h5ad"):
        import h5py

    with h5py.File(path, locking=False) as file:
        if "obs" in file and "var" in file:
            return _from_anndata(file, request)
        if "observation/ids" in file:
            return _from_biom(file)
        if "col_attrs" in file:
            return _from_loom(file)
        groups = {name: item for name, item in file.items() if isinstance(item, h5py.Group)}
        if counted := {name: group["data"].size for name, group in groups.items() if "barcodes" in group}:
            return from_cell_ranger(groups[choose_array(counted, counted, request)])
        shapes: dict[str, tuple[int, ...]] = {}
        file.visititems(
            lambda name, item: shapes.update({name: item.shape} if getattr(item, "shape", None) else {})
        )
        return from_arrays(shapes, lambda name: file[name][()], request)


def _from_biom(file: Any) -> Raw:
    samples, taxa = (as_column(file[axis]["ids"][()]) for axis in ("sample", "observation"))
    raw = from_array(compressed(True, file["sample/matrix"], (len(samples), len(taxa))))
    metadata = _vectors(file.get("sample/metadata"), len(samples))
    return replace(raw, columns=distinct(taxa), ids=samples, metadata=metadata, holds="taxa")


def _from_loom(file: Any) -> Raw:
    raw = from_array(_matrix(file["matrix"]).T)
    metadata, genes = map(_vectors, (file["col_attrs"], file["row_attrs"]), raw.X.shape)
    names, ids = genes.get("Gene", genes.get("var_names")), metadata.pop("CellID", metadata.get("obs_names"))
    columns = None if names is None else distinct(as_words(names))
    return replace(raw, columns=columns, ids=None if ids is None else as_words(ids), metadata=metadata)


def _vectors(group: Any, length: int) -> dict[str, Array]:
    items = members(group).items()
    return {name: as_column(item[()]) for name, item in items if getattr(item, "shape", ()) == (length,)}


def _from_anndata(file: Any, request: Request) -> Raw:
    spec = request.spec
    stored = members(file.get("obsm"))
    if spec.obsm:
        if spec.obsm not in stored:
            raise UserError(f"there is no obsm {spec.obsm!r}. {suggest(spec.obsm, stored) if stored else ''}")
        raw = from_array(_matrix(stored[spec.obsm]))
        raw = replace(raw, columns=numbered(raw.X.shape[1], f"{spec.obsm}_"), holds="vectors")
    else:
        present = layers(file)
        if (layer := spec.layer or "X") not in present:
            others = f" Or set obsm to one of: {listing(stored)}." if stored else ""
            raise UserError(
                f"there is no layer {layer!r}. {suggest(layer, present) if present else ''}{others}"
            )
        is_raw = present[layer].name in ("/raw/X", "/raw.X")
        _, genes, about = data_frame(
            file[present[layer].name[:-1] + "var" if is_raw else "var"], only="feature_types"
        )
        raw = replace(from_array(_matrix(present[layer])), columns=genes.tolist())
        if len(genes) != raw.X.shape[1]:
            raise ValueError(f"it names {len(genes):,} features and holds {raw.X.shape[1]:,}")
        raw = genes_only(raw, about.get("feature_types", genes[:0]))
        if unused := [name for name in stored if not name.lower().endswith(("umap", "tsne", "spatial"))]:
            raw = raw.noting(f"Set obsm to read a stored representation instead: {listing(unused)}.")
    id_name, ids, metadata = data_frame(file["obs"])
    if len(ids) != raw.X.shape[0]:
        raise ValueError(f"it names {len(ids):,} cells and holds {raw.X.shape[0]:,}")
    return replace(raw, ids=ids, id_name=id_name, metadata=metadata)


def _matrix(item: Any) -> Data:
    if not hasattr(item, "items"):
        check_dense_size(len(item), item.size // max(1, len(item)), "Store it as a sparse matrix.")
        return item[()]
    if "column-order" in item.attrs:
        return np.column_stack(list(data_frame(item)[2].values()))
    return compressed(is_by_row(item), item, shape_of(item))


def data_frame(item: Any, only: str | None = None) -> tuple[str, Array, dict[str, Array]]:
    """A data frame's index, with its name, and its columns."""
    columns = members(item)
    index = item.attrs.get("_index", next(iter(columns)))
    order = as_column(np.asarray(item.attrs.get("column-order", list(columns)[1:]), object))
    index = index.decode() if isinstance(index, bytes) else index

    def read(name: str) -> Array:
        if hasattr(item, "items"):
            return _column(item[name])
        categories = item.file.get(f"uns/{name}_categories")
        return as_column(columns[name]) if categories is None else _decoded(columns[name], categories)

    wanted = [name for name in order if only in (None, name) and name != index]
    return (
        "id" if index in ("_index", "index") else index,
        as_words(read(index)),
        {name: read(name) for name in wanted},
    )


def _column(item: Any) -> Array:
    if "categories" in item.attrs:  # version 0.7
        return _decoded(item[()], item.file[item.attrs["categories"]])
    if not hasattr(item, "items"):
        return as_column(item[()])
    if "codes" in item:
        return _decoded(item["codes"][()], item["categories"])
    values = as_column(item["values"][()])
    values[item["mask"][()]] = "" if values.dtype == object else np.nan
    return values


def _decoded(codes: Array, categories: Any) -> Array:
    """The code -1 is a missing value."""
    return np.append(as_words(_column(categories)), "")[codes]
