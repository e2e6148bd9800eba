"""From a user's file to the keys of its data set, with one reading and at most one preparation."""

from dataclasses import dataclass, replace
from pathlib import Path

from dimred.cli.guess import Guess, guess_reading
from dimred.cli.hints import BATCH
from dimred.cli.kinds.keys import set_keys
from dimred.cli.kinds.recognize import Evidence, recognize
from dimred.common.errors import UserError
from dimred.io.columns import with_label, with_roles
from dimred.preprocessing.blocks import stored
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
    set_keys(kind, guess, seen)
    raw = with_label(with_roles(raw, replace(guess.spec, id=None, ordered=None, categorical=())), guess.spec)
    batch = next((name for name in raw.metadata if BATCH.fullmatch(name) and name != raw.label), None)

    if stored(raw.X).size <= _TRIED_VALUES:
        data = prepare_raw(raw, guess.spec, overwrite=True)
        summary, (n, d) = data.summary, data.X.shape
    else:
        summary, (n, d) = describe_raw(raw, guess.spec), raw.X.shape
    return Configured(kind, guess, summary, n, d, bool(raw.sample_rate), batch)
