"""A data set's axes, and their expansion into variants."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, get_origin

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import alternatives, coerce, declared, parameter, resolve
from dimred.preprocessing.settings import DatasetSpec

MAX_VARIANTS = 5000
REPLICATE = "seed"
"""The axis whose values are replicates of one variant."""
_NEVER_AXES = ("rank_by", "score_in")


@dataclass(frozen=True)
class Comparison:
    """The keys of a data set that relate its variants to each other."""

    score_in: dict[str, Any] | None = parameter(
        None,
        "Values of axes, as in `{standardize: true}`. Every variant is then scored in the space of the "
        "variant that has these values, if the two have the same rows.",
    )


@dataclass(frozen=True, eq=False)
class Variant:
    """One point of a data set's grid. A data set without axes is its own only variant."""

    entry: str
    """The data set's name in the config."""
    axes: dict[str, Any]
    spec: DatasetSpec
    score_in: dict[str, Any] | None = None
    """The axes of the variant in whose space it is scored."""

    @property
    def name(self) -> str:
        """Replicates share it."""
        suffixes = (f"{key}_{_word(value)}" for key, value in self.axes.items() if key != REPLICATE)
        return "-".join([self.entry, *suffixes])


def read_variants(name: str, entry: Any) -> list[Variant]:
    """In canonical order, so that the first replicate has the lowest seed."""
    where, known = f"datasets.{name}", declared(DatasetSpec)
    if not isinstance(entry, Mapping):
        raise UserError(f"{where}: expected keys with values, such as {{builtin: iris}}, got {entry!r}.")
    keys = {key: value for key, value in entry.items() if key != "score_in"}
    axes = {}
    for key in known:
        if isinstance(keys.get(key), list | tuple) and may_be_axis(key):
            if not keys[key]:
                raise UserError(f"{where}.{key}: the list is empty. Give a value, or leave the key out.")
            values = (coerce(known[key].type, value, f"{where}.{key}") for value in keys[key])
            axes[key] = sorted({repr(value): value for value in values}.values(), key=sort_key)
    if (size := math.prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise UserError(f"{where}: its lists make {size:,} variants, and the limit is {MAX_VARIANTS:,}.")
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    variants = [Variant(name, point, resolve(DatasetSpec, keys | point, where)) for point in points]
    score_in = resolve(Comparison, {"score_in": entry.get("score_in")}, where).score_in
    return _scored_in(variants, score_in, axes, f"{where}.score_in") if score_in else variants


def may_be_axis(key: str) -> bool:
    kinds = alternatives(declared(DatasetSpec)[key].type)
    return key not in _NEVER_AXES and not any(get_origin(kind) in (tuple, dict) for kind in kinds)


def _scored_in(
    variants: list[Variant], wanted: dict[str, Any], axes: dict[str, list[Any]], where: str
) -> list[Variant]:
    choices, fixed = [key for key in axes if key != REPLICATE], {}
    for key, value in wanted.items():
        if key not in choices:
            hint = suggest(key, choices) if choices else "The data set has no axes."
            raise UserError(f"{where}.{key}: name an axis of the data set other than its seed. {hint}")
        fixed[key] = coerce(declared(DatasetSpec)[key].type, value, f"{where}.{key}")
        if repr(fixed[key]) not in map(repr, axes[key]):
            raise UserError(f"{where}.{key}: the axis has no value {value!r}.")
    return [replace(variant, score_in=variant.axes | fixed) for variant in variants]


def as_entry(variants: list[Variant]) -> dict[str, Any]:
    """The config's entry again, with the defaults that all of its variants share."""
    first, specs = variants[0], [asdict(variant.spec) for variant in variants]
    entry = {key: value for key, value in specs[0].items() if all(spec[key] == value for spec in specs)}
    for key in first.axes:
        entry[key] = list({repr(each.axes[key]): each.axes[key] for each in variants}.values())
    if targets := [variant.score_in for variant in variants if variant.score_in]:
        fixed = (key for key in first.axes if len({repr(axes[key]) for axes in targets}) == 1)
        entry["score_in"] = {key: targets[0][key] for key in fixed if key != REPLICATE}
    return entry


def check_names_differ(datasets: dict[str, list[Variant]]) -> None:
    names = Counter(name for variants in datasets.values() for name in {each.name for each in variants})
    for name in (name for name, times in names.items() if times > 1):
        raise UserError(f"datasets: {name!r} names both a data set and a variant of another. Rename one.")


def sort_key(value: Any) -> tuple[bool, float, str]:
    """Numbers by size, then all else by its spelling."""
    is_number = isinstance(value, int | float)
    return not is_number, value if is_number else 0, repr(value)


def _word(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
