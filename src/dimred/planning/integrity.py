"""Find the results that were deleted, cut short or overwritten, which Snakemake would not notice."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from dimred.common.errors import UserError
from dimred.config.code import are_unchanged
from dimred.config.load import Config
from dimred.planning.study import Study
from dimred.planning.task import Task, Tasks
from dimred.store.layout import CACHED, DONE, PROBLEM, PUBLISHED, log_path
from dimred.store.manifest import (
    Manifest,
    embeddings_digest,
    is_intact,
    read_manifest,
    refuse_to_replace,
    uninstall,
)

MEANS = {"digest", "fetch", "neighbors", "reference"}
"""Only means to an end: what was made from them stays good when they are deleted."""
NO_MESSAGE = "The job ended without a message; it may have run out of memory or time."


def not_intact(tasks: Tasks, root: Path) -> list[Task]:
    """The tasks whose results are missing or damaged, or were made from such results."""
    manifests, found = {}, dict[Task, None]()
    for where, task in tasks.items():
        manifests[where] = manifest = read_manifest(root, *where)
        if (
            not manifest
            or any(need in found and need.step not in MEANS for need in task.all_needs)
            or not is_intact(manifest, root, *where)
            or not are_unchanged(manifest.sources)
            or (task.fits and manifest.embeddings != _embeddings(task, manifests, root))
        ):
            found[task] = None
    return list(found)


def _embeddings(task: Task, known: dict[tuple[str, str], Manifest | None], root: Path) -> str:
    return embeddings_digest(
        known.get(("reduce", fit)) or read_manifest(root, "reduce", fit) for fit in task.fits
    )


def discard(tasks: Iterable[Task], root: Path) -> None:
    """Remove what is left of these results, so that Snakemake finds them missing."""
    for task in tasks:
        if task.step in CACHED and (output := root / task.output).exists():
            uninstall(root, task.step, task.name)
            for name in task.spec.variants if task.step == "prepare" and task.runs_users_code else ():
                uninstall(root, "data", name)  # or the job would keep them, although its code has changed
            shutil.rmtree(output, ignore_errors=True) if output.is_dir() else output.unlink(missing_ok=True)


def remove_remains(tasks: Tasks, root: Path) -> None:
    """Remove the other files of the results whose outputs are gone."""
    gone = [task for task in tasks.values() if not (root / task.output).exists()]
    for task in gone:
        uninstall(root, task.step, task.name)
        for name in task.spec.variants if task.step == "prepare" else ():
            uninstall(root, "data", name)
        for run in task.needs.get("folders", ()):
            uninstall(root, run.step, run.name)
    if all(task in gone for task in tasks.values() if task.step == "prepare"):
        discard((task for task in tasks.values() if task.step == "values"), root)


def has_lost_results(study: Study, broken: set[Task]) -> bool:
    """Whether a published file is damaged, or stands on a result that is missing or damaged."""
    shown = [step for step in study.steps if any((study.root / file).exists() for file in PUBLISHED[step])]
    return any(study.plan is None or study.plan.tasks[step, step] in broken for step in shown)


def problem(task: Task, root: Path, since: float = 0) -> str | None:
    """Why the task's job failed, as far as its log says. None if it did not."""
    log = root / log_path(task.step, task.name)
    if not log.is_file() or log.stat().st_mtime < since:
        return None
    text = f"\n{log.read_text('utf-8', 'replace')}"
    _, found, message = text.rpartition(f"\n{PROBLEM}")
    return message.strip() if found else None if DONE in text else NO_MESSAGE


def failures(study: Study) -> dict[int, str]:
    """The runs that could not be prepared, fitted or scored, by position, each with the reason."""
    plan = study.plan_so_far()
    missing = {*not_intact(plan.tasks, study.root), *not_intact(study.sources.tasks, study.root)}

    def cause(task: Task) -> str | None:
        causes = (cause(need) for need in task.all_needs if need in missing)
        return next(filter(None, causes), None) or problem(task, study.root)

    failed = {}
    for position, spec in enumerate(study.config.runs):
        if (run := plan.runs.get(position)) is None:
            failed[position] = cause(study.sources.prepare[spec.data.entry]) or NO_MESSAGE
            continue
        # A job that only waits for another fit of its batch can be done without that one.
        tried = (task for task in (run.fit, run.publish, run.scores) if task and task in missing)
        if stopped := next(
            (task for task in tried if missing.isdisjoint(task.needs.get("embeddings", ()))), None
        ):
            failed[position] = cause(stopped) or NO_MESSAGE
    return failed


def check_folder(root: Path, config: Config) -> None:
    """Refuse a results folder that Snakemake cannot name, or where a run would replace a user's file."""
    if set(str(root)) & set("{}<>\n"):
        raise UserError(f"results: the folder's name may not contain braces or angle brackets: {root}")
    if root.exists() and not root.is_dir():
        raise UserError(f"results: {root} is a file. Name a folder.")
    replaced = {root / CACHED["run"].folder}
    for step, outputs in PUBLISHED.items():
        manifest = read_manifest(root, step, step)
        ours = manifest.files.keys() if manifest else set()
        refuse_to_replace(root / file for file in outputs if file not in ours)  # Snakemake would delete it
        replaced |= {root / file for file in ours}
    resolved = {path.resolve() for path in replaced}
    for path, key in config.input_files().items():
        if not resolved.isdisjoint([path.resolve(), *path.resolve().parents]):
            raise UserError(f"{key}: a run may replace {path}. Copy it out of {root} first.")
