"""Temporary copies of users' files, in a form that is easier to read."""

import bz2
import gzip
import lzma
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZipFile

from dimred.common.errors import UserError
from dimred.io.formats import is_compressed


@contextmanager
def scratch_file() -> Iterator[Path]:
    with TemporaryDirectory(prefix="dimred-") as folder:
        yield Path(folder, "copy")


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself, or a plain copy if it is compressed."""
    if path.is_dir() or not is_compressed(path):
        yield path
        return
    with scratch_file() as copy:
        with _OPENERS[path.suffix.lower()](path) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target, 1 << 20)
        yield copy


def _open_zip(path: Path) -> IO[bytes]:
    with ZipFile(path) as archive:
        files = (entry.filename for entry in archive.infolist() if not entry.is_dir())
        names = [name for name in files if not PurePosixPath(name).name.startswith(".")]
        if len(names) != 1:
            raise UserError(f"this archive holds {len(names)} files. Unpack it and name the one to read.")
        return archive.open(names[0])


def _open_zstandard(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(str(path), compression="zstd")


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstandard,
    ".zip": _open_zip,
}
