"""Apply the keys that name columns, samples and missing values, whatever the format."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import count
from dimred.io.raw import Raw, as_column, as_words
from dimred.io.source import Source
from dimred.io.tables.table import EXCLUDED, matches
from dimred.numerics.arrays import Array, dense, is_sparse, is_whole

_MAX_EMPTY_KEPT = 100
"""More mostly empty features than this would swamp the metadata."""


def with_roles(raw: Raw, spec: Source) -> Raw:
    """Move the id, the label and the excluded columns out of the features."""
    named = spec.named_columns
    raw = _to_metadata(raw, {j: EXCLUDED for j, name in enumerate(raw.names) if name in named})
    if not spec.id or spec.id not in raw.metadata:
        return raw
    metadata, reasons = dict(raw.metadata), dict(raw.not_features)
    reasons.pop(spec.id, None)
    ids = as_words(metadata.pop(spec.id))
    return replace(raw, ids=ids, id_name=spec.id, metadata=metadata, not_features=reasons)


def as_metadata(raw: Raw, names: Collection[str], key: str) -> Raw:
    """Make sure that the columns which `key` names are metadata, even if they were read as features."""
    known = [*raw.metadata, *raw.names] if names else []
    if absent := [name for name in names if name not in known]:
        raise UserError(f"{key}: there is no column {absent[0]!r}. {suggest(absent[0], known)}")
    return _to_metadata(raw, {raw.names.index(name): EXCLUDED for name in names if name not in raw.metadata})


def _to_metadata(raw: Raw, reasons: dict[int, str]) -> Raw:
    if not reasons:
        return raw
    names, values = raw.names, dense(raw.X[:, list(reasons)]).T
    return replace(
        raw.take_columns([j for j in range(len(names)) if j not in reasons]),
        metadata=raw.metadata
        | {names[j]: as_column(column) for j, column in zip(reasons, values, strict=True)},
        not_features=raw.not_features | {names[j]: reason for j, reason in reasons.items()},
    )


def with_chosen_features(raw: Raw, spec: Source) -> Raw:
    """For data with too many features to keep the others as metadata, as a table's own columns are."""
    exact = set(spec.features)
    patterns = [each for each in spec.features if not set("*?[").isdisjoint(each)]
    chosen = [j for j, name in enumerate(raw.names) if name in exact or matches(name, patterns)]
    if not spec.features or len(chosen) == raw.X.shape[1]:
        return raw
    return raw.take_columns(chosen).noting(f"Kept {len(chosen):,} of {raw.X.shape[1]:,} features, as listed.")


def check_names(raw: Raw, spec: Source) -> None:
    """Every column and sample that the config names must exist."""
    present = {*raw.metadata} if raw.ids is None else {raw.id_name, *raw.metadata}
    known = {*raw.names, *spec.named_columns}

    def require(key: str, names: Iterable[str | None], among: Collection[str], what: str = "column") -> None:
        for name in filter(None, names):
            if name not in among:
                others = raw.sample_names if what == "sample" else [*raw.metadata, *raw.names]
                raise UserError(f"{key}: there is no {what} {name!r}. {suggest(name, others)}")

    require("id", [spec.id], present.union(raw.ignored))
    require("label", [spec.label], present)
    require("exclude", spec.exclude, present.union(raw.ignored))
    for pattern in spec.features:
        if pattern not in known and not any(matches(name, [pattern, f"{pattern}_1"]) for name in known):
            if pattern in present:
                raise UserError(f"features: the column {pattern!r} holds no numbers. Remove it.")
            hint = suggest(pattern, [*present, *known])
            raise UserError(f"features: no numeric column matches {pattern!r}. {hint}")
    if isinstance(spec.missing_codes, dict):
        require("missing_codes", spec.missing_codes, known | present)
    require("exclude_samples", spec.exclude_samples, raw.dropped, "sample")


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


def with_missing_codes(raw: Raw, spec: Source) -> Raw:
    """Numbers that stand for a missing value become NaN. Words that do were removed by the parser."""
    given = spec.missing_codes or ()
    per_column = given if isinstance(given, dict) else {}
    everywhere = [] if isinstance(given, dict) else [code for code in given if not isinstance(code, str)]
    if not (per_column or everywhere):
        return raw
    if is_sparse(raw.X):
        raise UserError("missing_codes applies only to dense data. Remove it.")
    X = raw.X.astype(raw.X.dtype if raw.X.dtype.kind == "f" else np.float64)

    def erase(values: Array, codes: Sequence[float]) -> None:
        for code in np.array(codes, values.dtype):
            np.copyto(values, np.nan, where=values == code)

    if everywhere:
        erase(X, everywhere)
    for j, name in enumerate(raw.names):
        if name in per_column:
            erase(X[:, j], per_column[name])
    metadata = {name: column.copy() for name, column in raw.metadata.items()}
    for name, column in metadata.items():
        if column.dtype != object:
            erase(column, per_column.get(name, everywhere))
    return replace(raw, X=X, metadata=metadata)


def without_mostly_missing(raw: Raw, limit: float | None) -> Raw:
    """Features go first, so that a sample is judged by the features that stay."""
    if limit is None or is_sparse(raw.X) or not raw.X.size:
        return raw
    reason, missing = f"more than {limit:.0%} missing", ~np.isfinite(raw.X)
    empty = missing.mean(axis=0) > limit
    if empty.all():
        raise UserError(f"every feature is {reason}. Raise max_missing.")
    if empty.sum() > _MAX_EMPTY_KEPT:
        raw = raw.take_columns(np.flatnonzero(~empty).tolist())
        raw = raw.noting(f"Dropped {count(empty.sum(), 'feature')} with {reason}.")
    else:
        raw = _to_metadata(raw, dict.fromkeys(np.flatnonzero(empty).tolist(), reason))
    return raw.without(missing[:, ~empty].mean(axis=1) > limit, f"with {reason}")


def without_excluded_samples(raw: Raw, spec: Source) -> Raw:
    if not spec.exclude_samples:
        return raw
    excluded, ids = set(spec.exclude_samples), raw.sample_names
    return raw.without(np.array([name in excluded for name in ids], bool), "named in exclude_samples")
