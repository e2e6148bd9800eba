"""A plan set against a results folder, and how Snakemake and the jobs are told what is to be done.

Snakemake decides by timestamps and by records in `.snakemake/`, and neither survives a copy. So
`state.outdated` decides instead, and tells Snakemake through the inputs: a current task has them all
marked `ancient`, while an outdated one finds among them a stamp file that is newer than its outputs.
"""

import json
import os
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from dimred.common.errors import UserError
from dimred.common.files import SCRATCH, write_atomically
from dimred.common.hashing import key_of
from dimred.planning import state
from dimred.planning.plan import Plan
from dimred.planning.task import Task
from dimred.store.layout import CACHED, PUBLISHED, outputs

_LONG_AGO = (1e9, 1e9)


class Work:
    def __init__(self, plan: Plan, root: Path, workflow: Any, planned: float) -> None:
        self.plan, self.root, self._workflow, self._planned = plan, root, workflow, planned
        self.is_wanted = False
        """Whether Snakemake has been asked for any of its tables or figures."""

    @cached_property
    def outdated(self) -> set[Task]:
        if not self._workflow.is_main_process:  # a cluster job has been told what to run
            return set()
        settings = self._workflow.dag_settings
        forced = {*CACHED, *PUBLISHED} if settings.forceall else set(map(str, settings.forcerun))
        found = state.outdated(self.plan, self.root, forced)
        try:
            state.check_replaceable(found, self.root)
        except UserError as error:
            sys.exit(f"Error: {error}")
        return found

    def inputs(self, task: Task) -> list[Any]:
        # Later steps reach the fits through their scores. Each input costs Snakemake time.
        direct = (need for need in task.needs if need.step != "reduce" or task.step == "evaluate")
        needs = [f"{self.root}/{out}" for need in direct for out in outputs(need.step, need.name)]
        paths = [*needs, self._stamp]
        self.is_wanted |= task in self.plan.targets
        return paths if task in self.outdated else [ancient(path) for path in paths]

    @cached_property
    def _stamp(self) -> str:
        # Snakemake reruns whatever was made from an input that it has to make again, unless one exists.
        current = (task for task in self.plan.tasks.values() if task not in self.outdated)
        for means in {need for task in current for need in task.needs} & self.outdated:
            (self.root / means.path).mkdir(parents=True, exist_ok=True)
            os.utime(self.root / means.path, _LONG_AGO)
        paths = (self.root / output for task in self.outdated for output in outputs(task.step, task.name))
        in_the_way = list(filter(Path.exists, paths))
        for output in in_the_way:
            if output.stat().st_mtime > time.time():  # from a machine whose clock is ahead
                for each in (output, *output.glob(".snakemake_timestamp")):
                    os.utime(each, _LONG_AGO)
        stamp = SCRATCH / "stamp"
        if in_the_way or not stamp.exists():
            write_atomically(stamp, os.urandom(8).hex())  # Snakemake also compares its content
        return str(stamp)

    @cached_property
    def file(self) -> Path:
        """A line per task, from which its job learns what to do, dated to when the code was hashed."""
        tasks = self.plan.tasks.values()
        path = SCRATCH / "plans" / key_of([str(self.root), self.plan.targets[-1].key])[:16]
        if not path.exists():
            write_atomically(path, "".join(f"{task.step} {task.name} {self._job(task)}\n" for task in tasks))
        os.utime(path, (self._planned, self._planned))
        return path

    def _job(self, task: Task) -> str:
        inputs = {role: need.path for role, need in task.inputs.items()}
        job = {"root": str(self.root), "module": task.module, "key": task.key, "files": task.files}
        return json.dumps(job | {"inputs": inputs, "runs": task.runs, "spec": task.spec}, default=str)
