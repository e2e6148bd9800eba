"""Bare arrays: NumPy's and MATLAB's files, Matrix Market and IDX. Nothing is unpickled."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import listing
from dimred.io.errors import NeedsKey
from dimred.io.raw import Raw, as_column, check_dense_size
from dimred.io.readers.extras import needs_extra
from dimred.io.readers.sparse import canonical, checked, compressed, matrix_market
from dimred.io.tables.table import Request
from dimred.numerics.arrays import dense, is_sparse

Shape = tuple[int, ...]

_LABELS = re.compile(r"(.*[./])?(labels?|class(es)?|targets?|gnd|y)", re.IGNORECASE)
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
    """SciPy's sparse matrix, or named arrays."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        assert archive.zip
        shapes = {name.removesuffix(".npy"): _npy_shape(archive.zip, name) for name in archive.zip.namelist()}
        if not {"format", "shape", "data"} <= set(archive):
            return from_arrays(shapes, archive.__getitem__, request)
        layout = archive["format"].astype(str).item()
        if layout in ("csr", "csc"):
            parts = {name: archive[name] for name in ("data", "indices", "indptr")}
            return from_array(compressed(layout == "csr", parts, archive["shape"]))
    from scipy.sparse import load_npz

    return from_array(checked(load_npz(path)))


def _npy_shape(archive: Any, name: str) -> Shape:
    """NumPy reserves what a header declares before it reads a value, so the header is checked first."""
    with archive.open(name) as file:
        npy = np.lib.format
        read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read(file)
    _check_size(shape)
    if not dtype.hasobject and math.prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
        raise ValueError(f"{name} announces {math.prod(shape):,} values and is too small to hold them")
    return shape


def read_mat(path: Path, request: Request) -> Raw:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import matfile_version

    if matfile_version(path, appendmat=False)[0] == 2:  # version 7.3 is HDF5, with the axes reversed
        with needs_extra("h5ad"):
            import h5py
        with h5py.File(path) as file:
            items = {name: item for name, item in file.items() if isinstance(item, h5py.Dataset)}
            shapes = {name: item.shape[::-1] for name, item in items.items() if item.dtype.kind in "biuf"}
            return from_arrays(shapes, lambda name: items[name][()].T, request)

    def load(name: str) -> Any:
        options = {"appendmat": False, "simplify_cells": True, "spmatrix": False}
        item = fields[name] if name in fields else loadmat(path, variable_names=[name], **options)[name]
        return checked(item) if is_sparse(item) else item if isinstance(item, dict) else np.asarray(item)

    found, fields = whosmat(path, appendmat=False), dict[str, Any]()
    for name in (name for name, shape, kind in found if kind == "struct" and shape == (1, 1)):
        fields |= {f"{name}.{key}": item for key, item in load(name).items() if hasattr(item, "shape")}
    shapes = {name: shape for name, shape, kind in found if kind not in ("struct", "object", "function")}
    sparse = [name for name, _, kind in found if kind == "sparse"]
    shapes |= {name: item.shape for name, item in fields.items()}
    return from_arrays(shapes, load, request, [*sparse, *fields])


def from_arrays(
    shapes: Mapping[str, Shape], load: Callable[[str], Any], request: Request, sparse: Collection[str] = ()
) -> Raw:
    """One of a file's named arrays, with each vector that has an entry per sample as metadata."""
    matrices = [name for name, shape in shapes.items() if sum(side > 1 for side in shape) > 1]
    matrices = matrices or [name for name, shape in shapes.items() if len(shape) > 1]
    name = choose_array({name: math.prod(shapes[name]) for name in matrices}, shapes, request)
    if name not in sparse:
        _check_size(shapes[name])
    raw = from_array(load(name))
    labels = {math.prod(shape): key for key, shape in shapes.items() if _LABELS.fullmatch(key)}
    if request.spec.transpose:
        raw = raw.transposed()
    elif request.spec.transpose is None and raw.X.shape[0] not in labels and raw.X.shape[1] in labels:
        raw = raw.transposed().noting(
            f"The columns are the samples: {labels[raw.X.shape[1]]} describes them."
        )
    n = raw.X.shape[0]
    vectors = [key for key, shape in shapes.items() if key != name and n in shape and math.prod(shape) == n]
    metadata = {key: as_column(dense(load(key)).ravel()) for key in vectors}
    raw = raw.noting(f"Read the array {name}, of {listing(shapes)}.") if len(matrices) > 1 else raw
    return replace(raw, metadata=metadata)


def choose_array(sizes: Mapping[str, int], names: Collection[str], request: Request) -> str:
    """The array that `layer` names, or `X`, or the only matrix. `sizes` counts each matrix's values."""
    usual = ["X"] if "X" in sizes else list(sizes)
    name = request.spec.layer or (usual[0] if len(usual) == 1 else None)
    if name is None:
        found = f"There are: {listing(names, 20)}." if names else "No plain array or table was found."
        message = f"set layer to the array that holds the data. {found}"
        if not sizes:
            raise UserError(message)
        largest = max(sizes, key=sizes.__getitem__)
        raise NeedsKey(message, "layer", largest, f"the largest of {listing(sizes, 20)}")
    if name not in names:
        raise UserError(f"there is no array {name!r}. {suggest(name, names)}")
    return name


def _check_size(shape: Shape) -> None:
    check_dense_size(math.prod(shape[:1]), math.prod(shape[1:]), "Save a smaller or a sparse matrix.")


def read_mtx(path: Path, request: Request) -> Raw:
    return from_array(matrix_market(path))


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
    return Raw(canonical(array))
