"""The page's controls, made from the methods' declarations, and the way back from them to a setting."""

import math
import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from dimred.advice.titles import spelled
from dimred.common.errors import UserError
from dimred.common.parameters import Parameter, alternatives, declared, resolve
from dimred.config.grid import MAX_SEED
from dimred.config.methods import kind_of
from dimred.explorer.trial import Trial
from dimred.methods import MODULES, get_method
from dimred.methods.base import Method
from dimred.preprocessing.arguments import DISTANCES
from dimred.report.samples import AXES

_REACH = 30
"""A logarithmic slider reaches from the default over this to the default times this."""
_SEED = Parameter(0, "The seed of the method's random numbers.", at_least=0, at_most=MAX_SEED, type=int)


def describe_methods(shape: tuple[int, int], distance: str) -> list[dict[str, Any]]:
    """Every method with its controls, for data of this shape and distance. The most telling come first."""
    methods = []
    for name in MODULES:
        method = get_method(name)
        known = {
            key: each
            for key, each in declared(method.settings).items()
            if not isinstance(each.default, tuple)
        }
        controls = {
            key: _control(key, each) | {"slider": _slider(method, key, *shape)} for key, each in known.items()
        }
        if "metric" in controls:
            controls["metric"] |= {
                "default": distance,
                "choices": [each for each in DISTANCES if each != "precomputed"],
            }
        controls["k"] |= {"default": "2", "choices": [str(k + 1) for k in range(AXES)], "slider": None}
        controls["k"]["meaning"] = "The number of components."
        seed = [_control("seed", _SEED)] if method.random else []
        methods.append({"name": name, "title": method.title, "controls": [*controls.values(), *seed]})
    return methods


def _control(name: str, parameter: Parameter) -> dict[str, Any]:
    """Numbers are typed as in the config, so `auto` and `null` work too. The others have `choices`."""
    kinds = alternatives(parameter.type)
    choices = (True, False) if bool in kinds else parameter.choices
    return {
        "name": name,
        "meaning": parameter.meaning,
        "default": "" if parameter.default is None else spelled(parameter.default),
        "choices": None if int in kinds or float in kinds else [spelled(choice) for choice in choices],
        "when": {other: spelled(value) for other, value in parameter.when.items()},
    }


def _slider(method: Method[Any, Any], name: str, n: int, d: int) -> dict[str, Any] | None:
    """A slider is logarithmic unless 0 is allowed. Without ends, it lies around what the method chooses."""
    parameter = declared(method.settings)[name]
    kinds, default = alternatives(parameter.type), parameter.default
    if float not in kinds and kinds != (int,):
        return None
    slider = {"whole": float not in kinds, "logarithmic": parameter.at_least != 0, "reach": _REACH}
    if not isinstance(default, int | float):
        return slider
    reach = _REACH if slider["logarithmic"] else 10
    low = max(default / reach, parameter.at_least or 0) if slider["logarithmic"] else 0
    high = min(default * reach or 1, parameter.at_most or math.inf)

    def is_refused(value: int) -> bool:
        try:
            method.check(resolve(method.settings, {"k": 1, name: value}), n, d)
        except UserError:
            return True
        return False

    whole_values = range(math.ceil(low) or 1, int(high) + 1)
    if 0 < (allowed := bisect_left(whole_values, True, key=is_refused)) < len(whole_values):
        high = whole_values[allowed - 1]
    return slider | {"ends": [low, high]}


def read_trial(method: str, texts: Mapping[str, str]) -> Trial:
    """The setting that the controls' texts stand for. Text in brackets is a list."""
    if method not in MODULES:
        raise UserError(f"There is no method {method!r}.")
    given: dict[str, Any] = {
        name: re.findall(r"[^][,\s]+", text) if text.startswith("[") else text for name, text in texts.items()
    }
    seed = given.pop("seed", "0")
    if not (isinstance(seed, str) and seed.isdecimal() and len(seed) < 20 and _SEED.admits(int(seed))):
        raise UserError(f"seed: expected a whole number from 0 to {MAX_SEED:,}, got {seed!r}.")
    given = {"k": 2} | given
    typed = kind_of(method).parameters(given, "")
    return Trial(method, {name: typed[name] for name in given if name in typed}, int(seed))
