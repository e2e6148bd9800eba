"""Recordings: an instant per row, a microphone per column."""

import re
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.raw import Raw, numbered
from dimred.io.readers.extras import needs_extra
from dimred.io.tables.table import Request

_STREAMED_BYTES = 0x7FFF0000
"""A program that writes to a pipe cannot know the length, and announces this much or more."""


def read_wav(path: Path, request: Request) -> Raw:
    with needs_extra("audio"):
        import soundfile

    with path.open("rb") as stream, soundfile.SoundFile(stream) as file:
        announced = re.search(
            r"^(?:data|  Riff size) : (\d+) \(should be (\d+)", file.extra_info, re.MULTILINE
        )
        if announced and int(announced[2]) < int(announced[1]) < _STREAMED_BYTES:
            raise ValueError("it is shorter than its header says")
        X, rate = file.read(always_2d=True), file.samplerate
    return Raw(X, numbered(X.shape[1], "channel"), sample_rate=rate)


def side_by_side(recordings: dict[Path, Raw]) -> Raw:
    """Simultaneous recordings as one. They are taken to start together, and end with the shortest."""
    rates = {raw.sample_rate for raw in recordings.values()}
    if len(rates) > 1:
        each = listing(f"{path.name} {raw.sample_rate} Hz" for path, raw in recordings.items())
        raise UserError(f"the sample rates differ ({each}). Resample the files to one rate.")
    lengths = [len(raw.X) for raw in recordings.values()]
    X = np.hstack([raw.X[: min(lengths)] for raw in recordings.values()])
    notes = [f"Channels, in order: {listing(path.name for path in recordings)}."]
    if min(lengths) < max(lengths):
        notes.append(f"Cut to the shortest file: {min(lengths):,} of up to {max(lengths):,} frames.")
    return Raw(X, numbered(X.shape[1], "channel"), sample_rate=rates.pop()).noting(*notes)
