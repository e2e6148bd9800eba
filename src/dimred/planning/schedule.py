"""A study as Snakemake meets it: its tasks are learnt stage by stage, and checked for damage on the way."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from dimred.planning import integrity
from dimred.planning.commands import write_orders
from dimred.planning.request import dated_ahead, write_request
from dimred.planning.study import Study
from dimred.planning.task import Task, Tasks
from dimred.steps.specs import Request
from dimred.store.layout import CACHED, output_path
from dimred.store.manifest import is_there


class Schedule:
    def __init__(self, study: Study, may_write: bool, forced: Collection[str]) -> None:
        """`forced` has the steps and output files that the user asked to make again."""
        self.study, self._may_write, self._forced = study, may_write, forced
        self.tasks = Tasks()
        self.forced: set[Task] = set()
        """The forced tasks, and all that follow from them."""
        self.damaged: list[Task] = []
        """What a dry run found, and left in place."""
        self._leads = False
        self.is_current = False
        """Whether the published files are those of this config."""
        self._broken: set[Task] = set()
        self._stages: list[Tasks] = []
        self._orders: dict[int, Path] = {}

    def begin(self) -> None:
        """In the main process, before Snakemake looks at any cached result."""
        self._leads = True
        if None in self.study.sources.digests.values():  # so that Snakemake asks for the missing file
            integrity.discard(self.study.sources.digest, self.study.root)
        self.update()
        changed = self._request(self.study.request(), integrity.has_lost_results(self.study, self._broken))
        self.is_current = not changed
        if changed and self._may_write:
            for path in dated_ahead(self.study):
                path.unlink()

    def update(self, check: bool = True) -> None:
        """Learn the tasks that can be known by now."""
        sources = self.study.sources
        if self._learn(sources.tasks, check) and check:
            incomplete = (task for entry, task in sources.prepare.items() if not self.study.prepared(entry))
            self._discard(list(incomplete))
            for task in self.forced.intersection(sources.prepare.values()):
                task.spec = replace(task.spec, again=True)
        if plan := self.study.plan:
            self._learn(plan.tasks, check)

    def embedding(self, name: str, position: int) -> Task:
        """The task that hands a run's embedding to a rule of the user's. It is whole once the plan is."""
        if ("withdraw", name) not in self.tasks:
            request = self.study.embedding_request(name, self.study.config.runs[position])
            root = self.study.root
            was_made = (root / output_path("embedding", name)).exists()
            self._request(request, has_lost_results=was_made and not is_there(root, "embedding", name))
        plan = self.study.plan
        if plan is None or (run := plan.runs.get(position)) is None:
            return Task("embedding", name)
        known = self.tasks.get(("embedding", name))
        if not known or known.spec is not run.contents:  # a rule of the user's may have changed the data
            task = Task("embedding", name, run.contents, needs={"fit": [run.fit] if run.fit else []})
            self._learn(Tasks({("embedding", name): task}), check=False)
        return self.tasks["embedding", name]

    def is_due(self, task: Task) -> bool:
        """Whether its job has to run, whatever the dates of its inputs."""
        if task.step == "embedding":
            return any(map(self.is_due, task.all_needs))
        return task in self.forced or (task in self._broken and task.step not in integrity.MEANS)

    def _request(self, request: Request, has_lost_results: bool = False) -> bool:
        """Whether it has changed. A cluster job only follows the main process, and writes none."""
        request, changed = (
            write_request(self.study, request, has_lost_results) if self._leads else (request, False)
        )
        task = Task("withdraw", request.name, request, needs={"digests": self.study.sources.digest})
        self._learn(Tasks({("withdraw", task.name): task}), check=False)
        return changed

    def _learn(self, stage: Tasks, check: bool) -> bool:
        if any(stage is known for known in self._stages):
            return False
        self._stages.append(stage)
        self.tasks.update(stage)
        for task in stage.values() if self._forced else ():
            is_named = task.step in self._forced or str(self.study.root / task.output) in self._forced
            if is_named or not self.forced.isdisjoint(task.all_needs):
                self.forced.add(task)
        if check:
            broken = integrity.not_intact(stage, self.study.root)
            self._broken.update(broken)
            self._discard(broken)
        return True

    def _discard(self, tasks: list[Task]) -> None:
        if self._may_write:
            integrity.discard(tasks, self.study.root)
        else:
            self.damaged += [
                task for task in tasks if task.step in CACHED and (self.study.root / task.output).exists()
            ]

    def orders(self, task: Task) -> Path:
        """The file in which this task's job finds what to do."""
        where = task.step, task.name
        number = next(number for number, stage in reversed(list(enumerate(self._stages))) if where in stage)
        if number not in self._orders:
            self._orders[number] = write_orders(self._stages[number].values(), self.study.root)
        return self._orders[number]
