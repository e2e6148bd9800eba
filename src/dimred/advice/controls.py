"""Whether a setting beats its controls."""

from dataclasses import dataclass, replace
from math import hypot

from dimred.advice.choose import LOCAL, OVERALL, lead, ranking_key
from dimred.advice.record import Check
from dimred.advice.setting import Setting, recipe

ERRORS = 5
"""Standard errors by which a setting must lead a control. Points are not independent, and the best of
many settings is tested, so two would pass noise too often."""
LARGE_LEAD = 0.1
"""If chance can explain a lead even this large, the samples are too few to dismiss the map."""
SATURATED = 0.99
"""A control with this much trustworthiness, or a setting with this score, leaves no room to do better."""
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
        """By control. Judged by `score` if it has a standard error, and otherwise by R_NX."""
        controls = self.shuffled.get(recipe(setting.first)), self.projections.get(ranking_key(setting))
        checks = (_check(setting, control, score) for control in controls if control and control.has(OVERALL))
        return {check.control: check for check in checks}


def reconciled(shuffled: Check, groups: int, islands: int) -> Check:
    """Shuffling tests whether features are related. It must not overrule the test of the map's groups."""
    if shuffled.verdict == "no_better" and groups > 1:
        return replace(shuffled, verdict="inconclusive", cause="supported_groups")
    if shuffled.verdict == "better" and groups == 1 and islands > 1:
        return replace(shuffled, verdict="inconclusive", cause="unsupported_islands")
    return shuffled


def _check(setting: Setting, control: Setting, score: str) -> Check:
    if score == "silhouette":  # all points' silhouettes rise and fall together, unseen by their spread
        score = "knn_accuracy"
    if score not in setting.errors or score not in control.errors or score == "batch_mixing":
        score = OVERALL
    chance = ERRORS * hypot(setting.errors[score], control.errors[score])
    margin = hypot(chance, setting.sd(score) or 0, control.sd(score) or 0)
    ahead = lead(setting, control, score)
    kind, path = str(control.first.control), control.representative(score).path
    check = Check(kind, path, score, setting.mean(score), control.mean(score), margin, "no_better")
    if setting.first.scores["score_sample"] < LEAST_SAMPLES or LARGE_LEAD < ahead <= margin:
        return replace(check, verdict="inconclusive", cause="few_samples")
    if ahead > margin:
        return replace(check, verdict="better")
    if max(control.mean(LOCAL), setting.sign(score) * check.value) >= SATURATED:
        return replace(check, verdict="inconclusive", cause="saturated")
    return check
