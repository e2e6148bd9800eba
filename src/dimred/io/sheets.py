"""Join a sample sheet to the samples."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, free_name, listing
from dimred.io.raw import Raw, as_column, as_words
from dimred.io.source import Source
from dimred.numerics.arrays import Array, dense

NOT_IN_SHEET = "not in the sample sheet"


def join_sheet(raw: Raw, sheet: Raw, spec: Source) -> Raw:
    """Add a sheet's columns: by id, or row by row where one side is a bare array."""
    columns = dict(sheet.metadata)
    is_bare = not sheet.named and sheet.ids is None and sheet.X.shape[1] + len(columns) == 1
    if is_bare:
        sheet = replace(sheet, label="label")
        columns = {"label": next(iter(columns.values())) if columns else as_column(dense(sheet.X)[:, 0])}
    else:
        columns |= {
            name: as_column(values) for name, values in zip(sheet.names, dense(sheet.X).T, strict=True)
        }

    if raw.ids is None or sheet.columns is None or is_bare:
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
    if sheet.named and (shared := {sheet.id_name, *columns} & {*raw.names, *raw.metadata}):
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
    ids = set(raw.ids) | (set(map(_stem, raw.ids)) if raw.is_transposed else set())
    preferred = sorted(columns, key=lambda name: (name != raw.id_name, name != sheet.id_name))
    if preferred[0] != raw.id_name or raw.is_transposed:
        preferred.sort(key=lambda name: -len(ids.intersection(as_words(columns[name]))))
    return as_words(columns.pop(preferred[0])).tolist()


def _stem(name: str) -> str:
    """Counting programs name a sample by its file, as in `aligned/A1.sorted.bam`."""
    return re.sub(r"^.*/|[._]?(Aligned|sorted)?(\.\w+)*\.[bs]am$", "", name)


def _by_id(raw: Raw, keys: list[str], spec: Source) -> tuple[Raw, Array]:
    """The samples that the sheet describes, and its row for each."""
    assert raw.ids is not None
    names = raw.ids.tolist()
    if set(names).isdisjoint(keys) and len(set(stems := list(map(_stem, names)))) == len(names):
        names = stems
    ids = set(names)
    if repeated := [key for key, times in Counter(keys).items() if times > 1 and key in ids]:
        raise UserError(f"more than one row has the id {listing(repeated)}. Keep one row per sample.")
    row_of = {key: row for row, key in enumerate(keys)}
    rows = np.array([row_of.get(name, -1) for name in names])
    spare = [key for key in keys if key not in ids]
    unused = [f"{count(len(spare), 'id')} only in the sample sheet: {listing(spare)}."] if spare else []
    excluded = set(spec.exclude_samples)
    lacking = [name for name in raw.ids[rows < 0] if name not in excluded]
    if lacking and (spec.missing != "drop" or (rows < 0).all()):
        unmatched = f"{count(len(lacking), 'sample')} {NOT_IN_SHEET}: {listing(lacking)}."
        remedy = "Fix the ids." if (rows < 0).all() else "Fix the ids, or set missing: drop."
        raise UserError(" ".join([unmatched, *unused, remedy]))
    return raw.without(rows < 0, NOT_IN_SHEET).noting(*unused), rows[rows >= 0]
