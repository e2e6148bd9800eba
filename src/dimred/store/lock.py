"""Locks that end with their process, unlike Snakemake's own."""

import atexit
import fcntl
import os
import sys
from contextlib import suppress
from pathlib import Path

from dimred.common.files import SCRATCH
from dimred.store.layout import MANIFESTS

_RUNNING = SCRATCH / "running"
_held: set[Path] = set()


def _open(file: Path) -> int:
    file.parent.mkdir(parents=True, exist_ok=True)
    return os.open(file, os.O_RDWR | os.O_CREAT, 0o666)


def hold_results(root: Path, wait: bool = True) -> bool:
    """Become the only process that writes to a results folder, until this one ends."""
    file = (root / MANIFESTS / "lock").resolve()
    if file in _held:
        return True
    descriptor = _open(file)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if not wait:
            return False
        print(f"Another run is using {root}. Waiting for it to end...", file=sys.stderr, flush=True)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:  # some cluster file systems have no locks
        pass
    _held.add(file)
    return True


def mark_running() -> None:
    """Show that a workflow is running in the working directory. Only a killed one leaves the mark behind."""
    with suppress(OSError):
        fcntl.flock(_open(_RUNNING), fcntl.LOCK_SH)
        atexit.register(_RUNNING.absolute().unlink, missing_ok=True)


def is_abandoned(directory: Path) -> bool:
    """Whether Snakemake's lock is certainly that of a process which has ended."""
    try:
        with (directory / _RUNNING).open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return any((directory / SCRATCH.parent).glob("locks/*"))
    except OSError:
        return False
