"""From a user's file to the keys of its data set, with one reading and at most one preparation."""

from dataclasses import dataclass, replace
from pathlib import Path

from dimred.cli import hints
from dimred.cli.guess import Guess, guess_reading
from dimred.cli.kinds.answers import answer_columns
from dimred.cli.kinds.keys import BATCH, set_keys
from dimred.cli.kinds.recognize import Evidence, recognize
from dimred.common.errors import UserError
from dimred.io.raw import Raw
from dimred.preprocessing.blocks import stored
from dimred.preprocessing.encoding import as_metadata
from dimred.preprocessing.prepare import describe_raw, prepare_raw

_TRIED_VALUES = 3_000_000
"""Up to this many stored values, the keys are tried out, and the summary says what they did."""


@dataclass(frozen=True)
class Configured:
    kind: str
    guess: Guess
    summary: tuple[str, ...]
    samples: int
    features: int
    sound: bool
    batch: str | None
    """A column that the user may want to correct for."""


def configure(file: Path, kind: str | None, metadata: Path | None, label: str | None) -> Configured:
    guess, raw = guess_reading(file, metadata, label, kind)
    if raw.sample_rate and raw.X.shape[1] == 1:
        raise UserError(f"{file} has one channel. Give a folder with one WAV file per microphone.")
    seen = Evidence(raw)
    kind = kind or recognize(seen, guess.spec)
    if label is None:
        _reconsider_label(guess, raw, kind)
    excluded = guess.spec.exclude
    set_keys(kind, guess, seen)
    raw = as_metadata(replace(raw, label=guess.spec.label), guess.spec.exclude[len(excluded) :], "exclude")
    batch = next((name for name in raw.metadata if BATCH.fullmatch(name) and name != raw.label), None)

    if stored(raw.X).size <= _TRIED_VALUES:
        data = prepare_raw(raw, guess.spec, overwrite=True)
        summary, (n, d) = data.summary, data.X.shape
    else:
        summary, (n, d) = describe_raw(raw, guess.spec), raw.X.shape
    return Configured(kind, guess, summary, n, d, bool(raw.sample_rate), batch)


def _reconsider_label(guess: Guess, raw: Raw, kind: str) -> None:
    """Label scores would reward a map for showing a batch, and an answer is a feature."""
    label, answers = guess.spec.label, answer_columns(raw) if kind == "survey" else {}
    if label is None or any(pattern.fullmatch(label) for pattern in hints.LABELS):
        return
    if label not in answers and not BATCH.fullmatch(label):
        return
    reason = guess.reasons.pop("label")
    guess.spec = replace(guess.spec, label=None)
    if label not in answers and label in raw.not_features:  # it may be a number, which would become a feature
        guess.add("exclude", [label], "a batch")
    others = {
        name: raw.metadata[name] for name in raw.metadata if not (name in answers or BATCH.fullmatch(name))
    }
    if other := hints.label_column(replace(raw, metadata=others)):
        guess.set("label", other, reason)
