"""The runs that a panel names. Planned and finished runs are chosen alike, so mistakes show early."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeVar

from dimred.common.errors import UserError, suggest

R = TypeVar("R", bound=Any)

SEEDS = ("seed", "data_seed")
"""Runs that differ only in these keys are replicates of one setting."""
COSTS = {"fit_seconds": "Fit time (s)", "fit_peak_mb": "Peak memory of the fit (MB)"}


def keys_of(run: Any) -> dict[str, Any]:
    """All that can select a run, by the names of its columns in `metrics.csv`."""
    keys = {"dataset": run.variant_of or run.dataset, "method": run.method}
    keys |= {f"data_{key}": value for key, value in run.variant.items()} | run.parameters
    optional = {"name": run.name, "seed": run.seed}
    return keys | {key: value for key, value in optional.items() if value is not None}


def value_text(value: Any) -> str:
    """Equal values in one form. Figures get passed on, so they name no folder of this machine."""
    if isinstance(value, list | tuple):
        return "+".join(map(value_text, value))
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str) and PurePath(value).is_absolute():
        return PurePath(value).name
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def of_datasets(runs: Sequence[R], names: Sequence[str]) -> list[R]:
    """Without names, those of all data sets. Shuffled controls are never shown."""
    known = dict.fromkeys(keys_of(run)["dataset"] for run in runs)
    for name in sorted(set(names).difference(known, (run.dataset for run in runs))):
        raise UserError(f"no experiment runs on a data set {name!r}. {suggest(name, known)}")
    real = (run for run in runs if run.control != "shuffled")
    return [run for run in real if not names or {run.dataset, keys_of(run)["dataset"]}.intersection(names)]


def of_methods(runs: Sequence[R], names: Sequence[str]) -> list[R]:
    """By method or display name. Without names, all but the random projections."""

    def called(run: R) -> list[str]:
        return list(filter(None, (run.method, keys_of(run).get("name"))))

    known = dict.fromkeys(name for run in runs for name in called(run))
    for name in (name for name in names if name not in known):
        where = _listed(keys_of(run)["dataset"] for run in runs)
        raise UserError(f"no experiment runs {name!r} on {where}. {suggest(name, known)}")
    if not names:
        return [run for run in runs if not run.control] or list(runs)
    return [run for run in runs if set(called(run)).intersection(names)]


def narrowed(runs: Sequence[R], wanted: Mapping[str, Any], own_keys: Iterable[str], several: bool) -> list[R]:
    """The runs with the wanted values.

    For a plot of `several` settings, a list offers alternatives, and a key says nothing about the runs
    that lack it: `contrast: exp` narrows ICA and keeps PCA.
    """
    found = [(run, keys_of(run)) for run in runs]
    for key, value in wanted.items():
        if not (values := [keys[key] for _, keys in found if key in keys]):
            known = dict.fromkeys([*own_keys, *(name for _, keys in found for name in keys)])
            raise UserError(f"unknown key {key!r}. {suggest(key, known)}")
        present = set(map(value_text, values))
        options = [value_text(value)]
        if several and isinstance(value, list | tuple) and options[0] not in present:
            options = list(map(value_text, value))
        for option in (option for option in options if option not in present):
            raise UserError(f"no run has {key}: {option}. The experiments have {_listed(values)}.")
        found = [
            (run, keys)
            for run, keys in found
            if (value_text(keys[key]) in options if key in keys else several)
        ]
    return [run for run, _ in found]


def of_shared_dimension(runs: Sequence[R]) -> list[R]:
    """Those with k = 2 if every method has it, or with the only k that all have. Otherwise, all."""
    by_method: dict[str, set[str]] = {}
    for run in runs:
        by_method.setdefault(run.method, set()).add(value_text(run.parameters.get("k")))
    shared = set.intersection(*by_method.values())
    shared = shared & {"2"} or shared
    return [run for run in runs if len(shared) != 1 or value_text(run.parameters.get("k")) in shared]


def check_one(runs: Sequence[Any], what: str, only_data: bool = False) -> None:
    """Refuse runs that differ in more than their seeds or, with `only_data`, in their data."""
    keys = [keys_of(run) for run in runs]
    for key in dict.fromkeys(key for each in keys for key in each):
        if key not in SEEDS and (not only_data or key == "dataset" or key.startswith("data_")):
            values = [each[key] for each in keys if key in each]
            if any(value != values[0] for value in values):
                raise UserError(f"several {what} fit. Choose by {key}: {_listed(values)}.")


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(dict.fromkeys(map(value_text, values)))
