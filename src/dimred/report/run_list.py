"""A data set's runs as the report lists them, in its table and in the menus of its maps."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

from dimred.advice.record import Recommendation
from dimred.advice.titles import spelled
from dimred.common.hashing import key_of
from dimred.metrics.catalogue import Score
from dimred.report.samples import name_axes
from dimred.report.words import run_title, score_text, telling
from dimred.store.runs import Run

LEADING_SCORES = (
    *("rnx_auc", "trustworthiness", "distance_correlation"),
    *("knn_accuracy", "batch_mixing", "holdout_knn_accuracy", "source_recovery"),
)
_CONTROL_NOTES = {
    "shuffled": "A control: each column was shuffled on its own, so any pattern here comes from the method.",
    "random_projection": "A control: the data seen from random directions.",
}


@dataclass(frozen=True)
class Entry:
    run: Run
    setting: dict[str, str]
    """The parameters worth showing, besides k."""
    badges: list[str]
    best_in: set[str]
    """The score columns in which no real run of the same dimension is better."""

    @cached_property
    def id(self) -> str:
        """For the page's address. It stays when other runs are added, and spells out no path."""
        run = self.run
        return key_of([self.samples, run.method, run.name, run.parameters, run.seed, run.control])[:12]

    @cached_property
    def samples(self) -> str:
        """The same for all runs that show the same samples."""
        return key_of([self.run.dataset, self.run.variant])[:12]

    @property
    def title(self) -> str:
        return run_title(self.run)

    @property
    def axes(self) -> dict[str, str]:
        """The values of the data's axes, by their column."""
        return {key: spelled(value) for key, value in self.run.data_columns.items() if key != "dataset"}

    @property
    def keys(self) -> dict[str, str]:
        """What tells the run from others of its method, for filters and menus."""
        run = self.run
        seed = {} if run.seed is None else {"seed": str(run.seed)}
        return self.axes | {"k": str(run.k or "")} | self.setting | seed

    def for_menus(self, scores: Collection[str], hide_folders: Callable[[str], str]) -> dict[str, Any]:
        run = self.run
        traces = run.traces() if "explained_variance" in run.scores else {}
        return {
            "id": self.id,
            "samples": self.samples,
            "method": self.title,
            "k": run.k,
            "keys": {key: hide_folders(value) for key, value in self.keys.items()},
            **name_axes(run.method, run.k, traces),
            "scores": {name: score_text(run.scores[name]) for name in scores if name in run.scores},
            "badges": self.badges,
            "shuffled": run.control == "shuffled",
            "note": _CONTROL_NOTES.get(run.control or "", ""),
        }


def leading_scores(present: Collection[str], recommendations: Sequence[Recommendation]) -> list[str]:
    """The few scores that a table opens with: those that ranked the runs, and one of each kind."""
    wanted = dict.fromkeys([*(each.best.score for each in recommendations), *LEADING_SCORES])
    return [name for name in wanted if name in present]


def list_entries(
    runs: list[Run], recommendations: Sequence[Recommendation], scores: Mapping[str, Score]
) -> list[Entry]:
    """By dimension, the recommended run and then the best first. Then unfinished runs, and controls last."""
    names, badges, best_in = telling(runs), _badges(recommendations), _best_in(runs, scores)
    ranked_by = {each.k: each.best.score for each in recommendations}
    recommended = {each.best.path for each in recommendations}
    leading_k = recommendations[0].k if recommendations else None

    def place(run: Run) -> tuple[Any, ...]:
        name = ranked_by.get(run.k, "")
        merit = scores[name].sign * run.scores[name] if name in run.scores else -inf
        kind = bool(run.control), run.status != "ok", run.k != leading_k, run.k or 0
        return *kind, run.path not in recommended, -merit

    return [
        Entry(
            run,
            {name: spelled(run.parameters[name]) for name in names[run.method] if name in run.parameters},
            badges[run.path],
            best_in[run.path],
        )
        for run in sorted(runs, key=place)
    ]


def _badges(recommendations: Sequence[Recommendation]) -> dict[str, list[str]]:
    badges = defaultdict(list)
    for each in recommendations:
        if each.no_choice:
            continue
        verdict = "ranked first" if each.verdict == "no_better" else "recommended"
        badges[each.best.path].append(f"{verdict} in {each.k}-D" if len(recommendations) > 1 else verdict)
        if each.best_global and len(each.front) > 1:
            badges[each.best_local.path].append("best local")
            badges[each.best_global.path].append("best global")
    return badges


def _best_in(runs: list[Run], scores: Mapping[str, Score]) -> dict[str, set[str]]:
    best, comparable = defaultdict(set), defaultdict(list)
    for run in runs:
        if run.status == "ok" and not run.control:
            comparable[run.k, run.scores["score_distance"]].append(run)
    for group in comparable.values():
        for name, score in scores.items():
            values = {run.path: score.sign * run.scores[name] for run in group if name in run.scores}
            if score.needs != "method" and len(set(values.values())) > 1:
                top = max(values.values())
                for path in (path for path in values if values[path] == top):
                    best[path].add(name)
    return best


def opening_order(entries: list[Entry], advice: Recommendation | None) -> list[str]:
    """The ids of the maps to open with: the recommended one, then the most telling ones to compare with."""
    id_of, wanted = {entry.run.path: entry.id for entry in entries}, []
    if advice:
        named = [advice.best, advice.best_global, advice.best_local]
        compared = (entry.run for entry in entries if entry.run.k == advice.k and not entry.run.control)
        others = [run.path for run in compared if run.method != advice.best.method]
        wanted = [each.path for each in named if each] + others[:1]
    return [id_of[path] for path in dict.fromkeys([*wanted, *id_of])][:3]
