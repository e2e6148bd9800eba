"""Parameters declared once, as fields of frozen dataclasses.

Validation, the config schema, the reference docs and the explorer's controls all read these
declarations. A field's annotation is its type: bool, int, float, str, None, a Literal, a tuple, a dict,
another such dataclass, or a union of them, tried from left to right. Checks that span several fields
go in `__post_init__` and raise `UserError`.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields, is_dataclass, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from dimred.common.errors import UserError, suggest

S = TypeVar("S")

REQUIRED: Any = MISSING
_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Parameter:
    """One declared parameter. Bounds hold for every number in its value."""

    default: Any
    meaning: str
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    when: Mapping[str, Any] = field(default_factory=dict)
    """It applies only when these other parameters have these values."""
    type: Any = Any

    @property
    def choices(self) -> tuple[Any, ...]:
        kinds = alternatives(self.type)
        return tuple(value for kind in kinds if get_origin(kind) is Literal for value in get_args(kind))

    @property
    def bounds(self) -> str:
        limits = {"at least": self.at_least, "above": self.above, "at most": self.at_most}
        return " and ".join(f"{word} {limit:,}" for word, limit in limits.items() if limit is not None)

    def admits(self, value: Any) -> bool:
        if isinstance(value, tuple):
            return all(map(self.admits, value))
        return type(value) not in (int, float) or (
            (self.at_least is None or value >= self.at_least)
            and (self.above is None or value > self.above)
            and (self.at_most is None or value <= self.at_most)
        )


def parameter(default: Any, meaning: str, **limits: Any) -> Any:
    """Declare a dataclass field; `limits` are the further fields of `Parameter`."""
    return field(default=default, metadata={"parameter": Parameter(default, meaning, **limits)})


def declared(kind: Any) -> dict[str, Parameter]:
    return _declared(kind)


@cache  # reading annotations is slow, and a grid asks once per point
def _declared(kind: Any) -> dict[str, Parameter]:
    hints = get_type_hints(kind)
    return {f.name: replace(f.metadata["parameter"], type=hints[f.name]) for f in fields(kind)}


def applicable(settings: Any) -> dict[str, Any]:
    """The values of the parameters that apply, given the others."""
    return {
        name: getattr(settings, name)
        for name, declaration in declared(type(settings)).items()
        if all(getattr(settings, other) == value for other, value in declaration.when.items())
    }


def resolve(kind: type[S], values: Any, where: str = "") -> S:
    """Settings from a user's mapping: checked, typed and with defaults. `where` prefixes the keys."""
    if not isinstance(values, Mapping):
        raise UserError(f"{where}: expected keys with values, got {values!r}.")
    known, prefix = declared(kind), f"{where}." if where else ""
    typed = {}
    for name, value in values.items():
        if name not in known:
            raise UserError(f"{prefix}{name}: unknown key. {suggest(name, known)}")
        typed[name] = coerce(known[name].type, value, prefix + name)
        if not known[name].admits(typed[name]):
            raise UserError(f"{prefix}{name}: must be {known[name].bounds}, got {value!r}.")
    for name, declaration in known.items():
        if declaration.default is REQUIRED and name not in typed:
            raise UserError(f"{prefix}{name}: this key is required. {declaration.meaning}")
    try:
        return kind(**typed)
    except UserError as error:
        raise UserError(f"{where}: {error}" if where else str(error)) from None


def alternatives(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def describe(kind: Any) -> str:
    """A type in a user's words."""
    words: list[str] = []
    for option in alternatives(kind):
        if get_origin(option) is tuple:
            words += [describe(get_args(option)[0]), "a list of such"]
        elif get_origin(option) is Literal:
            words += map(str, get_args(option))
        elif option is not NoneType and not (option is int and float in alternatives(kind)):
            words.append(_NOUNS.get(option, "keys with values"))
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} or {last}" if others else last


def coerce(kind: Any, value: Any, where: str) -> Any:
    """`value` as the declared type. A lone value where a list is wanted is a list of one."""
    if kind is Any:
        return value
    for option in alternatives(kind):
        origin, arguments = get_origin(option), get_args(option)
        if origin is tuple and value is not None:
            items = value if isinstance(value, list | tuple) else [value]
            return tuple(coerce(arguments[0], item, where) for item in items)
        if isinstance(value, Mapping):
            if origin is dict:
                return {str(k): coerce(arguments[1], v, f"{where}.{k}") for k, v in value.items()}
            if isinstance(option, type) and is_dataclass(option):
                return resolve(option, value, where)
        with suppress(ValueError, OverflowError):
            return _scalar(option, value)
    choices = [str(choice) for choice in Parameter(None, "", type=kind).choices]
    hint = suggest(value, choices) if choices else ""
    hint = f" {hint}" if hint.endswith("?") else ""
    raise UserError(f"{where}: expected {describe(kind)}, got {value!r}.{hint}")


def _scalar(kind: Any, value: Any) -> Any:
    """Text is parsed, because `--config` passes nested values as text and YAML 1.1 reads 1e-3 as text."""
    word = str(value).lower()
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if kind is NoneType and word in ("none", "null"):
        return None
    if kind is bool and word in ("true", "false"):
        return word == "true"
    if kind in (int, float) and (is_number or isinstance(value, str)) and math.isfinite(float(value)):
        if kind is float:
            return float(value)
        if float(value).is_integer():
            return int(value) if is_number else int(float(value))
    if kind is str and (is_number or isinstance(value, str)):
        return str(value)
    if get_origin(kind) is Literal and isinstance(value, str) and value in get_args(kind):
        return value
    raise ValueError
