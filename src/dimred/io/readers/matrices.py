"""Bare arrays: NumPy's files, Matrix Market and IDX. Nothing is unpickled."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dimred.common.errors import UserError, suggest
from dimred.common.text import listing
from dimred.io.raw import Raw, text
from dimred.io.tables.roles import Request
from dimred.numerics.arrays import Array, Data, is_sparse
from dimred.numerics.parallel import thread_count

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_npy(path: Path, request: Request) -> Raw:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        if "Python objects" not in str(error):
            raise
        raise UserError("it holds Python objects, which are never unpickled. Save floats or str.") from None
    return from_array(np.asarray(array))


def read_npz(path: Path, request: Request) -> Raw:
    """SciPy's sparse matrix; or one matrix, with each vector of its length as metadata."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if {"format", "shape", "data"} <= set(archive):
            from scipy.sparse import load_npz

            return from_array(load_npz(path))
        arrays = dict(archive)
    matrices = [name for name, array in arrays.items() if array.ndim > 1]
    name = request.spec.layer or ("X" if "X" in matrices else matrices[0] if len(matrices) == 1 else None)
    if name is None:
        raise UserError(f"set layer to the array that holds the data. There are: {listing(arrays)}.")
    if name not in arrays:
        raise UserError(f"there is no array {name!r}. {suggest(name, arrays)}")
    raw = from_array(arrays.pop(name))
    length = () if request.spec.transpose else (raw.X.shape[0],)
    return replace(
        raw, metadata={key: as_column(v) for key, v in arrays.items() if length and v.shape == length}
    )


def read_mtx(path: Path, request: Request) -> Raw:
    return from_array(matrix_market(path))


def matrix_market(path: Path) -> Data:
    from scipy.io import mminfo, mmread

    mminfo(path)  # loads the parser, whose threads can be limited only then
    with threadpool_limits(thread_count(), user_api="scipy"):
        return mmread(path, spmatrix=False)


def read_idx(path: Path, request: Request) -> Raw:
    """Two zero bytes, the type, the number of dimensions, their sizes, and the values; all big-endian."""
    with path.open("rb") as file:
        magic = file.read(4)
        if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in _IDX_TYPES:
            raise ValueError("it does not begin like one")
        shape = np.fromfile(file, ">u4", magic[3]).tolist()
        values = np.fromfile(file, _IDX_TYPES[magic[2]])
    if len(values) != math.prod(shape):
        raise ValueError(f"it announces {math.prod(shape):,} values and holds {len(values):,}")
    return from_array(values.reshape(shape))


def from_array(array: Any) -> Raw:
    """Each sample, such as an image, flattened into a row. A vector of text is a label without features."""
    if array.ndim == 1 and array.dtype.kind in "US":
        return Raw(np.empty((len(array), 0)), metadata={"label": as_column(array)}, label="label")
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise UserError(f"expected a matrix of real numbers, found {array.dtype} of shape {array.shape}.")
    if array.dtype == bool:
        array = array.astype(np.uint8)
    if not is_sparse(array):
        return Raw(array.reshape(len(array), math.prod(array.shape[1:])))
    from scipy.sparse import csr_array

    X = csr_array(array)
    X.check_format()
    X.sum_duplicates()
    X.eliminate_zeros()
    return Raw(X)


def as_column(vector: Array) -> Array:
    """Floats, or text for whatever they cannot hold."""
    kind = vector.dtype.kind
    if kind == "f" or (kind in "iu" and (np.abs(vector) < 2**53).all()):
        return vector.astype(np.float64)
    return text(vector.astype(str).tolist())
