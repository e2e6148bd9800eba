"""Give the columns that the config names their roles, whatever the format, and join a sample sheet."""

from collections import Counter
from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import count, free_name, listing
from dimred.io.raw import Raw, as_words
from dimred.io.readers.matrices import as_column
from dimred.io.source import Source
from dimred.numerics.arrays import Array, dense, is_whole


def set_aside(raw: Raw, spec: Source) -> Raw:
    """Move the id, the label and the excluded columns out of the features."""
    named, names = {spec.id, spec.label, *spec.exclude}, raw.names
    if leaving := [j for j, name in enumerate(names) if name in named]:
        values = dense(raw.X[:, leaving]).T
        moved = {names[j]: as_column(column) for j, column in zip(leaving, values, strict=True)}
        raw = replace(
            raw.take_columns([j for j, name in enumerate(names) if name not in named]),
            metadata=raw.metadata | moved,
            aside=raw.aside | {name: "excluded" for name in moved if name != spec.id},
        )
    if spec.id and spec.id in raw.metadata:
        metadata = dict(raw.metadata)
        raw = replace(raw, ids=as_words(metadata.pop(spec.id)), id_name=spec.id, metadata=metadata)
    return raw


def check_names(raw: Raw, spec: Source) -> None:
    """Every column that the config names must exist."""
    present = {*raw.metadata} if raw.ids is None else {raw.id_name, *raw.metadata}
    for key, name in [("id", spec.id), ("label", spec.label), *(("exclude", name) for name in spec.exclude)]:
        if name is not None and name not in present and (key == "label" or name not in raw.ignored):
            raise UserError(
                f"{key}: there is no column {name!r}. {suggest(name, [*raw.metadata, *raw.names])}"
            )


def with_label(raw: Raw, spec: Source) -> Raw:
    """Whole numbers that repeat often, such as digits or cluster numbers, are classes; they become text."""
    label = spec.label or raw.label
    if label is None:
        return raw
    column = raw.metadata.get(label, raw.ids)
    assert column is not None
    if column.dtype != object and is_whole(column) and len(np.unique(column)) <= 2 * np.sqrt(len(column)):
        column = as_words(column)
    return replace(raw, label=label, metadata=raw.metadata | {label: column})


def join_sheet(raw: Raw, sheet: Raw, spec: Source) -> Raw:
    """Add a sheet's columns: by id, or row by row where one side is a bare array."""
    columns = dict(sheet.metadata)
    if sheet.X.shape[1] == 1 and sheet.columns is None:
        sheet = replace(sheet, label="label")
        columns["label"] = as_column(dense(sheet.X)[:, 0])
    else:
        columns |= {
            name: as_column(values) for name, values in zip(sheet.names, dense(sheet.X).T, strict=True)
        }

    if raw.ids is None or sheet.columns is None:
        rows = _by_position(raw, sheet, columns)
        raw = raw.noting("Metadata joined row by row.")
        if sheet.ids is not None:
            raw = replace(raw, ids=sheet.ids, id_name=sheet.id_name)
    else:
        keys = _keys(raw, sheet, columns)
        raw, rows = _by_id(raw, keys, spec)

    metadata = dict(raw.metadata)
    for name, column in columns.items():
        metadata[free_name(name, metadata)] = column[rows]
    return replace(raw, metadata=metadata, label=raw.label or sheet.label)


def _by_position(raw: Raw, sheet: Raw, columns: dict[str, Array]) -> Array:
    if sheet.columns is not None and (shared := {sheet.id_name, *columns} & {*raw.names, *raw.metadata}):
        raise UserError(f"set id to the column to join by. Both tables have {listing(sorted(shared))}.")
    if sheet.X.shape[0] != raw.X.shape[0]:
        raise UserError(
            f"{count(sheet.X.shape[0], 'row')} for {count(raw.X.shape[0], 'sample')}. "
            "Without ids on both sides, there must be one row per sample, in the same order."
        )
    return np.arange(raw.X.shape[0])


def _keys(raw: Raw, sheet: Raw, columns: dict[str, Array]) -> list[str]:
    """Take out of `columns` the one that has most of the data's ids."""
    assert raw.ids is not None
    if sheet.ids is not None:
        columns[sheet.id_name] = sheet.ids
    ids = set(raw.ids)
    preferred = sorted(columns, key=lambda name: (name != raw.id_name, name != sheet.id_name))
    if preferred[0] != raw.id_name:
        preferred.sort(key=lambda name: -len(ids.intersection(as_words(columns[name]))))
    return as_words(columns.pop(preferred[0])).tolist()


def _by_id(raw: Raw, keys: list[str], spec: Source) -> tuple[Raw, Array]:
    """The samples that the sheet describes, and its row for each."""
    assert raw.ids is not None
    ids = set(raw.ids)
    if repeated := [key for key, times in Counter(keys).items() if times > 1 and key in ids]:
        raise UserError(f"more than one row has the id {listing(repeated)}. Keep one row per sample.")
    row_of = {key: row for row, key in enumerate(keys)}
    rows = np.array([row_of.get(key, -1) for key in raw.ids])
    lacking, spare = raw.ids[rows < 0], [key for key in keys if key not in ids]
    unused = [f"{count(len(spare), 'id')} only in the sample sheet: {listing(spare)}."] if spare else []
    if not len(lacking):
        return raw.noting(*unused), rows
    unmatched = f"{count(len(lacking), 'sample')} not in the sample sheet: {listing(lacking)}."
    if spec.missing != "drop" or len(lacking) == len(rows):
        raise UserError(" ".join([unmatched, *unused, "Mend the ids, or set missing: drop."]))
    return raw.take(np.flatnonzero(rows >= 0)).noting(f"Dropped {unmatched}", *unused), rows[rows >= 0]
