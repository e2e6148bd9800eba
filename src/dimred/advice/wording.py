"""The advice in plain sentences."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from dimred.advice.associations import Association
from dimred.advice.choose import LEAST_SAMPLES, NEGLIGIBLE, lead
from dimred.advice.record import Check, Choice, ParetoPoint
from dimred.advice.setting import Setting
from dimred.advice.stability import STABLE, Stability
from dimred.common.text import count, listing
from dimred.methods.naming import method_title
from dimred.metrics.catalogue import SCORES, find_score
from dimred.preprocessing.dimensionality import Components
from dimred.store.results import varying
from dimred.store.runs import show

LISTED = 3
DROP = 3
"""The ratio of successive variances that counts as a sharp drop."""
STRONG = 0.25
"""The share of a component's variance from which a metadata column is pointed out."""
_CONTROLS = {"shuffled": "its shuffled control", "random_projection": "a random projection"}


def titles(settings: list[Setting]) -> dict[Setting, str]:
    """Each setting's method, with the parameters in which that method's settings differ."""
    named = {}
    for method in dict.fromkeys(setting.first.method for setting in settings):
        own = [setting for setting in settings if setting.first.method == method]
        differing, name = varying([setting.first for setting in own]).keys(), method_title(method)
        for setting in own:
            parameters = setting.first.parameters
            keys = differing | {"k"} if isinstance(parameters.get("k"), float) else differing
            shown = ", ".join(
                f"{key} {show(v)}" for key, v in parameters.items() if key in keys and v is not None
            )
            if method == "file":  # advice and pictures get passed on, so they name no folder of this machine
                file = PurePath(parameters["file"])
                named[setting] = file.name if file.is_absolute() else str(file)
            else:
                named[setting] = f"{name} ({shown})" if shown else name
    return named


def noun(score: str) -> str:
    described = find_score(score)
    title = described.title if described else score
    return title if title.startswith(("KL", "Amari")) else title[0].lower() + title[1:]


def measured(choice: Choice) -> str:
    spread = f" ± {choice.sd:.3f}" if choice.sd is not None and choice.sd >= 5e-4 else ""
    return f"{noun(choice.score)} {choice.mean:.3f}{spread}"


def headline(dataset: str, k: int, distance: str, best: Choice, doubted: bool) -> str:
    by = "" if distance == "euclidean" else f", by {distance} distance"
    where = f"{dataset} in {count(k, 'dimension')}{by}"
    what = best.title if best.seed is None else f"{best.title}, seed {best.seed}"
    if doubted:
        return f"{where}: the best setting, {what}, is no better than its shuffled control."
    return f"{where}: use {what}."


def tie(winner: Setting, tied: list[Setting], best: Choice) -> str:
    others = listing(best.ties, LISTED)
    if all(lead(winner, each, best.score) <= NEGLIGIBLE for each in tied):
        return f"It ties with {others}."
    seeded = any(each.sd(best.score) for each in (winner, *tied))
    within = "the seeds' spread" if seeded else "the sampling error"
    return f"Its lead over {others} is within {within}: count them as equally good."


def typical(seed: int | None, seeds: int) -> Iterator[str]:
    if seeds == 2:
        yield f"Seed {seed} is not the luckier of the two seeds."
    elif seeds > 2:
        yield f"Seed {seed} is the typical one of {seeds} seeds, not the luckiest."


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
        tied = f"; level with {listing(choice.ties, LISTED)}" if choice.ties else ""
        yield f"{kind} structure is kept best by {choice.title}, with {measured(choice)}{tied}."
    if between := [point.title for point in front[1:-1]]:
        yield f"Between them on the Pareto front: {listing(between, LISTED)}."


def off_front(better: str, score: str) -> str:
    why = ", which gives the very nearest neighbours much weight" if score == "rnx_auc" else ""
    return (
        f"{better} has both higher trustworthiness and higher distance correlation. "
        f"This one leads by {noun(score)}{why}; set rank_by to choose otherwise."
    )


def control(check: Check) -> str:
    name = _CONTROLS[check.control]
    figures = f"{noun(check.score)} {check.value:.3f} against {check.control_value:.3f}"
    if check.verdict == "better":
        return f"It is clearly better than {name} ({figures})."
    if check.verdict == "inconclusive":
        return f"It is no better than {name} ({figures}), which says little: both embed almost perfectly."
    finding = (
        f"It is no better than {name} ({figures}; chance could explain a lead of up to {check.margin:.3f})."
    )
    if check.control == "shuffled":
        return f"{finding} What the picture shows may be an artefact, or the work of single features."
    return finding


def too_few(n: int) -> str:
    return f"With {count(n, 'sample')}, scores are rough; a verdict against controls needs {LEAST_SAMPLES}."


def other_score(wanted: str, used: str) -> str:
    needs = {"label": "needs a label with classes", "sources": "needs the true sources"}
    described = find_score(wanted)
    why = needs.get((described and described.needs) or "", "is not reported by these methods")
    return f"rank_by: {wanted} {why}, so these runs are ranked by {noun(used)}."


def own_score(score: str) -> Iterator[str]:
    if score in SCORES and SCORES[score].needs == "method":
        yield (
            f"Each setting measures {noun(score)} in its own terms and some report none, "
            "so this ranking favours easy objectives over faithful pictures."
        )


def no_reduction(features: int, score: str, labelled: bool) -> Iterator[str]:
    if (described := find_score(score)) and not described.needs:
        way_out = " To look for a view that separates the classes, set scores: {rank_by: silhouette}."
        yield (
            f"The data has only {count(features, 'feature')}, so a mere rotation of it scores perfectly."
            + way_out * labelled
        )


def unstable(found: Stability) -> Iterator[str]:
    if shaky := [str(i) for i, index in enumerate(found.index, start=1) if index < STABLE]:
        yield (
            f"Unstable components: {listing(shaky)}. They change with the seed or would with the sample, "
            "as Gaussian sources do, so do not interpret them (ica_stability.csv)."
        )


def batch_effects(associations: list[Association], label: str | None) -> Iterator[str]:
    strongest: dict[str, Association] = {}
    for found in sorted(associations, key=lambda found: -found.explained):
        if found.column != label and found.explained >= STRONG:
            strongest.setdefault(found.column, found)
    if strongest:
        links = (f"{name} explains {a.explained:.0%} of dim{a.component}" for name, a in strongest.items())
        yield (
            f"Among the metadata, {listing(links, LISTED)}. "
            "If such a column is technical, this is a batch effect (associations.csv)."
        )


def components(found: Components, n: int) -> Iterator[str]:
    if not found.variance_ratios:
        yield "The rows that were examined are all equal, so there are no components."
        return
    rows = f" on {found.parallel_rows:,} sampled rows" if found.parallel_rows < n else ""
    if found.significant:
        yield f"Parallel analysis{rows} finds {count(found.significant, 'principal component')} above chance."
    else:
        yield f"Parallel analysis{rows} finds no component above chance; it cannot see curved structure."
    ratios = found.variance_ratios
    later = range(found.significant + 1, len(ratios) // 2 + 1) if found.significant else ()
    if drops := [j for j in later if ratios[j - 1] > max(DROP * ratios[j], 1e-6)]:
        yield f"It can overlook weaker ones: the variance drops sharply only after component {drops[-1]}."
    needed = found.thresholds["0.95"]
    enough = count(needed, "component") if needed else f"more than {len(found.variance_ratios)} components"
    yield f"Keeping 95% of the variance takes {enough}."
