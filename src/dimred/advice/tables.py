"""The rows of summary.csv, associations.csv and ica_stability.csv."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from dimred.advice.choose import GLOBAL, LOCAL, OVERALL, pareto_front, rank, ties
from dimred.advice.recommend import Ranking
from dimred.advice.setting import Setting
from dimred.advice.stability import STABLE
from dimred.metrics.catalogue import score_columns

Row = dict[str, Any]

SUMMARY = (
    *("control", "score_distance", "runs", "ranked_by", "rank", "best_for", "tied_with_best", "on_front"),
    *("versus_shuffled", "versus_random_projection", "representative_seed", "path"),
    *("seed_neighbor_overlap", "seed_procrustes"),
)
ASSOCIATIONS = ("seed", "path", "component", "column", "measure", "explained", "samples")
STABILITY = ("seed", "path", "runs", "component", "across_seeds", "across_samples", "stability", "stable")


def summary(settings: list[Setting], rankings: list[Ranking]) -> tuple[list[Row], list[str]]:
    """A row per setting, and the names of the score columns."""
    standings = {setting: row for ranking in rankings for setting, row in _standings(ranking)}
    scores = score_columns(name for setting in settings for name in setting.first.scores)
    rows = []
    for setting in settings:
        row: Row = {
            "control": setting.first.control,
            "score_distance": setting.distance,
            "runs": len(setting.runs),
        }
        row |= standings.get(setting) or _shown_by(setting, OVERALL)
        row |= {name: round(value, 6) for name, value in setting.agreement.items()}
        for score in filter(setting.has, scores):
            row |= {f"{score}_mean": setting.mean(score), f"{score}_sd": setting.sd(score)}
        rows.append(setting.columns | row)
    return rows, [f"{score}_{statistic}" for score in scores for statistic in ("mean", "sd")]


def _standings(ranking: Ranking) -> Iterator[tuple[Setting, Row]]:
    places = {setting: place for place, setting in enumerate(ranking.ranked, start=1)}
    tied, on_front = set(ties(ranking.ranked, ranking.score)), set(pareto_front(ranking.settings))
    roles = {"recommended": ranking.score, "local": LOCAL, "global": GLOBAL}
    winners = {role: rank(ranking.settings, score)[:1] for role, score in roles.items()}
    for setting in ranking.settings:
        checks = ranking.controls.check(setting, ranking.score)
        row = {f"versus_{control}": check.verdict for control, check in checks.items()}
        yield (
            setting,
            row
            | _shown_by(setting, ranking.score)
            | {
                "ranked_by": ranking.score,
                "rank": places.get(setting),
                "best_for": " ".join(role for role, winner in winners.items() if setting in winner),
                "tied_with_best": setting in tied,
                "on_front": setting in on_front,
            },
        )


def _shown_by(setting: Setting, score: str) -> Row:
    run = setting.representative(score)
    return {"representative_seed": run.seed, "path": run.path}


def associations(rankings: list[Ranking]) -> Iterator[Row]:
    for ranking in rankings:
        for setting in ranking.settings:
            run = setting.representative(ranking.score)
            head = setting.columns | {"seed": run.seed, "path": run.path}
            yield from (head | asdict(found) for found in ranking.inspector.associations(run))


def ica_stability(rankings: list[Ranking]) -> Iterator[Row]:
    for ranking in rankings:
        for setting in ranking.settings:
            run = setting.representative(ranking.score)
            if found := ranking.inspector.stability(setting, run):
                head = setting.columns | {"seed": run.seed, "path": run.path, "runs": len(setting.runs)}
                for i, index in enumerate(found.index.tolist()):
                    yield head | {
                        "component": i + 1,
                        "across_seeds": None
                        if found.across_seeds is None
                        else round(float(found.across_seeds[i]), 6),
                        "across_samples": round(float(found.across_samples[i]), 6),
                        "stability": round(index, 6),
                        "stable": index >= STABLE,
                    }
