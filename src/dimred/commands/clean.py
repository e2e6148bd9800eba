"""Find, and on request remove, the cached results that no config in use asks for."""

from collections.abc import Iterator
from pathlib import Path

from dimred.errors import UserError
from dimred.experiment import lock
from dimred.experiment.config import load_config
from dimred.experiment.layout import CACHED, MANIFESTS, UNFINISHED, log_path, manifest_path, outputs
from dimred.experiment.manifest import remove
from dimred.experiment.plan import Plan, paper_plan


def clean(configs: list[Path], for_real: bool) -> None:
    plans = [Plan(load_config(path)) for path in configs]
    roots = {Path(plan.config.results or "results") for plan in plans}
    if len(roots) > 1:
        raise UserError("these configs have different results folders. Clean one folder at a time.")
    root = roots.pop()
    if for_real and lock.is_locked(Path()) and not lock.is_abandoned(Path()):
        raise UserError("a workflow is running here. Clean when it has ended.")
    if (root / "paper").exists():
        plans.append(paper_plan())
    used = {task for plan in plans for task in plan.tasks}
    unused = [task for task in _made(root) if task not in used]
    folders = [root / outputs(*task)[0] for task in unused] + sorted((root / UNFINISHED).glob("*"))
    size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*")) / 1e6
    for folder in folders:
        print(folder)
    runs = sum(step == "reduce" for step, _ in unused)
    what = (
        f"{runs} unused runs and {len(folders) - runs} folders of scores and intermediates ({size:,.1f} MB)"
    )
    if not folders:
        print(f"{root} holds nothing unused.")
    elif not for_real:
        print(f"Found {what}. To remove them, add --remove.")
    else:
        records = [root / path(*task) for task in unused for path in (manifest_path, log_path)]
        for path in folders + records:
            remove(path)
        print(f"Removed {what}.")


def _made(root: Path) -> Iterator[tuple[str, str]]:
    """Only what has a manifest is ours to remove. Downloads stay: their source may be gone."""
    for step in sorted(CACHED.keys() - {"fetch"}):
        folder = root / MANIFESTS / step
        for manifest in sorted(folder.rglob("[!.]*.json")):
            yield step, manifest.relative_to(folder).as_posix().removesuffix(".json")
