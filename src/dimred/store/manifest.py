"""The record that a finished task leaves, and by which its outputs are known to be whole."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dimred.common.files import write_atomically
from dimred.store.layout import CACHED, manifest_path, outputs

MANIFEST_FORMAT = 1
Manifest = dict[str, Any]


def install(draft: Path, root: Path, step: str, name: str, facts: dict[str, Any]) -> None:
    """Move a finished draft into place. The manifest goes first, so no output is ever without one."""
    place = f"{outputs(step, name)[0]}/" if step in CACHED else ""
    files = (file for file in sorted(draft.rglob("*")) if file.is_file())
    sizes = {place + file.relative_to(draft).as_posix(): file.stat().st_size for file in files}
    manifest = {"format": MANIFEST_FORMAT, "files": sizes} | facts
    if (embedding := draft / "embedding.npy").exists():
        with embedding.open("rb") as file:
            manifest["embedding"] = hashlib.file_digest(file, "sha256").hexdigest()
    for output in outputs(step, name):
        remove(root / output)
        (root / output).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(root / manifest_path(step, name), json.dumps(manifest, indent=1))
    for output in outputs(step, name):
        (draft if step in CACHED else draft / output).rename(root / output)


def read_manifest(root: Path, step: str, name: str) -> Manifest:
    """Empty if there is none."""
    try:
        # Plain strings: this runs for every task each time the Snakefile is parsed, and pathlib is slow.
        with open(f"{root}/{manifest_path(step, name)}", "rb") as file:  # noqa: PTH123
            return json.load(file)
    except (OSError, ValueError):
        return {}


def embeddings_digest(runs: Iterable[Manifest]) -> str:
    """Ties scores to the embeddings they describe: somebody else's method may not repeat itself."""
    return hashlib.sha256(" ".join(run.get("embedding", "") for run in runs).encode()).hexdigest()


def is_whole(manifest: Manifest, root: Path, step: str, name: str) -> bool:
    """Whether none of a finished task's files has since been deleted or cut short."""
    try:
        sizes = {file: os.stat(f"{root}/{file}").st_size for file in manifest["files"]}  # noqa: PTH116
    except OSError:
        return False
    present = (os.access(f"{root}/{output}", os.F_OK) for output in outputs(step, name))
    return sizes == manifest["files"] and all(present)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
