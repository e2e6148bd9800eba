"""Cell Ranger's folders and AnnData files."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import listing
from dimred.io.formats import tenx_files
from dimred.io.raw import Raw, distinct, text
from dimred.io.readers.extras import needs_extra
from dimred.io.readers.matrices import as_column, from_array, matrix_market
from dimred.io.scratch import unpacked
from dimred.io.tables.cells import clean
from dimred.io.tables.roles import Request
from dimred.io.tables.structure import split_rows
from dimred.numerics.arrays import Array

_GENES = "Gene Expression"


def read_10x(folder: Path, request: Request) -> Raw:
    """Cells in rows, genes by their symbols. Antibodies, guides and peaks beside genes are left out."""
    files = tenx_files(folder)
    if len(files) > 3:
        raise UserError(
            f"found {listing(file.name for file in files)}. Keep one set of three files per folder."
        )
    features, barcodes = map(_tab_separated, files[1:])
    with unpacked(files[0]) as plain:
        X = from_array(matrix_market(plain).T).X
    if X.shape != (len(barcodes), len(features)):
        raise UserError(
            f"the matrix has {X.shape[0]:,} cells and {X.shape[1]:,} genes, but there are "
            f"{len(barcodes):,} barcodes and {len(features):,} features. Are the files from one run?"
        )
    kinds = text(row[2].title() if len(row) > 2 else _GENES for row in features)
    symbols, notes = text(row[:2][-1] for row in features), []
    if 0 < (genes := kinds == _GENES).sum() < len(kinds):
        X, symbols = X[:, genes], symbols[genes]
        notes.append(f"Left out the features that are no genes: {listing(sorted(set(kinds[~genes])))}.")
    return Raw(X, distinct(symbols), text(row[0] for row in barcodes), "barcode").noting(*notes)


def _tab_separated(path: Path) -> list[list[str]]:
    with unpacked(path) as plain:
        return [list(map(clean, row.cells)) for row in split_rows(plain.read_text("utf-8-sig"), "\t")]


def read_h5ad(path: Path, request: Request) -> Raw:
    with needs_extra("h5ad"):
        import anndata

    with warnings.catch_warnings(action="ignore"):  # about old layouts and repeated names, which both work
        cells = anndata.read_h5ad(path)
    layers = {"X": (cells.X, cells.var_names)} | {
        name: (X, cells.var_names) for name, X in cells.layers.items()
    }
    if cells.raw is not None:
        layers.setdefault("raw", (cells.raw.X, cells.raw.var_names))
    present = [name for name, (X, _) in layers.items() if X is not None]
    if (layer := request.spec.layer or "X") not in present:
        raise UserError(f"there is no layer {layer!r}. {suggest(layer, present)}")
    X, genes = layers[layer]
    return replace(
        from_array(X),
        columns=distinct(map(str, genes)),
        ids=text(map(str, cells.obs_names)),
        id_name=cells.obs_names.name or "id",
        metadata={str(name): _column(series) for name, series in cells.obs.items()},
    )


def _column(series: Any) -> Array:
    if series.dtype.kind in "iuf":
        return as_column(
            series.to_numpy(np.float64, na_value=np.nan) if series.hasnans else series.to_numpy()
        )
    return text("" if gap else str(value) for value, gap in zip(series, series.isna(), strict=True))
