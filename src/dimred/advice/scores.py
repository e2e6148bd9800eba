"""The scores of one results folder: the built-in ones, the user's own, and what users' methods report."""

from numbers import Real

from dimred.common.parameters import resolve
from dimred.methods import MODULES
from dimred.metrics.catalogue import Score, find_score, score_columns
from dimred.metrics.settings import ScoreSettings
from dimred.store.results import Results


def custom_scores(results: Results) -> dict[str, Score]:
    return resolve(ScoreSettings, results.config["scores"]).custom_scores


def all_scores(results: Results) -> dict[str, Score]:
    """Every score that some run has, by column and in the order of the tables."""
    columns = {name for run in results.runs for name in run.scores}
    scores = {name: score for name in score_columns(columns) if (score := find_score(name))}
    scores |= {name: score for name, score in custom_scores(results).items() if name in columns}
    for run in results.runs:
        if run.method not in MODULES:
            for name, value in run.outcome.facts.items():
                if isinstance(value, Real) and name not in scores:
                    scores[name] = Score(name, f"Reported by {run.method}.", (None, None), None, "method")
    return scores
