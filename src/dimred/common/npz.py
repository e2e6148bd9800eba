"""Ordinary `.npz` files whose large arrays are aligned, so that they can be memory-mapped."""

import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np

MAPPED_FROM = 2**23
"""Bytes. Smaller arrays are read, because each map keeps a file open."""
_ALIGNMENT = 64
_HEADER, _ZIP64_FIELD = 30, 20


def write_npz(path: Path, arrays: Mapping[str, Any]) -> None:
    """Equal arrays give equal bytes: the entries carry no date."""
    path.unlink(missing_ok=True)  # arrays mapped from the earlier file stay valid
    with path.open("wb") as file, ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            entry = ZipInfo(f"{name}.npy")
            padding = -(file.tell() + _HEADER + len(entry.filename) + 4 + _ZIP64_FIELD) % _ALIGNMENT
            entry.extra = struct.pack(f"<HH{padding}x", 0xD935, padding)  # the field that zipalign uses
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_npz(path: Path) -> dict[str, Any]:
    """Every array, with its checksum verified. Writing to one does not change the file."""
    with np.load(path, allow_pickle=False) as file:
        return {
            name: file[name] if (mapped := _mapped(path, file.zip, f"{name}.npy")) is None else mapped
            for name in file.files
        }


def _mapped(path: Path, archive: ZipFile, name: str) -> Any:
    entry = archive.getinfo(name)
    if entry.file_size < MAPPED_FROM:
        return None
    lengths = np.fromfile(path, "<u2", count=2, offset=entry.header_offset + _HEADER - 4)
    start = entry.header_offset + _HEADER + sum(lengths.tolist())
    if start % _ALIGNMENT:  # written by np.savez
        return None
    stored = np.memmap(path, mode="c", offset=start, shape=entry.file_size)
    if zlib.crc32(stored.data) != entry.CRC:
        raise BadZipFile(f"Bad CRC-32 for file {name!r}")
    with archive.open(entry) as member:
        np.lib.format.read_magic(member)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(member)
        return np.frombuffer(stored, dtype, offset=member.tell()).reshape(
            shape, order="F" if by_column else "C"
        )
