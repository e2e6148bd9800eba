"""The advice on a data set: for each output dimension and distance, what to use and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from dimred.advice import wording
from dimred.advice.choose import (
    GLOBAL,
    LEAST_SAMPLES,
    LOCAL,
    NEGLIGIBLE,
    OVERALL,
    Controls,
    lead,
    pareto_front,
    rank,
    ranking_key,
    ties,
)
from dimred.advice.inspection import Inspector
from dimred.advice.record import Check, Choice, DatasetAdvice, ParetoPoint, Recommendation, load_components
from dimred.advice.setting import Setting
from dimred.common.text import stems
from dimred.neighbors.metric import Metric
from dimred.store.results import Results


@dataclass(frozen=True, eq=False)
class Ranking:
    """The settings of one data set that share an output dimension and a distance."""

    settings: list[Setting]
    controls: Controls
    inspector: Inspector
    wanted: str | None
    """The config's `rank_by`."""

    @cached_property
    def score(self) -> str:
        """The score that the user asked for if any of the settings has it, else the default."""
        preferred = filter(None, (self.wanted, "source_recovery"))
        return next((score for score in preferred if any(each.has(score) for each in self.settings)), OVERALL)

    @cached_property
    def ranked(self) -> list[Setting]:
        return rank(self.settings, self.score)

    @cached_property
    def titles(self) -> dict[Setting, str]:
        return wording.titles(self.settings)

    def recommend(self, file: str) -> Recommendation:
        winner, best = self.ranked[0], self._choose(self.score)
        local = self._choose(LOCAL)
        overall = self._choose(GLOBAL) if winner.has(GLOBAL) else None
        points = tuple(
            ParetoPoint(
                self.titles[each], each.representative(self.score).path, each.mean(LOCAL), each.mean(GLOBAL)
            )
            for each in pareto_front(self.settings)
        )
        checks = self.controls.check(winner, self.score)
        verdict = checks["shuffled"].verdict if "shuffled" in checks else None
        reasons = [*self._ranking(best), *wording.agreement(winner)]
        if verdict != "no_better":  # a fitted map of noise beats a random projection too
            reasons += [wording.control(check) for check in checks.values() if check.verdict == "better"]
        if overall and len(self.settings) > 1:
            reasons += wording.trade_off(local, overall, points)
            for other in pareto_front(self.settings):
                if all(lead(other, winner, score) > NEGLIGIBLE for score in (LOCAL, GLOBAL)):
                    reasons.append(wording.off_front(self.titles[other], self.score))
                    break
        dataset, k, distance = ranking_key(winner)
        return Recommendation(
            dataset=dataset,
            k=k,
            distance=distance,
            file=file,
            best=best,
            best_local=local,
            best_global=overall,
            front=points,
            checks=tuple(checks.values()),
            verdict=verdict,
            headline=wording.headline(dataset, k, distance, best, doubted=verdict == "no_better"),
            reasons=tuple(reasons),
            warnings=tuple(self._warnings(winner, checks)),
            settings=len(self.ranked),
            why=reasons[0],
        )

    def _choose(self, score: str) -> Choice:
        """Whatever the score, a setting is shown by the same run: its typical one under the ranking score."""
        ranked = rank(self.settings, score)
        best, tied = ranked[0], tuple(self.titles[each] for each in ties(ranked, score))
        run = best.representative(self.score)
        return Choice(
            self.titles[best],
            run.method,
            run.parameters,
            run.seed,
            run.path,
            score,
            best.mean(score),
            best.sd(score),
            tied,
        )

    def _ranking(self, best: Choice) -> Iterator[str]:
        winner, *others = self.ranked
        if not others:
            yield f"It is the only setting to choose from ({wording.measured(best)})."
        else:
            yield f"It ranks first of {len(self.ranked)} settings, with {wording.measured(best)}."
            if best.ties:
                yield wording.tie(winner, ties(self.ranked, self.score), best)
            else:
                yield f"Next is {self.titles[others[0]]}, with {others[0].mean(self.score):.3f}."
        yield from wording.typical(best.seed, len(winner.runs))

    def _warnings(self, winner: Setting, checks: dict[str, Check]) -> Iterator[str]:
        n, d = self.inspector.data.X.shape
        if n < LEAST_SAMPLES:
            yield wording.too_few(n)
        else:
            yield from (wording.control(check) for check in checks.values() if check.verdict != "better")
        if self.controls.shuffled and "shuffled" not in checks:
            yield "It has no shuffled control of the same dimension, so it was not tested against chance."
        if self.wanted and self.wanted != self.score:
            yield wording.other_score(self.wanted, self.score)
        yield from wording.own_score(self.score)
        if winner.first.k >= d and len(self.settings) > 1:
            yield from wording.no_reduction(d, self.score, labelled=winner.has("silhouette"))
        if winner.first.seed is not None and len(winner.runs) == 1:
            yield "It is random and ran with one seed. Add seeds to see how much of the picture is chance."
        if unconverged := sum(not run.scores.get("converged", True) for run in winner.runs):
            yield f"It did not converge in {unconverged} of {len(winner.runs)} runs."
        run = winner.representative(self.score)
        if found := self.inspector.stability(winner, run):
            yield from wording.unstable(found)
        yield from wording.batch_effects(self.inspector.associations(run), self.inspector.data.label)


def rankings(results: Results, settings: list[Setting]) -> dict[str, list[Ranking]]:
    """Per data set, by output dimension and then distance. Controls take no part."""
    wanted = results.config["scores"].get("rank_by")
    controls, comparable = Controls.among(settings), dict[tuple[str, int, str], list[Setting]]()
    for setting in settings:
        if not setting.first.control and setting.has(LOCAL):
            comparable.setdefault(ranking_key(setting), []).append(setting)
    found: dict[str, list[Ranking]] = {run.dataset: [] for run in results.runs}
    inspectors = {name: Inspector(results, name) for name in found}
    for key in sorted(comparable, key=lambda key: (key[1], get_args(Metric).index(key[2]))):
        found[key[0]].append(Ranking(comparable[key], controls, inspectors[key[0]], wanted))
    return found


def advise(results: Results, by_dataset: dict[str, list[Ranking]]) -> Iterator[DatasetAdvice]:
    for name, stem in stems(by_dataset).items():
        own = by_dataset[name]
        recommendations: list[Recommendation] = []
        for each in own:
            _, k, distance = ranking_key(each.settings[0])
            further = f"_{distance}" * any(earlier.k == k for earlier in recommendations)
            recommendations.append(each.recommend(f"recommended/{stem}_k{k}{further}.csv"))
        notes, components = [], None
        if not own:
            notes.append(f"{name}: no run finished with scores, so there is nothing to recommend.")
        elif not (own[0].controls.shuffled or own[0].controls.projections):
            notes.append("No controls ran, so the scores have no baseline. Set controls: true to get one.")
        if len({each.distance for each in recommendations}) > 1:
            notes.append("Runs under different distances answer different questions, and are ranked apart.")
        if name in results.datasets:
            components = load_components(results.root / results.datasets[name]["components"])
            notes += wording.components(components, results.data(name).X.shape[0])
        yield DatasetAdvice(name, tuple(recommendations), components, tuple(notes))
