"""A data set's methods paragraph: what was done, with the real parameters, versions and citations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from typing import Any

from dimred.advice.record import Recommendation
from dimred.advice.wording import measured
from dimred.common.text import count
from dimred.methods import MODULES, get_method
from dimred.methods.naming import method_title
from dimred.preprocessing.dataset import Prepared
from dimred.report.words import declarations, series, value_text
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
_LIBRARIES = ("NumPy", "SciPy", "Numba")


@dataclass(frozen=True)
class Paragraph:
    text: str
    references: list[str]
    """The text cites them by number."""


def describe(
    data: Prepared,
    spec: dict[str, Any],
    runs: list[Run],
    advice: Sequence[Recommendation],
    provenance: dict[str, Any],
) -> Paragraph:
    """`runs` are the data set's finished runs, and `spec` its entry in the config."""
    references: list[str] = []

    def cite(reference: str) -> str:
        if reference and reference not in references:
            references.append(reference)
        return f" [{references.index(reference) + 1}]" if reference else ""

    real = [run for run in runs if not run.control] or runs
    grids = [
        method_title(method) + cite(get_method(method).citation if method in MODULES else "") + _grid(kin)
        for method in dict.fromkeys(run.method for run in real)
        if (kin := [run for run in real if run.method == method])
    ]
    libraries = {name.lower(): version for name, version in provenance["libraries"].items()}
    versions = [f"Python {provenance['python']}"] + [
        f"{name} {libraries[name.lower()]}"
        for name in dict.fromkeys([*_LIBRARIES, *_outside_libraries(real)])
        if name.lower() in libraries
    ]
    sentences = [
        _preparation(data, spec),
        f"We computed {count(len(real), 'embedding')} by {series(grids)}.",
        *_scoring(real, cite),
        *_controls(runs),
        *map(_choice, advice),
        f"The analysis ran in dimred {libraries['dimred-pipeline']} under Snakemake {libraries['snakemake']}"
        f"{cite(_SNAKEMAKE)}, with {series(versions)}.",
    ]
    return Paragraph(" ".join(sentences), references)


def _preparation(data: Prepared, spec: dict[str, Any]) -> str:
    total = "the median total" if spec["normalize"] is True else f"a total of {spec['normalize']:,g}"
    gaps = "samples with missing values were dropped"
    if spec["missing"] != "drop":
        gaps = f"missing values were replaced by the feature's {spec['missing']}"
    steps = {
        "classes": f"only the classes {', '.join(spec['classes'])} were kept",
        "missing": gaps,
        "subsample": f"at most {spec['subsample'] or 0:,} samples were drawn at random (seed {spec['seed']})",
        "normalize": f"each sample was scaled to {total}",
        "log1p": "values were transformed to log(1 + x)",
        "most_variable": "the most variable features were kept",
        "standardize": f"features were scaled to {'' if data.uncentred else 'zero mean and '}unit variance",
    }
    (n, d), done = data.X.shape, [text for key, text in steps.items() if spec[key]]
    how = f"after {series(done)}" if done else "as they were"
    return f"We analysed {count(n, 'sample')} with {count(d, 'feature')}, {how}."


def _outside_libraries(runs: list[Run]) -> list[str]:
    packages = sorted({run.method.partition(".")[0] for run in runs if "." in run.method})
    return [name for package in packages for name in packages_distributions().get(package, ())]


def _grid(runs: list[Run]) -> str:
    """Every value of every parameter, defaults too, since these differ between programs and releases."""
    axes: dict[str, dict[str, None]] = {}
    for run in runs:
        for name, value in (run.parameters | {"k": run.k, "seed": run.seed}).items():
            if stated := _stated(run, name, value):
                axes.setdefault(name, {})[stated] = None
    return " (" + "; ".join(f"{name} = {', '.join(values)}" for name, values in axes.items()) + ")"


def _stated(run: Run, name: str, value: Any) -> str:
    """Where the method chose a value itself and recorded it, that value. Empty for one that is unset."""
    if name == "k" and (run.parameters.get("k") or 1) < 1:
        return f"{value} for {100 * run.parameters['k']:g}% of the variance"
    if value is None and f"fitted_{name}" in run.scores:
        return f"{run.scores[f'fitted_{name}']:.4g}"
    known = declarations(run.method)
    unset = value is None and (name not in known or known[name].default is None)
    return "" if unset else value_text(value)


def _scoring(runs: list[Run], cite: Callable[[str], str]) -> Iterator[str]:
    notes = runs[0].scores
    if "score_sample" in notes:
        distances = series(sorted({run.scores["score_distance"].replace("euc", "Euc") for run in runs}))
        sampled = f", at {notes['score_sample']:,} random points" if "trustworthiness_se" in notes else ""
        yield (
            f"Each was compared with the prepared data under {distances} distance{sampled}, by "
            f"trustworthiness{cite(_TRUSTWORTHINESS)} at {count(notes['score_neighbors'], 'neighbour')}, "
            f"the area under the R_NX curve{cite(_RNX)} and the Spearman correlation of pairwise distances."
        )


def _controls(runs: list[Run]) -> Iterator[str]:
    words = {
        "shuffled": "the same settings on column-shuffled data",
        "random_projection": "a random projection",
    }
    if used := [text for control, text in words.items() if any(run.control == control for run in runs)]:
        yield f"For comparison we ran {series(used)}."


def _choice(recommendation: Recommendation) -> str:
    best, space = recommendation.best, count(recommendation.k, "dimension")
    space += f" under {recommendation.distance} distance" * (recommendation.distance != "euclidean")
    spread = "; mean ± s.d. over seeds" if "±" in measured(best) else ""
    ties = f", with no clear lead over {count(len(best.ties), 'other setting')}" if best.ties else ""
    doubt = ", but was no better than its shuffled control" if recommendation.verdict == "no_better" else ""
    seed = "" if best.seed is None else f"; we report seed {best.seed}"
    return f"In {space}, {best.title} ranked first ({measured(best)}{spread}){ties}{doubt}{seed}."
