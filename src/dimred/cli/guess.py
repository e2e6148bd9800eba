"""A first reading of a user's file: the keys it seems to need, each with the reason."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dimred.common.text import count
from dimred.io.raw import Raw
from dimred.io.reading import read_dataset
from dimred.io.tables.cells import is_number
from dimred.io.tables.roles import StrayCell
from dimred.numerics.arrays import is_sparse, is_whole
from dimred.preprocessing.selection import incomplete_rows
from dimred.preprocessing.settings import DatasetSpec

_LABEL = re.compile(
    r"labels?|class|target|group|species|diagnosis|condition|cluster|cell.?type", re.IGNORECASE
)
_DESIGN = re.compile(r"year|batch|plate|replicate|rep|run|fold|subject|patient|site", re.IGNORECASE)
_FEATURE_AXIS = re.compile(
    r"(gene|probe|transcript|feature|otu|asv|ensembl)s?[ _.]?(id|name|symbol)?", re.IGNORECASE
)
_MAX_CLASSES = 50
_MAX_STRAY_COLUMNS = 10
_MAX_DROPPED = 0.1
"""Where more than this share of the rows has gaps, filling them loses less than dropping the rows."""


@dataclass
class Guess:
    spec: DatasetSpec
    reasons: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def set(self, key: str, value: Any, reason: str) -> None:
        self.spec = replace(self.spec, **{key: value})
        self.reasons[key] = reason

    def exclude(self, name: str) -> None:
        self.set(
            "exclude", (*self.spec.exclude, name), "kept as metadata; remove a name to make it a feature"
        )


def guess_reading(
    path: Path, metadata: Path | None = None, label: str | None = None, kind: str | None = None
) -> tuple[Guess, Raw]:
    """The keys that read the file rightly, and the data as they read it."""
    guess = Guess(DatasetSpec(path=str(path)))
    labels = path.with_name(path.name.replace("images-idx3", "labels-idx1")) if path.name else path
    if labels != path and labels.is_file():
        guess.set("metadata", str(labels), "the labels, in the order of the images")
    raw = _read(guess)
    if _FEATURE_AXIS.fullmatch(raw.id_name) and guess.spec.file_format in ("text", "excel", "parquet"):
        guess.set("transpose", True, f"the rows are named by {raw.id_name}, so they seem to be the features")
        raw = _read(guess)
    before = guess.spec
    if metadata:
        guess.set("metadata", str(metadata), "the sample sheet")
    _guess_roles(guess, raw)
    if label:
        guess.set("label", label, "colours the plots and feeds the label scores; never a feature")
    if guess.spec != before:
        del raw  # so that two copies are never in memory
        raw = _read(guess)
    if gaps := int(incomplete_rows(raw.X).sum()):
        n = raw.X.shape[0]
        remedy = "drop" if gaps <= _MAX_DROPPED * n else "median"
        guess.set("missing", remedy, f"{count(gaps, 'row')} of {n:,} with missing values")
    return guess, raw


def _read(guess: Guess) -> Raw:
    """A column that mixes numbers and text is excluded, with a warning, so that the config runs."""
    while True:
        try:
            return read_dataset(guess.spec)
        except StrayCell as stray:
            if len(guess.warnings) == _MAX_STRAY_COLUMNS or guess.spec.transpose:
                raise
            guess.warnings.append(f"{stray.column} is excluded for now. {stray}")
            guess.exclude(stray.column)


def _guess_roles(guess: Guess, raw: Raw) -> None:
    def is_code(j: int) -> bool:
        return not is_sparse(raw.X) and raw.X.shape[1] > 2 and is_whole(raw.X[:, j])

    def has_classes(name: str) -> bool:
        """Text that repeats. Measurements with a detection limit, and names of replicates, are no classes."""
        kinds, n = set(raw.metadata[name].tolist()), raw.X.shape[0]
        is_text = raw.metadata[name].dtype == object and not any(map(is_number, kinds))
        return is_text and 2 <= len(kinds) <= min(_MAX_CLASSES, n / 2, 2 * n**0.5)

    labels = [
        *(name for name in raw.metadata if _LABEL.fullmatch(name)),
        *(name for j, name in enumerate(raw.names) if _LABEL.fullmatch(name) and is_code(j)),
        *filter(has_classes, raw.metadata),
    ]
    if label := raw.label or next(iter(labels), None):
        guess.set("label", label, "colours the plots and feeds the label scores; never a feature")
    for j, name in enumerate(raw.names):
        if name != label and (_DESIGN.fullmatch(name) or _LABEL.fullmatch(name)) and is_code(j):
            guess.exclude(name)
