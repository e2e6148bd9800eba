"""The settings that can be compared with each other, in order."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from dimred.advice.choose import LOCAL, OVERALL, dominates, rank, ranking_key
from dimred.advice.controls import Controls, reconciled
from dimred.advice.inspection import Inspector
from dimred.advice.record import Check
from dimred.advice.setting import Setting
from dimred.advice.titles import titles
from dimred.metrics.catalogue import find_score
from dimred.preprocessing.arguments import DISTANCES
from dimred.store.results import Results
from dimred.store.runs import Run

if TYPE_CHECKING:
    from dimred.metrics.groups import SampleGroups


@dataclass(frozen=True, eq=False)
class Ranking:
    """The settings of one data set that share an output dimension and a distance."""

    settings: list[Setting]
    controls: Controls
    inspector: Inspector
    wanted: str | None
    """The config's `rank_by` for this data set."""

    @cached_property
    def score(self) -> str:
        """The score that the user asked for if any of the settings has it, else the default."""
        preferred = filter(None, (self.wanted, "source_recovery"))
        return next((score for score in preferred if any(each.has(score) for each in self.settings)), OVERALL)

    @cached_property
    def passed_over(self) -> list[Setting]:
        """The leaders by the default score that another setting dominates. The user's score is obeyed.

        R_NX weighs the very nearest neighbours so much that it favours maps torn into small islands.
        """
        if self.score != OVERALL or self.wanted == OVERALL:
            return []
        by_score = rank(self.settings, OVERALL)
        return list(takewhile(lambda each: any(dominates(other, each) for other in by_score), by_score))

    @cached_property
    def ranked(self) -> list[Setting]:
        """The recommended setting, and then the others by their score."""
        by_score = rank(self.settings, self.score)
        return [by_score.pop(len(self.passed_over)), *by_score]

    def contenders(self, score: str) -> list[Setting]:
        """Best first by any score, without those that the ranking passes over."""
        return rank(self.settings, score)[len(self.passed_over) * (score == self.score) :]

    @cached_property
    def titles(self) -> dict[Setting, str]:
        return titles(self.settings)

    @cached_property
    def run(self) -> Run:
        """The run that stands for the best setting."""
        return self.ranked[0].representative(self.score)

    @cached_property
    def components(self) -> int | None:
        """Of a denoised space."""
        return self.inspector.results.space(self.run).components

    @property
    def dimensions(self) -> int:
        """Of the space in which the runs were scored."""
        return self.components or self.inspector.data.X.shape[1]

    @property
    def by_structure(self) -> bool:
        """Whether the score only compares the map with the data, so that a copy of the data would win."""
        described = find_score(self.score)
        return described is not None and described.needs is None

    @property
    def no_choice(self) -> bool:
        return len(self.ranked) == 1 or (self.by_structure and self.run.k >= self.dimensions)

    def groups(self, setting: Setting) -> "SampleGroups":
        """The supported groups and islands of the setting's representative run."""
        return self.inspector.groups(setting.representative(self.score))

    def checks(self, setting: Setting) -> dict[str, Check]:
        """The verdicts against the controls, by control."""
        checks = self.controls.check(setting, self.score)
        if self.run.k >= self.dimensions:  # a projection then drops nothing, so it is no baseline
            checks.pop("random_projection", None)
        if shuffled := checks.get("shuffled"):
            # If the best map has groups, the data has clusters, and a lead over the control is expected.
            settled = shuffled.verdict == "better" and self.groups(self.ranked[0]).groups.any()
            if shuffled.verdict != "inconclusive" and not settled:
                groups, islands = self.groups(setting)
                checks["shuffled"] = reconciled(shuffled, int(groups.max()) + 1, int(islands.max()) + 1)
        return checks


def rankings(results: Results, settings: list[Setting]) -> dict[str, list[Ranking]]:
    """Per data set, by output dimension and then distance, the data set's own first. Without controls."""
    controls, comparable = Controls.among(settings), dict[tuple[str, int, str], list[Setting]]()
    for setting in settings:
        if not setting.first.control and setting.has(LOCAL):
            comparable.setdefault(ranking_key(setting), []).append(setting)
    found: dict[str, list[Ranking]] = {run.dataset: [] for run in results.runs}
    keys = {name: results.settings(name) for name in found}

    def place(key: tuple[str, int, str]) -> tuple[int, bool, int]:
        name, k, distance = key
        return k, distance != keys[name].get("distance", "euclidean"), DISTANCES.index(distance)

    inspectors: dict[tuple[str, str], Inspector] = {}
    for key in sorted(comparable, key=place):
        (name, _, distance), members = key, comparable[key]
        inspector = inspectors.setdefault((name, distance), Inspector(results, members[0].first))
        wanted = keys[name].get("rank_by") or results.config["scores"].get("rank_by")
        found[name].append(Ranking(members, controls, inspector, wanted))
    return found
