"""The tasks that a config asks for, and what each needs."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from dimred import WORKFLOW
from dimred.common.hashing import code_identity, file_digest, key_of
from dimred.common.text import slug, stems
from dimred.config.grid import RunSpec
from dimred.config.load import Config, load_config
from dimred.config.methods import data_identity, kind_of
from dimred.methods.base import Cost, Metric
from dimred.metrics.settings import scoring_cost
from dimred.planning import costs
from dimred.planning.task import Task
from dimred.store.layout import CACHED

SMALL_SAMPLES, SMALL_VALUES = 3000, 300_000
"""Up to this size starting a job takes longer than finding neighbours or scoring a run, so a fit builds
its own graph and runs are scored in batches. The results are the same either way."""
RUNS_PER_BATCH = 32
_READERS = ("dimred.io.readers", "dimred.io.tables")


class Plan:
    def __init__(
        self, config: Config, failures: Mapping[str, str] | None = None, paper: bool = False
    ) -> None:
        """`failures` gives up on runs, by path and with the reason, so that the rest can be reported."""
        self.config = config
        self.tasks: dict[tuple[str, str], Task] = {}
        """By step and name, each after those it needs."""
        self.shapes = {name: spec.size_hint() for name, spec in config.datasets.items()}
        self._kinds = {method: kind_of(method) for method in {run.method for run in config.runs}}
        used = {run.dataset for run in config.runs}
        self.data = {name: self._standardize(name) for name in config.datasets if name in used}
        self.fits = [self._reduce(run) for run in config.runs]
        self._failures = failures or {}
        live = [
            (run, fit)
            for run, fit in zip(config.runs, self.fits, strict=True)
            if fit.path not in self._failures
        ]
        self._scored = self._evaluate(live)
        alive = {run.dataset for run, _ in live}
        self._components = {
            name: self._add("components", name, {}, costs.components, name, {"data": data})
            for name, data in self.data.items()
            if name in alive
        }
        self.targets = self._publish_paper() if paper else self._publish()

    def _add(
        self,
        step: str,
        label: str,
        spec: dict[str, Any],
        cost: Callable[[int, int], Cost],
        dataset: str | None = None,
        inputs: dict[str, Task] | None = None,
        after: list[Task] | None = None,
    ) -> Task:
        """A task that its spec, its step's code and the tasks before it decide."""
        identity, inputs, after = code_identity(f"dimred.steps.{step}"), inputs or {}, after or []
        key = key_of([spec, identity, [task.key for task in (*inputs.values(), *after)]])
        name = f"{slug(label)}-{key[:12]}" if step in CACHED else step
        return self._keep(Task(step, step, name, key, identity, spec, cost, dataset, inputs, after))

    def _keep(self, task: Task) -> Task:
        return self.tasks.setdefault((task.step, task.name), task)

    def _is_small(self, dataset: str) -> bool:
        n, d = self.shapes[dataset]
        return n <= SMALL_SAMPLES and n * d <= SMALL_VALUES

    def _standardize(self, name: str) -> Task:
        spec, inputs = self.config.datasets[name], {}
        if spec.download:  # known by what it is alone, so that nothing is fetched twice
            key = key_of(spec.download)
            inputs["download"] = self._keep(
                Task("fetch", "fetch", key[:16], key, {}, spec.download, costs.fetch)
            )
        # The step can reach every reader's library; only those of this data set's reader count.
        unused = _READERS if spec.builtin or spec.generator else ()
        identity = code_identity("dimred.steps.standardize", unused) | data_identity(spec)
        key = key_of([name, identity])
        files = {str(path): file_digest(path) for paths in spec.files().values() for path in paths}
        job = {"name": name, "dataset": asdict(spec)}
        cost = partial(costs.standardize, spec)
        folder = f"{slug(name)}-{key[:12]}"
        return self._keep(
            Task("standardize", "standardize", folder, key, identity, job, cost, name, inputs, files=files)
        )

    def _reduce(self, run: RunSpec) -> Task:
        kind, data = self._kinds[run.method], self.data[run.dataset]
        if run.control == "shuffled":
            data = self._add("shuffle", run.dataset, {}, costs.shuffle, run.dataset, {"data": data})
        inputs = {"data": data}
        request = kind.graph(run.parameters)
        if request and not self._is_small(run.dataset):
            cost = partial(costs.neighbors, request)
            inputs["graph"] = self._add(
                "neighbors", run.dataset, asdict(request), cost, run.dataset, {"data": data}
            )
        own, shared = kind.identity(run.parameters), code_identity(f"dimred.steps.{kind.step}")
        identity = {"step": shared["code"], **own, "libraries": shared["libraries"] | own["libraries"]}
        spec = {name: getattr(run, name) for name in ("dataset", "method", "parameters", "seed", "control")}
        key = key_of([spec, identity, data.key])
        name = f"{slug(run.dataset)}/{_label(run, kind.defaults)}-{key[:12]}"
        file = run.parameters["file"] if run.method == "file" else None
        files = {file: file_digest(Path(file))} if file else {}
        cost = partial(kind.cost, run.parameters)
        return self._keep(
            Task("reduce", kind.step, name, key, identity, spec, cost, run.dataset, inputs, files=files)
        )

    def _evaluate(self, runs: list[tuple[RunSpec, Task]]) -> dict[Task, Task]:
        """The task that scores each fit. Fits that share data and distance share the work on the data."""
        alike: dict[tuple[str, Task, str], list[Task]] = {}
        for run, fit in runs:
            metric = run.parameters.get("metric")
            metric = metric if metric in get_args(Metric) else "euclidean"
            alike.setdefault((run.dataset, fit.inputs["data"], str(metric)), []).append(fit)
        scored: dict[Task, Task] = {}
        for (dataset, data, metric), fits in alike.items():
            spec = {"scores": self.config.scores.measuring(), "metric": metric}
            inputs, size = {"data": data}, RUNS_PER_BATCH
            if not self._is_small(dataset):
                cost = partial(scoring_cost, self.config.scores, runs=0)
                inputs["reference"] = self._add("reference", dataset, spec, cost, dataset, {"data": data})
                size = 1
            for start in range(0, len(fits), size):
                batch = fits[start : start + size]
                cost = partial(scoring_cost, self.config.scores, runs=len(batch))
                job = spec | {"runs": [fit.path for fit in batch]}
                scored |= dict.fromkeys(
                    batch, self._add("evaluate", dataset, job, cost, dataset, inputs, batch)
                )
        return scored

    def _view(
        self, pairs: list[tuple[RunSpec, Task]], config: dict[str, Any]
    ) -> tuple[dict[str, Any], list[Task]]:
        """The index from which `Results` reads these runs, and the tasks that make what it lists."""
        runs, datasets, tasks = [], {}, []
        for run, fit in pairs:
            data, scores = fit.inputs["data"], self._scored.get(fit)
            entry = fit.spec | {"path": fit.path, "data_path": data.path, "scores_path": None}
            if scores:
                entry["scores_path"] = f"{scores.path}/{fit.name.partition('/')[2]}"
                prepared, components = self.data[run.dataset], self._components[run.dataset]
                datasets[run.dataset] = {"data": prepared.path, "components": components.path}
                tasks += [prepared, components, data, fit, scores]
            else:
                entry["failure"] = self._failures[fit.path]
            runs.append(entry)
        datasets = {name: datasets[name] for name in self.data if name in datasets}
        return {"config": config, "datasets": datasets, "runs": runs}, list(dict.fromkeys(tasks))

    def _publish(self) -> list[Task]:
        pairs, config = list(zip(self.config.runs, self.fits, strict=True)), self.config.resolved()
        index, made = self._view(pairs, config)
        cost = partial(costs.summarize, [self.shapes[run.dataset][0] for run, _ in pairs])
        scored = [task for task in made if task.step != "components"]
        collect = self._add("collect", "", {"index": index} | self._provenance(), costs.collect, after=scored)
        advise = self._add("advise", "", {"index": index}, cost, after=[*made, collect])
        drawn, folders = {}, stems(sorted(index["datasets"]))
        for name, group in groupby(pairs, lambda pair: pair[0].dataset):
            if name in folders:
                own = list(group)
                part, needs = self._view(own, {"scores": config["scores"]})
                drawing = partial(costs.draw, len(own))
                drawn[name] = self._add(
                    "draw", name, {"index": part, "dataset": name}, drawing, name, after=needs
                )
        spec = {"index": index, "folders": folders}
        figures = self._add("figures", "", spec, cost, inputs=drawn, after=[advise])
        return [collect, advise, figures, self._add("report", "", spec, cost, after=[advise, figures])]

    def _publish_paper(self) -> list[Task]:
        index, made = self._view(list(zip(self.config.runs, self.fits, strict=True)), self.config.resolved())
        return [self._add("paper", "", {"index": index}, costs.paper, after=made)]

    def _provenance(self) -> dict[str, Any]:
        tasks = [task for task in self.tasks.values() if task.step != "components"]
        members: dict[str, list[str]] = {experiment.where: [] for experiment in self.config.experiments}
        for run, fit in zip(self.config.runs, self.fits, strict=True):
            for where in run.experiments:
                members[where].append(fit.path)
        return {
            "experiments": members,
            "tasks": [[task.step, task.name] for task in tasks],
            "inputs": {file: digest for task in tasks for file, digest in task.files.items()},
            "libraries": {k: v for task in tasks for k, v in task.identity.get("libraries", {}).items() if v},
            "code": {
                task.spec["method"] if task.step == "reduce" else task.step: task.identity["code"]
                for task in tasks
                if "code" in task.identity
            },
        }


def paper_plan() -> Plan:
    return Plan(load_config(Path(WORKFLOW).with_name("paper.yaml")), paper=True)


def _label(run: RunSpec, defaults: dict[str, Any]) -> str:
    """What a person needs to tell a run's folder from its neighbours."""
    shown = {k: v for k, v in run.parameters.items() if v is not None and (k == "k" or v != defaults.get(k))}
    if run.method == "file":
        shown = {"from": Path(shown["file"]).name}
    words = [
        f"{name}_{value:g}" if isinstance(value, float) else f"{name}_{value}"
        for name, value in shown.items()
    ]
    label = slug(
        "-".join(["shuffled"] * (run.control == "shuffled") + [run.method.rpartition(".")[2], *words])
    )
    return label if run.seed is None else f"{label}-seed_{run.seed}"
