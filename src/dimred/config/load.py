"""The config, checked as a whole before any job starts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from dimred.common.errors import UserError
from dimred.common.parameters import REQUIRED, parameter, resolve
from dimred.config.figures import FigureSpec
from dimred.config.grid import MAX_SEED, PROJECTION, Experiment, RunSpec, expand, read_experiment
from dimred.config.methods import Kind, Outside, kind_of
from dimred.config.report import ReportSettings
from dimred.config.variants import Variant, as_entry, check_names_differ, read_variants
from dimred.io.source import local
from dimred.metrics.settings import ScoreSettings
from dimred.preprocessing.arguments import Parameters
from dimred.preprocessing.settings import DatasetSpec


@dataclass(frozen=True)
class Sections:
    """The config's top-level keys."""

    datasets: dict[str, Any] = parameter(REQUIRED, "The data sets, by name.")
    experiments: tuple[Any, ...] = parameter(REQUIRED, "The methods to run, each with its grid.")
    seeds: tuple[int, ...] = parameter(
        (0,), "Every random method runs once per seed.", at_least=0, at_most=MAX_SEED
    )
    controls: bool = parameter(
        False,
        "Also run a random projection, and each setting on column-shuffled data, as baselines for scores.",
    )
    scores: ScoreSettings | None = parameter(None, "How runs are scored and ranked.")
    figures: dict[str, FigureSpec] | None = parameter(None, "Figures for your own paper, by name.")
    report: ReportSettings | None = parameter(None, "What the report holds.")
    results: str | None = parameter(None, "The results folder. Unset, it is `results`.")


@dataclass(frozen=True)
class Config:
    variants: dict[str, list[Variant]]
    """By the data set's name in the config."""
    experiments: list[Experiment]
    runs: list[RunSpec]
    """Every run once, controls included, in the order of the table."""
    controls: bool
    scores: ScoreSettings
    figures: dict[str, FigureSpec]
    report: ReportSettings
    results: str | None

    def root(self, default: str = "results") -> Path:
        return Path(self.results or default)

    @cached_property
    def datasets(self) -> dict[str, DatasetSpec]:
        """By the variant's name. Of replicates it has the first."""
        specs: dict[str, DatasetSpec] = {}
        for variant in chain(*self.variants.values()):
            specs.setdefault(variant.name, variant.spec)
        return specs

    @cached_property
    def used(self) -> list[str]:
        """The names of the data sets that have a run."""
        wanted = {run.data.entry for run in self.runs}
        return [name for name in self.variants if name in wanted]

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        kinds = {name: kind for experiment in self.experiments for name, kind in experiment.methods.items()}
        return kinds | ({PROJECTION: kind_of(PROJECTION)} if self.controls else {})

    def shown_parameters(self, run: RunSpec) -> Parameters:
        """With the defaults of the parameters that other runs of its method set, so no cell is blank."""
        defaults = self._set_anywhere[run.method]
        return {name: run.parameters.get(name, value) for name, value in defaults.items()} | run.parameters

    @cached_property
    def _set_anywhere(self) -> dict[str, Parameters]:
        found: dict[str, Parameters] = {method: {} for method in self.kinds}
        for experiment in self.experiments:
            for method, kind in experiment.methods.items():
                if isinstance(kind, Outside):
                    found[method] |= {
                        key: kind.defaults[key] for key in experiment.axes if key in kind.defaults
                    }
        return {method: dict(sorted(defaults.items())) for method, defaults in found.items()}

    def resolved(self) -> dict[str, Any]:
        """An equivalent config with the defaults written out. It does not say where results go."""
        return {
            "datasets": {name: as_entry(variants) for name, variants in self.variants.items()},
            "experiments": [entry for experiment in self.experiments for entry in experiment.resolved()],
            "controls": self.controls,
            "scores": asdict(self.scores),
            "figures": {name: asdict(spec) for name, spec in self.figures.items()},
            "report": asdict(self.report),
        }

    def input_files(self) -> dict[Path, str]:
        """The user's files that the runs read, each with the key that names it."""
        files = {
            path: f"datasets.{name}.{key}"
            for name in self.used
            for variant in self.variants[name]
            for key, paths in variant.spec.files().items()
            for path in paths
        }
        for experiment in self.experiments:
            named = experiment.axes["file"] if "file" in experiment.methods else ()
            for key, names in {"file": named, "reads": experiment.scope.reads}.items():
                files |= {local(str(name)): f"{experiment.where}.{key}" for name in names}
        return files


def missing_file(path: Path, key: str) -> UserError:
    return UserError(f"{key}: there is no file {str(path)!r}. Paths start at {Path.cwd()}.")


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
    return read_config({"results": folder, **values, **results_as_written([path])})


def results_as_written(files: Sequence[Path], overrides: Sequence[str] = ()) -> dict[str, str]:
    """The key `results` as text, since YAML and `--config` read a name like 2023_02 or 010 as a number."""
    written: dict[str, Any] = {}
    for file in files:
        keys = yaml.load(file.read_bytes(), yaml.BaseLoader)
        written |= keys if isinstance(keys, dict) else {}
    written |= dict(override.partition("=")[::2] for override in overrides)
    name = written.get("results")
    return {"results": name} if isinstance(name, str) and re.fullmatch(r"[-+.]?\d[\w.:+-]*", name) else {}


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
    """Files need not exist yet, since a rule of the user's may make them."""
    # `pathvars` is Snakemake's own key.
    sections = resolve(Sections, {key: value for key, value in values.items() if key != "pathvars"})
    for key in ("datasets", "experiments", "seeds"):
        if not getattr(sections, key):
            raise UserError(f"{key}: give at least one.")
    variants = {name: read_variants(name, entry) for name, entry in sections.datasets.items()}
    check_names_differ(variants)
    experiments = [
        read_experiment(entry, f"experiments[{position}]", variants, sections.seeds)
        for position, entry in enumerate(sections.experiments)
    ]
    config = Config(
        variants=variants,
        experiments=experiments,
        runs=expand(experiments, sections.controls),
        controls=sections.controls,
        scores=sections.scores or ScoreSettings(),
        figures=sections.figures or {},
        report=sections.report or ReportSettings(),
        results=sections.results,
    )
    for name, (first, *_) in variants.items():
        config.scores.check_rank_by(first.spec.rank_by, f"datasets.{name}.rank_by")
    shown = [replace(run, parameters=config.shown_parameters(run)) for run in config.runs if config.figures]
    for name, figure in config.figures.items():
        figure.check(shown, f"figures.{name}", list(config.scores.custom_scores))
    return config
