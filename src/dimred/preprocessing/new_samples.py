"""Prepare new samples exactly as a data set was prepared."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import count, listing
from dimred.io.raw import Raw
from dimred.io.reading import about, read_dataset
from dimred.numerics.arrays import is_sparse
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.encoding import as_metadata, with_indicators, with_ordered
from dimred.preprocessing.log import Log
from dimred.preprocessing.prepare import prepared_rows
from dimred.preprocessing.selection import condition_column, parse_condition, select_rows
from dimred.preprocessing.settings import DatasetSpec


def prepare_like(training: Prepared, path: Path) -> Prepared:
    """The samples of a file, filtered by the same rules and with the stored steps applied."""
    steps, log = training.preparation, Log()
    spec = DatasetSpec(
        path=str(path),
        normalize=steps.total or False,
        size_factors=steps.reference is not None,
        log1p=steps.log1p,
        vst=steps.dispersion is not None,
        clr=steps.pseudocount or False,
    )
    spec = replace(spec, **{key: value for key, value in training.reading.items() if spec.accepts(key)})
    encoded = len(spec.ordered or ()) + sum(map(len, steps.categories.values()))
    numeric = steps.columns[: len(steps.columns) - encoded]
    # max_missing has chosen the features already, so here it only drops samples.
    raw = read_dataset(
        replace(spec, max_missing=None), features=numeric if steps.named else None, strict=False
    )
    with about(path):
        raw = as_metadata(raw, spec.encoded, "encoding the answers")
        raw = (_by_name if steps.named and raw.named else _by_position)(raw, numeric)
        if spec.max_missing is not None and numeric and not is_sparse(raw.X):
            reason = f"more than {spec.max_missing:.0%} missing"
            raw = raw.without((~np.isfinite(raw.X)).mean(axis=1) > spec.max_missing, f"with {reason}")
        raw = with_ordered(raw, spec, Log())
        # New samples need not have the metadata that the training samples were chosen by.
        known = (each for each in spec.filter if condition_column(raw, parse_condition(each)[0]) is not None)
        rows = select_rows(raw, replace(spec, filter=tuple(known)), log)
        if not len(rows):
            raise UserError(" ".join(["no sample is left to place.", *log.summary]))
        new = prepared_rows(with_indicators(raw, steps.categories, Log()), rows, steps)
    return replace(new, label=None, summary=(*raw.notes, *log.summary), dropped=raw.dropped | log.dropped)


def _by_name(raw: Raw, wanted: tuple[str, ...]) -> Raw:
    position = {name: j for j, name in enumerate(raw.names)}
    if absent := [name for name in wanted if name not in position]:
        hint = suggest(absent[0], sorted({*position, *raw.metadata}.difference(wanted)))
        remedy = hint if hint.endswith("?") else "Add or rename them."
        raise UserError(f"{count(len(absent), 'column')} of the run not found: {listing(absent)}. {remedy}")
    return raw if tuple(raw.names) == wanted else raw.take_columns([position[name] for name in wanted])


def _by_position(raw: Raw, wanted: tuple[str, ...]) -> Raw:
    if raw.X.shape[1] != len(wanted):
        raise UserError(
            f"there are {count(raw.X.shape[1], 'feature')}, but the run has {len(wanted):,}. "
            "Without names on both sides, give the same columns in the same order."
        )
    return raw.noting("Columns were matched by position, because one side has no names.")
