"""Compare a plan with what a results folder holds."""

from collections.abc import Container
from pathlib import Path

from dimred.errors import UserError
from dimred.experiment.config import Config
from dimred.experiment.layout import CACHED, MANIFESTS, PROBLEM, PUBLISHED, log_path, outputs
from dimred.experiment.manifest import is_whole, remove
from dimred.experiment.plan import Plan
from dimred.experiment.task import Task

MEANS = {"fetch", "neighbors", "reference"}
"""Only means to an end: what was made from them stays good when they are deleted."""


def outdated(plan: Plan, root: Path, forced: Container[str] = ()) -> set[Task]:
    """The tasks whose outputs are missing, damaged, of another config, or made from such outputs.

    `forced` has the steps and paths that the user wants made again in any case.
    """
    found: set[Task] = set()
    for task in plan.tasks.values():
        inherited = any(need in found and need.step not in MEANS for need in task.needs)
        is_forced = task.step in forced or f"{root}/{task.path}" in forced
        if inherited or is_forced or not is_whole(root, task.step, task.name, task.key):
            found.add(task)
    needed = {need for task in found for need in task.needs}
    return {task for task in found if task.step not in MEANS or task in needed}


def withdraw(tasks: set[Task], root: Path) -> None:
    """Remove outdated tables and figures, so that a run that fails leaves none that look current."""
    for task in tasks:
        if task.step in PUBLISHED:
            for output in outputs(task.step, task.name):
                remove(root / output)


def problem(task: Task, root: Path, since: float = 0) -> str | None:
    """Why the task's job failed, if its log says so."""
    log = root / log_path(task.step, task.name)
    if not log.is_file() or log.stat().st_mtime < since:
        return None
    _, found, message = f"\n{log.read_text('utf-8', 'replace')}".rpartition(f"\n{PROBLEM}")
    return message.strip() if found else None


def failures(plan: Plan, root: Path) -> dict[str, str]:
    """The runs that are not there, by path, each with the reason."""
    missing = outdated(plan, root)

    def cause(task: Task) -> str | None:
        causes = (cause(need) for need in task.needs if need in missing)
        return next(filter(None, causes), None) or problem(task, root)

    return {
        fit.path: cause(fit) or "The job ended without a message; it may have run out of memory or time."
        for fit in plan.fits
        if fit in missing
    }


def check_folder(root: Path, config: Config) -> None:
    """Refuse a results folder in which a run would replace files that are not ours."""
    if set(str(root)) & set("{}<>\n"):
        raise UserError(f"results: the folder's name may not contain braces or angle brackets: {root}")
    if root.exists() and not root.is_dir():
        raise UserError(f"results: {root} is a file. Name a folder.")
    published = [root / name for names in PUBLISHED.values() for name in names]
    if not (root / MANIFESTS).is_dir():
        for path in filter(Path.exists, published):
            raise UserError(
                f"results: {path} was not made by dimred, and a run would replace it. "
                "Move it, or set `results` to another folder."
            )
    replaced = [path.resolve() for path in published] + [(root / CACHED["reduce"]).resolve()]
    for key, paths in config.input_files().items():
        for path in paths:
            if any(path.resolve().is_relative_to(place) for place in replaced):
                raise UserError(f"{key}: a run may replace {path}. Copy it out of {root} first.")
