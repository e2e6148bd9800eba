"""An embedding in the forms that people take away: a table with their sample names, and sound."""

import wave
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

import numpy as np

from dimred.common.files import write_columns
from dimred.common.text import free_name
from dimred.numerics.arrays import Array, Matrix, is_whole
from dimred.preprocessing.dataset import Prepared

_PEAK = 0.9 * np.iinfo(np.int16).max


def write_embedding(
    path: Path, prepared: Prepared, Y: Matrix, extra_columns: Mapping[str, Array] = MappingProxyType({})
) -> None:
    """Write ids, coordinates, `extra_columns` and metadata. A user's name that is taken gets a number."""
    ours = {f"dim{axis + 1}": Y[:, axis] for axis in range(Y.shape[1])} | dict(extra_columns)
    columns = {free_name(prepared.id_name, ours): prepared.ids} | ours
    for name, column in prepared.metadata.items():
        unique = free_name(name, {*columns, *prepared.metadata}) if name in columns else name
        columns[unique] = _without_point_zero(column)
    write_columns(path, columns)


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
    integers, gaps = np.nan_to_num(column).astype(np.int64), np.isnan(column)
    return np.where(gaps, np.array(None), integers) if gaps.any() else integers
