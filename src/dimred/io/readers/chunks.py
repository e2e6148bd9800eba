"""Read a long HDF5 vector on all threads. HDF5 itself reads and inflates one chunk after another."""

import os
import zlib
from typing import Any

import numpy as np

from dimred.numerics.arrays import Array
from dimred.numerics.parallel import map_blocks

TASK_BYTES = 1 << 22
"""A thread takes chunks of about this size at a time. A smaller vector is left to HDF5."""
_DEFLATE = 1
"""HDF5's number for the gzip filter."""


def read_vector(item: Any, dtype: Any = None) -> Array:
    """All of an h5py data set or an array. HDF5 converts to `dtype` as it reads, and clips what overflows."""
    if isinstance(item, np.ndarray):
        return item
    if dtype is not None and item.dtype != dtype:
        return item.astype(dtype)[...]
    if not (chunks := _plain_chunks(item)):
        return item[...]
    length, inflate = item.chunks[0], item.compression is not None
    vector = np.empty(len(chunks) * length, item.dtype)  # the last chunk is stored whole
    descriptor = item.file.id.get_vfd_handle()

    def read(part: slice) -> None:
        for chunk in chunks[part]:
            target = vector[chunk.chunk_offset[0] :][:length].data.cast("B")
            if inflate:  # the limit keeps a damaged chunk from asking for any amount of memory
                packed = os.pread(descriptor, chunk.size, chunk.byte_offset)
                target[:] = zlib.decompressobj().decompress(packed, len(target) + 1)
            elif os.preadv(descriptor, [target], chunk.byte_offset) != len(target):
                raise ValueError("it ends in the middle of its values")

    map_blocks(read, len(chunks), 1 + TASK_BYTES // (length * item.dtype.itemsize))
    return vector[: len(item)]


def _plain_chunks(item: Any) -> list[Any]:
    """The chunks of a long vector, if all are there and hold native numbers, as they are or gzipped."""
    if item.ndim != 1 or not item.chunks or item.nbytes < TASK_BYTES or not hasattr(item.id, "chunk_iter"):
        return []
    if item.dtype.kind not in "iuf" or not item.dtype.isnative or item.file.userblock_size:
        return []
    creation = item.id.get_create_plist()
    if [creation.get_filter(place)[0] for place in range(creation.get_nfilters())] not in ([], [_DEFLATE]):
        return []
    chunks: list[Any] = []
    item.id.chunk_iter(chunks.append)
    starts = sorted(chunk.chunk_offset[0] for chunk in chunks if not chunk.filter_mask)
    return chunks if starts == list(range(0, len(item), item.chunks[0])) else []
