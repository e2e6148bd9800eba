"""A study as Snakemake meets it: its tasks are learnt stage by stage, and checked for damage on the way."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from dimred.planning import integrity
from dimred.planning.commands import write_orders
from dimred.planning.request import dated_ahead, write_request
from dimred.planning.study import Study
from dimred.planning.task import Task, Tasks
from dimred.store.layout import CACHED


class Schedule:
    def __init__(self, study: Study, may_write: bool, forced: Collection[str]) -> None:
        """`forced` has the steps and output files that the user asked to make again."""
        self.study, self._may_write, self._forced = study, may_write, forced
        self.tasks = Tasks()
        self.forced: set[Task] = set()
        """The forced tasks, and all that follow from them."""
        self.damaged: list[Task] = []
        """What a dry run found, and left in place."""
        self.withdraw = Task("withdraw", study.name)
        self.is_current = False
        """Whether the published files are those of this config."""
        self._broken: set[Task] = set()
        self._stages: list[Tasks] = []
        self._orders: dict[int, Path] = {}

    def begin(self) -> None:
        """In the main process, before Snakemake looks at any cached result."""
        self.update()
        request, changed = write_request(self.study, integrity.has_lost_results(self.study, self._broken))
        self.withdraw.spec, self.withdraw.needs = request, {"digests": self.study.sources.digest}
        self._learn(Tasks({("withdraw", self.withdraw.name): self.withdraw}), check=False)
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

    def add(self, task: Task) -> Task:
        """A task that only a rule of the user's asks for."""
        if (task.step, task.name) not in self.tasks:
            self._learn(Tasks({(task.step, task.name): task}), check=True)
        return self.tasks[task.step, task.name]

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
