"""An embedding in the forms that people take away: a table with their sample names, and sound."""

import wave
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from dimred.common.files import write_columns
from dimred.common.text import free_name
from dimred.numerics.arrays import Array, Matrix, is_whole
from dimred.preprocessing.dataset import Prepared

_PEAK = 0.9 * np.iinfo(np.int16).max


def write_embedding(
    path: Path, prepared: Prepared, Y: Matrix, extra_columns: Mapping[str, Array] = MappingProxyType({})
) -> None:
    """Write ids, coordinates, `extra_columns` and metadata."""
    ours = {f"dim{axis + 1}": Y[:, axis] for axis in range(Y.shape[1])} | dict(extra_columns)
    write_columns(path, sample_table(prepared, ours))


def sample_table(prepared: Prepared, ours: dict[str, Array]) -> dict[str, Array]:
    """Our columns between the ids and the metadata. A user's name that is taken gets a number."""
    columns = {free_name(prepared.id_name, ours): prepared.ids} | ours
    for name, column in prepared.metadata.items():
        unique = free_name(name, {*columns, *prepared.metadata}) if name in columns else name
        columns[unique] = _without_point_zero(column)
    return columns


def write_loadings(path: Path, model: Any, feature_names: Sequence[str]) -> None:
    """Write a row per feature and a column per dimension, for a method with the trait `has_loadings`."""
    loadings = {f"dim{axis}": row for axis, row in enumerate(model.components, start=1)}
    write_columns(path, {"feature": list(feature_names)} | loadings)


def write_sources(folder: Path, Y: Matrix, sample_rate: int) -> None:
    """Write each column as `source1.wav`, ...: 16 bits, scaled to just below full volume."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, source in enumerate(Y.T, start=1):
        with wave.open(str(folder / f"source{number}.wav"), "wb") as file:
            file.setparams((1, 2, sample_rate, len(source), "NONE", ""))
            file.writeframes(
                np.rint(source * (_PEAK / (np.abs(source).max() or 1))).astype(np.int16).tobytes()
            )


def _without_point_zero(column: Array) -> Array:
    if column.dtype == object or not is_whole(column):
        return column
    integers, missing = np.nan_to_num(column).astype(np.int64), np.isnan(column)
    return np.where(missing, np.array(None), integers) if missing.any() else integers
