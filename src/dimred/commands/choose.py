"""Name a run on the command line."""

from pathlib import Path

import yaml

from dimred.errors import UserError
from dimred.results import Run, load, open_run


def choose_run(choice: str, results: Path) -> Run:
    """By its folder, by its `path` in the table, or by values such as `dataset=wine,method=pca,k=2`."""
    for folder in (Path(choice), results / choice):
        if (folder / "run.json").is_file():
            return open_run(folder)
    pairs = [part.partition("=") for part in choice.split(",")]
    if not all(sign for _, sign, _ in pairs):
        raise UserError(f"{choice} is neither a run's folder nor a choice like dataset=wine,method=pca,k=2.")
    wanted = {key.strip(): value.strip() for key, _, value in pairs}
    return load(results).run(**{key: _typed(key, value) for key, value in wanted.items()})


def _typed(key: str, value: str) -> object:
    if key == "dataset":
        return value
    try:
        return float(value)
    except ValueError:
        return yaml.safe_load(value) if value.lower() in ("true", "false", "null") else value
