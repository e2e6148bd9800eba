"""Users' values, checked by pydantic against the declared parameters.

Text is parsed, because `--config` passes nested values as text and YAML 1.1 reads 1e-3 as text.
A lone value where a list is wanted is a list of one.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache, partial
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, NotRequired, Required, Union, get_args, get_origin

from pydantic import BeforeValidator, Field, Tag, TypeAdapter, ValidationError, WrapValidator, with_config
from typing_extensions import TypedDict

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import REQUIRED, Parameter, alternatives, declared, describe

_UNLIMITED = Parameter(None, "")


def validate(kind: Any, value: Any, where: str) -> Any:
    try:
        return adapter(kind).validate_python(value)
    except ValidationError as error:
        problem = _explained(error)[0]
        message, *key = problem["ctx"]["error"].args
        path = ".".join(part for part in (where, *problem["loc"], *key) if part and isinstance(part, str))
        raise UserError(f"{path}: {message}" if path else message) from None


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(_checked(kind, _UNLIMITED))


def _explained(error: ValidationError) -> list[Any]:
    """The errors that carry one of our messages, with perhaps the key as a second argument."""
    return [each for each in error.errors() if each["type"] == "value_error"]


def _checked(kind: Any, limits: Parameter) -> Any:
    """The annotation by which pydantic reads `kind`, with one message for a value that fits no option."""

    def check(value: Any, read: Callable[[Any], Any]) -> Any:
        try:
            typed = read(value)
        except ValidationError as error:
            if _explained(error):
                raise
            choices = [str(choice) for choice in Parameter(None, "", type=kind).choices]
            hint = suggest(value, choices) if choices else ""
            hint = f" {hint}" if hint.endswith("?") else ""
            raise UserError(f"expected {describe(kind)}, got {value!r}.{hint}") from None
        if type(typed) in (int, float) and not limits.admits(typed):
            raise UserError(f"must be {limits.bounds}, got {value!r}.")
        return typed

    # An empty tag keeps the option's name out of an error's path.
    options = tuple(Annotated[_lenient(option, limits), Tag("")] for option in alternatives(kind))
    order = Field(union_mode="left_to_right") if len(options) > 1 else Field()
    return Annotated[Union[options], order, WrapValidator(check)]  # noqa: UP007


def _lenient(kind: Any, limits: Parameter) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple:
        item: Any = _checked(arguments[0], limits)
        return Annotated[tuple[item, ...], BeforeValidator(_listed, Union[item, list[item]])]  # noqa: UP007
    if origin is dict:
        entry: Any = _checked(arguments[1], limits)
        return Annotated[dict[str, entry], BeforeValidator(_with_text_keys)]
    if is_dataclass(kind):
        keys = {name: _key(each) for name, each in declared(kind).items()}
        mapping = with_config({"extra": "forbid"})(TypedDict(kind.__name__, keys))  # type: ignore
        return Annotated[mapping, WrapValidator(partial(_build, kind))]
    if kind in (int, float):
        bounds = {"minimum": limits.at_least, "exclusiveMinimum": limits.above, "maximum": limits.at_most}
        shown: Any = {word: bound for word, bound in bounds.items() if bound is not None}
        finite = Field(strict=True, allow_inf_nan=False if kind is float else None, json_schema_extra=shown)
        return Annotated[kind, finite, BeforeValidator(_number)]
    if kind in (bool, NoneType):
        return Annotated[kind, Field(strict=True if kind is bool else None), BeforeValidator(_constant)]
    return Annotated[str, BeforeValidator(_text, str | float)] if kind is str else kind


def _key(parameter: Parameter) -> Any:
    kind: Any = Annotated[_checked(parameter.type, parameter), Field(description=parameter.meaning)]
    return Required[kind] if parameter.default is REQUIRED else NotRequired[kind]


def _build(kind: Any, values: Any, read: Callable[[Any], Any]) -> Any:
    if isinstance(values, Mapping):
        known = declared(kind)
        for name in values:
            if name not in known:
                raise UserError(f"unknown key. {suggest(name, known)}", str(name))
        for name, parameter in known.items():
            if parameter.default is REQUIRED and name not in values:
                raise UserError(f"this key is required. {parameter.meaning}", name)
    return kind(**read(values))


def _listed(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


def _with_text_keys(value: Any) -> Any:
    return {str(key): entry for key, entry in value.items()} if isinstance(value, Mapping) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _number(value: Any) -> Any:
    if _is_number(value) or isinstance(value, str):
        with suppress(ValueError, OverflowError):
            number = float(value)
            return int(value if isinstance(value, Integral) else number) if number.is_integer() else number
    return None


def _constant(value: Any) -> Any:
    return {"true": True, "false": False, "none": None, "null": None}.get(str(value).lower(), value)


def _text(value: Any) -> Any:
    return str(value) if _is_number(value) else value
