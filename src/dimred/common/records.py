"""Frozen dataclasses as JSON or, where they hold arrays, as `.npz` files without pickle.

An `.npz` file holds one array per array field, named by its dotted path, and the tree of all other values
as JSON under `record`. pydantic checks what is read against the annotations, and builds only the classes
that they name. Field names are the format: renaming one needs a new version and a migration.
"""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zipfile import BadZipFile

import numpy as np

from dimred.common.errors import UserError, check_format
from dimred.common.files import read_json
from dimred.common.npz import read_npz, write_npz

T = TypeVar("T")

RECORD_FORMAT = 2
"""Format 2 has further fields, whose defaults give format 1 its meaning."""


def to_json(record: Any) -> Any:
    """Plain dicts, lists and scalars. NaN and infinity stay floats."""
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(record, fallback=lambda array: array.tolist())


def from_json(kind: type[T], value: Any, where: object = "A stored record") -> T:
    """A `kind` from plain values. A missing field takes its default, and unknown keys are ignored."""
    from pydantic import ValidationError

    try:
        return _adapter(cast(Any, kind)).validate_python((value,))[0]
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"][1:])) or "contents"
        raise _damaged(where, f"{field}: {problem['msg']}") from None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    # pydantic takes a config only for a type that cannot have its own, hence the tuple.
    return TypeAdapter(tuple[kind], config={"arbitrary_types_allowed": True})


def json_text(record: Any, version: int) -> str:
    return json.dumps({"format": version} | to_json(record), indent=1, ensure_ascii=False) + "\n"


def save_json(path: Path, record: Any, version: int) -> None:
    path.write_text(json_text(record, version), encoding="utf-8")


def load_json(path: Path, kind: type[T], version: int) -> T:
    """Read a file of this format version or an earlier one."""
    value = read_json(path)
    check_format(value["format"], version, path)
    return from_json(kind, value, path)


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
    write_npz(path, {"record": np.frombuffer(tree.encode(), np.uint8)} | arrays)


def load_record(path: Path, kind: type[T]) -> T:
    try:
        arrays = read_npz(path)
    except (BadZipFile, EOFError, ValueError) as error:
        raise _damaged(path, error) from None

    def unpack(node: Any) -> Any:
        match node:
            case list():
                return tuple(map(unpack, node))
            case {"array": name}:
                return arrays[name]
            case {"dict": parts} | {"fields": parts}:
                return {name: unpack(part) for name, part in parts.items()}
        return node

    tree = json.loads(arrays["record"].tobytes())
    check_format(tree["format"], RECORD_FORMAT, path)
    value = unpack(tree["value"])
    return from_json(kind, value, path) if value is not None else cast(T, None)


def _damaged(where: object, cause: object) -> UserError:
    return UserError(f"{where} is damaged ({cause}). Delete it and run again.")


def _join(name: str, part: object) -> str:
    return f"{name}.{part}" if name else str(part)
