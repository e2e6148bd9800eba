"""What should make a reader doubt the best map, and what not to conclude from it."""

from collections.abc import Iterator

from dimred.advice import wording
from dimred.advice.batches import batch_warnings
from dimred.advice.choose import GLOBAL, LOCAL
from dimred.advice.controls import LEAST_SAMPLES
from dimred.advice.grouping import can_test
from dimred.advice.ranking import Ranking
from dimred.advice.record import Check, Grouping
from dimred.advice.setting import Setting
from dimred.advice.stability import STABLE
from dimred.common.text import count, listing
from dimred.methods.naming import has_trait
from dimred.metrics.catalogue import find_score

LEAST_OVERLAP, MOST_DISPARITY = 0.25, 0.5
"""Seeds disagree if they share less of their nearest neighbours, or miss more of each other's layout."""
READABLE = {LOCAL: 0.9, GLOBAL: 0.8, "density_correlation": 0.5}
"""Below these, closeness, long distances and density should not be read from a map."""
_NEEDS = {
    "label": "needs a label with classes",
    "sources": "needs the true sources",
    "batch": "needs the data set key batch",
    "holdout": "needs held-out rows, and the label or sources that it scores",
}


def warnings(ranking: Ranking, checks: dict[str, Check], grouping: Grouping) -> Iterator[str]:
    inspector, winner = ranking.inspector, ranking.ranked[0]
    if (n := inspector.data.X.shape[0]) < LEAST_SAMPLES:
        yield f"With {count(n, 'sample')}, scores are rough. A test against controls needs {LEAST_SAMPLES}."
    yield from (wording.control(check) for check in checks.values() if check.verdict == "no_better")
    if len(grouping.groups) == 1 < grouping.islands:
        yield grouping.summary
    if ranking.controls.shuffled and "shuffled" not in checks and inspector.has_features:
        yield "It has no shuffled control of the same dimension, so it was not tested against chance."
    yield from _about_the_score(ranking)
    yield from _about_the_seeds(winner)
    if unconverged := sum(not run.scores.get("converged", True) for run in winner.runs):
        yield f"It did not converge in {unconverged} of {count(len(winner.runs), 'run')}."
    found = inspector.stability(winner, ranking.run)
    if found and (unstable := [i for i, index in enumerate(found.index, start=1) if index < STABLE]):
        yield (
            f"Unstable components: {listing(unstable)}. They would change with the seed or the sample, "
            "so do not interpret them (ica_stability.csv)."
        )
    yield from batch_warnings(inspector, ranking.run)


def _about_the_score(ranking: Ranking) -> Iterator[str]:
    used = wording.noun(ranking.score)
    if ranking.wanted and ranking.wanted != ranking.score:
        wanted = find_score(ranking.wanted)
        why = _NEEDS.get((wanted and wanted.needs) or "", "has no value for these runs")
        yield f"rank_by: {ranking.wanted} {why}, so these runs are ranked by {used}."
    if (described := find_score(ranking.score)) and described.needs == "method":
        yield f"Each method measures {used} in its own terms, so this ranking favours easy objectives."
    nearly_all = ranking.components is not None and 2 * ranking.run.k >= ranking.components
    if (
        nearly_all
        and ranking.by_structure
        and not ranking.no_choice
        and has_trait(ranking.run.method, "linear")
    ):
        yield (
            f"The scores are measured on {ranking.components} principal components, so a linear map that "
            f"keeps {ranking.run.k} of them wins by construction."
        )


def _about_the_seeds(setting: Setting) -> Iterator[str]:
    if setting.first.seed is not None and len(setting.runs) == 1:
        yield "It is random and ran with one seed. Add seeds to see how much of the picture is chance."
    if not setting.agreement:
        return
    overlap, disparity = setting.agreement["seed_neighbor_overlap"], setting.agreement["seed_procrustes"]
    if overlap < LEAST_OVERLAP:
        yield (
            f"Seeds disagree: they share only {overlap:.0%} of each point's nearest neighbours in the map. "
            "Read the larger groups and not the detail within them, or use a method without randomness."
        )
    if disparity > MOST_DISPARITY:
        yield (
            f"Seeds disagree on where the map's parts lie: they share {1 - disparity:.0%} of its layout. "
            "Rely only on what every seed shows, or try a setting with larger neighbourhoods."
        )


def caution(ranking: Ranking, checks: dict[str, Check], grouping: Grouping) -> str:
    """One sentence, from what was measured for this map."""
    winner = ranking.ranked[0]
    if "shuffled" in checks and checks["shuffled"].verdict == "no_better":
        return "Do not interpret its clusters or trends: shuffled data gives a map that scores as well."
    if has_trait(ranking.run.method, "separates_sources"):
        return "Do not interpret the order, sign or scale of the components, which are arbitrary."
    weak = {score for score, least in READABLE.items() if winner.has(score) and winner.mean(score) < least}
    mistakes = {
        "that its clumps are clusters": len(grouping.groups) == 1 and can_test(ranking.inspector.data),
        "that every island is a cluster": 1 < len(grouping.groups) < grouping.islands,
        "that points close together are always alike": LOCAL in weak,
        "that a wider gap means a greater difference": GLOBAL in weak,
        "that a tighter group varies less": "density_correlation" in weak,
    }
    if made := [mistake for mistake, applies in mistakes.items() if applies][:2]:
        return f"Do not conclude {', or '.join(made)}."
    return "Do not conclude that a group has no parts: the map cannot show everything that differs within it."
