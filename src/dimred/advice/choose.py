"""Which of the comparable settings is best, which are as good, and whether they beat their controls."""

from dataclasses import dataclass
from math import hypot

from dimred.advice.record import Check, Verdict
from dimred.advice.setting import Setting, recipe
from dimred.methods import MODULES

LOCAL, GLOBAL, OVERALL = "trustworthiness", "distance_correlation", "rnx_auc"
DECIMALS = 6
"""Scores that agree this far are equal: PCA and linear kernel PCA differ only by rounding."""
NEGLIGIBLE = 0.001
"""A lead that nobody would act on, however well the seeds agree."""
ERRORS = 5
"""Standard errors by which a setting must lead a control. Points are not independent, and the best of
many settings is tested, so two would pass noise too often."""
SATURATED = 0.99
"""A shuffled control with this much trustworthiness leaves the real data no room to do better."""
LEAST_SAMPLES = 20


@dataclass(frozen=True)
class Controls:
    shuffled: dict[tuple[object, ...], Setting]
    projections: dict[tuple[object, ...], Setting]

    @classmethod
    def among(cls, settings: list[Setting]) -> "Controls":
        return cls(
            {recipe(each.first): each for each in settings if each.first.control == "shuffled"},
            {ranking_key(each): each for each in settings if each.first.control == "random_projection"},
        )

    def check(self, setting: Setting, score: str) -> dict[str, Check]:
        """By control. Judged by `score` if chance differences in it can be estimated, else by R_NX."""
        controls = self.shuffled.get(recipe(setting.first)), self.projections.get(ranking_key(setting))
        checks = (_check(setting, control, score) for control in controls if control and control.has(OVERALL))
        return {check.control: check for check in checks}


def ranking_key(setting: Setting) -> tuple[str, int, str]:
    """Settings are comparable if they share data set, output dimension and distance."""
    return setting.first.dataset, setting.first.k, setting.distance


def rank(settings: list[Setting], score: str) -> list[Setting]:
    """The settings that have the score, best first.

    Equals are ordered by a second score (neighbour accuracy is often perfect for many, so the silhouette
    decides), and then the simpler method goes first.
    """
    second = (
        "silhouette"
        if score.startswith("knn_accuracy")
        else {LOCAL: GLOBAL, GLOBAL: LOCAL}.get(score, OVERALL)
    )
    methods = [*MODULES]

    def badness(setting: Setting) -> tuple[float, ...]:
        method = setting.first.method
        simplicity = methods.index(method) if method in methods else len(methods)
        return -_merit(setting, score), -_merit(setting, second) if setting.has(second) else 0, simplicity

    return sorted((setting for setting in settings if setting.has(score)), key=badness)


def ties(ranked: list[Setting], score: str) -> list[Setting]:
    """The settings that trail the first by no more than their spread, or by too little to matter."""
    best, *others = ranked
    return [each for each in others if lead(best, each, score) <= max(spread(best, each, score), NEGLIGIBLE)]


def lead(first: Setting, second: Setting, score: str) -> float:
    return _merit(first, score) - _merit(second, score)


def spread(first: Setting, second: Setting, score: str) -> float:
    return hypot(first.spread(score), second.spread(score))


def pareto_front(settings: list[Setting]) -> list[Setting]:
    """The settings that no other matches on both the local and the global score and beats on one."""
    kept: list[Setting] = []
    for setting in rank([setting for setting in settings if setting.has(GLOBAL)], LOCAL):
        if not kept or _merit(setting, GLOBAL) > _merit(kept[-1], GLOBAL):
            kept.append(setting)
    return kept


def _merit(setting: Setting, score: str) -> float:
    return round(setting.sign(score) * setting.mean(score), DECIMALS)


def _check(setting: Setting, control: Setting, score: str) -> Check:
    if score == "silhouette":  # all points' silhouettes rise and fall together, unseen by their spread
        score = "knn_accuracy"
    if score not in setting.errors or score not in control.errors:
        score = OVERALL
    value, baseline, kind = setting.mean(score), control.mean(score), str(control.first.control)
    chance = ERRORS * hypot(setting.errors[score], control.errors[score])
    margin = hypot(chance, setting.sd(score) or 0, control.sd(score) or 0)
    verdict: Verdict = "no_better"
    if setting.first.scores["score_sample"] < LEAST_SAMPLES:
        verdict = "inconclusive"
    elif lead(setting, control, score) > margin:
        verdict = "better"
    elif kind == "shuffled" and control.mean(LOCAL) >= SATURATED:
        verdict = "inconclusive"
    return Check(kind, control.representative(score).path, score, value, baseline, margin, verdict)
