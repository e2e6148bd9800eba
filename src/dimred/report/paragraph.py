"""A data set's methods paragraph: what was done, with the real parameters, versions and citations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dimred.advice.record import Recommendation
from dimred.advice.wording import measured
from dimred.data.prepared import Prepared
from dimred.data.raw import count
from dimred.methods import MODULES, get_method
from dimred.report.words import method_title, series, value_text
from dimred.results import Run

_SNAKEMAKE = "Mölder, F. et al. (2021). Sustainable data analysis with Snakemake. F1000Research 10, 33."
_TRUSTWORTHINESS = (
    "Venna, J. and Kaski, S. (2001). Neighborhood preservation in nonlinear projection methods: "
    "an experimental study. Artificial Neural Networks, ICANN 2001, 485-491."
)
_MOST_VALUES = 8
"""More values of one parameter are given by their number and ends."""
_LIBRARIES = ("NumPy", "SciPy", "Numba", "scikit-learn")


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
        references.extend({reference} - {"", *references})
        return f" [{references.index(reference) + 1}]" if reference else ""

    real = [run for run in runs if not run.control] or runs
    grids = [
        method_title(method) + cite(get_method(method).citation if method in MODULES else "") + _grid(kin)
        for method in dict.fromkeys(run.method for run in real)
        if (kin := [run for run in real if run.method == method])
    ]
    libraries = provenance["libraries"]
    versions = {"Python": provenance["python"]} | {
        title: libraries.get(title.lower()) for title in _LIBRARIES
    }
    sentences = [
        *_preparation(data, spec),
        f"We computed {count(len(real), 'embedding')} by {series(grids)}.",
        *_scoring(real, cite(_TRUSTWORTHINESS)),
        *_controls(runs),
        *map(_choice, advice),
        f"The analysis ran in dimred {libraries['dimred-pipeline']} under Snakemake {libraries['snakemake']}"
        f"{cite(_SNAKEMAKE)}, with {series(f'{name} {version}' for name, version in versions.items() if version)}.",
    ]
    return Paragraph(" ".join(sentences), references)


def _preparation(data: Prepared, spec: dict[str, Any]) -> Iterator[str]:
    total = "the median total" if spec["normalize"] is True else f"a total of {spec['normalize']:,g}"
    steps = {
        "classes": f"only the classes {series(spec['classes'] or [''])} were kept",
        "missing": "samples with missing values were dropped"
        if spec["missing"] == "drop"
        else f"missing values were replaced by the feature's {spec['missing']}",
        "subsample": f"samples were drawn at random (seed {spec['seed']})",
        "normalize": f"each sample was scaled to {total}",
        "log1p": "values were transformed to log(1 + x)",
        "most_variable": "the most variable features were kept",
        "standardize": "features were scaled to unit variance"
        if data.uncentred
        else "features were standardized to zero mean and unit variance",
    }
    n, d = data.X.shape
    shape = f"{count(n, 'sample')} with {count(d, 'feature')}"
    if done := [text for key, text in steps.items() if spec[key]]:
        yield f"We analysed {shape}, after {series(done)}."
    else:
        yield f"We analysed {shape}, without rescaling."


def _grid(runs: list[Run]) -> str:
    """Every value of every parameter, defaults too, since these differ between programs and releases."""
    axes: dict[str, dict[str, None]] = {}
    for run in runs:
        for name, value in _stated(run.parameters | {"k": run.k, "seed": run.seed}, run).items():
            axes.setdefault(name, {})[value] = None
    return f" ({'; '.join(f'{name} = {_values(list(values))}' for name, values in axes.items())})"


def _stated(parameters: dict[str, Any], run: Run) -> dict[str, str]:
    """Where the method chose a value itself and recorded it, that value."""
    fitted = {
        name: f"{run.scores[f'fitted_{name}']:.4g}" for name in parameters if f"fitted_{name}" in run.scores
    }
    return {
        name: fitted.get(name) or value_text(value)
        for name, value in parameters.items()
        if name in fitted or value not in (None, [])
    }


def _values(values: list[str]) -> str:
    return (
        ", ".join(values)
        if len(values) <= _MOST_VALUES
        else f"{len(values)} values from {values[0]} to {values[-1]}"
    )


def _scoring(runs: list[Run], citation: str) -> Iterator[str]:
    notes = runs[0].scores
    if "score_sample" in notes:
        distances = series(sorted({run.scores["score_distance"].replace("euc", "Euc") for run in runs}))
        sampled = (
            f", at {notes['score_sample']:,} random query points" if "trustworthiness_se" in notes else ""
        )
        yield (
            f"Each was scored against the prepared data under {distances} distance{sampled}: local structure by "
            f"trustworthiness{citation} at {count(notes['score_neighbors'], 'neighbour')}, and global structure by "
            "the Spearman correlation of pairwise distances."
        )


def _controls(runs: list[Run]) -> Iterator[str]:
    words = {
        "shuffled": "the same settings on column-shuffled data",
        "random_projection": "a random projection",
    }
    if used := [text for control, text in words.items() if any(run.control == control for run in runs)]:
        yield f"For comparison we ran {series(used)}."


def _choice(recommendation: Recommendation) -> str:
    best = recommendation.best
    seed = "" if best.seed is None else f"; we report seed {best.seed}"
    ties = f", within the spread of {count(len(best.ties), 'other setting')}" if best.ties else ""
    doubt = ", but was no better than its shuffled control" if recommendation.verdict == "no_better" else ""
    return f"In {count(recommendation.k, 'dimension')}, {best.title} ranked first ({measured(best)}{ties}){doubt}{seed}."
