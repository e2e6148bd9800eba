"""A data set's methods paragraph: what was done, with the real parameters, versions and citations."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import packages_distributions
from typing import Any

from dimred.advice.record import Recommendation
from dimred.advice.titles import family, spelled
from dimred.advice.wording import noun
from dimred.common.text import count
from dimred.methods import MODULES, get_method
from dimred.methods.naming import method_title
from dimred.preprocessing.dataset import Prepared
from dimred.report.grids import exact_grids, grids_text
from dimred.report.words import declarations, distance_name, series
from dimred.store.results import Results
from dimred.store.runs import Run

_SNAKEMAKE = "Mölder, F. et al. (2021). Sustainable data analysis with Snakemake. F1000Research 10, 33."
_TRUSTWORTHINESS = (
    "Venna, J. and Kaski, S. (2001). Neighborhood preservation in nonlinear projection methods: "
    "an experimental study. Artificial Neural Networks, ICANN 2001, 485-491."
)
_RNX = (
    "Lee, J. A., Peluffo-Ordóñez, D. H. and Verleysen, M. (2015). Multi-scale similarities in stochastic "
    "neighbour embedding: reducing dimensionality while preserving both local and global structure. "
    "Neurocomputing 169, 246-261."
)
_PREPARATION = {
    "Love et al. 2014": "Love, M. I., Huber, W. and Anders, S. (2014). Moderated estimation of fold change "
    "and dispersion for RNA-seq data with DESeq2. Genome Biology 15, 550.",
    "Lause et al. 2021": "Lause, J., Berens, P. and Kobak, D. (2021). Analytic Pearson residuals for "
    "normalization of single-cell RNA-seq UMI data. Genome Biology 22, 258.",
    "Korsunsky et al. 2019": "Korsunsky, I. et al. (2019). Fast, sensitive and accurate integration of "
    "single-cell data with Harmony. Nature Methods 16, 1289-1296.",
}
"""By the words with which the steps of the preparation cite them."""
_GENERATOR_KEYS = ("n", "noise", "noise_features")
_LIBRARIES = ("NumPy", "SciPy", "Numba")

Cite = Callable[[str], str]


@dataclass(frozen=True)
class Paragraph:
    texts: list[str]
    """On the data, the embeddings, their scores, and the outcome."""
    references: list[str]
    """The texts cite them by number."""


def describe(
    results: Results,
    runs: list[Run],
    advice: Sequence[Recommendation],
    provenance: dict[str, Any],
) -> Paragraph:
    """`runs` are all runs of the data set, of which at least one has finished."""
    references: list[str] = []

    def cite(reference: str) -> str:
        if reference and reference not in references:
            references.append(reference)
        return f" [{references.index(reference) + 1}]" if reference else ""

    name, finished = runs[0].dataset, [run for run in runs if run.status == "ok"]
    real = [run for run in finished if not run.control] or finished
    preparation = [*_data(results.data(name), real, results.settings(name)), *results.space(name).steps]
    topics = [
        [_referenced(sentence, cite) for sentence in preparation],
        [
            *_embeddings([run for run in real if run.method != "file"], cite),
            *_imported([run for run in real if run.method == "file"]),
            *_unfinished(runs),
        ],
        [
            *_scoring(real, cite),
            *_further_scores(results.data(name), real),
            *_scored_elsewhere(real, results.settings(name).get("score_in")),
            *_controls(finished),
        ],
        [*(_choice(each, real) for each in advice), *_groups(advice), _software(real, provenance, cite)],
    ]
    return Paragraph([" ".join(sentences) for sentences in topics if sentences], references)


def _referenced(sentence: str, cite: Cite) -> str:
    for words, reference in _PREPARATION.items():
        if words in sentence:
            sentence = sentence.replace(words, words + cite(reference))
    return sentence


def _data(data: Prepared, runs: list[Run], settings: Mapping[str, Any]) -> Iterator[str]:
    axes = {key: value for key, value in runs[0].variant.items() if key != "seed"}
    seeds = sorted({run.variant["seed"] for run in runs if "seed" in run.variant})
    variant = f" with {_assignments(axes)}" if axes else ""
    name = runs[0].variant_of or runs[0].dataset
    if len(seeds) > 1:
        yield (
            f"We analysed {len(seeds)} replicates of the data set {name}{variant}, from the data seeds "
            f"{series(map(str, seeds))}; the numbers that describe the data are those of the first."
        )
    else:
        yield f"We analysed the data set {name}{variant}."
    if generator := settings.get("generator"):
        given = {key: settings[key] for key in _GENERATOR_KEYS if settings.get(key)}
        given |= (settings.get("arguments") or {}) | ({} if seeds[1:] else {"seed": settings.get("seed", 0)})
        yield f"It was made by the generator {generator}{f' with {_assignments(given)}' if given else ''}."
    yield from data.steps
    n, d = data.X.shape
    is_matrix = any(run.scores["score_distance"] == "precomputed" for run in runs)
    features = "" if is_matrix else f" with {count(d, 'feature')}"
    yield f"The prepared data had {count(n, 'sample')}{features}."


def _embeddings(runs: list[Run], cite: Cite) -> Iterator[str]:
    """Every value of every parameter, defaults too, since these differ between programs and releases."""
    methods = []
    for method, name in dict.fromkeys((run.method, run.name) for run in runs):
        own = [run for run in runs if (run.method, run.name) == (method, name)]
        citation = cite(get_method(method).citation if method in MODULES else "")
        title = method_title(method) + citation + (f' as "{name}"' if name else "")
        methods.append(f"{title} ({grids_text(exact_grids(_settings(own)))})")
    lists = " Where a bracket lists several values, every combination of them was run." * (
        len(runs) > len(methods)
    )
    if runs:
        yield f"We computed {count(len(runs), 'embedding')} by {series(methods)}.{lists}"


def _imported(runs: list[Run]) -> Iterator[str]:
    if runs:
        yield f"We read {count(len(runs), 'embedding')} made elsewhere: {series(map(family, runs))}."


def _settings(runs: list[Run]) -> Iterator[dict[str, str]]:
    """What each run was asked for. A value that the method chose comes with what it chose."""
    chosen: dict[tuple[str, str], set[float]] = {}
    for run in runs:
        for name, value in run.parameters.items():
            fitted = run.k if name == "k" else run.scores.get(f"fitted_{name}")
            if isinstance(fitted, int | float) and fitted != value:
                chosen.setdefault((name, spelled(value)), set()).add(fitted)
    for run in runs:
        known, stated = declarations(run.method), {}
        for name, value in ({"k": run.k} | run.parameters).items():
            if numbers := chosen.get((name, spelled(value))):
                stated[name] = _chosen_text(name, value, numbers)
            elif spelled(value) and (
                value is not None or (name in known and known[name].default is not None)
            ):
                stated[name] = spelled(value)
        seeds = {"data seed": run.variant.get("seed"), "seed": run.seed}
        yield stated | {name: str(seed) for name, seed in seeds.items() if seed is not None}


def _chosen_text(name: str, asked: Any, numbers: set[float]) -> str:
    span = " to ".join(dict.fromkeys(f"{number:.4g}" for number in (min(numbers), max(numbers))))
    if name == "k" and asked:
        return f"{span} for {100 * asked:g}% of the variance"
    return f"{span} (chosen automatically)"


def _unfinished(runs: list[Run]) -> Iterator[str]:
    tally = Counter(run.status for run in runs if not run.control)
    if tally["skipped"]:
        yield f"We skipped {count(tally['skipped'], 'further run')} that the data did not allow."
    if tally["failed"]:
        yield f"{count(tally['failed'], 'further run')} failed."


def _scoring(runs: list[Run], cite: Cite) -> Iterator[str]:
    notes = runs[0].scores
    if "score_sample" in notes:
        used = sorted({run.scores["score_distance"] for run in runs})
        distances = " or ".join(map(distance_name, used))
        own = ", whichever the method had used" if len(used) > 1 else ""
        sampled = f", at {notes['score_sample']:,} random points" if "trustworthiness_se" in notes else ""
        yield (
            f"Each embedding was compared with the data under {distances} distance{own}{sampled}, by "
            f"trustworthiness{cite(_TRUSTWORTHINESS)} at {count(notes['score_neighbors'], 'neighbour')}, "
            f"neighbourhood preservation (the area under the R_NX curve{cite(_RNX)}) and the Spearman "
            "correlation of pairwise distances."
        )


def _further_scores(data: Prepared, runs: list[Run]) -> Iterator[str]:
    present = {column for run in runs for column in run.scores}
    if "knn_accuracy" in present:
        yield (
            f"Agreement with the label {data.label} was measured as the accuracy "
            "of a vote among each sample's nearest neighbours in the embedding."
        )
    if "batch_mixing" in present:
        yield (
            "Batch mixing was measured as the share of neighbours in the embedding that come from another "
            "batch, relative to that share among all samples."
        )
    if any(column.startswith("holdout_") for column in present):
        yield "The held-out samples were placed in the fitted embeddings, and scored apart."


def _scored_elsewhere(runs: list[Run], axes: dict[str, Any] | None) -> Iterator[str]:
    if axes and any(run.scored_in != run.fitted_in for run in runs):
        yield f"These comparisons used the variant of the data with {_assignments(axes)}."


def _assignments(values: Mapping[str, Any]) -> str:
    return series(f"{name} = {spelled(value)}" for name, value in values.items())


def _controls(runs: list[Run]) -> Iterator[str]:
    tally = Counter(run.control for run in runs)
    words = {
        "shuffled": count(tally["shuffled"], "embedding") + " of column-shuffled data with the same settings",
        "random_projection": count(tally["random_projection"], "random projection"),
    }
    if tally[None] and (used := [text for control, text in words.items() if tally[control]]):
        yield f"As controls we computed {series(used)}."


def _choice(advice: Recommendation, runs: list[Run]) -> str:
    best = advice.best
    run = next(run for run in runs if run.path == best.path)
    where = count(advice.k, "dimension")
    if len({run.scores["score_distance"] for run in runs}) > 1:
        where += f" under {distance_name(advice.distance)} distance"
    spread = "" if best.sd is None else f" ± {best.sd:.3f}, mean ± s.d. over seeds"
    measured = f"{noun(best.score)} {best.mean:.3f}{spread}"
    outcome = "was the only setting" if advice.settings == 1 else "ranked first"
    if best.passed_over:
        outcome += " among the settings that no other beat on both trustworthiness and distance correlation"
    ties = f", with no clear lead over {count(len(best.ties), 'other setting')}" if best.ties else ""
    doubt = ", but was no better than its shuffled control" if advice.verdict == "no_better" else ""
    seeds = {"seed": run.seed, "data seed": run.variant.get("seed")}
    shown = [f"{name} {seed}" for name, seed in seeds.items() if seed is not None]
    reported = f"; we report {series(shown)}" if shown else ""
    same = [each for each in runs if (each.method, each.parameters) == (run.method, run.parameters)]
    is_median = len(same) % 2 and len(shown) == 1 and all(each.scores.get("converged", True) for each in same)
    typical = ", which has the median score" if is_median and len(same) > 1 else ""
    return f"In {where}, {best.title} {outcome} ({measured}){ties}{doubt}{reported}{typical}."


def _groups(advice: Sequence[Recommendation]) -> Iterator[str]:
    found = [(len(each.grouping.groups), each.k) for each in advice if each.grouping]
    if any(groups > 1 for groups, _ in found):
        left = series(f"{count(groups, 'supported group')} in {count(k, 'dimension')}" for groups, k in found)
        yield (
            "Each reported embedding was cut into parts, and these were merged unless a test found a gap "
            f"between them in the data. This left {left}."
        )


def _software(runs: list[Run], provenance: dict[str, Any], cite: Cite) -> str:
    libraries = {name.lower(): version for name, version in provenance["libraries"].items()}
    packages = sorted({run.method.partition(".")[0] for run in runs if "." in run.method})
    outside = [name for package in packages for name in _distributions().get(package, ())]
    versions = [f"Python {provenance['python']}"] + [
        f"{name} {libraries[name.lower()]}"
        for name in dict.fromkeys([*_LIBRARIES, *outside])
        if name.lower() in libraries
    ]
    return (
        f"The analysis ran in dimred {libraries['dimred-pipeline']} under Snakemake {libraries['snakemake']}"
        f"{cite(_SNAKEMAKE)}, with {series(versions)}."
    )


_distributions = cache(packages_distributions)
