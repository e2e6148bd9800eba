"""The folder of a prepared data set. Every job loads one, so X is memory-mapped."""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from dimred.common.errors import check_format
from dimred.common.files import read_json, write_json
from dimred.common.records import load_record, save_record
from dimred.numerics.arrays import Array, is_sparse
from dimred.preprocessing.dataset import Prepared, to_codes
from dimred.preprocessing.recipe import Preparation

DATA_FORMAT = 2
"""Version 2 has more steps of preparation, has dropped and held-out samples, and keeps the values apart."""
ALL_FEATURES = "all_features"
"""A folder in that of a data set, with the same rows before features were selected. No fit reads it."""
_CSR_PARTS = ("data", "indices", "indptr")
_PLAIN_FIELDS = ("id_name", "label", "sample_rate", "reading", "batch")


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
    if prepared.dropped:
        reasons = np.array(list(prepared.dropped.values()), object)
        save_record(folder / "dropped.npz", [{"words": _encode(list(prepared.dropped))}, _pack(reasons)])
    if prepared.held_out:
        save_prepared(folder / "held_out", prepared.held_out)
    description = {
        "format": DATA_FORMAT,
        "samples": X.shape[0],
        "features": X.shape[1],
        "megabytes": sum(array.nbytes for array in parts.values()) / 1e6,
        "summary": prepared.summary,
        "steps": prepared.steps,
        "dropped": len(prepared.dropped),
        "held_out": len(prepared.held_out.ids) if prepared.held_out else 0,
        "metadata": list(prepared.metadata),
    }
    write_json(folder / "data.json", description | {name: getattr(prepared, name) for name in _PLAIN_FIELDS})


def move_values(folder: Path, values: Path) -> list[Path]:
    """Move what a fit reads out of a data set's folder, and list the moved files."""
    moved = []
    for file in sorted([*folder.rglob("X.*"), *folder.rglob("preparation.npz")]):
        (target := values / file.relative_to(folder)).parent.mkdir(exist_ok=True)
        moved.append(file.rename(target))
    description = read_json(folder / "data.json")
    write_json(values / "values.json", {key: description[key] for key in ("format", "samples", "features")})
    return moved


def point_to_values(folder: Path, relative_path: str) -> None:
    write_json(folder / "data.json", read_json(folder / "data.json") | {"values": relative_path})


def values_folder(folder: Path) -> Path:
    return Path(os.path.normpath(folder / read_json(folder / "data.json").get("values", ".")))


def load_shuffled(folder: Path, values: Path) -> Prepared:
    """A data set's annotations with the values of its shuffled control."""
    return replace(load_prepared(folder, values, held_out=False), sample_rate=None)


def load_prepared(folder: Path, values: Path | None = None, held_out: bool = True) -> Prepared:
    description = read_json(folder / "data.json")
    check_format(description["format"], DATA_FORMAT, folder)
    values = values or values_folder(folder)

    def mapped(name: str, place: Path = values) -> Array:
        return np.asarray(np.load(place / f"{name}.npy", mmap_mode="r"))

    preparation = load_record(values / "preparation.npz", Preparation)
    if preparation.sparse:
        from scipy.sparse import csr_array

        shape = (description["samples"], description["features"])
        X = csr_array(tuple(mapped(f"X.{part}") for part in _CSR_PARTS), shape=shape)
    else:
        X = mapped("X")
    ids, *columns = map(_unpack, load_record(folder / "columns.npz", tuple))
    dropped = load_record(folder / "dropped.npz", tuple) if description.get("dropped") else ()
    return Prepared(
        X=X,
        ids=ids,
        preparation=preparation,
        metadata=dict(zip(description["metadata"], columns, strict=True)),
        sources=mapped("sources", folder) if (folder / "sources.npy").exists() else None,
        summary=tuple(description["summary"]),
        steps=tuple(description.get("steps", ())),
        dropped=dict(zip(*map(_unpack, dropped), strict=True)),
        held_out=load_prepared(folder / "held_out", values / "held_out")
        if held_out and description.get("held_out")
        else None,
        **{name: description.get(name) for name in _PLAIN_FIELDS},
    )


def _pack(column: Array) -> dict[str, Array]:
    """Text is stored as its distinct values in JSON, and codes: a long cell costs only its own length."""
    if column.dtype != object:
        return {"numbers": column}
    cells = column.tolist()
    code_of = {word: code for code, word in enumerate(dict.fromkeys(cells))}
    return {"words": _encode(list(code_of)), "codes": to_codes(cells, code_of)}


def _encode(words: list[str]) -> Array:
    return np.frombuffer(json.dumps(words).encode(), np.uint8)


def _unpack(packed: dict[str, Array]) -> Array:
    if "numbers" in packed:
        return packed["numbers"]
    return np.array(json.loads(packed["words"].tobytes()), object)[packed.get("codes", ...)]
