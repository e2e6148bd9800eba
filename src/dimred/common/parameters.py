"""Parameters declared once, as fields of frozen dataclasses.

Validation, the config schema, the reference docs and the explorer's controls all read these
declarations. A field's annotation is its type: bool, int, float, str, None, a Literal, a tuple, a dict,
another such dataclass, or a union of them, tried from left to right. Checks that span several fields
go in `__post_init__` and raise `UserError`.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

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

    def admits(self, number: float) -> bool:
        return (
            (self.at_least is None or number >= self.at_least)
            and (self.above is None or number > self.above)
            and (self.at_most is None or number <= self.at_most)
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
    return coerce(kind, values, where)


def coerce(kind: Any, value: Any, where: str) -> Any:
    """A user's `value` as the declared type."""
    from dimred.common.validation import validate  # pydantic loads only where something is checked

    return validate(kind, value, where)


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
