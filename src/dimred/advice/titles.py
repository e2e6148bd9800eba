"""What settings are called in sentences, tables and figures."""

from pathlib import PurePath
from typing import Any

from dimred.advice.setting import Setting
from dimred.common.parameters import declared
from dimred.methods import MODULES, get_method
from dimred.methods.naming import method_title
from dimred.store.results import varying
from dimred.store.runs import Run, show


def family(run: Run) -> str:
    """The experiment's display name, or else the method's title."""
    if run.name is None and run.method == "file":
        # Advice gets passed on, so it names no folder of the user's computer.
        file = PurePath(run.parameters["file"])
        return file.name if file.is_absolute() else str(file)
    return run.name or method_title(run.method)


def changed_parameters(run: Run) -> dict[str, Any]:
    """Those that are not at their default, apart from the dimension and the distance of the scores."""
    defaults = declared(get_method(run.method).settings) if run.method in MODULES else {}
    own_distance = run.parameters.get("metric") == run.scores.get("score_distance")
    return {
        key: value
        for key, value in run.parameters.items()
        if key not in ("k", "file", *run.defaulted)
        and not (key == "metric" and own_distance)
        and (key not in defaults or str(show(value)) != str(show(defaults[key].default)))
    }


def titles(settings: list[Setting]) -> dict[Setting, str]:
    """Each setting's method, with every parameter that is not at its default or that tells it from another.

    A display name stands for the parameters that all settings of that name share.
    """
    families: dict[str, list[Setting]] = {}
    for setting in settings:
        families.setdefault(family(setting.first), []).append(setting)
    named = {}
    for name, members in families.items():
        runs = [setting.first for setting in members]
        differing = varying(runs).keys()
        changed = [changed_parameters(run) for run in runs]
        for setting, run, own in zip(members, runs, changed, strict=True):
            keys = {key for key in own if run.name is None or any(key not in other for other in changed)}
            keys |= {key for key in differing if key in own or run.parameters.get(key) is not None}
            keys |= {"k"} if isinstance(run.parameters.get("k"), float) else set()
            shown = [f"{key} {spelled(value)}" for key, value in run.parameters.items() if key in keys]
            shown = [method_title(run.method), *shown] if "method" in differing else shown
            named[setting] = f"{name} ({', '.join(shown)})" if shown and run.method != "file" else name
    return named


def spelled(value: Any) -> str:
    """As in a config."""
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(show(value))
