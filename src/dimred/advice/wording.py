"""The advice in plain sentences."""

import re
from collections.abc import Iterator, Sequence

from dimred.advice.associations import Association
from dimred.advice.choose import lead, negligible
from dimred.advice.record import Check, Choice, ParetoPoint
from dimred.advice.setting import Setting
from dimred.common.text import count, listing
from dimred.methods.naming import axis_titles, has_trait
from dimred.metrics.catalogue import find_score
from dimred.preprocessing.dimensionality import Components
from dimred.store.runs import Run

LISTED = 3
MOST = 0.5
"""The share of a component's variance from which the advice names the column that explains it."""
DROP = 3
"""The ratio of successive variances that counts as a sharp drop."""
_CONTROLS = {"shuffled": "its shuffled control", "random_projection": "a random projection"}
_CAUSES = {
    "few_samples": "There are too few samples for a verdict against {name}: {figures}.",
    "saturated": "The comparison with {name} says little, since there is no room to do better: {figures}.",
    "supported_groups": "It scores like {name} ({figures}), which does not count against its groups: "
    "shuffling keeps gaps that lie in single features.",
    "unsupported_islands": "It scores above {name} ({figures}). That shows only that features are related, "
    "and is no evidence for its islands.",
}
_MERITS = {
    "rnx_auc": "keeps the samples' neighbourhoods best",
    "trustworthiness": "has the fewest false neighbours",
    "continuity": "tears the fewest neighbours apart",
    "neighbor_recall": "keeps the most nearest neighbours",
    "distance_correlation": "keeps the order of distances best",
    "density_correlation": "keeps local density best",
    "stress": "keeps distances best",
    "knn_accuracy": "tells the classes apart best",
    "silhouette": "separates the classes best",
    "source_recovery": "recovers the true sources best",
}


def noun(score: str) -> str:
    described = find_score(score)
    if described is None:
        return score
    title = re.sub(r" \(.*\)", "", described.title)
    return title if title.startswith(("KL", "Amari")) else title[0].lower() + title[1:]


def measured(choice: Choice) -> str:
    spread = f" ± {choice.sd:.3f}" if choice.sd is not None and choice.sd >= 5e-4 else ""
    return f"{noun(choice.score)} {choice.mean:.3f}{spread}"


def standing(best: Choice, settings: int) -> Iterator[str]:
    merit = f"it {_MERITS.get(best.score, 'scores best')} ({measured(best)})"
    if not best.passed_over:
        yield f"Of {settings} settings, {merit}."
        return
    yield f"Of the settings that no other beats on both local and global structure, {merit}."
    yield (
        f"That score is higher for {listing(best.passed_over, LISTED)}, since it gives the very nearest "
        "neighbours much weight. But another setting has both higher trustworthiness and higher distance "
        f"correlation. Set rank_by: {best.score} to go by that score alone."
    )


def tie(winner: Setting, tied: list[Setting], best: Choice) -> str:
    others = listing(best.ties, LISTED)
    if all(lead(winner, each, best.score) <= negligible(winner, best.score) for each in tied):
        return f"It ties with {others}."
    seeded = any(each.sd(best.score) for each in (winner, *tied))
    within = "the seeds' spread" if seeded else "the sampling error"
    return f"Its lead over {others} is within {within}: count them as equally good."


def typical(seed: int | None, seeds: int) -> Iterator[str]:
    if seeds == 2:
        yield f"Seed {seed} has the worse score of the two, so the picture does not flatter the setting."
    elif seeds > 2:
        yield f"Seed {seed} has the median score of {seeds} seeds, so the picture is a typical one."


def agreement(setting: Setting) -> Iterator[str]:
    if found := setting.agreement:
        yield (
            f"Two seeds share {found['seed_neighbor_overlap']:.0%} of their nearest neighbours "
            f"and, once aligned, {1 - found['seed_procrustes']:.0%} of their layout."
        )


def trade_off(local: Choice, overall: Choice, front: Sequence[ParetoPoint]) -> Iterator[str]:
    if len(front) == 1:
        only = front[0]
        yield (
            f"{only.title} keeps both local and global structure best (trustworthiness "
            f"{only.trustworthiness:.3f}, distance correlation {only.distance_correlation:.3f})."
        )
        return
    for kind, choice in (("Local", local), ("Global", overall)):
        tied = f"; tied with {listing(choice.ties, LISTED)}" if choice.ties else ""
        yield f"{kind} structure is kept best by {choice.title}, with {measured(choice)}{tied}."
    if between := [point.title for point in front[1:-1]]:
        yield f"Between them on the Pareto front: {listing(between, LISTED)}."


def off_front(better: str, score: str) -> str:
    return (
        f"{better} has both higher trustworthiness and higher distance correlation. "
        f"This one leads by {noun(score)}; set rank_by to choose otherwise."
    )


def control(check: Check) -> str:
    name = _CONTROLS[check.control]
    figures = f"{noun(check.score)} {check.value:.3f} against {check.control_value:.3f}"
    if check.cause:
        return _CAUSES[check.cause].format(name=name, figures=figures)
    if check.verdict == "better":
        return f"It is clearly better than {name}: {figures}."
    artefact = " What it shows may be an artefact, or due to single features."
    finding = f"It is no better than {name}: {figures}, where chance allows a lead of {check.margin:.3f}."
    return finding + artefact * (check.control == "shuffled")


def associations(run: Run, found: Sequence[Association]) -> str:
    """For each component, the column that explains most of it. Empty where the axes are arbitrary."""
    ascending = sorted(found, key=lambda each: each.explained)
    strongest = {each.component: each for each in ascending if each.explained >= MOST}
    if not strongest or not has_trait(run.method, "component_name"):
        return ""
    return f"Among the metadata, {shares_explained(run, [each for _, each in sorted(strongest.items())])}."


def shares_explained(run: Run, found: Sequence[Association]) -> str:
    """Such as "dose explains 91% of PC1, 60% of PC2, line explains 55% of PC3"."""
    axes, shares = axis_titles(run.method, range(run.k), {}), []
    for place, each in enumerate(found):
        subject = "" if place and found[place - 1].column == each.column else f"{each.column} explains "
        shares.append(f"{subject}{each.explained:.0%} of {axes[each.component - 1]}")
    return listing(shares, LISTED)


def components(found: Components, n: int) -> Iterator[str]:
    """The first sentence is the result of parallel analysis."""
    if not found.variance_ratios:
        yield "The rows that were examined are all equal, so there are no components."
        return
    rows = f" on {found.parallel_rows:,} sampled rows" if found.parallel_rows < n else ""
    if found.significant:
        more = "at least " * (found.significant == len(found.parallel_observed) < len(found.variance_ratios))
        number = count(found.significant, "principal component")
        yield f"Parallel analysis{rows} finds {more}{number} above chance."
    else:
        yield f"Parallel analysis{rows} finds no component above chance; it cannot see curved structure."
    ratios = found.variance_ratios
    later = range(found.significant + 1, len(ratios) // 2 + 1) if found.significant else ()
    if drops := [j for j in later if ratios[j - 1] > max(DROP * ratios[j], 1e-6)]:
        yield f"Weaker components may matter: the variance drops sharply only after component {drops[-1]}."
    needed = found.thresholds["0.95"]
    enough = count(needed, "component") if needed else f"more than {len(found.variance_ratios)} components"
    yield f"Keeping 95% of the variance takes {enough}."
