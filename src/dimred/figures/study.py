"""One data set, or one variant of it, with its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from dimred.advice.choose import OVERALL
from dimred.advice.ranking import Ranking, rankings
from dimred.advice.scores import all_scores
from dimred.advice.setting import Setting, group_runs, recipe
from dimred.advice.titles import family, titles
from dimred.figures.charts.scatter import Look
from dimred.figures.coloring import by_label
from dimred.figures.keys import LineColors
from dimred.figures.views import look_of
from dimred.methods.naming import has_trait
from dimred.preprocessing.dataset import Prepared
from dimred.store.results import Results
from dimred.store.runs import Run

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Study:
    results: Results
    name: str
    """As in `run.dataset`."""

    @cached_property
    def data(self) -> Prepared:
        """The first replicate, if the data has several seeds."""
        return self.results.data(self.name)

    @cached_property
    def _groups(self) -> list[Setting]:
        return group_runs(self.results, self.name)

    @cached_property
    def settings(self) -> list[Setting]:
        """Those with a finished run, without the controls."""
        return [setting for setting in self._groups if not setting.first.control]

    @cached_property
    def titles(self) -> dict[Setting, str]:
        return titles(self.settings)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """First the one nearest to two dimensions, or to the number of true sources."""
        wanted = 2 if self.data.sources is None else self.data.sources.shape[1]
        found = rankings(self.results, self._groups)[self.name]
        return sorted(found, key=lambda each: (abs(each.settings[0].first.k - wanted), -len(each.settings)))

    @property
    def score(self) -> str:
        """The score that ranks its runs."""
        return self.rankings[0].score if self.rankings else OVERALL

    def score_note(self, run: Run) -> str:
        """The run's value of that score, under the abbreviation that its title has in brackets, if any."""
        if self.score not in run.scores:
            return ""
        name = all_scores(self.results)[self.score].title.rpartition("(")[2].rstrip(")")
        return f"{name} {run.scores[self.score]:.3f}"

    @property
    def has_features(self) -> bool:
        """False for a distance matrix."""
        return self.results.space(self.name).metric != "precomputed"

    @cached_property
    def ordination(self) -> Run | None:
        """Under a distance that is not Euclidean: a run, as of PCoA, whose axes divide its variance."""
        distance = self.results.space(self.name).distance
        settings = [
            each for each in self.with_trait("component_name") if each.distance == distance != "euclidean"
        ]
        runs = [setting.first for setting in settings if "metric" in setting.first.parameters]
        found = [run for run in runs if "variance_ratios" in run.traces()]
        return max(found, key=lambda run: run.k, default=None)

    @cached_property
    def colors(self) -> LineColors:
        """A method has one colour in all standard figures of the data set."""
        return LineColors(family(setting.first) for setting in self.settings)

    @cached_property
    def _looks(self) -> dict[str, Look]:
        return {}

    def look(self, run: Run) -> Look:
        """The run's samples by their label."""
        if run.data_path not in self._looks:
            data = self.results.data(run)
            self._looks[run.data_path] = look_of(data, by_label(data))
        return self._looks[run.data_path]

    def setting_of(self, run: Run) -> Setting:
        return next(setting for setting in self._groups if run in setting.runs)

    def title_of(self, run: Run) -> str:
        """With the parameters that tell it from its method's other settings. Two dimensions go unsaid."""
        others = [each for each in self.settings if run.k != 2 or each.first.k == 2]
        return titles(others).get(self.setting_of(run), family(run))

    def titles_among(self, settings: list[Setting]) -> dict[Setting, str]:
        """As `title_of`, for settings that may have only some of their runs or differ in dimension."""
        if len({setting.first.k for setting in settings}) > 1:
            return titles(settings)
        return {setting: self.title_of(setting.first) for setting in settings}

    def shuffled(self, run: Run) -> Run | None:
        """The run's setting on a shuffled copy of its data."""
        control = self.rankings[0].controls.shuffled.get(recipe(run)) if self.rankings else None
        return next((each for each in control.runs if each.variant == run.variant), None) if control else None

    def with_trait(self, trait: str) -> list[Setting]:
        return [setting for setting in self.settings if has_trait(setting.first.method, trait)]


def best_of_each_method(ranking: Ranking) -> list[Setting]:
    best: dict[str, Setting] = {}
    for setting in ranking.ranked:
        best.setdefault(family(setting.first), setting)
    return list(best.values())


def spaced(items: Sequence[T], most: int) -> list[T]:
    """All the items, or `most` of them at even steps from the first to the last."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def sample_note(shown: int, total: int, noun: str) -> str:
    return f" The figure shows {shown} of the {total:,} {noun}." if shown < total else ""
