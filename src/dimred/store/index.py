"""The records that say which runs there are, and where their files lie: `index.json` and `run.json`."""

from dataclasses import dataclass, field
from typing import Any

from dimred.preprocessing.arguments import Parameters
from dimred.store.data_view import DataView

INDEX_FORMAT = 2
"""Format 1 lacks the fields that have defaults, except for `failure`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RunIdentity:
    """What tells a run from the others in a config."""

    dataset: str
    method: str
    parameters: Parameters
    seed: int | None
    control: str | None
    variant_of: str | None = field(default=None, repr=False)
    variant: Parameters = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class RunRecord(RunIdentity):
    """With its `Outcome`, this is a run's `run.json`."""

    data_path: str = field(repr=False)
    fit: str | None = field(default=None, repr=False)
    """The name of the cached fit."""
    fitted_in: DataView | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class IndexEntry(RunRecord):
    """It adds what can change while the run's folder stays the same."""

    path: str
    scores_path: str | None = field(default=None, repr=False)
    """The scores' files, less the endings `.json` and `.npz`."""
    scored_in: DataView | None = field(default=None, repr=False)
    graph: str | None = field(default=None, repr=False)
    """The name of the shared neighbour graph, if it has one."""
    name: str | None = None
    defaulted: tuple[str, ...] = field(default=(), repr=False)
    """The parameters of a user's method that have the default of its signature."""
    failure: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Index:
    """`Results` describes its fields."""

    config: dict[str, Any]
    datasets: dict[str, dict[str, str]]
    runs: list[IndexEntry]
