"""What makes a result the same result: its inputs' contents, its settings, its code and its libraries.

A digest of all these is part of the result's path. So a result that exists is current, whatever the
clocks say and whether or not Snakemake's own records were kept.
"""

import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from dimred.common.files import SCRATCH, read_json, write_atomically

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(
    r"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.+)|import ([\w.]+)(?: as \w+)?[ \t]*(?:#.*)?$)", re.M
)
_REGISTRIES = {"dimred", "dimred.methods"}
"""They only list other modules. Leaving them out means that adding a method refits no other."""
_DISTRIBUTIONS = {"sklearn": ["scikit-learn"], "numba": ["numba", "llvmlite"], "PIL": ["pillow"]}
_ASSETS = {".html", ".jinja", ".j2", ".js", ".css", ".mplstyle", ".yaml", ".json", ".tex", ".md"}
_QUICK_BYTES = 1 << 20
_SETTLED_SECONDS = 2
"""A file changed more recently could change again within the resolution of its timestamps."""


def key_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def remembered(question: Any, answer: Callable[[], Any], is_current: Callable[[Any], bool] = bool) -> Any:
    """A slow answer, kept between Snakemake calls. Losing it costs only time."""
    path = SCRATCH / "memo" / key_of(question)
    with suppress(OSError, ValueError):
        if is_current(known := read_json(path)):
            return known
    found = answer()
    write_atomically(path, json.dumps(found))
    return found


def file_digest(path: Path) -> str:
    """SHA-256 of a file. A large one is read again only when its status changes, which any write causes."""

    def read() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    status = path.stat()
    if status.st_size < _QUICK_BYTES or time.time() - status.st_ctime < _SETTLED_SECONDS:
        return read()
    signature = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return remembered([os.fspath(path.resolve()), *signature], read)


def versions(distributions: Iterable[str]) -> dict[str, str | None]:
    return {name: _version(name) for name in sorted(distributions)}


@cache
def _version(distribution: str) -> str | None:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return None


@cache
def code_identity(module: str, without: tuple[str, ...] = ()) -> dict[str, Any]:
    """A digest of the source that `module` can reach by imports, and the versions of the libraries.

    `without` has the beginnings of modules' names that are known not to run.
    """
    digests, libraries, waiting = {}, set(), [module]
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name.startswith(without):
            continue
        if package != "dimred":
            if package not in sys.stdlib_module_names:
                libraries.update(_DISTRIBUTIONS.get(package, [package]))
        elif name not in digests and name not in _REGISTRIES and (found := _read_module(name)):
            digests[name], imported = found
            waiting += [*imported, name.rpartition(".")[0]]
    return {"code": key_of(digests), "libraries": versions(libraries)}


@cache
def _read_module(name: str) -> tuple[str, list[str]] | None:
    """One module's digest and what it may import. A package counts with its templates and styles."""
    path = _PACKAGE.joinpath(*name.split(".")[1:])
    if path.is_dir():
        source = path / "__init__.py"
        assets = sorted(each for each in path.rglob("[!.]*.*") if each.suffix in _ASSETS)
    else:
        source, assets = path.with_suffix(".py"), []
    # Compare the case too: where the file system ignores it, the class `Graph` would pass for graph.py.
    if not source.is_file() or not name.islower():
        return None
    text = source.read_text(encoding="utf-8")
    return key_of([text, *map(file_digest, assets)]), imports_in(text)


def imports_in(source: str) -> list[str]:
    """The modules that source code may import, also inside functions. Some of the names are no modules."""
    imported = []
    for parent, members, whole in _IMPORT.findall(source):
        imported += [whole or parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    return imported
