"""Tell a running workflow from a killed one. Snakemake's own lock outlives its process; this one cannot."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from dimred.common.files import SCRATCH

_FILE = SCRATCH / "running"


def hold() -> None:
    """Mark this process as running until it ends."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # some cluster file systems have no locks
        fcntl.flock(os.open(_FILE, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_SH)


def is_locked(directory: Path) -> bool:
    return any((directory / SCRATCH.parent).glob("locks/*"))


def is_abandoned(directory: Path) -> bool:
    """Whether Snakemake's lock is certainly that of a process which has ended."""
    try:
        with (directory / _FILE).open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return is_locked(directory)
    except OSError:
        return False
