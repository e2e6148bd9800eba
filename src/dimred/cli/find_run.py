"""Name a run on the command line."""

from pathlib import Path

import yaml

from dimred.advice.record import load_advice
from dimred.common.errors import UserError
from dimred.store.results import load
from dimred.store.runs import Run, open_run


def choose_run(choice: str, results: Path) -> Run:
    """By its folder, by its `path` in the table, or by values such as `dataset=wine,method=pca,k=2`."""
    for folder in (Path(choice), results / choice):
        if (folder / "run.json").is_file():
            return open_run(folder)
    pairs = [part.partition("=") for part in choice.split(",")]
    if not all(sign for _, sign, _ in pairs):
        raise UserError(f"{choice} is neither a run's folder nor a choice like dataset=wine,method=pca,k=2.")
    wanted = {key.strip(): value.strip() for key, _, value in pairs}
    typed = {key: _typed(key, value) for key, value in wanted.items()}
    found = load(results)
    if typed.pop("recommended", False):
        best = {each.best.path for each in load_advice(results).recommendations}
        found.runs = [run for run in found.runs if run.path in best]
    return found.run(**typed)


def _typed(key: str, value: str) -> object:
    if key in ("dataset", "name"):
        return value
    try:
        return float(value)
    except ValueError:
        return yaml.safe_load(value) if value.lower() in ("true", "false", "null") else value
