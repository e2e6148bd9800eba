"""A data set's runs as the report lists them, in its table and in the menus of its maps."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from dimred.advice.record import Recommendation
from dimred.methods.naming import axis_titles
from dimred.metrics.catalogue import Score, find_score, score_columns
from dimred.report.payload import AXES
from dimred.report.words import run_title, score_text, telling, value_text
from dimred.store.runs import Run

_UNDER_MAP = ("rnx_auc", "trustworthiness", "distance_correlation", "source_recovery")
_CONTROL_NOTES = {
    "shuffled": "A control: each column was shuffled on its own, so any pattern here comes from the method.",
    "random_projection": "A control: the data seen from random directions.",
}


@dataclass(frozen=True)
class Entry:
    run: Run
    number: int
    """Its row of `metrics.csv`. The page does not use its folder's name, which may spell out a path."""
    title: str
    setting: dict[str, str]
    """The parameters worth showing, besides k."""
    badges: list[str]
    best_in: set[str]
    """The score columns in which no real run of the same dimension is better."""

    @property
    def id(self) -> str:
        return f"run-{self.number}"

    def for_menus(self, hide_folders: Callable[[str], str]) -> dict[str, Any]:
        run, scores = self.run, compared_scores([self.run])
        seed = {} if run.seed is None else {"seed": str(run.seed)}
        return {
            "id": self.id,
            "method": self.title,
            "k": run.k,
            "setting": {"k": str(run.k)} | {k: hide_folders(v) for k, v in self.setting.items()} | seed,
            "axes": axis_titles(
                run.method, range(min(run.k, AXES)), run.traces() if "explained_variance" in scores else {}
            ),
            "scores": {
                scores[name].title: score_text(run.scores[name]) for name in _UNDER_MAP if name in scores
            },
            "badges": self.badges,
            "note": _CONTROL_NOTES.get(run.control or "", ""),
        }


def compared_scores(runs: list[Run]) -> dict[str, Score]:
    """The scores that these runs have: first those that every method has, then the methods' own."""
    found = {
        name: score
        for name in score_columns({n for run in runs for n in run.scores})
        if (score := find_score(name))
    }
    return dict(sorted(found.items(), key=lambda item: item[1].needs == "method"))


def list_entries(numbers: dict[Run, int], recommendations: Sequence[Recommendation]) -> list[Entry]:
    """By dimension and then best first, with skipped and failed runs after them and controls last."""
    runs = list(numbers)
    names, badges, best_in = telling(runs), _badges(recommendations), _best_in(runs)
    ranked_by = {each.k: each.best.score for each in recommendations}

    def place(run: Run) -> tuple[Any, ...]:
        name = ranked_by.get(run.k, "")
        score = find_score(name) if name in run.scores else None
        merit = score.sign * run.scores[name] if score else -inf
        return bool(run.control), run.status != "ok", run.k or 0, -merit

    return [
        Entry(
            run,
            numbers[run],
            run_title(run),
            {name: value_text(run.parameters[name]) for name in names[run.method] if name in run.parameters},
            badges[run.path],
            best_in[run.path],
        )
        for run in sorted(runs, key=place)
    ]


def _badges(recommendations: Sequence[Recommendation]) -> dict[str, list[str]]:
    badges = defaultdict(list)
    for each in recommendations:
        verdict = "ranked first" if each.verdict == "no_better" else "recommended"
        badges[each.best.path].append(f"{verdict} in {each.k}-D" if len(recommendations) > 1 else verdict)
        if each.best_global and len(each.front) > 1:
            badges[each.best_local.path].append("best local")
            badges[each.best_global.path].append("best global")
    return badges


def _best_in(runs: list[Run]) -> dict[str, set[str]]:
    best, rivals = defaultdict(set), defaultdict(list)
    for run in runs:
        if run.status == "ok" and not run.control:
            rivals[run.k, run.scores["score_distance"]].append(run)
    for group in rivals.values():
        for name, score in compared_scores(group).items():
            values = {run.path: score.sign * run.scores[name] for run in group if name in run.scores}
            top = max(values.values())
            if score.needs != "method" and min(values.values()) < top:
                for path in (path for path in values if values[path] == top):
                    best[path].add(name)
    return best


def first_pair(entries: list[Entry], advice: Recommendation | None) -> list[int]:
    """The two maps to open with: the recommended one, and the most telling one to compare it with."""
    paths, wanted = [entry.run.path for entry in entries], []
    if advice:
        named = [advice.best, advice.best_global, advice.best_local, *advice.checks]
        alike = [entry.run.path for entry in entries if entry.run.k >= min(advice.k, 2)]
        wanted = [each.path for each in named if each] + alike
    return [paths.index(path) for path in (list(dict.fromkeys(wanted + paths)) * 2)[:2]]
