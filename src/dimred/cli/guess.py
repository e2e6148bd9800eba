"""A first reading of a user's file: the keys that it seems to need, each with the reason."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.cli import hints, orientation
from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.io import doubts
from dimred.io.columns import check_names, with_label
from dimred.io.errors import NeedsKey, StrayCell
from dimred.io.raw import Content, Raw, text
from dimred.io.readers.hdf5 import expression_layers
from dimred.io.reading import Parsed, about, arrange, parse, title
from dimred.io.sheets import NOT_IN_SHEET
from dimred.numerics.arrays import is_sparse
from dimred.preprocessing.settings import DatasetSpec

_MAX_STRAY_COLUMNS = 10
_MAX_LISTED_SAMPLES = 50
_MAX_MISSING = 0.5
_MAX_DROPPED = 0.1
"""Where more than this share of the rows has missing values, filling them in loses less than dropping."""
_LABEL_ROLE = "colours the plots and feeds the label scores; never a feature"


@dataclass
class Guess:
    spec: DatasetSpec
    reasons: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def set(self, key: str, value: Any, reason: str) -> None:
        self.spec = replace(self.spec, **{key: value})
        self.reasons[key] = reason

    def add(self, key: str, values: list[Any], reason: str) -> None:
        """Extend a list, and its reasons."""
        present = getattr(self.spec, key) or ()
        if new := [value for value in values if value not in present]:
            reasons = filter(None, [self.reasons.get(key), f"{listing(new, 4)}: {reason}"])
            self.set(key, (*present, *new), "; ".join(reasons))


def guess_reading(
    path: Path, metadata: Path | None = None, label: str | None = None, kind: str | None = None
) -> tuple[Guess, Raw]:
    """The keys that read the file rightly, and the data as they read it. The file is parsed once."""
    guess = Guess(DatasetSpec(path=str(path)))
    labels = path.with_name(path.name.replace("images-idx3", "labels-idx1")) if path.name else path
    if metadata:
        guess.set("metadata", str(metadata), "the sample sheet")
    elif labels != path and labels.is_file():
        guess.set("metadata", str(labels), "the labels, in the order of the images")
    if label:
        guess.set("label", label, _LABEL_ROLE)
    if guess.spec.file_format == "h5ad" and kind in (None, "single-cell", "bulk-rna"):
        _guess_layer(guess, path)
    reading = _Reading(guess)
    holds = _guess_orientation(reading, kind)
    _guess_unlisted_samples(reading)
    if guess.spec.file_format in doubts.TABLES and not guess.spec.is_distance_matrix:
        holds = _guess_roles(reading) or holds
        _check_rows_and_values(reading)
    else:
        _guess_label(guess, reading.raw)
    _guess_missing(reading)
    raw = reading.raw
    with about(path):
        check_names(raw, guess.spec)
        doubts.refuse_doubts(raw, guess.spec)
    return guess, with_label(replace(raw, holds=holds or raw.holds), guess.spec)


def _guess_layer(guess: Guess, path: Path) -> None:
    """Start from the counts of all genes. Those of some genes would give wrong totals to normalize by."""
    found = expression_layers(path)
    if (X := found.get("X")) and X.holds == "counts":
        return
    # Variable genes cannot be chosen from scaled values, since all have the same variance.
    usable = ["counts", "normalized"] if not X or (X.holds == "scaled" and not X.is_subset) else ["counts"]
    for holds in usable:
        for name, layer in found.items():
            if layer.holds == holds and not layer.is_subset:
                instead = f"X is already {X.holds}" if X else "there is no X"
                guess.set("layer", name, f"the {holds}{' values' * (holds != 'counts')}, since {instead}")
                return


class _Reading:
    """The data as the keys guessed so far read it."""

    def __init__(self, guess: Guess) -> None:
        self.guess, self.parsed = guess, _parse(guess)
        self._last: tuple[DatasetSpec, Raw] | None = None

    @property
    def raw(self) -> Raw:
        spec = self.guess.spec
        keys = spec if spec.metadata else replace(spec, missing=None)  # which only a sheet's join reads
        if self._last is None or self._last[0] != keys:
            self._last = None  # so that two copies are never in memory
            self._last = keys, arrange(self.parsed, spec)
        return self._last[1]

    @property
    def raw_without_sheet(self) -> Raw:
        """A sheet can be joined only once the samples are known."""
        return arrange(replace(self.parsed, sheet=None), self.guess.spec) if self.parsed.sheet else self.raw


def _parse(guess: Guess) -> Parsed:
    """Parse the file, settling each fault that a key can settle.

    Text among numbers is a missing value, or describes samples, or gets its column excluded.
    """
    strays: list[StrayCell] = []
    while True:
        try:
            parsed = parse(guess.spec)
            features = arrange(replace(parsed, sheet=None), guess.spec).X.shape[1]  # judges late columns
        except NeedsKey as needed:
            if needed.key in guess.reasons or not str(needed).startswith(title(guess.spec)):
                raise  # the sample sheet's fault
            guess.set(needed.key, needed.value, needed.reason)
            if needed.key != "format":
                guess.warnings.append(f"Check `{needed.key}: {needed.value}`, a guess: {needed.reason}.")
        except StrayCell as stray:
            tried = guess.spec.missing_codes or ()
            if hints.MISSING_WORD.fullmatch(stray.cell) and stray.cell not in tried:
                guess.add("missing_codes", [stray.cell], "stands among numbers")
                continue
            if not strays and (transposed := _with_sample_rows(guess)):
                return transposed
            if len(strays) == _MAX_STRAY_COLUMNS or stray.column in guess.spec.exclude:
                raise
            strays.append(stray)
            guess.warnings.append(f"{stray.column} is excluded for now. {stray}")
            guess.add("exclude", [stray.column], "mixes numbers and text")
        else:
            if len(strays) > features:
                raise strays[0]
            return parsed


def _with_sample_rows(guess: Guess) -> Parsed | None:
    """Genes in rows, below rows of text that describe the samples."""
    spec = replace(guess.spec, transpose=True)
    with suppress(UserError):
        parsed = parse(spec)
        raw = arrange(replace(parsed, sheet=None), spec)
        is_labelled = any(pattern.fullmatch(name) for name in raw.metadata for pattern in hints.LABELS)
        if is_labelled or doubts.lists_features(next(iter(raw.ignored), ""), text(raw.names)):
            guess.set("transpose", True, "the rows are features, and rows of text describe the samples")
            return parsed
    return None


def _guess_orientation(reading: _Reading, kind: str | None) -> Content | None:
    """Whether rows are features, or the table is a distance matrix. Returns what that says of the values."""
    guess, parsed = reading.guess, reading.parsed
    raw = reading.raw_without_sheet
    if kind == "distances" or (kind is None and doubts.is_distance_matrix(raw)):
        guess.set("distance", "precomputed", "the table holds the distances between the samples")
        return "distances"
    if doubts.is_distance_matrix(raw):
        guess.set("features", ("*",), f"it looks like a distance matrix, but the kind is {kind}")
    if raw.is_transposed or guess.spec.file_format not in doubts.TABLES:
        return raw.holds or (doubts.lists_features("", text(raw.names)) if raw.is_transposed else None)
    if axis := doubts.features_in_rows(raw):
        column, holds = axis
        if guess.spec.label in raw.metadata:
            guess.set("transpose", False, f"the label describes the rows, so the {holds} are the samples")
            return None
        guess.set("transpose", True, f"column {column} lists {holds}, so the other columns are the samples")
        if column in raw.names or column in reading.raw_without_sheet.ignored[1:]:
            guess.set("id", column, f"names the {holds}")
        return holds
    if bands := orientation.spectral_axis(raw):
        guess.set("transpose", True, f"the rows follow {bands}, so each column is a spectrum")
        guess.set("id", bands, "names the features")
        return "spectra"
    is_settled = raw.holds or guess.spec.label in raw.metadata
    if not is_settled and (reason := orientation.samples_in_columns(raw, parsed.sheet, kind)):
        guess.set("transpose", True, reason)
        if parsed.sheet is None:
            guess.warnings.append(f"Check `transpose: true`, a guess: {reason}.")
    return None


def _guess_unlisted_samples(reading: _Reading) -> None:
    guess, parsed = reading.guess, reading.parsed
    if parsed.sheet is None:
        return
    dropped = arrange(parsed, replace(guess.spec, missing="drop")).dropped
    if not dropped:
        return
    guess.warnings.append(
        f"{count(len(dropped), 'sample')} {NOT_IN_SHEET}, and left out: {listing(dropped)}."
    )
    if len(dropped) > _MAX_LISTED_SAMPLES:
        guess.set("missing", "drop", f"{count(len(dropped), 'sample')} {NOT_IN_SHEET}")
    else:
        guess.add("exclude_samples", list(dropped), NOT_IN_SHEET)


def _guess_roles(reading: _Reading) -> Content | None:
    """Take out of the features what is no measurement. Returns what the names say of the values."""
    guess, raw = reading.guess, reading.raw

    def take_as_label(names: list[str], reason: str) -> None:
        if names and not (guess.spec.label or raw.label):
            guess.set("label", names[0], f"{reason}; {_LABEL_ROLE}")
        guess.add("exclude", [name for name in names if name != guess.spec.label], reason)

    if column := doubts.id_column(raw):
        if len(np.unique(raw.X[:, 0])) == len(raw.X):
            guess.set("id", column, "whole numbers that never repeat, unlike the other columns")
        else:
            guess.add("exclude", [column], "looks like an id, though some repeat")
    if not guess.spec.label and (column := doubts.class_column(raw)):
        take_as_label([column], "a few whole numbers that repeat, like class codes")
    take_as_label(doubts.target_columns(raw), "named like a target")
    design, beside_spectrum = hints.design_columns(raw), hints.beside_spectrum(raw)
    take_as_label([name for name in beside_spectrum or () if name not in design], "beside the spectrum")
    _guess_label(guess, raw)

    if hints.instrument_channels(raw):
        return "cytometry"
    free = set(raw.names) - guess.spec.named_columns
    if raw.is_transposed:
        guess.add("exclude", orientation.feature_annotations(raw), "describes the features")
    elif len(free.difference(design)) >= 2:
        reason = "seems to describe the design, not the sample"
        guess.add("exclude", [name for name in design if name in free], reason)
        guess.add("exclude", hints.summary_columns(reading.raw), "sums up the other columns")
    return None if beside_spectrum is None else "spectra"


def _guess_label(guess: Guess, raw: Raw) -> None:
    if not guess.spec.label and (name := raw.label or hints.label_column(raw)):
        guess.set("label", name, _LABEL_ROLE)


def _check_rows_and_values(reading: _Reading) -> None:
    guess, raw = reading.guess, reading.raw
    if name := hints.total_row(raw):
        guess.add("exclude_samples", [name], "a total of the others")
    if measured := hints.numbers_with_units(raw):
        guess.warnings.append(
            f"{listing(measured)}: numbers with units are text. Remove the units to use them."
        )
    if name := hints.long_format_column(raw):
        guess.warnings.append(
            f"Column {name} seems to hold all values. Pivot the table, so that each variable has a column."
        )


def _guess_missing(reading: _Reading) -> None:
    guess = reading.guess
    if guess.spec.is_distance_matrix:
        return
    if doubts.may_have_codes(guess.spec) and (found := doubts.missing_codes(reading.raw)):
        reason = f"far from the other values of {listing(found, 4)}; [] if it is a measurement"
        if guess.spec.missing_codes or doubts.applies_everywhere(reading.raw, found):
            guess.add("missing_codes", sorted(set().union(*found.values())), reason)
        else:
            guess.set("missing_codes", found, reason)
    if hints.zeros_are_missing(reading.raw) and not isinstance(guess.spec.missing_codes, dict):
        guess.add("missing_codes", [0], "no intensity was measured")
    X = reading.raw.X
    values = X.data if is_sparse(X) else X
    if values.dtype.kind != "f" or np.isfinite(values.sum()):
        return
    if is_sparse(X):
        guess.set("missing", "drop", "some rows have missing values")
        return
    missing = ~np.isfinite(X)
    empty = missing.mean(axis=0) > _MAX_MISSING
    rows = missing[:, ~empty]
    many = rows.any(axis=1).mean() > _MAX_DROPPED
    if (empty.any() and not empty.all()) or (many and rows.mean(axis=1).max() > _MAX_MISSING):
        names = [name for name, is_empty in zip(reading.raw.names, empty, strict=True) if is_empty]
        reason = f"too little is known to fill in {listing(names, 4) or 'some samples'}"
        guess.set("max_missing", _MAX_MISSING, reason)
        missing = ~np.isfinite(reading.raw.X)
    incomplete = missing.any(axis=1)
    if incomplete.any() and not guess.spec.missing:
        is_wide = missing.shape[1] > len(missing)  # then a sample is worth more than a few of its values
        is_cheap = incomplete.mean() <= _MAX_DROPPED and not hints.thins_a_class(
            reading.raw, guess.spec.label, incomplete
        )
        remedy = "drop" if is_cheap and not is_wide else "median"
        found_in = f"{count(incomplete.sum(), 'row')} of {len(incomplete):,} with missing values"
        guess.set("missing", remedy, f"{found_in}; choose drop, mean or median")
