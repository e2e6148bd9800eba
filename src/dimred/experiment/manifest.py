"""The record that a finished task leaves, and by which its outputs are known to be whole."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from dimred.experiment.layout import manifest_path, outputs, write_atomically

MANIFEST_FORMAT = 1


def write_manifest(root: Path, step: str, name: str, key: str, usage: dict[str, Any]) -> None:
    paths = [root / output for output in outputs(step, name)]
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    sizes = {file.relative_to(root).as_posix(): file.stat().st_size for file in files}
    manifest = {"format": MANIFEST_FORMAT, "key": key, "files": sizes, "usage": usage}
    write_atomically(root / manifest_path(step, name), json.dumps(manifest, indent=1))


def read_manifest(root: Path, step: str, name: str) -> dict[str, Any] | None:
    try:
        # Plain strings: this runs for every task each time the Snakefile is parsed, and pathlib is slow.
        with open(f"{root}/{manifest_path(step, name)}", "rb") as file:  # noqa: PTH123
            return json.load(file)
    except (OSError, ValueError):
        return None


def is_whole(root: Path, step: str, name: str, key: str) -> bool:
    """Whether the task has finished, and none of its files has since been deleted or cut short."""
    manifest = read_manifest(root, step, name)
    if manifest is None or manifest["key"] != key:
        return False
    try:
        sizes = {file: os.stat(f"{root}/{file}").st_size for file in manifest["files"]}  # noqa: PTH116
    except OSError:
        return False
    return sizes == manifest["files"] and all(
        os.access(f"{root}/{out}", os.F_OK) for out in outputs(step, name)
    )


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
