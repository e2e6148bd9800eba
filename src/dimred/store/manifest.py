"""The list of the files that a job made. It shows that they are intact, and that they are ours to remove."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from dimred.common.errors import UserError
from dimred.common.files import write_atomically
from dimred.common.hashing import file_digest, key_of, sha256, signature
from dimred.common.records import json_text, load_json
from dimred.common.text import listing
from dimred.store.layout import PUBLISHED, folder_path, manifest_path

MANIFEST_FORMAT = 2
REQUEST_FORMAT = 1


@dataclass(frozen=True)
class Usage:
    threads: int
    seconds: float
    peak_mb: int
    cpu: str
    work_seconds: float | None = None
    """`seconds` less imports and compilation. Format 1 has none."""
    work_mb: int | None = None
    """`peak_mb` less what the process held before the work. Format 1 has none."""


@dataclass(frozen=True)
class Manifest:
    files: dict[str, int]
    """The size of each file, by its path in the results folder."""
    usage: Usage
    checksums: dict[str, str] = field(default_factory=dict)
    """Format 1 has none."""
    embeddings: str = ""
    """The digest of the embeddings that the job read: somebody else's method may not repeat itself."""
    sources: dict[str, str] = field(default_factory=dict)
    """The digests of the user's modules that the job loaded. Keys cannot follow a computed import."""


def read_manifest(root: Path, step: str, name: str) -> Manifest | None:
    try:
        return load_json(root / manifest_path(step, name), Manifest, MANIFEST_FORMAT)
    except (OSError, ValueError):
        return None


def embeddings_digest(fits: Iterable[Manifest | None]) -> str:
    checksums = (entry for fit in fits if fit for entry in fit.checksums.items())
    return key_of([checksum for path, checksum in checksums if path.endswith(".npy")])


def checksum(draft_file: Path) -> str:
    """Of a file that the job has finished writing."""
    return _checksum(signature(draft_file))


@lru_cache
def _checksum(signed: tuple[str, ...]) -> str:
    return sha256(Path(signed[0]))


def install(draft: Path, root: Path, step: str, name: str, about_job: Manifest) -> None:
    """Move a draft's files into place, and list them in the job's manifest. Other files there stay."""
    place = Path(folder_path(step, name))
    files = {(place / file.relative_to(draft)).as_posix(): file for file in sorted(draft.rglob("*"))}
    files = {path: file for path, file in files.items() if file.is_file()}
    earlier = read_manifest(root, step, name)
    ours = earlier.files.keys() if earlier else set()
    if step in PUBLISHED:
        refuse_to_replace(root / path for path in files.keys() - ours if not path.startswith("cache/"))
    _remove_files(root, ours - files.keys())
    sizes = {path: file.stat().st_size for path, file in files.items()}
    manifest = replace(
        about_job, files=sizes, checksums={path: checksum(file) for path, file in files.items()}
    )
    text = json_text(manifest, MANIFEST_FORMAT)
    # First, so that no file of ours is ever unlisted. Again at the end, so that a later write is noticed.
    write_atomically(root / manifest_path(step, name), text)
    for path, file in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        file.replace(root / path)
    write_atomically(root / manifest_path(step, name), text)


def refuse_to_replace(paths: Iterable[Path]) -> None:
    if foreign := list(map(str, filter(os.path.lexists, paths))):
        raise UserError(
            f"This run would replace what dimred has no record of making: {listing(foreign, 12)}. "
            "Move that away, or set `results` to another folder."
        )


def uninstall(root: Path, step: str, name: str) -> None:
    """Remove a result's files and the folders that this leaves empty."""
    if manifest := read_manifest(root, step, name):
        _remove_files(root, manifest.files)
    (root / manifest_path(step, name)).unlink(missing_ok=True)


def _remove_files(root: Path, paths: Iterable[str]) -> None:
    inside = [path for path in map(Path, paths) if not path.is_absolute() and ".." not in path.parts]
    for path in inside:
        (root / path).unlink(missing_ok=True)
    for folder in sorted({folder for path in inside for folder in path.parents[:-1]}, reverse=True):
        with suppress(OSError):
            (root / folder / ".snakemake_timestamp").unlink(missing_ok=True)
            (root / folder).rmdir()


def is_intact(manifest: Manifest | None, root: Path, step: str, name: str) -> bool:
    """Whether all files are as the job left them. Only those written to since are read."""
    if manifest is None:
        return False
    # Plain strings: this runs for every file each time the workflow starts, and pathlib is slow.
    try:
        installed = os.stat(f"{root}/{manifest_path(step, name)}").st_ctime_ns  # noqa: PTH116
        for path, size in manifest.files.items():
            status = os.stat(f"{root}/{path}")  # noqa: PTH116
            if status.st_size != size:
                return False
            if status.st_ctime_ns > installed and not _has_checksum(manifest, root, path):
                return False
    except OSError:
        return False
    return True


def is_there(root: Path, step: str, name: str) -> bool:
    return is_intact(read_manifest(root, step, name), root, step, name)


def _has_checksum(manifest: Manifest, root: Path, path: str) -> bool:
    return path not in manifest.checksums or file_digest(root / path) == manifest.checksums[path]


def checked(root: Path, step: str, name: str, file: str) -> Path:
    """The path of a result's file, which must have the checksum that it was made with."""
    manifest, path = read_manifest(root, step, name), f"{folder_path(step, name)}/{file}"
    if manifest and not _has_checksum(manifest, root, path):
        raise UserError(f"{root / path} was changed after dimred made it. `dimred run` makes it again.")
    return root / path
