"""The advice on a data set: for each output dimension and distance, what to use and why."""

from collections.abc import Iterator
from itertools import islice

from dimred.advice import cautions, wording
from dimred.advice.choose import GLOBAL, LOCAL, dominates, pareto_front, ranking_key, ties
from dimred.advice.grouping import can_test, describe
from dimred.advice.ranking import Ranking
from dimred.advice.record import Choice, DatasetAdvice, ParetoPoint, Recommendation, load_components
from dimred.common.text import count, stems
from dimred.store.results import Results


def advise(results: Results, by_dataset: dict[str, list[Ranking]]) -> Iterator[DatasetAdvice]:
    for name, stem in stems(by_dataset).items():
        own = by_dataset[name]
        recommendations: list[Recommendation] = []
        for ranking in own:
            _, k, distance = ranking_key(ranking.settings[0])
            further = f"_{distance}" * any(earlier.k == k for earlier in recommendations)
            recommendations.append(recommend(ranking, f"recommended/{stem}_k{k}{further}.csv"))
        notes, components = [], None
        if not own:
            notes.append(f"{name}: no run finished with scores, so there is nothing to recommend.")
        elif not any(run.control for run in results.runs):
            notes.append("No controls ran, so the scores have no baseline. Set controls: true to get one.")
        if len({each.distance for each in recommendations}) > 1:
            notes.append("Runs under different distances answer different questions, and are ranked apart.")
        if name in results.datasets:
            components = load_components(results.root / results.datasets[name]["components"])
            if (space := results.space(name)).metric != "precomputed":
                said = int(space.analysis is not None)  # in the description of the space
                notes += islice(wording.components(components, results.data(name).X.shape[0]), said, None)
        yield DatasetAdvice(name, tuple(recommendations), components, tuple(notes))


def recommend(ranking: Ranking, file: str) -> Recommendation:
    winner, inspector = ranking.ranked[0], ranking.inspector
    best, best_local = _choose(ranking, ranking.score), _choose(ranking, LOCAL)
    best_global = _choose(ranking, GLOBAL) if winner.has(GLOBAL) else None
    front = pareto_front(ranking.settings)
    points = tuple(
        ParetoPoint(
            ranking.titles[each], each.representative(ranking.score).path, *map(each.mean, (LOCAL, GLOBAL))
        )
        for each in front
    )
    checks = ranking.checks(winner)
    verdict = checks["shuffled"].verdict if "shuffled" in checks else None
    grouping = describe(ranking.groups(winner), inspector.data, inspector.has_features)
    warnings = tuple(cautions.warnings(ranking, checks, grouping))

    why, *reasons = _standing(ranking, best)
    reasons += [grouping.summary] if grouping.summary not in warnings else []
    reasons += wording.agreement(winner)
    if verdict != "no_better":  # a fitted map of noise beats a random projection too
        reasons += [wording.control(check) for check in checks.values() if check.verdict != "no_better"]
    if best_global and not ranking.no_choice:
        reasons += wording.trade_off(best_local, best_global, points)
        better = [each for each in front if dominates(each, winner)]
        reasons += [wording.off_front(ranking.titles[each], ranking.score) for each in better[:1]]
    dataset, k, distance = ranking_key(winner)
    by = "" if distance in ("euclidean", "precomputed") else f", by {distance} distance"
    return Recommendation(
        dataset=dataset,
        k=k,
        distance=distance,
        file=file,
        best=best,
        best_local=best_local,
        best_global=best_global,
        front=points,
        checks=tuple(checks.values()),
        verdict=verdict,
        headline=f"{dataset} in {count(k, 'dimension')}{by}: {_conclusion(ranking, best, verdict)}",
        reasons=(why, *reasons),
        warnings=warnings,
        settings=len(ranking.ranked),
        why=why,
        caution=cautions.caution(ranking, checks, grouping),
        grouping=grouping if can_test(inspector.data) else None,
        no_choice=ranking.no_choice,
        associations=wording.associations(ranking.run, inspector.associations(ranking.run)),
    )


def _choose(ranking: Ranking, score: str) -> Choice:
    """Whatever the score, a setting is shown by the same run: its typical one under the ranking score."""
    ranked = ranking.contenders(score)
    best, run = ranked[0], ranked[0].representative(ranking.score)
    return Choice(
        title=ranking.titles[best],
        method=run.method,
        parameters=run.parameters,
        seed=run.seed,
        path=run.path,
        score=score,
        mean=best.mean(score),
        sd=best.sd(score),
        ties=tuple(ranking.titles[each] for each in ties(ranked, score)),
        passed_over=tuple(ranking.titles[each] for each in ranking.passed_over if score == ranking.score),
    )


def _conclusion(ranking: Ranking, best: Choice, verdict: str | None) -> str:
    what, alone = best.title + f", seed {best.seed}" * (best.seed is not None), len(ranking.ranked) == 1
    if verdict == "no_better":
        return f"the {'only' if alone else 'best'} setting, {what}, is no better than its shuffled control."
    if alone:
        return f"the only setting is {what}, so there is nothing to choose."
    if ranking.no_choice:
        remedy = " Set rank_by: silhouette to find a view that separates the classes."
        return (
            f"the data has only {count(ranking.dimensions, 'dimension')}, so there is nothing to choose."
            + remedy * ranking.ranked[0].has("silhouette")
        )
    return f"use {what}."


def _standing(ranking: Ranking, best: Choice) -> Iterator[str]:
    """The first sentence says why this map is shown."""
    winner, *others = contenders = ranking.contenders(ranking.score)
    if len(ranking.ranked) == 1:
        yield f"It is the only setting, and has {wording.measured(best)}."
    elif ranking.no_choice:
        yield f"It has {wording.measured(best)}, but a mere rotation of the data would score perfectly."
    else:
        yield from wording.standing(best, len(ranking.ranked))
        if best.ties:
            yield wording.tie(winner, ties(contenders, ranking.score), best)
        elif others:
            yield f"Next is {ranking.titles[others[0]]}, with {others[0].mean(ranking.score):.3f}."
    yield from wording.typical(best.seed, len(winner.seeds))
