"""The jobs behind each run: its space, neighbour graph, fit, folder and scores."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any, TypeVar

from dimred.common.errors import UserError, suggest
from dimred.common.hashing import remembered
from dimred.common.parameters import resolve
from dimred.common.records import to_json
from dimred.common.text import listing, slug
from dimred.config.code import Identity, our_code, users_code
from dimred.config.grid import SHUFFLED, RunSpec
from dimred.config.load import Config
from dimred.config.methods import Outside
from dimred.config.variants import REPLICATE, Variant
from dimred.io.source import local
from dimred.methods.base import Cost
from dimred.metrics.custom import import_score
from dimred.metrics.settings import ScoreSettings, scoring_cost
from dimred.planning import costs
from dimred.planning.sources import Digests
from dimred.planning.task import Task, Tasks, keyed, step_code
from dimred.preprocessing.arguments import Parameters
from dimred.preprocessing.settings import SpaceSettings
from dimred.steps.specs import FitSpec, PreparedVariant, PublishSpec, ScoreSpec, SpaceSpec
from dimred.store.data_view import DataView
from dimred.store.index import RunIdentity, RunRecord
from dimred.store.layout import MODE, folder_path
from dimred.store.results import matches, only
from dimred.store.runs import show

T = TypeVar("T")

SMALL_SAMPLES, SMALL_VALUES = 3000, 300_000
"""Up to this size a job's overhead is more than finding neighbours or scoring a run takes, so a fit builds
its own graph and runs are scored and published in batches. The results are the same either way."""
RUNS_PER_BATCH = 32


@dataclass(frozen=True)
class Samples:
    """Values in a space, with the tasks that make them."""

    prepared: PreparedVariant
    values: Task
    space: Task | None
    batched: PreparedVariant | None
    """The variant that names the batches: this one, or the corrected one beside it."""

    @cached_property
    def view(self) -> DataView:
        shuffled = self.values.folder if self.values.step == "shuffle" else None
        return DataView(
            folder_path("data", self.prepared.name), shuffled, self.space.folder if self.space else None
        )

    @property
    def needs(self) -> dict[str, list[Task]]:
        return {"values": [self.values], "space": [self.space] if self.space else []}

    @property
    def key(self) -> str:
        """Annotations have no part in it."""
        return (self.space or self.values).name

    @property
    def shape(self) -> tuple[int, int]:
        return self.prepared.samples, self.prepared.features

    @property
    def is_small(self) -> bool:
        n, d = self.shape
        return n <= SMALL_SAMPLES and n * d <= SMALL_VALUES

    def holding(self, cost: Cost) -> Cost:
        """A cost with the memory of the values added."""
        return Cost(cost.megabytes + self.prepared.megabytes, cost.seconds)


@dataclass(eq=False)
class PlannedRun:
    spec: RunSpec
    folder: Task
    contents: PublishSpec
    fitted_in: Samples
    fit: Task | None
    """None for a run that is skipped whatever the data."""
    scored_in: Samples | None = None
    publish: Task | None = None
    scores: Task | None = None


class RunPlanner:
    def __init__(self, config: Config, prepared: dict[Variant, PreparedVariant], digests: Digests) -> None:
        self.tasks, self._config, self._prepared, self._digests = Tasks(), config, prepared, digests
        self._samples: dict[tuple[Variant, bool, str | None], Samples] = {}
        self._by_axes = {(variant.entry, repr(variant.axes)): variant for variant in prepared}
        self._fit_code = {name: fit_code(config, name) for name in config.kinds}

    def samples(self, variant: Variant, shuffled: bool, distance: str | None) -> Samples:
        """Without a distance, the values alone."""
        if (variant, shuffled, distance) not in self._samples:
            self._samples[variant, shuffled, distance] = self._plan_samples(variant, shuffled, distance)
        return self._samples[variant, shuffled, distance]

    def _plan_samples(self, variant: Variant, shuffled: bool, distance: str | None) -> Samples:
        prepared = self._prepared[variant]
        if distance is None:
            real = Samples(
                prepared, self.tasks.add(Task("values", prepared.values)), None, self._batched(variant)
            )
            if not shuffled:
                return real
            name, cost = keyed("shuffled", real.key, step_code("shuffle").key), costs.shuffle(*real.shape)
            return replace(
                real, values=self.tasks.add(Task("shuffle", name, real.view, real.holding(cost), real.needs))
            )

        plain, like = (
            self.samples(variant, shuffled, None),
            shuffled and self.samples(variant, False, distance),
        )
        keys = {field.name: getattr(variant.spec, field.name) for field in fields(SpaceSettings)}
        settings = resolve(SpaceSettings, keys | {"distance": distance})
        batches = settings.batch and [prepared.batches, our_code("dimred.preprocessing.harmony").key]
        name = keyed(
            distance, plain.key, asdict(settings), batches, like and like.key, step_code("space").key
        )
        spec = SpaceSpec(
            plain.view, settings, like.view if like else None, not like and distance == variant.spec.distance
        )
        needs = {"values": [plain.values], "real_space": like.needs["space"] if like else []}
        return replace(
            plain,
            space=self.tasks.add(Task("space", name, spec, plain.holding(costs.space(*plain.shape)), needs)),
        )

    def _batched(self, variant: Variant) -> PreparedVariant | None:
        if variant.spec.batch:
            return self._prepared[variant]
        others = self._config.variants[variant.entry] if "batch" in variant.axes else []
        corrected = (self._prepared[other] for other in others if other.spec.batch)
        return next((other for other in corrected if other.ids == self._prepared[variant].ids), None)

    def plan(self, run: RunSpec) -> PlannedRun:
        kind, data, shuffled = self._config.kinds[run.method], run.data.spec, run.control == SHUFFLED
        distance = kind.distance(run.parameters, data.distance)
        if reason := _why_skipped(run, distance):
            return self._with_folder(run, self.samples(run.data, False, None), None, reason)
        reads_space = kind.step != "adopt" and (not kind.linear or data.batch or distance == "precomputed")
        fitted_in = self.samples(run.data, shuffled, distance if reads_space else None)
        fit, judge = self._fit(run, fitted_in), self._scoring_variant(run.data)
        # An explicit metric keeps its space apart, also where the variants' own distances give way.
        scored_in = self.samples(
            judge, shuffled, judge.spec.distance if distance == data.distance else distance
        )
        return replace(self._with_folder(run, fitted_in, fit, None), scored_in=scored_in)

    def _scoring_variant(self, variant: Variant) -> Variant:
        other = self._by_axes[variant.entry, repr(variant.score_in or variant.axes)]
        return other if self._prepared[other].ids == self._prepared[variant].ids else variant

    def _fit(self, run: RunSpec, samples: Samples) -> Task:
        kind, parameters = self._config.kinds[run.method], run.parameters
        spec, needs = FitSpec(samples.view, run.method, parameters, run.seed), samples.needs
        if (request := kind.graph(parameters)) and not samples.is_small:
            name = keyed(str(request.n_neighbors), samples.key, asdict(request), step_code("neighbors").key)
            cost = samples.holding(costs.neighbors(request, *samples.shape))
            graph = self.tasks.add(Task("neighbors", name, spec, cost, samples.needs))
            spec, needs = replace(spec, graph=graph.output), needs | {"graph": [graph]}
        files = {str(local(file)): self._digests[str(local(file))] for file in run.files}
        # An imported embedding is matched to the rows by their ids and metadata.
        annotations = samples.prepared.name if kind.step == "adopt" else None
        decided_by = samples.key, run.method, parameters, run.seed, list(files.values()), annotations
        name = keyed(run.method.rpartition(".")[2], *decided_by, self._fit_code[run.method].key)
        cost = samples.holding(kind.cost(parameters, *samples.shape))
        return self.tasks.add(
            Task(
                "reduce", name, spec, cost, needs, kind.step, files, runs_users_code=isinstance(kind, Outside)
            )
        )

    def _with_folder(
        self, run: RunSpec, samples: Samples, fit: Task | None, skipped: str | None
    ) -> PlannedRun:
        identity, view = identify(self._config, run), samples.view
        record = RunRecord(
            **vars(identity), data_path=view.data, fit=fit.name if fit else None, fitted_in=view
        )
        label = _label(run, self._config.kinds[run.method].defaults)
        name = f"{slug(run.dataset, 100)}/{keyed(label, to_json(record), skipped, step_code('publish').key)}"
        contents = PublishSpec(record, view, skipped)
        return PlannedRun(run, self.tasks.add(Task("run", name)), contents, samples, fit)

    def publish(self, runs: list[PlannedRun]) -> None:
        alike: dict[tuple[str, bool], list[PlannedRun]] = {}
        for run in runs:
            alike.setdefault((run.spec.data.entry, run.fitted_in.is_small), []).append(run)
        for (entry, is_small), members in alike.items():
            for batch in _batches(members, is_small):
                spec = {run.folder.name: run.contents for run in batch}
                fits = _distinct(run.fit for run in batch)
                needs = {
                    "folders": [run.folder for run in batch],
                    "embeddings": fits,
                    "values": _distinct(run.fitted_in.values for run in batch),
                }
                cost = costs.publish(sum(run.fitted_in.shape[0] for run in batch))
                task = Task(
                    "publish", keyed(entry, list(spec)), spec, cost, needs, fits=[fit.name for fit in fits]
                )
                for run in batch:
                    run.publish = self.tasks.add(task)

    def score(self, runs: list[PlannedRun]) -> None:
        """Fits that are scored in one space share the work on it."""
        alike: dict[Samples, dict[Task, list[PlannedRun]]] = {}
        for run in runs:
            if run.fit and run.scored_in:
                alike.setdefault(run.scored_in, {}).setdefault(run.fit, []).append(run)
        settings, code = ScoreSettings(**self._config.scores.measuring()), score_code(self._config).key
        for samples, by_fit in alike.items():
            batched = samples.batched
            decided_by = (
                samples.key,
                samples.prepared.labels,
                batched and batched.batches,
                asdict(settings),
                code,
            )
            spec = ScoreSpec(
                samples.view, settings, DataView(folder_path("data", batched.name)) if batched else None
            )
            needs = samples.needs
            if not samples.is_small:
                cost = samples.holding(scoring_cost(settings, *samples.shape, runs=0))
                reference = self.tasks.add(
                    Task("reference", keyed("reference", *decided_by), spec, cost, needs)
                )
                spec, needs = replace(spec, reference=reference.output), needs | {"reference": [reference]}
            # When looking for the runs that fail, a score of the user's must not take other runs with it.
            is_apart = bool(settings.custom and os.environ.get(MODE))
            for batch in _batches(list(by_fit), samples.is_small and not is_apart):
                names = [fit.name for fit in batch]
                task = Task(
                    "evaluate",
                    keyed("scores", *decided_by, names),
                    replace(spec, fits=names),
                    samples.holding(scoring_cost(settings, *samples.shape, runs=len(batch))),
                    needs | {"embeddings": batch},
                    fits=names,
                    runs_users_code=bool(settings.custom),
                )
                for run in (run for fit in batch for run in by_fit[fit]):
                    run.scores = self.tasks.add(task)

    def components(self, variant: Variant) -> Task:
        samples = self.samples(variant, False, variant.spec.distance)
        name, cost = (
            keyed("components", samples.key, step_code("components").key),
            costs.components(*samples.shape),
        )
        return self.tasks.add(Task("components", name, samples.view, samples.holding(cost), samples.needs))


def _batches(items: list[T], is_small: bool) -> Iterator[list[T]]:
    size = RUNS_PER_BATCH if is_small else 1
    return (items[start : start + size] for start in range(0, len(items), size))


def _distinct(tasks: Iterable[Task | None]) -> list[Task]:
    return list(dict.fromkeys(filter(None, tasks)))


def fit_code(config: Config, method: str) -> Identity:
    kind = config.kinds[method]
    return step_code(kind.step) | kind.identity


def score_code(config: Config) -> Identity:
    return reduce(or_, map(_custom_score_code, config.scores.custom), step_code("evaluate"))


def _custom_score_code(path: str) -> Identity:
    """It is imported once per version of its code, so that a wrong name is an error of the config."""
    code = users_code(path, "scores.custom")
    remembered(["score", path, code.key], lambda: callable(import_score(path)))
    return code


def identify(config: Config, run: RunSpec) -> RunIdentity:
    keys = ("dataset", "variant_of", "variant", "method", "seed", "control")
    return RunIdentity(**{key: getattr(run, key) for key in keys}, parameters=config.shown_parameters(run))


def choose_run(config: Config, wanted: Mapping[str, Any]) -> int:
    """The position of the one run whose row has these values. Controls are left out unless asked for."""
    rows, choices = {}, dict[str, dict[str, None]]()
    for position, run in enumerate(config.runs):
        row = {"dataset": run.data.entry, **{f"data_{key}": value for key, value in run.variant.items()}}
        row |= {"method": run.method, **config.shown_parameters(run), "seed": run.seed, "name": run.name}
        row = {key: show(value) for key, value in row.items()} | {"control": run.control}
        for key, value in row.items():
            choices.setdefault(key, {})[str(value)] = None
        if matches(row, run.dataset, {"control": None, **wanted}):
            rows[position] = row
    for key in wanted.keys() - choices.keys():
        raise UserError(f"runs are not chosen by {key!r}. {suggest(key, choices)}")
    offered = "; ".join(f"{key} {listing(list(choices[key]), 5)}" for key in wanted)
    return only(list(rows), rows.values(), wanted, f"The config has {offered}.")


def _why_skipped(run: RunSpec, distance: str) -> str | None:
    data = run.data.spec
    if run.control and data.why_no_controls:
        return data.why_no_controls
    if data.holdout and data.why_no_new_rows:
        return f"The data set has a holdout. {data.why_no_new_rows}"
    if data.distance == "precomputed" != distance:
        return f"The data is a distance matrix, so there are no features for `metric: {distance}`."
    if distance == "precomputed" != data.distance:
        return "If the data is a distance matrix, set `distance: precomputed` for the data set."
    return None


def _label(run: RunSpec, defaults: Parameters) -> str:
    """What a person needs to tell a run's folder from its neighbours."""
    shown = {k: v for k, v in run.parameters.items() if v is not None and (k == "k" or v != defaults.get(k))}
    if run.method == "file":
        shown = {"from": Path(shown["file"]).name}
    words = [
        f"{name}_{value:g}" if isinstance(value, float) else f"{name}_{value}"
        for name, value in shown.items()
    ]
    setting = slug("-".join([SHUFFLED] * (run.control == SHUFFLED) + [run.method.rpartition(".")[2], *words]))
    seeds = {"data_seed": run.variant.get(REPLICATE), "seed": run.seed}
    return "-".join([setting, *(f"{name}_{seed}" for name, seed in seeds.items() if seed is not None)])
