"""Digests of values and files, from which cache keys are made."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from dimred.common.files import read_json, write_atomically

_QUICK_BYTES = 1 << 20
_SETTLED_SECONDS = 2
"""A file changed more recently could change again within the resolution of its timestamps."""


def key_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def user_cache() -> Path:
    """The folder that Snakemake also uses for its cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def remembered(question: Any, answer: Callable[[], Any], is_current: Callable[[Any], bool] = bool) -> Any:
    """A slow answer, kept between Snakemake calls. Losing it costs only time."""
    path = user_cache() / "dimred" / key_of(question)
    with suppress(OSError, ValueError):
        if is_current(known := read_json(path)):
            return known
    found = answer()
    with suppress(OSError):
        write_atomically(path, json.dumps(found))
    return found


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def signature(path: Path) -> tuple[str, int, int, int, int]:
    """What any write to the file changes."""
    status = path.stat()
    return str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_digest(path: Path) -> str:
    """SHA-256 of a file. A large one is read again only when its signature changes."""
    status = path.stat()
    if status.st_size < _QUICK_BYTES or time.time() - status.st_ctime < _SETTLED_SECONDS:
        return sha256(path)
    return remembered(signature(path), lambda: sha256(path))


def versions(distributions: Iterable[str]) -> dict[str, str | None]:
    return {name: _version(name) for name in sorted(distributions)}


@cache
def _version(distribution: str) -> str | None:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return None
