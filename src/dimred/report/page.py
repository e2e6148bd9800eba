"""`report.html`: one file that holds everything it shows."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from dimred.advice.comparison.record import Comparison, load_comparison
from dimred.advice.scores import all_scores
from dimred.common.files import read_json
from dimred.report.gallery import diagrams_of, figures_in, fit_into
from dimred.report.packing import to_json
from dimred.report.parts import Dataset, list_datasets
from dimred.report.payload import data_blocks
from dimred.report.privacy import folder_remover
from dimred.report.run_list import opening_order
from dimred.report.templates import ASSETS, render
from dimred.report.words import explained
from dimred.store.results import Results

PAGE_BYTES = 24_000_000
"""What mail servers commonly accept. The maps show as many points as fit."""
FIGURE_BYTES = 6_000_000


def build_report(results: Results, folders: dict[str, str]) -> str:
    """`folders` names each data set's folder of figures."""
    provenance, hide_folders = read_json(results.root / "provenance.json"), folder_remover(results)
    datasets, figures = list(list_datasets(results, provenance)), results.root / "figures"
    parts = [part for dataset in datasets for part in dataset.parts]
    comparison = load_comparison(results.root) if len(datasets) > 1 else Comparison(())
    pictures = [figures_in(figures / folder) for folder in ("", *folders.values())]
    pictures += [diagrams_of(table, results.root / "comparison") for table in comparison.tables]
    own, *others = fit_into(pictures, FIGURE_BYTES)
    page = render(
        ASSETS / "report" / "page.html.j2",
        hide_folders,
        datasets=datasets,
        parts=parts,
        total=sum((dataset.tally for dataset in datasets), Counter()),
        comparison=comparison,
        diagrams=others[len(folders) :],
        scores=all_scores(results),
        own_figures=own,
        figures=dict(zip(folders, others, strict=False)),
        provenance=provenance,
        catalogue=to_json(_catalogue(datasets, hide_folders)),
    )
    head, tail = page.split("<!-- data -->", 1)
    return "".join([head, *data_blocks(results, parts, PAGE_BYTES - len(page.encode())), tail])


def _catalogue(datasets: list[Dataset], hide_folders: Callable[[str], str]) -> dict[str, Any]:
    """What the scripts need to offer the runs."""
    return {
        "parts": [
            {
                "name": part.name,
                "dataset": dataset.name,
                "runs": [entry.for_menus(dataset.leading, hide_folders) for entry in part.finished],
                "opening": opening_order(part.finished, next(iter(part.recommendations), None)),
            }
            for dataset in datasets
            for part in dataset.parts
        ],
        "scores": {
            name: {"title": score.title, "meaning": explained(score)}
            for dataset in datasets
            for name, score in dataset.scores.items()
        },
    }
