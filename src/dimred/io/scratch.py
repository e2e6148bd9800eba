"""Temporary copies of users' files, in a form that is easier to read."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZipFile

from dimred.common.errors import UserError

MAX_EXPANSION, ALWAYS_UNPACKED_BYTES = 250, 128_000_000
"""Tables shrink by a factor of 3 to 100. A file that grows by much more can fill the disk and the memory."""
_BLOCK_BYTES = 1 << 20
_OFFICE_OR_NUMPY = re.compile(r"\[Content_Types\]\.xml|mimetype|.*\.npy|.*data\.pkl")


@contextmanager
def scratch_file() -> Iterator[Path]:
    with TemporaryDirectory(prefix="dimred-") as folder:
        yield Path(folder, "copy")


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself, or a plain copy if its first bytes show that it is compressed."""
    with path.open("rb") as packed:
        start = packed.read(10)
        packed.seek(0)
        opener = next((opener for magic, opener in _OPENERS.items() if re.match(magic, start)), None)
        source = _only_member(packed, path) if start.startswith(b"PK\x03\x04") else opener and opener(packed)
        if source is None:
            yield path
            return
        with source, scratch_file() as copy:
            with copy.open("wb") as target:
                while block := source.read(_BLOCK_BYTES):
                    check_expansion(packed.tell(), target.tell() + len(block))
                    target.write(block)
            yield copy


def check_expansion(packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes):
        raise UserError(
            f"it unpacks to more than {ALWAYS_UNPACKED_BYTES // 10**6} MB and {MAX_EXPANSION} times its "
            "size, which is the limit for compressed files. If you trust it, unpack it yourself."
        )


def _only_member(packed: IO[bytes], path: Path) -> IO[bytes] | None:
    """None for the formats that are zip archives themselves."""
    archive = ZipFile(packed)
    files = (entry.filename for entry in archive.infolist() if not entry.is_dir())
    names = [name for name in files if not PurePosixPath(name).name.startswith(".")]
    if path.suffix.lower() == ".qza":  # QIIME 2 keeps its provenance beside the data
        names = [name for name in names if name.split("/")[1:2] == ["data"]]
    if path.suffix.lower() != ".zip" and any(map(_OFFICE_OR_NUMPY.fullmatch, names)):
        return None
    if len(names) != 1:
        raise UserError(f"this archive holds {len(names)} files. Unpack it and name the one to read.")
    return archive.open(names[0])


def _open_zstandard(packed: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.input_stream(packed, compression="zstd")


_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstandard,
}
