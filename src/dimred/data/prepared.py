"""A data set as the methods see it, and its folder. Every job loads one, so X is memory-mapped."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dimred.arrays import Array, Data, Indices, Matrix, is_sparse
from dimred.data.preparation import Preparation
from dimred.errors import check_format
from dimred.export import read_json, write_json
from dimred.storage import load_record, save_record

DATA_FORMAT = 1
_NO_LABEL = dict.fromkeys(["", "NA", "N/A", "#N/A", "NaN", "nan"], -1)
_CSR_PARTS = ("data", "indices", "indptr")
_PLAIN_FIELDS = ("id_name", "label", "sample_rate", "reading")


class Classes(NamedTuple):
    codes: Indices
    """Per sample, an index into `names`; -1 where the label is missing."""
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Prepared:
    """Text columns, `ids` among them, are object arrays of `str`, in which "" is a missing value."""

    X: Data
    ids: Array
    id_name: str
    preparation: Preparation
    metadata: dict[str, Array] = field(default_factory=dict)
    """Columns that are no features, the label included: float64 or text."""
    label: str | None = None
    sources: Matrix | None = None
    sample_rate: int | None = None
    summary: tuple[str, ...] = ()
    """Lines of plain text, for the log and the report."""
    reading: dict[str, Any] = field(default_factory=dict)
    """The data set's keys that say how to read a file of new samples."""

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        columns, kept = self.preparation.columns, self.preparation.kept
        return columns if kept is None else tuple(columns[index] for index in kept)

    @property
    def uncentred(self) -> bool:
        """Whether standardizing had to stop at scaling, to keep large data sparse."""
        return self.preparation.factor is not None and self.preparation.mean is None

    @cached_property
    def classes(self) -> Classes | None:
        """The label's classes, in natural order. None without a label, or if it is a quantity."""
        if self.label is None or self.metadata[self.label].dtype != object:
            return None
        cells = self.metadata[self.label].tolist()
        names = tuple(sorted(set(cells).difference(_NO_LABEL), key=natural_order))
        return Classes(_codes(cells, {name: code for code, name in enumerate(names)} | _NO_LABEL), names)


def natural_order(text: str) -> tuple[str, str]:
    """A sort key under which "c2" comes before "c10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text


def save_prepared(folder: Path, prepared: Prepared) -> None:
    X = prepared.X
    folder.mkdir(parents=True, exist_ok=True)
    parts = {f"X.{part}": getattr(X, part) for part in _CSR_PARTS} if is_sparse(X) else {"X": X}
    for name, array in (parts | {"sources": prepared.sources}).items():
        if array is not None:
            np.save(folder / f"{name}.npy", array, allow_pickle=False)
    save_record(folder / "preparation.npz", prepared.preparation)
    save_record(
        folder / "columns.npz",
        [{"words": _encode(prepared.ids.tolist())}, *map(_pack, prepared.metadata.values())],
    )
    description = {
        "format": DATA_FORMAT,
        "samples": X.shape[0],
        "features": X.shape[1],
        "megabytes": sum(array.nbytes for array in parts.values()) / 1e6,
        "summary": prepared.summary,
        "metadata": list(prepared.metadata),
    }
    write_json(folder / "data.json", description | {name: getattr(prepared, name) for name in _PLAIN_FIELDS})


def load_prepared(folder: Path) -> Prepared:
    description = read_json(folder / "data.json")
    check_format(description["format"], DATA_FORMAT, folder)

    def mapped(name: str) -> Array:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

    preparation = load_record(folder / "preparation.npz", Preparation)
    if preparation.sparse:
        from scipy.sparse import csr_array

        shape = (description["samples"], description["features"])
        X = csr_array(tuple(mapped(f"X.{part}") for part in _CSR_PARTS), shape=shape)
    else:
        X = mapped("X")
    ids, *columns = map(_unpack, load_record(folder / "columns.npz", tuple))
    return Prepared(
        X=X,
        ids=ids,
        preparation=preparation,
        metadata=dict(zip(description["metadata"], columns, strict=True)),
        sources=mapped("sources") if (folder / "sources.npy").exists() else None,
        summary=tuple(description["summary"]),
        **{name: description[name] for name in _PLAIN_FIELDS},
    )


def _codes(cells: list[str], code_of: dict[str, int]) -> Indices:
    return np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))


def _pack(column: Array) -> dict[str, Array]:
    """Text is stored as its distinct values in JSON, and codes: a long cell costs only its own length."""
    if column.dtype != object:
        return {"numbers": column}
    cells = column.tolist()
    code_of = {word: code for code, word in enumerate(dict.fromkeys(cells))}
    return {"words": _encode(list(code_of)), "codes": _codes(cells, code_of)}


def _encode(words: list[str]) -> Array:
    return np.frombuffer(json.dumps(words).encode(), np.uint8)


def _unpack(packed: dict[str, Array]) -> Array:
    if "numbers" in packed:
        return packed["numbers"]
    return np.array(json.loads(packed["words"].tobytes()), object)[packed.get("codes", ...)]
