"""Find, and on request remove, the cached results that no config in use asks for."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from dimred.common.errors import UserError
from dimred.common.hashing import key_of
from dimred.config.load import load_config, missing_file
from dimred.planning.run_jobs import identify
from dimred.planning.study import Study, paper_study
from dimred.store import lock
from dimred.store.data import values_folder
from dimred.store.index import RunIdentity
from dimred.store.layout import CACHED, MANIFESTS, PUBLISHED, folder_path, log_path
from dimred.store.manifest import read_manifest, uninstall
from dimred.store.results import load
from dimred.store.runs import Run

_KEPT = ("fetch", "withdraw", "requests", "embedding")
"""Downloads stay, since their source may be gone. Embeddings for the user's rules are not in the config."""


def clean(configs: list[Path], for_real: bool) -> None:
    loaded = [load_config(path) for path in configs]
    root, *others = {config.root() for config in loaded}
    if others:
        raise UserError("these configs have different results folders. Clean one folder at a time.")
    if for_real and root.is_dir() and not lock.hold_results(root, wait=False):
        raise UserError(f"a workflow is using {root}. Clean when it has ended.")
    studies = [Study(config, root) for config in loaded]
    for path, key in (named for study in studies for named in study.files.items() if not named[0].is_file()):
        raise missing_file(path, key)
    used, dropped = _shown(root, studies)
    for study in studies + ([paper_study(root)] if (root / PUBLISHED["paper"][0]).exists() else []):
        used |= _planned(study)

    if any(not study.prepared(entry) for study in studies for entry in study.config.used):
        print("Fits and values stay until all data has been read, since its runs may share them.")
        used |= {CACHED[step].folder for step in ("values", "space", "reduce")}
    unused = {where: files for where, files in _made(root) if not _is_used(files, used)}
    folders = sorted({Path(next(iter(files))).parent for files in unused.values() if files})
    runs = sum(folder.parts[0] == CACHED["run"].folder for folder in folders)
    size = sum(size for files in unused.values() for size in files.values()) / 1e6
    what = f"{runs} unused runs and {len(folders) - runs} folders of fits, scores and data ({size:,.1f} MB)"
    for folder in folders:
        print(root / folder)
    if dropped:
        print(f"{root / 'metrics.csv'} is of another config, and lists {dropped} of these runs.")
    if not unused:
        print(f"{root} holds nothing unused.")
    elif not for_real:
        print(f"Found {what}. To remove them, add --remove.")
    else:
        for where in unused:
            uninstall(root, *where)
            (root / log_path(*where)).unlink(missing_ok=True)
        print(f"Removed {what}.")


def _is_used(files: dict[str, int], folders: set[str]) -> bool:
    return any(parent.as_posix() in folders for file in list(files)[:1] for parent in Path(file).parents[:-1])


def _planned(study: Study) -> set[str]:
    plan = study.plan_so_far()
    tasks = [*study.sources.tasks.values(), *plan.tasks.values()]
    data = {folder_path("data", name) for name in study.sources.folders.values()}
    return {task.folder for task in tasks} | data


def _shown(root: Path, studies: list[Study]) -> tuple[set[str], int]:
    """The folders behind the table's runs that are still asked for, and the number of its other runs.

    They may differ from the planned ones: after an upgrade, or where failed runs were left out.
    """
    if not (root / "index.json").exists():
        return set(), 0
    results = load(root)
    asked = {_identity(identify(study.config, run)) for study in studies for run in study.config.runs}
    waiting = {entry for study in studies for entry in study.config.used if not study.prepared(entry)}

    def is_asked(run: Run) -> bool:
        return _identity(run) in asked or (run.variant_of or run.dataset) in waiting

    kept = list(filter(is_asked, results.runs))
    folders = {
        folder for run in kept for folder in (*results.datasets.get(run.dataset, {}).values(), *_folders(run))
    }
    data = [root / folder for folder in folders if (root / folder / "data.json").exists()]
    folders |= {values_folder(folder).relative_to(root).as_posix() for folder in data}
    return folders, len(results.runs) - len(kept)


def _identity(run: RunIdentity) -> str:
    return key_of([getattr(run, field.name) for field in fields(RunIdentity)])


def _folders(run: Run) -> Iterator[str]:
    yield from (run.path, run.data_path, (run.scores_path or "").rpartition("/")[0])
    yield from [folder_path("reduce", run.fit)] if run.fit else []
    for view in filter(None, (run.fitted_in, run.scored_in)):
        yield from filter(None, vars(view).values())


def _made(root: Path) -> Iterator[tuple[tuple[str, str], dict[str, int]]]:
    """Each cached result's files, by step and name. Only what a manifest lists is ours to remove."""
    for file in sorted((root / MANIFESTS).glob("*/**/[!.]*.json")):
        step, _, name = file.relative_to(root / MANIFESTS).as_posix().removesuffix(".json").partition("/")
        if step not in _KEPT and (manifest := read_manifest(root, step, name)):
            yield (step, name), manifest.files
