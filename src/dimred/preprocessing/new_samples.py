"""Prepare new samples exactly as a data set was prepared."""

from dataclasses import replace
from pathlib import Path

from dimred.common.errors import UserError, suggest
from dimred.common.text import count, listing
from dimred.io.raw import Raw
from dimred.io.reading import about, read_dataset
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.prepare import select_rows
from dimred.preprocessing.settings import DatasetSpec


def prepare_like(training: Prepared, path: Path) -> Prepared:
    steps, reading = training.preparation, training.reading
    spec = DatasetSpec(path=str(path), normalize=steps.total or False, log1p=steps.log1p)
    spec = replace(spec, **{key: value for key, value in reading.items() if spec.accepts(key)})
    raw = read_dataset(spec, features=steps.columns if steps.named else None, strict=False)
    with about(path):
        match = _by_name if steps.named and raw.named else _by_position
        raw, notes = select_rows(match(raw, steps.columns), spec)
        if not raw.X.shape[0]:
            raise UserError("every row has a missing value.")
    assert raw.ids is not None
    summary = (*raw.notes, *notes)
    return Prepared(steps.apply(raw.X), raw.ids, raw.id_name, steps, raw.metadata, summary=summary)


def _by_name(raw: Raw, wanted: tuple[str, ...]) -> Raw:
    position = {name: j for j, name in enumerate(raw.names)}
    if absent := [name for name in wanted if name not in position]:
        hint = suggest(absent[0], sorted({*position, *raw.metadata}.difference(wanted)))
        remedy = hint if hint.endswith("?") else "Add or rename them."
        raise UserError(f"{count(len(absent), 'column')} of the run not found: {listing(absent)}. {remedy}")
    return raw.take_columns([position[name] for name in wanted])


def _by_position(raw: Raw, wanted: tuple[str, ...]) -> Raw:
    if raw.X.shape[1] != len(wanted):
        raise UserError(
            f"there are {count(raw.X.shape[1], 'feature')}, but the run has {len(wanted):,}. "
            "Without names on both sides, give the same columns in the same order."
        )
    return raw.noting("Columns matched by position, for want of names.")
