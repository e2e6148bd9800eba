"""What an HDF5 file says about its matrices, without reading them whole. Planning imports this."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from dimred.io.source import Source

LEAST_BYTES = 30_000_000
"""For a smaller file, a guess at the memory is close enough, and planning need not import h5py."""


class Declared(NamedTuple):
    samples: int
    features: int
    bytes: int
    """Of the matrix in memory."""
    copied: bool
    """Whether its layout, or features that are no genes, may make the reader copy it."""


def members(item: Any) -> dict[str, Any]:
    """Of an AnnData group. Before version 0.7, what is now a group was one array of records."""
    if item is None:
        return {}
    return dict(item.items()) if hasattr(item, "items") else {name: item[name] for name in item.dtype.names}


def layers(file: Any) -> dict[str, Any]:
    """An AnnData file's matrices, by the name that the key `layer` gives them."""
    found = {"X": file.get("X"), "raw": file.get("raw/X", file.get("raw.X"))} | members(file.get("layers"))
    return {name: item for name, item in found.items() if item is not None and getattr(item, "shape", True)}


def shape_of(item: Any) -> tuple[int, ...]:
    if hasattr(item, "shape"):
        return tuple(item.shape)
    return tuple(map(int, item.attrs.get("shape", item.attrs.get("h5sparse_shape", ()))))


def is_by_row(item: Any) -> bool:
    return "csr" in str(item.attrs.get("encoding-type", item.attrs.get("h5sparse_format")))


def declared_size(spec: Source) -> Declared | None:
    """Of the matrix that a large AnnData or Cell Ranger file will be read for. None if it is not known."""
    if spec.file_format not in ("h5ad", "h5") or not spec.paths:
        return None
    try:
        return _size(spec.paths[0], spec) if spec.paths[0].stat().st_size >= LEAST_BYTES else None
    except Exception:  # the job that reads the file says what is wrong with it
        return None


def _size(path: Path, spec: Source) -> Declared:
    import h5py

    with h5py.File(path, locking=False) as file:
        if "matrix/barcodes" in file:
            item, copied = file["matrix"], True
            features, samples = map(int, item["shape"])
        else:
            item = file["obsm"][spec.obsm] if spec.obsm else layers(file)[spec.layer or "X"]
            samples, features = shape_of(item)
            kinds = file.get("var/feature_types")
            copied = kinds is not None and len(members(kinds).get("categories", "ab")) > 1
            copied |= isinstance(item, h5py.Group) and not is_by_row(item)
        values, index = (item["data"], 4) if isinstance(item, h5py.Group) else (item, 0)
        stored = math.prod(values.shape)
        per_value = max(values.dtype.itemsize, 4) + index * (1 if stored < 2**31 else 2)
        return Declared(samples, features, stored * per_value, copied)
