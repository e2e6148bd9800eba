"""One setting, fitted and scored with the pipeline's own code."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dimred.advice.grouping import can_test, describe
from dimred.common.errors import Impossible
from dimred.common.progress import advance
from dimred.explorer.workspace import Workspace
from dimred.methods import get_method
from dimred.methods.base import Fit
from dimred.metrics.catalogue import Score, find_score, score_columns
from dimred.metrics.groups import find_groups
from dimred.preprocessing.arguments import settings_of
from dimred.preprocessing.method_input import method_input
from dimred.preprocessing.space import Space
from dimred.report.packing import pack
from dimred.report.run_list import leading_scores
from dimred.report.samples import describe_axes, describe_groups, describe_scores, name_axes
from dimred.report.words import explained, score_text

LONGEST_FIT_SECONDS = 300
"""Longer fits belong in the pipeline, which keeps their results."""
_EIGENVALUES = 10

Event = dict[str, Any]
"""A message to the page: a `progress`, `map`, `scores`, `groups`, `config` or `error`, under that key."""


@dataclass(frozen=True)
class Trial:
    method: str
    values: Mapping[str, Any]
    """The parameters that were given. The others take their defaults."""
    seed: int = 0


def fit_trial(workspace: Workspace, trial: Trial) -> tuple[Fit[Any], Space]:
    method = get_method(trial.method)
    settings = settings_of(method, dict(trial.values))
    advance("Making the space", 0, 0)
    space = workspace.space(trial.values.get("metric"))
    X, settings = method_input(method, settings, workspace.data, space)
    method.check(settings, *X.shape)
    if (seconds := method.cost(settings, *X.shape).seconds) > LONGEST_FIT_SECONDS:
        raise Impossible(
            f"This fit would take about {seconds / 60:,.0f} minutes. "
            "Set subsample for the data set, or run it in the pipeline."
        )
    advance(f"Fitting {method.title}", 0, 0)
    graph = workspace.graph(space, method.graph(settings)) if method.graph else None
    return method.run(X, settings, trial.seed, graph), space


def trial_events(workspace: Workspace, trial: Trial) -> Iterator[Event]:
    """The map as soon as it exists, and then what takes longer."""
    fit, space = fit_trial(workspace, trial)
    Y, rows = fit.embedding, workspace.rows
    names = name_axes(trial.method, Y.shape[1], fit.traces)
    chosen = {
        name.removeprefix("fitted_"): fact for name, fact in fit.facts.items() if name.startswith("fitted_")
    }
    yield {"map": pack({"axes": describe_axes(Y, rows), "chosen": chosen, **names})}

    advance("Scoring", 0, 0)
    scorer = workspace.scorer(space)
    scores = scorer.score(Y)
    table = dict(_score_rows({**fit.facts, **scores.columns}, workspace.scores.custom_scores))
    metrics = {
        "points": describe_scores(scores.arrays, rows),
        "table": table,
        "leading": leading_scores(table, ()),
        "spectrum": spectrum(fit),
        "corner": fit.traces["kernel_corner"].tolist() if "kernel_corner" in fit.traces else [],
        "space": space.summary,
    }
    yield {"scores": pack(metrics)}

    if not can_test(workspace.data):
        return
    advance("Finding the supported groups", 0, 0)
    found = find_groups(scorer.X, Y, space.metric)
    grouping = describe(found, workspace.data, space.metric != "precomputed")
    yield {"groups": pack(describe_groups(found.groups, grouping, rows, "this map"))}


def _score_rows(
    columns: Mapping[str, Any], custom: Mapping[str, Score]
) -> Iterator[tuple[str, dict[str, str]]]:
    for column in [*score_columns(columns), *(name for name in custom if name in columns)]:
        if score := custom.get(column) or find_score(column):
            yield (
                column,
                {"title": score.title, "value": score_text(columns[column]), "meaning": explained(score)},
            )


def spectrum(fit: Fit[Any]) -> list[tuple[float, float]]:
    """The top eigenvalues with their shares of the variance, for the methods that have them."""
    if "variance_ratios" not in fit.traces:
        return []
    shares = fit.traces["variance_ratios"][:_EIGENVALUES]
    first = fit.traces["eigenvalues"][0] if "eigenvalues" in fit.traces else fit.model.variances[0]
    return list(zip((shares * first / shares[0]).tolist(), shares.tolist(), strict=True))
