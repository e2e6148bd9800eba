"""What `comparison/comparison.json` holds. Field names are the format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dimred.advice.record import load

Selection = Literal["defaults", "best_of_grid"]
Mark = Literal["best", "tied"] | None


@dataclass(frozen=True)
class Cell:
    """One method on one data set."""

    mean: float
    sd: float | None
    """Over the reported runs; None for a single run."""
    runs: int
    setting: str
    """The title of the setting that is reported."""
    grid_size: int
    """How many settings of the method ran on the data set."""
    mark: Mark


@dataclass(frozen=True)
class RankTest:
    """Friedman's test and Nemenyi's post-hoc test, on the data sets where every method has a result."""

    datasets: int
    mean_ranks: tuple[float, ...]
    """In the order of the table's `methods`. The best rank is 1."""
    statistic: float
    p_value: float
    alpha: float
    critical_difference: float
    """The least difference of two mean ranks that is significant by Nemenyi's test."""
    indistinguishable: tuple[tuple[int, ...], ...]
    """The largest sets of two or more methods, as indices, among which no difference is significant."""
    summary: str
    """The outcome in plain sentences, for a caption."""

    @property
    def marks(self) -> list[Mark]:
        """Per method, whether its mean rank is the best, or does not differ significantly from the best."""
        best = self.mean_ranks.index(lowest := min(self.mean_ranks))
        tied = {method for group in self.indistinguishable if best in group for method in group}
        return [
            "best" if rank == lowest else "tied" if i in tied else None
            for i, rank in enumerate(self.mean_ranks)
        ]


@dataclass(frozen=True)
class Table:
    """Methods by data sets, for one score and one output dimension."""

    name: str
    """The stem of its files in `comparison/`."""
    score: str
    k: int
    selection: Selection
    methods: tuple[str, ...]
    datasets: tuple[str, ...]
    cells: tuple[tuple[Cell | None, ...], ...]
    """Per data set, per method. None where the method has no result."""
    test: RankTest | None
    """None with fewer than two methods, or than two data sets on which all have a result."""
    caption: str


@dataclass(frozen=True)
class Comparison:
    tables: tuple[Table, ...]


def load_comparison(root: Path) -> Comparison:
    """The comparison of a results folder. With one data set it has no tables."""
    path = Path(root) / "comparison" / "comparison.json"
    return load(path, Comparison) if path.exists() else Comparison(())
