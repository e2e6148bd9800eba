"""Prepare new samples exactly as a data set was prepared."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import count, listing
from dimred.io.columns import as_metadata
from dimred.io.raw import Raw
from dimred.io.readers.hdf5 import expression_layers
from dimred.io.reading import about, read_dataset
from dimred.numerics.arrays import is_sparse
from dimred.preprocessing.blocks import Rows
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.encoding import with_indicators, with_ordered
from dimred.preprocessing.log import Log
from dimred.preprocessing.prepare import prepared_rows
from dimred.preprocessing.recipe import Preparation
from dimred.preprocessing.scale import scale_of
from dimred.preprocessing.selection import condition_column, parse_condition, select_rows
from dimred.preprocessing.settings import DatasetSpec

_MANY_FEATURES = 100
"""Among more counts than this, such as genes or taxa, files commonly leave out those never seen."""
_LEAST_OVERLAP = 0.25
"""If less of the shorter list of names is in the other, the names are of different kinds."""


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
    raw = _read(replace(spec, max_missing=None), steps, numeric)
    with about(path):
        raw = as_metadata(raw, spec.encoded, "encoding the answers")
        raw = _by_name(raw, numeric, steps) if steps.named and raw.named else _by_position(raw, numeric)
        _check_scale(raw, steps)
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


def _read(spec: DatasetSpec, steps: Preparation, wanted: tuple[str, ...]) -> Raw:
    """The new file need not keep its counts in the same layer, or its samples on the same axis."""
    notes = []
    if steps.takes_counts and spec.file_format == "h5ad" and not spec.obsm:
        found = expression_layers(spec.paths[0])
        counted = [name for name, layer in found.items() if layer.holds == "counts"]
        if (own := spec.layer or "X") not in counted and counted and own in ("X", "raw", "counts", *found):
            spec = replace(spec, layer=counted[0])
            notes.append(f"The counts were read from {counted[0]}.")
    features, known = wanted if steps.named else None, set(wanted)
    raw = read_dataset(spec, features=features, strict=False)
    if steps.named and raw.ids is not None and known.isdisjoint(raw.names) and known.intersection(raw.ids):
        raw = read_dataset(replace(spec, transpose=not raw.is_transposed), features=features, strict=False)
        notes.append(
            f"The file has the features in its {'rows' if raw.is_transposed else 'columns'}, and was read so."
        )
    return raw.noting(*notes)


def _by_name(raw: Raw, wanted: tuple[str, ...], steps: Preparation) -> Raw:
    """Zeros stand in for columns that nothing needs, and for counts that the file leaves out."""
    position, needed = {name: j for j, name in enumerate(raw.names)}, set(steps.needed)
    unknown = [name for name in wanted if name not in position]
    if absent := [name for name in unknown if name in needed]:
        problem = f"{count(len(absent), 'column')} of the run not found"
        mostly_zero = steps.scale is not None and steps.scale.zeros > 0.5
        if len(wanted) <= _MANY_FEATURES or not (steps.takes_counts or mostly_zero):
            hint = suggest(absent[0], sorted({*position, *raw.metadata}.difference(wanted)))
            remedy = hint if hint.endswith("?") else "Add or rename them."
            raise UserError(f"{problem}: {listing(absent)}. {remedy}")
        if (shared := len(wanted) - len(unknown)) < _LEAST_OVERLAP * min(len(wanted), len(position)):
            raise UserError(
                f"it shares {count(shared, 'feature')} with the run. Its names are like "
                f"{listing(raw.names, 3)}, and the run's like {listing(absent, 3)}. "
                "Give it the same kind of names."
            )
        raw = raw.noting(
            f"{problem}, and taken as 0: {listing(absent)}. That is right if they were left out for "
            "being 0, and wrong if they were not measured."
        )
    if unknown:
        raw = _with_zeros(raw, unknown)
        position = {name: j for j, name in enumerate(raw.names)}
    return raw if tuple(raw.names) == wanted else raw.take_columns([position[name] for name in wanted])


def _with_zeros(raw: Raw, names: list[str]) -> Raw:
    X, shape = raw.X, (raw.X.shape[0], raw.X.shape[1] + len(names))
    if is_sparse(X):
        X = type(X)((X.data, X.indices, X.indptr), shape=shape)
    else:
        X = np.pad(X, ((0, 0), (0, len(names))))
    return replace(raw, X=X, columns=[*raw.names, *names])


def _check_scale(raw: Raw, steps: Preparation) -> None:
    if steps.scale is None or not raw.X.shape[0]:
        return
    old, new = steps.scale, scale_of(Rows.all(raw.X))
    if steps.takes_counts and not new.whole:
        raise UserError(
            "the run was fitted to counts, which it normalizes itself, but these values are not whole "
            "numbers of 0 or more. They seem to be normalized, logged or scaled already. Give the raw counts "
            "(in an .h5ad file, as X or as a layer called counts), and round counts that are estimates."
        )
    transformed = not old.whole and not steps.normalizes and len(steps.columns) > _MANY_FEATURES
    if transformed and new.whole and new.largest > max(2 * old.largest, 1):
        raise UserError(
            f"these are whole numbers up to {new.largest:,.0f}, but the run was fitted to fractions up to "
            f"about {old.largest:.3g}. Normalize and transform them as the run's file was, "
            "or fit the run to counts."
        )


def _by_position(raw: Raw, wanted: tuple[str, ...]) -> Raw:
    if raw.X.shape[1] != len(wanted):
        raise UserError(
            f"there are {count(raw.X.shape[1], 'feature')}, but the run has {len(wanted):,}. "
            "Without names on both sides, give the same columns in the same order."
        )
    return raw.noting("Columns were matched by position, because one side has no names.")
