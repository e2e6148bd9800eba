"""What planning tells each step."""

from dataclasses import dataclass, field
from typing import Any

from dimred.metrics.settings import ScoreSettings
from dimred.preprocessing.arguments import Parameters
from dimred.preprocessing.settings import DatasetSpec, SpaceSettings
from dimred.store.data_view import DataView
from dimred.store.index import Index, RunRecord

Json = dict[str, Any]
"""A document that a step passes on or stores as it is."""


@dataclass(frozen=True)
class Request:
    """What the published tables and figures are made from."""

    name: str
    """`config`, `paper` for the paper figures, or the name of an embedding for a rule of the user's."""
    config: Json
    code: dict[str, str]
    inputs: dict[str, str | None]
    """The digest of each of the user's files; None for one that a rule has yet to make."""
    failed: dict[int, str]
    """The runs that a partial run gives up on."""
    steps: list[str]
    """The published steps that follow from it."""
    revision: int = 0
    """It rises with every change, and when a result behind the published files has been lost."""


@dataclass(frozen=True)
class PrepareSpec:
    variants: dict[str, DatasetSpec]
    """By the name of the folder in `data/`."""
    download: dict[str, str]
    """The folder of each variant's download, if it has one."""
    again: bool = False
    """Whether to prepare also the variants that exist."""


@dataclass(frozen=True)
class PreparedVariant:
    """What the checkpoint `prepare` tells planning: a shape, and a digest of each part."""

    name: str
    values: str
    """The name of the folder in `values/`, which is their digest."""
    samples: int
    features: int
    megabytes: float
    ids: str
    batches: str
    labels: str
    """Of the label and the true sources."""


@dataclass(frozen=True)
class SpaceSpec:
    view: DataView
    settings: SpaceSettings
    like: DataView | None
    """For a shuffled control, the real data."""
    required: bool
    """Whether it is the data set's own space, so that being impossible is an error."""


@dataclass(frozen=True)
class FitSpec:
    view: DataView
    method: str
    parameters: Parameters
    seed: int | None
    graph: str | None = None
    """The file of the shared neighbour graph."""


@dataclass(frozen=True)
class PublishSpec:
    run: RunRecord
    view: DataView
    skipped: str | None
    """Why there is no fit."""


@dataclass(frozen=True)
class ScoreSpec:
    view: DataView
    settings: ScoreSettings
    batches: DataView | None = None
    """The data whose batches are to be mixed."""
    fits: list[str] = field(default_factory=list)
    reference: str | None = None


@dataclass(frozen=True)
class CollectSpec:
    index: Index
    experiments: dict[str, list[int]]
    """Each experiment's runs, by their position in the index."""
    jobs: list[tuple[str, str]]
    inputs: dict[str, str | None]
    code: dict[str, str]
    libraries: dict[str, str]


@dataclass(frozen=True)
class ShowSpec:
    """For the steps that compare, draw or report runs."""

    index: Index | None = None
    """Unset, the runs are those of `index.json`."""
    dataset: str = ""
    part: str = ""
    folders: dict[str, str] = field(default_factory=dict)
    """Each data set's folder in `figures/`."""
    drawn: dict[str, list[str]] = field(default_factory=dict)
    """The cached folders that hold each data set's figures."""
