"""This process's memory and processor."""

import os
import resource
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_at_reset = 0


def reset_peak() -> None:
    """Forget the peak of a worker's earlier jobs. Only Linux can."""
    global _at_reset
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
    _at_reset = peak_mb()


def added_mb() -> int:
    """The peak above what the process held at the last reset."""
    return max(1, peak_mb() - _at_reset)


def peak_mb() -> int:
    if sys.platform == "linux":  # there, getrusage starts from the peak of the process that spawned this one
        return round(int(_proc_entry("self/status", "VmHWM").split()[0]) * 1024 / 1e6)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


@cache
def processor() -> str:
    name = _proc_entry("cpuinfo", "model name") if sys.platform == "linux" else ""
    return f"{name} ({os.uname().machine})".strip()


def _proc_entry(file: str, key: str) -> str:
    with Path("/proc", file).open() as lines:
        return next((line.partition(":")[2].strip() for line in lines if line.startswith(key)), "")
