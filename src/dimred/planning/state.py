"""Compare a plan with what a results folder holds."""

from collections.abc import Container
from pathlib import Path

from dimred.common.errors import UserError
from dimred.config.load import Config
from dimred.planning.plan import Plan
from dimred.planning.task import Task
from dimred.store.layout import CACHED, PROBLEM, PUBLISHED, log_path, outputs
from dimred.store.manifest import embeddings_digest, is_whole, read_manifest, remove

MEANS = {"fetch", "neighbors", "reference"}
"""Only means to an end: what was made from them stays good when they are deleted."""


def outdated(plan: Plan, root: Path, forced: Container[str] = ()) -> set[Task]:
    """The tasks whose outputs are missing, damaged, of another config, or made from such outputs.

    `forced` has the steps and paths that the user wants made again in any case.
    """
    found: set[Task] = set()
    manifests = {where: read_manifest(root, *where) for where in plan.tasks}
    for where, task in plan.tasks.items():
        manifest = manifests[where]
        if (
            task.step in forced
            or f"{root}/{task.path}" in forced
            or any(need in found and need.step not in MEANS for need in task.needs)
            or manifest.get("key") != task.key
            or manifest["runs"] != embeddings_digest(manifests["reduce", name] for name in task.runs)
            or not is_whole(manifest, root, *where)
        ):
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
    """The runs that could not be fitted or scored, by path, each with the reason."""
    missing = outdated(plan, root)
    failed = {fit: fit for fit in plan.fits if fit in missing}
    for task in missing:
        if task.step == "evaluate" and missing.isdisjoint(task.after):  # so it was not merely waiting
            failed |= dict.fromkeys(task.after, task)

    def cause(task: Task) -> str | None:
        causes = (cause(need) for need in task.needs if need in missing)
        return next(filter(None, causes), None) or problem(task, root)

    silent = "The job ended without a message; it may have run out of memory or time."
    return {fit.path: cause(task) or silent for fit, task in failed.items()}


def check_replaceable(tasks: set[Task], root: Path) -> None:
    """Refuse to rebuild a table or a folder of figures where that would delete a file that is not ours."""
    for task in (task for task in tasks if task.step in PUBLISHED):
        ours = {root / file for file in read_manifest(root, task.step, task.name).get("files", ())}
        for output in outputs(task.step, task.name):
            for path in (root / output, *(root / output).rglob("[!.]*")):
                if path.is_file() and path not in ours:
                    raise UserError(
                        f"{path} was not made by dimred, and this run would delete it. "
                        "Move it, or set `results` to another folder."
                    )


def check_folder(root: Path, config: Config) -> None:
    """Refuse a results folder that Snakemake cannot name, or in which a run would replace its own input."""
    if set(str(root)) & set("{}<>\n"):
        raise UserError(f"results: the folder's name may not contain braces or angle brackets: {root}")
    if root.exists() and not root.is_dir():
        raise UserError(f"results: {root} is a file. Name a folder.")
    names = [CACHED["reduce"], *(name for names in PUBLISHED.values() for name in names)]
    replaced = [(root / name).resolve() for name in names]
    for key, paths in config.input_files().items():
        for path in paths:
            if any(path.resolve().is_relative_to(place) for place in replaced):
                raise UserError(f"{key}: a run may replace {path}. Copy it out of {root} first.")
