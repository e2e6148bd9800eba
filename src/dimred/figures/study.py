"""One data set with its runs, as the standard figures see it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from dimred.advice import wording
from dimred.advice.recommend import Ranking, rankings
from dimred.advice.setting import Setting, group_runs
from dimred.figures.coloring import Coloring, by_label
from dimred.figures.sheet import Sheet
from dimred.preprocessing.dataset import Prepared
from dimred.store.results import Results

T = TypeVar("T")

WIDTH, DPI = 180.0, 160
"""A journal's full width, at a resolution that keeps the report light."""


@dataclass(frozen=True, eq=False)
class Study:
    results: Results
    name: str

    @cached_property
    def data(self) -> Prepared:
        return self.results.data(self.name)

    @cached_property
    def coloring(self) -> Coloring:
        return by_label(self.data)

    @cached_property
    def _groups(self) -> list[Setting]:
        return group_runs(self.results, self.name)

    @cached_property
    def settings(self) -> list[Setting]:
        """Those with a finished run, controls aside."""
        return [setting for setting in self._groups if not setting.first.control]

    @cached_property
    def titles(self) -> dict[Setting, str]:
        return wording.titles(self.settings)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """First the one nearest to two dimensions, or to the number of true sources."""
        wanted = 2 if self.data.sources is None else self.data.sources.shape[1]
        found = rankings(self.results, self._groups)[self.name]
        return sorted(found, key=lambda each: (abs(each.settings[0].first.k - wanted), -len(each.settings)))

    def of_method(self, method: str) -> list[Setting]:
        return [setting for setting in self.settings if setting.first.method == method]


def new_sheet() -> Sheet:
    return Sheet(WIDTH, DPI)


def best_of_each_method(ranking: Ranking) -> list[Setting]:
    best: dict[str, Setting] = {}
    for setting in ranking.ranked:
        best.setdefault(setting.first.method, setting)
    return list(best.values())


def spaced(items: list[T], most: int) -> list[T]:
    """All the items, or `most` of them at even steps from the first to the last."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def sample_note(shown: int, total: int, noun: str) -> str:
    return f" Shown are {shown} of {total:,} {noun}; metrics.csv has them all." if shown < total else ""
