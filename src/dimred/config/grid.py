"""Experiments, and their expansion into runs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, get_origin

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import REQUIRED, declared, parameter, resolve
from dimred.config.methods import Kind, kind_of
from dimred.config.variants import REPLICATE, Variant, sort_key
from dimred.preprocessing.arguments import DISTANCES, Parameters

MAX_RUNS = 20_000
"""Past this, Snakemake needs minutes to plan, and the grid is far more likely a mistake than a study."""
MAX_SEED = 2**32 - 1
PROJECTION, SHUFFLED = "random_projection", "shuffled"
"""The two controls."""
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
    name: str | None = parameter(None, "What tables and figures call these runs, in place of the method.")
    reads: tuple[str, ...] = parameter(
        (), "Files that your own method reads. When one of them changes, its runs are fitted again."
    )


@dataclass(frozen=True)
class RunSpec:
    data: Variant
    method: str
    parameters: Parameters
    """Those that apply, typed and in one form, so that equal runs are equal however they were written."""
    seed: int | None
    control: str | None = None
    name: str | None = None
    reads: tuple[str, ...] = ()
    experiments: set[str] = field(default_factory=set, compare=False)
    """The experiments that ask for this run."""

    @property
    def dataset(self) -> str:
        return self.data.name

    @property
    def variant_of(self) -> str | None:
        return self.data.entry if self.data.axes else None

    @property
    def variant(self) -> dict[str, Any]:
        return self.data.axes

    @property
    def files(self) -> tuple[str, ...]:
        """The user's files that the fit reads."""
        return (self.parameters["file"],) if self.method == "file" else self.reads

    @cached_property
    def order(self) -> tuple[Any, ...]:
        """A sort key that does not depend on how the config is arranged."""
        point = tuple(sort_key(value) for key, value in self.variant.items() if key != REPLICATE)
        values = tuple((name, sort_key(value)) for name, value in self.parameters.items())
        seeds = self.variant.get(REPLICATE, 0), self.seed or 0
        return self.data.entry, point, self.control or "", self.method, values, seeds


@dataclass(frozen=True)
class Experiment:
    where: str
    scope: Scope
    """With the data sets and seeds filled in."""
    methods: dict[str, Kind]
    variants: list[Variant]
    axes: dict[str, list[Any]]

    def axes_of(self, kind: Kind) -> dict[str, list[Any]]:
        return {name: values for name, values in self.axes.items() if kind.takes(name)}

    def seeds_of(self, kind: Kind) -> tuple[int | None, ...]:
        return (kind.random and self.scope.seeds) or (None,)

    def size(self) -> int:
        return len(self.variants) * sum(
            math.prod(map(len, self.axes_of(kind).values())) * len(self.seeds_of(kind))
            for kind in self.methods.values()
        )

    def runs(self) -> Iterator[RunSpec]:
        for method, kind in self.methods.items():
            axes, control = self.axes_of(kind), PROJECTION if method == PROJECTION else None
            for values, variant in product(product(*axes.values()), self.variants):
                point = _following(kind, variant) | dict(zip(axes, values, strict=True))
                parameters = kind.parameters(point, self.where)
                for seed in self.seeds_of(kind):
                    yield RunSpec(
                        variant, method, parameters, seed, control, self.scope.name, self.scope.reads
                    )

    def resolved(self) -> Iterator[dict[str, Any]]:
        for method, kind in self.methods.items():
            defaults = {name: [value] for name, value in kind.parameters_by_default().items()}
            yield vars(self.scope) | {"method": method} | defaults | self.axes_of(kind)


def _following(kind: Kind, variant: Variant) -> Parameters:
    """A method that takes a distance as its `metric` follows its data set's, unless the config gives one."""
    default = kind.defaults.get("metric")
    if default not in DISTANCES:
        return {}
    return {"metric": default if variant.spec.distance == "euclidean" else variant.spec.distance}


def read_experiment(
    entry: Any, where: str, datasets: dict[str, list[Variant]], seeds: tuple[int, ...]
) -> Experiment:
    if not isinstance(entry, Mapping):
        raise UserError(f"{where}: expected keys with values, such as {{method: pca}}, got {entry!r}.")
    scope_keys = declared(Scope)
    for name, value in entry.items():
        if isinstance(value, list | tuple) and not value and name != "reads":
            raise UserError(f"{where}.{name}: the list is empty. Give a value, or leave the key out.")
    scope = resolve(Scope, {name: entry[name] for name in scope_keys if name in entry}, where)
    names = scope.datasets or tuple(datasets)
    for name in names:
        if name not in datasets:
            raise UserError(f"{where}.datasets: there is no data set {name!r}. {suggest(name, datasets)}")
    methods = {name: kind_of(name, f"{where}.method") for name in scope.method}
    axes = {}
    for name, value in entry.items():
        if name in scope_keys:
            continue
        takers = [kind for kind in methods.values() if kind.takes(str(name))]
        if not takers:
            known = [*(key for kind in methods.values() for key in kind.types), *scope_keys]
            owner = " or ".join(methods)
            raise UserError(f"{where}.{name}: unknown key for {owner}. {suggest(name, known)}")
        axes[str(name)] = _axis(value, takers[0].types.get(name))
    variants = [variant for name in names for variant in datasets[name]]
    return Experiment(
        where, replace(scope, datasets=names, seeds=scope.seeds or seeds), methods, variants, axes
    )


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
        first_seed = min(experiment.scope.seeds or ())
        for asked in experiment.runs():
            for run in (asked, *(_controls(asked, first_seed) if controls else ())):
                runs[run.order] = _merged(runs[run.order], run) if run.order in runs else run
            runs[asked.order].experiments.add(experiment.where)
    _check_size(len(runs))
    return [runs[order] for order in sorted(runs)]


def _merged(known: RunSpec, again: RunSpec) -> RunSpec:
    """A run that two experiments ask for. The outcome does not depend on their order."""
    name = min(filter(None, (known.name, again.name)), default=None)
    return replace(known, name=name, reads=tuple(sorted({*known.reads, *again.reads})))


def _controls(run: RunSpec, first_seed: int) -> Iterator[RunSpec]:
    """One seed is enough on shuffled data, which keeps controls from doubling the cost of a grid."""
    if run.control:
        return
    if run.method != "file" and run.seed in (None, first_seed):
        yield replace(run, control=SHUFFLED, experiments=set())
    if isinstance(k := run.parameters.get("k"), int):
        for seed in range(PROJECTIONS):
            yield RunSpec(run.data, PROJECTION, {"k": k}, seed, PROJECTION)


def _check_size(count: int) -> None:
    if count > MAX_RUNS:
        raise UserError(
            f"experiments: the grid has {count:,} runs, and the limit is {MAX_RUNS:,}. Shorten its lists, "
            "or split it into several configs; they can share a results folder's cache."
        )
