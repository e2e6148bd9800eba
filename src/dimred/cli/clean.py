"""Find, and on request remove, the cached results that no config in use asks for."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from dimred.common.errors import UserError
from dimred.common.hashing import key_of
from dimred.config.load import load_config
from dimred.planning.plan import Plan, paper_plan
from dimred.store import lock
from dimred.store.layout import CACHED, MANIFESTS, UNFINISHED, log_path, manifest_path, outputs
from dimred.store.manifest import remove
from dimred.store.results import load


def clean(configs: list[Path], for_real: bool) -> None:
    plans = [Plan(load_config(path)) for path in configs]
    roots = {plan.config.root() for plan in plans}
    if len(roots) > 1:
        raise UserError("these configs have different results folders. Clean one folder at a time.")
    root = roots.pop()
    if for_real and lock.is_locked(Path()) and not lock.is_abandoned(Path()):
        raise UserError("a workflow is running here. Clean when it has ended.")
    if (root / "paper").exists():
        plans.append(paper_plan())
    used = {task for plan in plans for task in plan.tasks}
    shown, dropped = _shown(root, plans)
    unused = [task for task in _made(root) if task not in used and outputs(*task)[0] not in shown]
    folders = [root / outputs(*task)[0] for task in unused] + sorted((root / UNFINISHED).glob("*"))
    size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*")) / 1e6
    for folder in folders:
        print(folder)
    runs = sum(step == "reduce" for step, _ in unused)
    what = (
        f"{runs} unused runs and {len(folders) - runs} folders of scores and intermediates ({size:,.1f} MB)"
    )
    if dropped:
        print(f"{root / 'metrics.csv'} is of another config, and lists {dropped} of these runs.")
    if not folders:
        print(f"{root} holds nothing unused.")
    elif not for_real:
        print(f"Found {what}. To remove them, add --remove.")
    else:
        records = [root / path(*task) for task in unused for path in (manifest_path, log_path)]
        for path in folders + records:
            remove(path)
        print(f"Removed {what}.")


def _shown(root: Path, plans: list[Plan]) -> tuple[set[str], int]:
    """The folders behind the table's runs that are still asked for, and the number of its other runs.

    They may differ from the planned ones: after an upgrade, or where failed runs were left out.
    """
    if not (root / "index.json").exists():
        return set(), 0
    results = load(root)
    asked = {key_of(fit.spec) for plan in plans for fit in plan.fits}
    kept = [run for run in results.runs if key_of(run.spec) in asked]
    folders = [list(results.datasets.get(run.dataset, {}).values()) for run in kept]
    for run in kept:
        folders.append([run.path, run.data_path, (run.scores_path or "").rpartition("/")[0]])
    return set(chain(*folders)), len(results.runs) - len(kept)


def _made(root: Path) -> Iterator[tuple[str, str]]:
    """Only what has a manifest is ours to remove. Downloads stay: their source may be gone."""
    for step in sorted(CACHED.keys() - {"fetch"}):
        folder = root / MANIFESTS / step
        for manifest in sorted(folder.rglob("[!.]*.json")):
            yield step, manifest.relative_to(folder).as_posix().removesuffix(".json")
