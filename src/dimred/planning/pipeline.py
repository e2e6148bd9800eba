"""What the rules ask of a plan. They hold no logic of their own."""

import atexit
import gc
import os
import shlex
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dimred.common.errors import UserError
from dimred.config.load import check_keys_differ, read_config
from dimred.planning import closing, state
from dimred.planning.plan import Plan, paper_plan
from dimred.planning.resources import Request, is_quick, request
from dimred.planning.task import Task
from dimred.planning.work import Work
from dimred.store import lock
from dimred.store.layout import (
    CACHED,
    FAILED,
    MODE,
    UNFINISHED,
    log_path,
    outputs,
)
from dimred.store.manifest import remove


class Pipeline:
    def __init__(self, values: Mapping[str, Any], workflow: Any) -> None:
        self._workflow, self.mode, self.started = workflow, os.environ.get(MODE), time.time()
        gc.freeze()  # or the collector goes through all of Snakemake's modules, again and again
        try:
            for file in {*workflow.configfiles, *workflow.overwrite_configfiles}:
                if Path(file).suffix in (".yaml", ".yml"):
                    check_keys_differ(Path(file))
            config = read_config(values)
            self.root = config.root(workflow.pathvars.apply("<results>"))
            state.check_folder(self.root, config)
            plan = Plan(config)
            if self.mode == "partial":
                plan = Plan(config, state.failures(plan, self.root))
        except (UserError, OSError) as error:
            sys.exit(f"Error in the config: {error}")
        self.work = Work(plan, self.root, workflow, self.started)
        self._works = [self.work]
        gc.freeze()
        if workflow.is_main_process:
            lock.hold()
            atexit.register(self._remind)
        self.envvars = [MODE] if self.mode else []
        self.targets = [self.path(name) for task in plan.targets for name in outputs(task.step, task.name)]

    def path(self, relative: str) -> str:
        return f"{self.root}/{relative}"

    def step(self, name: str) -> "Step":
        return Step(self, name)

    def find(self, step: str, name: str) -> tuple[Work, Task]:
        if (step, name) not in self.work.plan.tasks and len(self._works) == 1:
            self._works.append(Work(paper_plan(), self.root, self._workflow, self.started))
        for work in self._works:
            if task := work.plan.tasks.get((step, name)):
                return work, task
        sys.exit(f"The config asks for no {self.path(outputs(step, name)[0])}.")

    def begin(self) -> None:
        atexit.unregister(self._remind)
        for work in self._wanted():
            state.withdraw(work.outdated, self.root)

    def succeed(self) -> None:
        keys = {task.key[:16] for work in self._wanted() for task in work.plan.tasks.values()}
        for draft in (self.root / UNFINISHED).glob("*"):  # left behind by killed jobs
            if draft.name[:16] in keys:
                remove(draft)
        if self.work.is_wanted:
            print(closing.outcome(self.root), file=sys.stderr)
        print(closing.places(self.root), file=sys.stderr)

    def fail(self) -> None:
        FAILED.touch()
        tasks = [task for work in self._wanted() for task in work.plan.tasks.values()]
        print(closing.failure(tasks, self.root, self.started), file=sys.stderr)

    def _remind(self) -> None:
        """Snakemake calls no hook when there is nothing to be done."""
        if self.work.is_wanted and self.work.plan.targets[0] not in self.work.outdated:
            print(closing.places(self.root), file=sys.stderr)

    def _wanted(self) -> list[Work]:
        return [work for work in self._works if work.is_wanted]


class Step:
    """One rule's directives. Those that differ from job to job are functions of its wildcards."""

    def __init__(self, pipeline: Pipeline, step: str) -> None:
        self._pipeline, self._step = pipeline, step
        self.folder = pipeline.path(f"{CACHED.get(step)}/{{name}}")
        self.log = pipeline.path(log_path(step, "{name}"))
        self.resources: dict[str, Callable[..., int]] = {
            "mem_mb": lambda wildcards, attempt: self._request(wildcards, attempt).mem_mb,
            "runtime": lambda wildcards, attempt: self._request(wildcards, attempt).runtime,
        }

    def _find(self, wildcards: Any) -> tuple[Work, Task]:
        return self._pipeline.find(self._step, wildcards.get("name", self._step))

    def _request(self, wildcards: Any, attempt: int) -> Request:
        work, task = self._find(wildcards)
        return request(task, work.plan, work.root, attempt)

    def inputs(self, wildcards: Any) -> list[Any]:
        work, task = self._find(wildcards)
        return work.inputs(task)

    def command(self, wildcards: Any, input: Any) -> str:
        """It takes `input` so that Snakemake will not rerun a job merely because Python has moved."""
        work, task = self._find(wildcards)
        arguments = [str(work.file), task.step, task.name]
        # -P: a file in the working directory must not hide a library.
        return shlex.join([sys.executable, "-P", "-Xutf8", "-m", "dimred.steps", *arguments])

    def threads(self, wildcards: Any) -> int:
        return self._request(wildcards, 1).threads

    def group(self, wildcards: Any) -> str | None:
        work, task = self._find(wildcards)
        return f"quick_{self._step}" if self._pipeline.mode != "alone" and is_quick(task, work.plan) else None
