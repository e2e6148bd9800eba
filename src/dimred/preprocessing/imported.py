"""Read an embedding that was made elsewhere, and put its rows in the order of the prepared data."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.io.raw import as_words
from dimred.io.reading import about, read_dataset
from dimred.io.source import Source
from dimred.numerics.arrays import Array, Indices, Matrix, dense, is_whole
from dimred.preprocessing.dataset import Prepared

_POINT_COLUMNS = ("local_trustworthiness", "local_continuity", "supported_group")
"""What dimred's own tables hold beside the coordinates."""


def read_embedding(file: Path, prepared: Prepared) -> Matrix:
    raw = read_dataset(Source(path=str(file)), strict=False)
    if prepared.id_name in {*raw.names, *raw.metadata}:
        raw = read_dataset(Source(path=str(file), id=prepared.id_name), strict=False)
    numbers = dict(zip(raw.names, dense(raw.X).astype(float).T, strict=True))
    columns = raw.metadata | numbers | ({} if raw.ids is None else {raw.id_name: raw.ids})
    other = {prepared.id_name, *_POINT_COLUMNS, *prepared.metadata}
    with about(file):
        if raw.ids is not None and _are_ids(raw.ids.tolist(), raw.id_name, prepared):
            rows = _by_id(raw.ids.tolist(), prepared)
        else:
            rows = _by_position(raw.X.shape[0], prepared)
        for name in sorted(columns.keys() & prepared.metadata.keys()):
            _check_agreement(name, columns[name][rows], prepared)
        Y = np.array([column[rows] for name, column in numbers.items() if name not in other]).T
        if not Y.size or not np.isfinite(Y).all():
            raise UserError("every sample needs coordinates, and some are missing or infinite.")
    return Y


def _are_ids(ids: list[str], name: str, prepared: Prepared) -> bool:
    """Row numbers name no sample: pandas counts from 0, R from 1, and either may have dropped rows."""
    if name == prepared.id_name != "id":  # an unnamed column is called id too
        return True
    wanted = set(prepared.ids)
    if re.fullmatch(r"row(_\d+)?", prepared.id_name):  # the data has only row numbers itself
        return set(ids) == wanted or not all(map(str.isdigit, ids))
    counting = (list(map(str, range(start, start + len(ids)))) for start in (0, 1))
    return ids not in counting or wanted <= set(ids)


def _by_position(rows: int, prepared: Prepared) -> Indices:
    if rows != len(prepared.ids):
        raise UserError(
            f"{count(rows, 'row')} for the {len(prepared.ids):,} samples of the prepared data. Give it a row "
            "per sample or give both an id column, and name its data set under the experiment's `datasets`."
        )
    return np.arange(rows)


def _by_id(ids: list[str], prepared: Prepared) -> Indices:
    wanted = prepared.ids.tolist()
    if ids == wanted:
        return np.arange(len(ids))
    row_of = {name: row for row, name in enumerate(ids)}
    if absent := [name for name in wanted if name not in row_of]:
        raise UserError(
            f"no row has the {prepared.id_name} of {count(len(absent), 'sample')}: {listing(absent)}."
        )
    if repeated := [name for each in (ids, wanted) for name, times in Counter(each).items() if times > 1]:
        raise UserError(f"rows cannot be matched, since ids repeat: {listing(repeated)}.")
    return np.array([row_of[name] for name in wanted])


def _check_agreement(name: str, theirs: Array, prepared: Prepared) -> None:
    """A column that both tables have shows whether their rows were matched rightly."""
    pair = (theirs, prepared.metadata[name])
    if all(column.dtype == object or is_whole(column) for column in pair):  # fractions may have been rounded
        there, here = ([cell.lstrip("'0") for cell in as_words(column).tolist()] for column in pair)
        for sample, a, b in zip(prepared.ids, there, here, strict=True):
            if a != b:
                raise UserError(
                    f"its column {name} disagrees with the data's at sample {sample}, so the rows seem to be "
                    "in another order. Set the data set's id to a column that both have."
                )
