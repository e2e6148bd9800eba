"""The config, checked as a whole before any job starts."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from dimred.common.errors import UserError
from dimred.common.parameters import REQUIRED, parameter, resolve
from dimred.config.figures import FigureSpec
from dimred.config.grid import MAX_SEED, Experiment, RunSpec, expand, read_experiment
from dimred.metrics.settings import ScoreSettings
from dimred.preprocessing.settings import DatasetSpec


@dataclass(frozen=True)
class Sections:
    """The config's top-level keys."""

    datasets: dict[str, DatasetSpec] = parameter(REQUIRED, "The data sets, by name.")
    experiments: tuple[Any, ...] = parameter(REQUIRED, "The methods to run, each with its grid.")
    seeds: tuple[int, ...] = parameter(
        (0,), "Every random method runs once per seed.", at_least=0, at_most=MAX_SEED
    )
    controls: bool = parameter(
        False, "Also run a random projection, and each setting on column-shuffled data, as floors for scores."
    )
    scores: ScoreSettings | None = parameter(None, "How runs are scored and ranked.")
    figures: dict[str, FigureSpec] | None = parameter(None, "Figures for your own paper, by name.")
    results: str | None = parameter(None, "The results folder. Unset, it is `results`.")


@dataclass(frozen=True)
class Config:
    datasets: dict[str, DatasetSpec]
    experiments: list[Experiment]
    runs: list[RunSpec]
    """Every run once, controls included, in the order of the table."""
    controls: bool
    scores: ScoreSettings
    figures: dict[str, FigureSpec]
    results: str | None

    def root(self, default: str = "results") -> Path:
        return Path(self.results or default)

    def resolved(self) -> dict[str, Any]:
        """An equivalent config with the defaults written out. It does not say where results go."""
        return {
            "datasets": {name: asdict(spec) for name, spec in self.datasets.items()},
            "experiments": [entry for experiment in self.experiments for entry in experiment.resolved()],
            "controls": self.controls,
            "scores": asdict(self.scores),
            "figures": {name: asdict(spec) for name, spec in self.figures.items()},
        }

    def input_files(self) -> dict[str, list[Path]]:
        """The user's files, by the key that names them."""
        files = {
            f"datasets.{name}.{key}": paths
            for name, spec in self.datasets.items()
            for key, paths in spec.files().items()
        }
        for experiment in self.experiments:
            if "file" in experiment.methods:
                files[f"{experiment.where}.file"] = [Path(str(name)) for name in experiment.axes["file"]]
        return files


def load_config(path: Path) -> Config:
    """For commands that read a config without Snakemake."""
    if not path.is_file():
        raise UserError(f"there is no {path} here. Name the config with --configfile.")
    try:
        check_keys_differ(path)
        values = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, Mapping):
        raise UserError(f"{path}: expected the keys `datasets` and `experiments`.")
    folder = (values.get("pathvars") or {}).get("results")
    return read_config({"results": folder, **values})


def check_keys_differ(path: Path) -> None:
    """YAML readers keep the last of two equal keys, which would silently drop a block of experiments."""
    nodes, seen = [yaml.compose(path.read_bytes(), yaml.SafeLoader)], set()
    for node in nodes:
        if id(node) in seen:  # an alias
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            keys = set()
            for key, value in node.value:
                if str(key.value) in keys:
                    line = key.start_mark.line + 1
                    raise UserError(f"{path}, line {line}: the key {key.value!r} is repeated. Merge the two.")
                keys.add(str(key.value))
                nodes.append(value)


def read_config(values: Mapping[str, Any]) -> Config:
    # `pathvars` is Snakemake's own key.
    sections = resolve(Sections, {key: value for key, value in values.items() if key != "pathvars"})
    for key in ("datasets", "experiments", "seeds"):
        if not getattr(sections, key):
            raise UserError(f"{key}: give at least one.")
    experiments = [
        read_experiment(entry, f"experiments[{position}]", list(sections.datasets), sections.seeds)
        for position, entry in enumerate(sections.experiments)
    ]
    config = Config(
        datasets=sections.datasets,
        experiments=experiments,
        runs=expand(experiments, sections.controls),
        controls=sections.controls,
        scores=sections.scores or ScoreSettings(),
        figures=sections.figures or {},
        results=sections.results,
    )
    for name, figure in config.figures.items():
        figure.check(config.runs, f"figures.{name}", list(config.scores.custom_scores))
    for key, paths in config.input_files().items():
        for path in paths:
            if not path.is_file():
                raise UserError(f"{key}: there is no file {str(path)!r}. Paths start at {Path.cwd()}.")
    return config
