"""Experiments, and their expansion into runs."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, get_origin

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import REQUIRED, declared, parameter, resolve
from dimred.config.methods import Kind, kind_of

MAX_RUNS = 20_000
"""Past this, Snakemake needs minutes to plan, and the grid is far more likely a slip than a study."""
MAX_SEED = 2**32 - 1
PROJECTIONS = 3
"""Random projections per dimension. One alone may be lucky, and tells nothing of their spread."""


@dataclass(frozen=True)
class Scope:
    """The keys of an experiment that are not parameters of its method."""

    method: tuple[str, ...] = parameter(
        REQUIRED, "One of our methods, a transformer's import path, or `file`."
    )
    datasets: tuple[str, ...] | None = parameter(None, "The data sets to run on. Unset, all of them.")
    seeds: tuple[int, ...] | None = parameter(
        None, "Seeds in place of the top-level ones.", at_least=0, at_most=MAX_SEED
    )


@dataclass(frozen=True)
class RunSpec:
    dataset: str
    method: str
    parameters: dict[str, Any]
    """Those that apply, typed and with defaults, so that equal runs are equal however they were written."""
    seed: int | None
    control: str | None = None
    experiments: set[str] = field(default_factory=set, compare=False)
    """The experiments that ask for this run."""

    @cached_property
    def order(self) -> tuple[Any, ...]:
        """A sort key that does not depend on how the config is arranged."""
        values = tuple(_ordered(name, value) for name, value in self.parameters.items())
        return (self.dataset, self.control or "", self.method, values, self.seed or 0)


@dataclass(frozen=True)
class Experiment:
    where: str
    methods: dict[str, Kind]
    datasets: tuple[str, ...]
    seeds: tuple[int, ...]
    axes: dict[str, list[Any]]

    def axes_of(self, kind: Kind) -> dict[str, list[Any]]:
        return {name: values for name, values in self.axes.items() if kind.takes(name)}

    def seeds_of(self, kind: Kind) -> tuple[int | None, ...]:
        return self.seeds if kind.random else (None,)

    def size(self) -> int:
        return len(self.datasets) * sum(
            math.prod(map(len, self.axes_of(kind).values())) * len(self.seeds_of(kind))
            for kind in self.methods.values()
        )

    def runs(self) -> Iterator[RunSpec]:
        for method, kind in self.methods.items():
            axes = self.axes_of(kind)
            control = method if method == "random_projection" else None
            for values in product(*axes.values()):
                parameters = kind.parameters(dict(zip(axes, values, strict=True)), self.where)
                for dataset, seed in product(self.datasets, self.seeds_of(kind)):
                    yield RunSpec(dataset, method, parameters, seed, control)

    def resolved(self) -> Iterator[dict[str, Any]]:
        for method, kind in self.methods.items():
            defaults = {name: [value] for name, value in kind.defaults.items()}
            scope = {"method": method, "datasets": self.datasets, "seeds": self.seeds}
            yield scope | defaults | self.axes_of(kind)


def read_experiment(entry: Any, where: str, datasets: list[str], seeds: tuple[int, ...]) -> Experiment:
    if not isinstance(entry, Mapping):
        raise UserError(f"{where}: expected keys with values, such as {{method: pca}}, got {entry!r}.")
    scope_keys = declared(Scope)
    for name, value in entry.items():
        if isinstance(value, list | tuple) and not value:
            raise UserError(f"{where}.{name}: the list is empty. Give a value, or leave the key out.")
    scope = resolve(Scope, {name: entry[name] for name in scope_keys if name in entry}, where)
    for name in scope.datasets or ():
        if name not in datasets:
            raise UserError(f"{where}.datasets: there is no data set {name!r}. {suggest(name, datasets)}")
    methods = {name: kind_of(name, f"{where}.method") for name in scope.method}
    axes = {}
    for name, value in entry.items():
        if name in scope_keys:
            continue
        takers = [kind for kind in methods.values() if kind.takes(str(name))]
        if not takers:
            known = [*(key for kind in methods.values() for key in kind.types), "datasets", "seeds"]
            owner = " or ".join(methods)
            raise UserError(f"{where}.{name}: unknown key for {owner}. {suggest(name, known)}")
        axes[str(name)] = _axis(value, takers[0].types.get(name))
    return Experiment(where, methods, scope.datasets or tuple(datasets), scope.seeds or seeds, axes)


def _axis(value: Any, declared_type: Any) -> list[Any]:
    """A list is an axis, except a flat one for a parameter whose every value is a list, like `frames`."""
    if not isinstance(value, list | tuple):
        return [value]
    is_one_value = get_origin(declared_type) is tuple and not isinstance(value[0], list | tuple)
    return [value] if is_one_value else list(value)


def expand(experiments: list[Experiment], controls: bool) -> list[RunSpec]:
    """Every distinct run, in canonical order."""
    _check_size(sum(experiment.size() for experiment in experiments))
    runs: dict[tuple[Any, ...], RunSpec] = {}
    for experiment in experiments:
        for run in experiment.runs():
            runs.setdefault(run.order, run).experiments.add(experiment.where)
            for control in _controls(run, experiment.seeds) if controls else ():
                runs.setdefault(control.order, control)
    _check_size(len(runs))
    return [runs[order] for order in sorted(runs)]


def _controls(run: RunSpec, seeds: tuple[int, ...]) -> Iterator[RunSpec]:
    """One seed is enough on shuffled data, which keeps controls from doubling the cost of a grid."""
    if run.control:
        return
    if run.method != "file" and run.seed in (None, min(seeds)):
        yield replace(run, control="shuffled", experiments=set())
    if isinstance(k := run.parameters.get("k"), int):
        for seed in range(PROJECTIONS):
            yield RunSpec(run.dataset, "random_projection", {"k": k}, seed, "random_projection")


def _check_size(count: int) -> None:
    if count > MAX_RUNS:
        raise UserError(
            f"experiments: the grid has {count:,} runs, and the limit is {MAX_RUNS:,}. Shorten its lists, "
            "or split it into several configs; they can share a results folder's cache."
        )


def _ordered(name: str, value: Any) -> tuple[Any, ...]:
    is_number = isinstance(value, int | float)
    return (name, not is_number, value if is_number else 0, json.dumps(value, sort_keys=True, default=str))
