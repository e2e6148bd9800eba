"""The second stage of planning: every job that follows once the data sets are prepared."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial, reduce
from operator import or_

from dimred.common.records import to_json
from dimred.common.text import stems
from dimred.config.code import Identity, our_code
from dimred.config.load import Config
from dimred.config.variants import Variant
from dimred.planning import costs
from dimred.planning.run_jobs import RunPlanner, fit_code, identify, score_code
from dimred.planning.sources import Digests, reading_code
from dimred.planning.task import Task, keyed, step_code
from dimred.steps.specs import CollectSpec, Json, PreparedVariant, ShowSpec
from dimred.store.index import Index, IndexEntry

DRAWN_PARTS = ("maps", "charts")
"""A data set's standard figures are drawn by this many jobs, side by side."""
_NOT_IN_TABLE = ("values", "run", "components", "groups", "draw")
"""The steps that resources.csv leaves out: they have no jobs, or these may end after the table is written."""


class Plan:
    def __init__(
        self,
        config: Config,
        prepared: dict[Variant, PreparedVariant],
        digests: Digests,
        failures: Mapping[int, str],
        paper: bool = False,
    ) -> None:
        """`failures` gives up on runs, by position and with the reason, so that the rest is reported."""
        self.config, self._failures, self._digests = config, failures, digests
        self._planner = RunPlanner(config, prepared, digests)
        self.tasks = self._planner.tasks
        self.runs = {
            position: self._planner.plan(run)
            for position, run in enumerate(config.runs)
            if position not in failures and run.data in prepared
        }
        """By their position in the table."""
        self._planner.publish(list(self.runs.values()))
        self._planner.score(list(self.runs.values()))
        self._groups: dict[str, Task] = {}
        """By the config's name of the data set."""
        self._largest = max((variant.samples for variant in prepared.values()), default=0)
        self._values_mb = max((variant.megabytes for variant in prepared.values()), default=0)
        if len(self.runs) + len(failures) == len(config.runs):
            self._publish_paper() if paper else self._publish()

    def _index(self, positions: Iterable[int], config: Json) -> tuple[Index, dict[str, list[Task]]]:
        """The index from which `Results` reads these runs, and the tasks that make what it lists."""
        entries, datasets = [], {}
        needs: dict[str, dict[Task, None]] = {"runs": {}, "scores": {}, "components": {}, "groups": {}}
        for position in positions:
            spec, run = self.config.runs[position], self.runs.get(position)
            entries.append(self._entry(position))
            if run is None:
                continue
            for role, task in (("runs", run.publish), ("scores", run.scores)):
                needs[role] |= {task: None} if task else {}
            if spec.dataset not in datasets:
                components = self._planner.components(spec.data)
                needs["components"][components] = None
                view = components.spec
                datasets[spec.dataset] = {
                    "data": view.data,
                    "space": view.space,
                    "components": components.folder,
                }
                if groups := self._groups.get(spec.data.entry):
                    needs["groups"][groups] = None
                    datasets[spec.dataset]["groups"] = groups.folder
        in_order = {name: datasets[name] for name in self.config.datasets if name in datasets}
        return Index(config, in_order, entries), {role: list(tasks) for role, tasks in needs.items()}

    def _entry(self, position: int) -> IndexEntry:
        spec, run = self.config.runs[position], self.runs.get(position)
        if run is None:
            identity, failure = vars(identify(self.config, spec)), self._failures[position]
            entry = partial(IndexEntry, **identity, data_path="", path=f"failed/{position}", failure=failure)
        else:
            graphs = run.fit.needs.get("graph") if run.fit else None
            entry = partial(
                IndexEntry,
                **vars(run.contents.run),
                path=run.folder.folder,
                scores_path=f"{run.scores.folder}/{run.fit.name}" if run.scores and run.fit else None,
                scored_in=run.scored_in.view if run.scored_in else None,
                graph=graphs[0].name if graphs else None,
            )
        defaulted = self.config.shown_parameters(spec).keys() - spec.parameters
        return entry(name=spec.name, defaulted=tuple(sorted(defaulted)))

    def _publish(self) -> None:
        config = self.config.resolved()
        folders = stems(sorted({run.spec.data.entry for run in self.runs.values()}))
        by_entry: dict[str, list[int]] = {}
        for position, run in enumerate(self.config.runs):
            by_entry.setdefault(run.data.entry, []).append(position)
        drawn = {entry: self._examine(entry, by_entry[entry], config) for entry in folders}

        index, needs = self._index(range(len(self.config.runs)), config)
        examined = {role: needs.pop(role) for role in ("components", "groups")}
        collect = self._published("collect", self._collect_spec(index), needs)
        table = {"runs": [collect]}
        advise = self._published("advise", ShowSpec(), table | examined)
        compared = (
            [self._published("compare", ShowSpec(), table)]
            if "compare" in published_steps(self.config)
            else []
        )

        spec = ShowSpec(
            folders=folders, drawn={entry: [task.folder for task in drawn[entry]] for entry in drawn}
        )
        pictures = [task for tasks in drawn.values() for task in tasks]
        figures = self._published(
            "figures", spec, {"advice": [advise], "drawn": pictures, "comparison": compared}
        )
        self._published("report", spec, {"advice": [advise], "figures": [figures], "comparison": compared})

    def _examine(self, entry: str, positions: list[int], config: Json) -> list[Task]:
        """Plan a data set's supported groups, and return the jobs that then draw its figures."""
        own_config = {"scores": config["scores"], "datasets": {entry: config["datasets"][entry]}}
        index, needs = self._index(positions, own_config)
        fits = [fit for run in needs["runs"] for fit in run.fits]
        samples = max(self.runs[each].fitted_in.shape[0] for each in positions if each in self.runs)
        name = keyed(entry, to_json(index), step_code("groups").key)
        cost = costs.groups(len(positions), samples, self._values_mb)
        scored = {role: needs[role] for role in ("runs", "scores")}
        groups = self.tasks.add(Task("groups", name, ShowSpec(index), cost, scored, fits=fits))
        self._groups[entry] = groups

        datasets = {dataset: places | {"groups": groups.folder} for dataset, places in index.datasets.items()}
        index, needs = replace(index, datasets=datasets), needs | {"groups": [groups]}
        name = keyed(entry, to_json(index), step_code("draw").key)
        cost = costs.draw(len(positions), self._largest, self._values_mb)
        return [
            self.tasks.add(
                Task("draw", f"{part}-{name}", ShowSpec(index, entry, part), cost, needs, fits=fits)
            )
            for part in DRAWN_PARTS
        ]

    def _publish_paper(self) -> None:
        index, needs = self._index(range(len(self.config.runs)), self.config.resolved())
        self._published("paper", ShowSpec(index), needs)

    def _published(self, step: str, spec: CollectSpec | ShowSpec, needs: dict[str, list[Task]]) -> Task:
        cost = costs.summarize(len(self.runs), self._largest, self._values_mb)
        return self.tasks.add(Task(step, step, spec, cost, needs))

    def _collect_spec(self, index: Index) -> CollectSpec:
        members: dict[str, list[int]] = {experiment.where: [] for experiment in self.config.experiments}
        for position, run in enumerate(self.config.runs):
            for where in run.experiments:
                members[where].append(position)
        code = numeric_code(self.config)
        libraries = reduce(or_, code.values()).libraries
        data = dict.fromkeys(("data", run.data_path.partition("/")[2]) for run in index.runs if run.data_path)
        return CollectSpec(
            index=index,
            experiments=members,
            jobs=[*data, *(where for where in self.tasks if where[0] not in _NOT_IN_TABLE)],
            inputs=self._digests,
            code={name: identity.code for name, identity in code.items()},
            libraries={name: version for name, version in libraries.items() if version},
        )


def published_steps(config: Config) -> list[str]:
    return ["collect", "advise", *["compare"] * (len(config.used) > 1), "figures", "report"]


def numeric_code(config: Config) -> dict[str, Identity]:
    """All the code that decides the numbers in the table, by method or step."""
    specs = {
        repr((each.spec.generator, each.spec.libraries())): each
        for name in config.used
        for each in config.variants[name]
    }
    reading = (
        reading_code(variant.spec, f"datasets.{variant.entry}") for _, variant in sorted(specs.items())
    )
    steps = {"prepare": reduce(or_, reading), "space": space_code(config), "evaluate": score_code(config)}
    steps |= {"shuffle": step_code("shuffle")} if config.controls else {}
    return steps | {method: fit_code(config, method) for method in sorted(config.kinds)}


def space_code(config: Config) -> Identity:
    corrected = any(spec.batch for spec in config.datasets.values())
    return step_code("space") | our_code("dimred.preprocessing.harmony") if corrected else step_code("space")
