"""What `advice.json` and `components.json` hold. Field names are the format."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from dimred.common.records import load_json, save_json
from dimred.numerics.arrays import Indices
from dimred.preprocessing.dimensionality import Components

ADVICE_FORMAT = 2
"""Format 1 has no supported groups, `why`, `caution` or `cause`. These fields then get their defaults."""
GROUP_COLUMNS = ("supported_group", "map_island")

T = TypeVar("T")
Verdict = Literal["better", "no_better", "inconclusive"]


@dataclass(frozen=True)
class Choice:
    """The best setting by one score, and the run that stands for it."""

    title: str
    """The method, with the parameters that are not at their default or that tell it from other settings."""
    method: str
    parameters: dict[str, Any]
    seed: int | None
    path: str
    score: str
    mean: float
    sd: float | None
    """Over the seeds; None for a single run."""
    ties: tuple[str, ...]
    """The titles of the settings that trail by no more than their spread, or negligibly."""
    passed_over: tuple[str, ...] = ()
    """Those with a higher default score that another setting beats on both local and global structure."""


@dataclass(frozen=True)
class ParetoPoint:
    """A setting that no other beats on both local and global structure."""

    title: str
    path: str
    trustworthiness: float
    distance_correlation: float


@dataclass(frozen=True)
class Check:
    """A setting against a control."""

    control: str
    path: str
    """The control's run."""
    score: str
    value: float
    control_value: float
    margin: float
    """The lead that chance could explain."""
    verdict: Verdict
    cause: Literal["few_samples", "saturated", "supported_groups", "unsupported_islands"] | None = None
    """Why the verdict is inconclusive."""


@dataclass(frozen=True)
class Marker:
    """A feature that sets a group apart."""

    feature: str
    effect: float
    """The group's mean less that of the other samples, in moderated standard deviations of the feature."""


@dataclass(frozen=True)
class Group:
    size: int
    islands: int
    """How many of the map's islands it consists of."""
    markers: tuple[Marker, ...]
    """The strongest first. Empty for the only group of a map, and for a distance matrix."""
    label: str | None
    """The most common class of its samples, if the data has classes."""
    label_share: float | None
    description: str
    """Such as "high flipper_length, low bill_depth"."""

    @property
    def is_mixed(self) -> bool:
        """Whether it has classes, of which none makes up half."""
        return self.label_share is not None and self.label_share < 0.5


@dataclass(frozen=True)
class Grouping:
    """Which islands of a map are separate in the data. `load_groups` gives the samples' numbers."""

    groups: tuple[Group, ...]
    """By their number, which counts from 0 and from the largest."""
    islands: int
    summary: str
    """Such as "4 groups are supported by the data; the other 6 islands are not."."""


@dataclass(frozen=True)
class Recommendation:
    """Among the runs of one data set with one output dimension, scored under one distance."""

    dataset: str
    k: int
    distance: str
    file: str
    """The embedding of `best`, relative to the results folder."""
    best: Choice
    best_local: Choice
    best_global: Choice | None
    """None where the data's distances are all equal."""
    front: tuple[ParetoPoint, ...]
    """The Pareto front, from the best local to the best global structure."""
    checks: tuple[Check, ...]
    verdict: Verdict | None
    """Against the shuffled control; None without one."""
    headline: str
    reasons: tuple[str, ...]
    warnings: tuple[str, ...]
    """What should make the reader doubt the picture. Show these wherever the headline is shown."""
    settings: int = 0
    """How many settings were ranked. Like the fields below, it is unset in advice from dimred 0.1."""
    why: str = ""
    """One plain sentence: why this map."""
    caution: str = ""
    """One plain sentence: what not to conclude from it."""
    grouping: Grouping | None = None
    """None with too few samples to test for groups."""
    no_choice: bool = False
    """There was nothing to choose, so `best` is described but not recommended."""
    associations: str = ""
    """Which metadata columns explain most of a component, if any do and the method's axes have a meaning."""


@dataclass(frozen=True)
class DatasetAdvice:
    name: str
    recommendations: tuple[Recommendation, ...]
    components: Components | None
    """None if every run of the data set failed."""
    notes: tuple[str, ...]
    """Sentences on the data set as a whole, such as how many components it has."""


@dataclass(frozen=True)
class Advice:
    datasets: tuple[DatasetAdvice, ...]

    @property
    def recommendations(self) -> list[Recommendation]:
        return [each for dataset in self.datasets for each in dataset.recommendations]


def save(path: Path, record: Any) -> None:
    save_json(path, record, ADVICE_FORMAT)


def load_advice(root: Path) -> Advice:
    """The advice of a results folder."""
    return load(Path(root) / "advice.json", Advice)


def load_groups(root: Path, recommendation: Recommendation) -> tuple[Indices, Indices]:
    """The supported group and the island of each sample, for a recommendation that has a `grouping`."""
    with (Path(root) / recommendation.file).open(encoding="utf-8", newline="") as file:
        header = next(csv.reader(file))
        columns = [header.index(name) for name in GROUP_COLUMNS]
        numbers = np.loadtxt(file, int, None, ",", usecols=columns, ndmin=2, quotechar='"')
    return numbers[:, 0], numbers[:, 1]


def load_components(folder: Path) -> Components:
    """From `results.root / results.datasets[name]["components"]`."""
    return load(folder / "components.json", Components)


def load(path: Path, kind: type[T]) -> T:
    return load_json(path, kind, ADVICE_FORMAT)
