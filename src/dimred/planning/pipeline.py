"""What the rules ask of planning. They hold no logic of their own, and Snakemake decides what runs."""

import atexit
import gc
import os
import shutil
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.config.load import check_keys_differ, missing_file, read_config, results_as_written
from dimred.planning import closing, integrity, resources
from dimred.planning.commands import command
from dimred.planning.request import is_dated_ahead, request_file
from dimred.planning.run_jobs import choose_run
from dimred.planning.schedule import Schedule
from dimred.planning.study import Study, paper_study
from dimred.planning.task import Task, keyed
from dimred.store import lock
from dimred.store.layout import CACHED, FAILED, MODE, PUBLISHED, UNFINISHED, log_path, output_path

InputFunction = Callable[[Any], list[Any]]


class Pipeline:
    """The object `pipeline` of a Snakefile that includes `dimred.WORKFLOW`.

    Attributes
    ----------
    targets : list of str
        The table, the advice, the figures and the report.
    """

    KEYED = r"[\w.-]+-[0-9a-f]{16}"
    """The pattern of a cached result's name."""

    def __init__(self, values: Mapping[str, Any], workflow: Any, checkpoints: Any) -> None:
        self.workflow, self.mode, self.started = workflow, os.environ.get(MODE), time.time()
        gc.freeze()  # or the collector goes through all of Snakemake's modules, again and again
        try:
            self.config = read_config({**values, **self._as_written(values)})
            self.root = self.config.root(workflow.pathvars.apply("<results>"))
            integrity.check_folder(self.root, self.config)
            self._study = Study(self.config, self.root)
        except (UserError, OSError) as error:
            sys.exit(f"Error in the config: {error}")  # while parsing, so before any job
        self._checkpoints, self._schedules = checkpoints, dict[str, Schedule]()
        self._shown: set[str] = set()
        self._embeddings: dict[str, int] = {}
        """The position in the table of each run that a rule of the user's asks for."""
        self.envvars = [MODE] if self.mode else []
        self.targets = [self.path(file) for step in self._study.steps for file in PUBLISHED[step]]

    def _as_written(self, values: Mapping[str, Any]) -> dict[str, str]:
        files = dict.fromkeys([*self.workflow.configfiles, *self.workflow.overwrite_configfiles])
        files = {Path(file): None for file in files if Path(file).suffix in (".yaml", ".yml")}
        for file in files:
            check_keys_differ(file)
        if isinstance(values.get("results", ""), str):
            return {}
        return results_as_written(list(files), self.workflow.config_settings.config_args or ())

    def path(self, relative: str) -> str:
        return f"{self.root}/{relative}".removeprefix("./")

    def embedding(self, **wanted: Any) -> str:
        """A run's `embedding.npy`, for the `input:` of your own rule.

        Parameters
        ----------
        **wanted
            Columns of `metrics.csv` that leave one run, such as `dataset="wine", method="pca", k=2`.

        Returns
        -------
        str
            A path that stays the same when the config changes. The file is written anew when its run is
            another. Beside it, `ids.csv` names its rows.
        """
        try:
            position = choose_run(self.config, wanted)
        except UserError as error:
            sys.exit(f"Error in pipeline.embedding: {error}")

        name = keyed(self.config.runs[position].dataset, wanted)
        self._embeddings[name] = position
        return self.path(output_path("embedding", name))

    def step(self, name: str) -> "Step":
        return Step(self, name)

    @property
    def executes(self) -> bool:
        """Whether jobs will run, unlike in a dry run, a summary or a report."""
        return (
            self.workflow.executor_plugin is not None and not self.workflow.dryrun and not self.workflow.touch
        )

    def schedule(self, name: str) -> Schedule:
        """Made when Snakemake first asks, since only then is it known what it was called for."""
        if name not in self._schedules:
            leads = self.workflow.is_main_process
            if leads and not self._schedules:
                self._take_charge()
            study = paper_study(self.root) if name == "paper" else self._study
            if self.mode == "partial" and name != "paper":
                study.failures = integrity.failures(study)
            self._schedules[name] = schedule = Schedule(study, leads and self.executes, self._forced())
            if leads:
                schedule.begin()
                self.workflow.iocache.clear()  # damaged files may have been removed
                if damaged := [self.path(task.folder) for task in schedule.damaged]:
                    logger.warning(
                        f"A run will make these again, because a result is damaged: {listing(damaged, 3)}"
                    )
                if study.plan is None and set(self.workflow.dag_settings.until) - {"prepare"}:
                    logger.warning(
                        "Later jobs are known once the data is read: run with `--until prepare` first."
                    )
            else:
                schedule.update(check=False)
            gc.freeze()
        return self._schedules[name]

    def _take_charge(self) -> None:
        if self.executes:
            lock.mark_running()
            lock.hold_results(self.root)
        for path, key in self._study.files.items():
            if not path.exists() and not self.has_rule_for(str(path)):
                logger.error(f"Error in the config: {missing_file(path, key)}")  # Snakemake then stops
        atexit.register(self._without_jobs)

    def has_rule_for(self, file: str) -> bool:
        return any(rule.is_producer(file) for rule in self.workflow.rules)

    def _forced(self) -> set[str]:
        settings = self.workflow.dag_settings
        names = set(map(str, settings.forcerun))
        # A module's rules have a prefix.
        steps = (step for step in CACHED if settings.forceall or any(name.endswith(step) for name in names))
        return {*names, *steps}

    def planned(self, name: str) -> Schedule:
        """The schedule once its checkpoints have run. Until then, Snakemake is told to ask again."""
        schedule = self.schedule(name)
        if not self.workflow.is_main_process:  # a cluster job is started only after them
            return schedule
        if (
            not self.workflow.dag_settings.until
        ):  # Snakemake loses the jobs that it meets only after a checkpoint
            sources = schedule.study.sources
            for task in (*sources.digest, *(sources.prepare[entry] for entry in schedule.study.awaited)):
                getattr(self._checkpoints, task.step).get(name=task.name)
        schedule.update()
        return schedule

    def prepared(self, name: str) -> list[str]:
        """The outputs of all the checkpoints, so that they run side by side."""
        schedule = self.schedule(name)
        schedule.update(check=self.workflow.is_main_process)
        tasks = (schedule.study.sources.prepare[entry] for entry in schedule.study.awaited)
        return [self.path(task.output) for task in tasks]

    def find(self, step: str, name: str) -> tuple[Schedule, Task]:
        if step in PUBLISHED:
            schedule = self.schedule("paper" if step == "paper" else "config")
            self._shown.add(schedule.study.name)
            return schedule, schedule.tasks.get((step, step)) or Task(step, step)
        if step == "embedding" and name in self._embeddings:
            schedule = self.schedule("config")
            return schedule, schedule.embedding(name, self._embeddings[name])
        for study in dict.fromkeys([*self._schedules, "config", "paper"]):
            schedule = self.schedule(study)
            if (step, name) not in schedule.tasks and step == "prepare":
                schedule.update()
            if task := schedule.tasks.get((step, name)):
                return schedule, task
        raise UserError(f"The config asks for no {self.path(Task(step, name).output)}.")

    def begin(self) -> None:
        atexit.unregister(self._without_jobs)

    def succeed(self) -> None:
        if not self.executes:
            return
        shutil.rmtree(self.root / UNFINISHED, ignore_errors=True)  # left behind by killed jobs
        if self._shown:  # otherwise the tables may be of an earlier config
            has_table = "config" in self._shown and (self.root / "index.json").exists()
            outcome = (
                [closing.outcome(self.root)] if has_table and not self.workflow.dag_settings.until else []
            )
            logger.warning("\n".join([*outcome, closing.places(self.root)]))

    def fail(self) -> None:
        FAILED.touch()
        tasks = [task for schedule in self._schedules.values() for task in schedule.tasks.values()]
        logger.error(closing.failure(tasks, self.root, self.started))

    def _without_jobs(self) -> None:
        """Snakemake calls no hook when it runs no job."""
        if "--delete-all-output" in sys.argv and not self.workflow.output_settings.dryrun:
            for schedule in self._schedules.values():  # it has deleted only the files that rules name
                integrity.remove_remains(schedule.tasks, self.root)
        elif self.executes and self._shown and all(each.is_current for each in self._schedules.values()):
            print(closing.places(self.root), file=sys.stderr)


def _keyed_inputs(paths: list[str], is_due: bool) -> list[Any]:
    """Their keys are in the job's own key or request, so their dates say nothing.

    They are not ancient for a job that is due: Snakemake can forget a job whose ancient input is being made.
    """
    # Snakemake fails a job with an input dated ahead, even an ancient one. It exists, so it is left out.
    paths = [path for path in paths if not is_dated_ahead(path)]
    return paths if is_due else list(map(ancient, paths))


class Step:
    """One rule's directives. Those that differ from job to job are functions of its wildcards."""

    def __init__(self, pipeline: Pipeline, step: str) -> None:
        self._pipeline, self._step = pipeline, step
        self._study = "paper" if step == "paper" else "config"
        self.log = pipeline.path(log_path(step, "{name}"))
        self.resources: dict[str, Callable[..., int]] = {
            "mem_mb": lambda wildcards, attempt: resources.mem_mb(self._task(wildcards), attempt),
            "runtime": lambda wildcards, attempt: resources.minutes(self._task(wildcards), attempt),
        }

    def _find(self, wildcards: Any) -> tuple[Schedule, Task]:
        return self._pipeline.find(self._step, wildcards.get("name", self._step))

    def _task(self, wildcards: Any) -> Task:
        return self._find(wildcards)[1]

    def needs(self, role: str, file: str | None = None) -> InputFunction:
        """The results that the job reads in this role: their main files, or the `file` beside each."""

        def inputs(wildcards: Any) -> list[Any]:
            if self._step in (*PUBLISHED, "embedding"):
                self._pipeline.planned(self._study)
            schedule, task = self._find(wildcards)
            needs = task.needs.get(role, [])
            paths = [self._pipeline.path(f"{need.folder}/{file}" if file else need.output) for need in needs]
            is_keyed = self._step != "withdraw" and all(need.step in CACHED for need in needs)
            return _keyed_inputs(paths, schedule.is_due(task)) if is_keyed else paths

        return inputs

    def files(self, wildcards: Any) -> list[Any]:
        """The user's own files. Their digests are in the request, so a change is noticed in any case.

        A new date alone must not make the checkpoint due, or a dry run would not list the jobs behind it.
        """
        (schedule, task), wildcard_signs = self._find(wildcards), set("{}<>")
        files = [file for file in task.spec if wildcard_signs.isdisjoint(file)]
        may_change = any(map(self._pipeline.has_rule_for, files))
        return _keyed_inputs(files, may_change or not schedule.study.has_digests(task))

    def request(self, wildcards: Any) -> str:
        schedule, task = self._find(wildcards)
        return str(request_file(schedule.study, task.name))

    def withdrawn(self, wildcards: Any) -> str:
        """A job of its own takes the request: Snakemake checks no input of a job behind a checkpoint."""
        schedule, _ = self._find(wildcards)
        return self._pipeline.path(output_path("withdraw", wildcards.get("name", schedule.study.name)))

    def prepared(self, wildcards: Any) -> list[Any]:
        paths, (schedule, task) = self._pipeline.prepared(self._study), self._find(wildcards)
        return _keyed_inputs(paths, task.spec is None or schedule.is_due(task))

    def command(self, wildcards: Any, input: Any) -> str:
        """It takes `input` so that Snakemake will not rerun a job merely because Python has moved."""
        (schedule, task), pipeline = self._find(wildcards), self._pipeline
        if task.spec is None or not pipeline.executes:
            return f"python -m dimred.steps PLAN {task.step} {task.name}"
        return command(task, schedule.orders(task), pipeline.started, pipeline.workflow.is_main_process)

    def threads(self, wildcards: Any) -> int:
        return resources.threads(self._task(wildcards))

    def group(self, wildcards: Any) -> str | None:
        is_grouped = self._pipeline.mode != "alone" and resources.is_quick(self._task(wildcards))
        return f"quick_{self._step}" if is_grouped else None
