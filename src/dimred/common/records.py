"""Frozen dataclasses of arrays as `.npz` files, without pickle.

A file holds one array per array field, named by its dotted path, and the tree of all other values as
JSON under `record`. Field names are the format: renaming one needs a new version and a migration.
"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np

from dimred.common.errors import check_format
from dimred.common.parameters import alternatives

T = TypeVar("T")

RECORD_FORMAT = 1
RUN_FORMAT = 1
"""Of `run.json` and the files beside it."""


def save_record(path: Path, record: Any) -> None:
    """Store a dataclass whose fields are arrays, scalars, tuples, dicts or further dataclasses."""
    arrays: dict[str, Any] = {}

    def pack(value: Any, name: str) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name] = value
            return {"array": name}
        if is_dataclass(value):
            parts = {f.name: pack(getattr(value, f.name), _join(name, f.name)) for f in fields(value)}
            return {"class": type(value).__name__, "fields": parts}
        if isinstance(value, dict):
            return {"dict": {k: pack(v, _join(name, i)) for i, (k, v) in enumerate(value.items())}}
        if isinstance(value, tuple | list):
            return [pack(item, _join(name, i)) for i, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    tree = json.dumps({"format": RECORD_FORMAT, "value": pack(record, "")})
    np.savez(path, allow_pickle=False, record=np.frombuffer(tree.encode(), np.uint8), **arrays)


def load_record(path: Path, kind: type[T]) -> T:
    """Read a record. Only the classes that `kind`'s annotations name are ever built."""
    with np.load(path, allow_pickle=False) as arrays:

        def unpack(node: Any, hint: Any) -> Any:
            inner = [part for option in alternatives(hint) for part in getattr(option, "__args__", ())]
            if isinstance(node, list):
                return tuple(unpack(item, inner[0] if inner else Any) for item in node)
            if not isinstance(node, dict):
                return node
            if "array" in node:
                return arrays[node["array"]]
            if "dict" in node:
                return {k: unpack(v, inner[-1] if inner else Any) for k, v in node["dict"].items()}
            cls = next(
                option for option in alternatives(hint) if isinstance(option, type) and is_dataclass(option)
            )
            hints = get_type_hints(cls)
            return cls(**{name: unpack(part, hints[name]) for name, part in node["fields"].items()})

        tree = json.loads(arrays["record"].tobytes())
        check_format(tree["format"], RECORD_FORMAT, path)
        return unpack(tree["value"], kind)


def _join(name: str, part: object) -> str:
    return f"{name}.{part}" if name else str(part)
