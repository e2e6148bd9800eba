"""The rows of summary.csv, associations.csv and ica_stability.csv."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from dimred.advice.choose import GLOBAL, LOCAL, OVERALL, pareto_front, ties
from dimred.advice.ranking import Ranking
from dimred.advice.setting import Setting
from dimred.advice.stability import STABLE
from dimred.advice.titles import changed_parameters
from dimred.store.runs import Run

Row = dict[str, Any]

_STANDING = ("setting", "control", "rank", "ranked_by", "score_mean", "score_sd", "tied_with_best")
_KEY_SCORES = (LOCAL, GLOBAL, "knn_accuracy", "holdout_knn_accuracy", "batch_mixing")
_DETAILS = (
    *("best_for", "on_front", "versus_random_projection", "score_distance", "runs"),
    *("seed_neighbor_overlap", "seed_procrustes", "representative_seed", "path"),
)
_ASSOCIATIONS = ("seed", "path", "component", "column", "measure", "explained", "samples")
_STABILITY = ("seed", "path", "runs", "component", "across_seeds", "across_samples", "stability", "stable")


class Sheet(NamedTuple):
    rows: list[Row]
    columns: list[str]


def summary(settings: list[Setting], rankings: list[Ranking], scores: Iterable[str]) -> Sheet:
    """A row per setting. The columns that decide come first, and none is empty throughout."""
    standings = {setting: row for ranking in rankings for setting, row in _standings(ranking)}
    scores, rows = list(scores), []
    for setting in settings:
        run = setting.first
        row: Row = {"control": run.control, "score_distance": setting.distance, "runs": len(setting.runs)}
        row |= standings.get(setting) or _shown_by(setting, OVERALL)
        row |= {name: round(value, 6) for name, value in setting.agreement.items()}
        for score in filter(setting.has, scores):
            row |= {f"{score}_mean": setting.mean(score), f"{score}_sd": setting.sd(score)}
        rows.append(
            {name: value for name, value in (setting.columns | row).items() if value not in (None, "")}
        )
    first = [*_STANDING, *(f"{score}_mean" for score in _KEY_SCORES), "versus_shuffled"]
    last = [*_DETAILS, *(f"{score}_{statistic}" for score in scores for statistic in ("mean", "sd"))]
    changed = {name for setting in settings for name in changed_parameters(setting.first)}
    last += [name for setting in settings for name in setting.first.parameters if name not in changed]
    sheet, filled = _sheet(rows, first, last), {name for row in rows for name in row}
    return Sheet(rows, [name for name in sheet.columns if name in filled or not rows])


def _standings(ranking: Ranking) -> Iterator[tuple[Setting, Row]]:
    score, places = ranking.score, {setting: place for place, setting in enumerate(ranking.ranked, start=1)}
    tied, on_front = set(ties(ranking.contenders(score), score)), set(pareto_front(ranking.settings))
    roles = {} if ranking.no_choice else {"recommended": score, "local": LOCAL, "global": GLOBAL}
    winners = {role: ranking.contenders(by)[:1] for role, by in roles.items()}
    for setting in ranking.settings:
        row: Row = {
            "setting": ranking.titles[setting],
            "ranked_by": score,
            "best_for": " ".join(role for role, winner in winners.items() if setting in winner),
            "tied_with_best": setting in tied,
            "on_front": setting in on_front,
        }
        if setting in places:
            row |= {"rank": places[setting], "score_mean": setting.mean(score), "score_sd": setting.sd(score)}
        row |= {f"versus_{control}": check.verdict for control, check in ranking.checks(setting).items()}
        yield setting, row | _shown_by(setting, score)


def _shown_by(setting: Setting, score: str) -> Row:
    run = setting.representative(score)
    return {"representative_seed": run.seed, "path": run.path}


def associations(rankings: list[Ranking]) -> Sheet:
    rows = [
        head | asdict(found)
        for ranking, _, run, head in _representatives(rankings)
        for found in ranking.inspector.associations(run)
    ]
    return _sheet(rows, (), _ASSOCIATIONS)


def ica_stability(rankings: list[Ranking]) -> Sheet:
    rows = []
    for ranking, setting, run, head in _representatives(rankings):
        if found := ranking.inspector.stability(setting, run):
            for i, index in enumerate(found.index.tolist()):
                across_seeds = None if found.across_seeds is None else round(float(found.across_seeds[i]), 6)
                own = {
                    "runs": len(setting.seeds),
                    "component": i + 1,
                    "across_seeds": across_seeds,
                    "across_samples": round(float(found.across_samples[i]), 6),
                    "stability": round(index, 6),
                    "stable": index >= STABLE,
                }
                rows.append(head | own)
    return _sheet(rows, (), _STABILITY)


def _representatives(rankings: list[Ranking]) -> Iterator[tuple[Ranking, Setting, Run, Row]]:
    for ranking in rankings:
        for setting in ranking.settings:
            run = setting.representative(ranking.score)
            yield (
                ranking,
                setting,
                run,
                setting.columns | run.data_columns | {"seed": run.seed, "path": run.path},
            )


def _sheet(rows: list[Row], first: Iterable[str], last: Iterable[str]) -> Sheet:
    """With the columns that name the data and the method, then `first`, the parameters and `last`."""
    last = list(last)
    names = dict.fromkeys(name for row in sorted(rows, key=lambda row: row["method"]) for name in row)
    naming = ["dataset", *(name for name in names if name.startswith("data_")), "method"]
    naming += ["name", "k"] if "name" in names else ["k"]
    return Sheet(
        rows, list(dict.fromkeys([*naming, *first, *(name for name in names if name not in last), *last]))
    )
