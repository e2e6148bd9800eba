"""Which of the comparable settings is best, and which are as good."""

from math import hypot

from dimred.advice.setting import Setting
from dimred.methods import MODULES

LOCAL, GLOBAL, OVERALL = "trustworthiness", "distance_correlation", "rnx_auc"
DECIMALS = 6
"""Scores that agree this far are equal: PCA and linear kernel PCA differ only by rounding."""
NEGLIGIBLE = 0.001
"""A lead that nobody would act on, however well the seeds agree."""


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
    least = negligible(best, score)
    return [each for each in others if lead(best, each, score) <= max(spread(best, each, score), least)]


def negligible(setting: Setting, score: str) -> float:
    """The user's own scores have no known scale, so for them it is a share of the value."""
    return NEGLIGIBLE * (abs(setting.mean(score)) if score in setting.custom else 1)


def lead(first: Setting, second: Setting, score: str) -> float:
    return _merit(first, score) - _merit(second, score)


def spread(first: Setting, second: Setting, score: str) -> float:
    return hypot(first.spread(score), second.spread(score))


def dominates(first: Setting, second: Setting) -> bool:
    """Whether the first is better on both the local and the global score."""
    return all(
        first.has(score) and second.has(score) and lead(first, second, score) > NEGLIGIBLE
        for score in (LOCAL, GLOBAL)
    )


def pareto_front(settings: list[Setting]) -> list[Setting]:
    """The settings that no other matches on both the local and the global score and beats on one."""
    kept: list[Setting] = []
    for setting in rank([setting for setting in settings if setting.has(GLOBAL)], LOCAL):
        if not kept or _merit(setting, GLOBAL) > _merit(kept[-1], GLOBAL):
            kept.append(setting)
    return kept


def _merit(setting: Setting, score: str) -> float:
    return rounded(setting.sign(score) * setting.mean(score), is_own=score in setting.custom)


def rounded(value: float, is_own: bool) -> float:
    return float(f"{value:.{DECIMALS}e}") if is_own else round(value, DECIMALS)
