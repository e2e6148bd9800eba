"""Cell Ranger's counts, as three files or as HDF5. Cells become rows, and genes go by their symbols."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.formats import TenxSample, sample_name, tenx_samples
from dimred.io.raw import Raw, as_column, concatenated, distinct, text
from dimred.io.readers.matrices import from_array
from dimred.io.readers.sparse import compressed, matrix_market
from dimred.io.scratch import unpacked
from dimred.io.tables.dialect import Dialect
from dimred.io.tables.pieces import lines_of, utf8_pieces
from dimred.io.tables.structure import clean_rows
from dimred.io.tables.table import Request
from dimred.numerics.arrays import Array, Data

_GENES = "gene expression"


def read_10x(path: Path, request: Request) -> Raw:
    """One sample; or all of a folder's, whose names then become a column and a prefix of the barcodes."""
    samples = tenx_samples(path)
    names, parts = [sample_name(sample.matrix) for sample in samples], list(map(_read_sample, samples))
    return parts[0] if len(parts) == 1 else concatenated(names, parts, "sample")


def _read_sample(sample: TenxSample) -> Raw:
    features, barcodes = _tab_separated(sample.features), _tab_separated(sample.barcodes)
    with unpacked(sample.matrix) as plain:
        matrix = matrix_market(plain).T
    kinds = text(row[2] if len(row) > 2 else _GENES for row in features)
    return _counts(matrix, [row[:2][-1] for row in features], kinds, text(row[0] for row in barcodes))


def _tab_separated(path: Path) -> list[list[str]]:
    with unpacked(path) as plain, utf8_pieces(plain, None) as pieces:
        return [row.cells for row in clean_rows(Dialect("\t"), "".join(lines_of(pieces)))]


def from_cell_ranger(group: Any) -> Raw:
    """The HDF5 group with the barcodes. Version 2 has one per genome, and no feature types."""
    symbols = group["features/name"] if "features" in group else group["gene_names"]
    kinds = as_column(group["features/feature_type"][()]) if "features" in group else text([])
    matrix = compressed(True, group, group["shape"][()][::-1])
    return _counts(matrix, as_column(symbols[()]).tolist(), kinds, as_column(group["barcodes"][()]))


def _counts(matrix: Data, symbols: list[str], kinds: Array, barcodes: Array) -> Raw:
    if matrix.shape != (len(barcodes), len(symbols)):
        raise UserError(
            f"the matrix has {matrix.shape[0]:,} cells and {matrix.shape[1]:,} genes, but there are "
            f"{len(barcodes):,} barcodes and {len(symbols):,} features. Are the files from one run?"
        )
    return genes_only(Raw(from_array(matrix).X, symbols, barcodes, "barcode", holds="counts"), kinds)


def genes_only(raw: Raw, kinds: Array) -> Raw:
    """Leave out antibodies, guides and peaks beside genes, and number the names that repeat."""
    genes = np.array([str(kind).lower() in (_GENES, "gex") for kind in kinds], bool)
    if 0 < genes.sum() < len(genes):
        raw = raw.take_columns(np.flatnonzero(genes).tolist())
        raw = raw.noting(f"Left out the features that are no genes: {listing(sorted(set(kinds[~genes])))}.")
    return replace(raw, columns=distinct(raw.names))
