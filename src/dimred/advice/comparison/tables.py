"""Methods by data sets: a table for each main score, output dimension and way to choose a setting."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import get_args

import numpy as np

from dimred.advice.choose import GLOBAL, LOCAL, OVERALL, lead, rank, rounded, ties
from dimred.advice.comparison.record import Cell, Comparison, RankTest, Selection, Table
from dimred.advice.comparison.representatives import best_setting, default_setting
from dimred.advice.comparison.significance import rank_test, ranks_of
from dimred.advice.ranking import Ranking, rankings
from dimred.advice.scores import all_scores, custom_scores
from dimred.advice.setting import Setting, group_runs
from dimred.advice.titles import family, spelled
from dimred.common.text import count, listing, stems
from dimred.metrics.catalogue import Score, find_score
from dimred.store.results import Results
from dimred.store.runs import Run

MAIN_SCORES = (OVERALL, LOCAL, GLOBAL, "knn_accuracy", "holdout_knn_accuracy", "source_recovery")
_CHOSEN = {
    "defaults": "Parameters that the config varies are at their defaults.",
    "best_of_grid": "Each method's setting is the best of its grid on the first half of the seeds, and is "
    "reported on the other seeds. Without seeds, it is chosen and reported on the same run. Held-out rows "
    "take no part in the choice.",
}
_VARIANTS = "The variants of a data set count once: the methods are ranked by their mean rank over them."
_LEFT_OUT = {
    "defaults": "Left out where the grid has no finished run at the defaults",
    "best_of_grid": "Left out where there is no second seed to choose the setting on",
}


@dataclass(frozen=True, eq=False)
class Row:
    """The settings of one data set, or of one variant of it, that share an output dimension."""

    ranking: Ranking
    planned: list[Run]
    """All its runs, finished or not."""

    @property
    def first(self) -> Run:
        return self.ranking.settings[0].first

    @property
    def dataset(self) -> str:
        """The config's name, which all variants share."""
        return self.first.variant_of or self.first.dataset

    @property
    def title(self) -> str:
        axes = [f"{key} {spelled(value)}" for key, value in self.first.variant.items() if key != "seed"]
        return f"{self.dataset} ({', '.join(axes)})" if axes else self.dataset

    @cached_property
    def grids(self) -> dict[str, list[Setting]]:
        """By method or display name."""
        grids: dict[str, list[Setting]] = {}
        for setting in self.ranking.settings:
            grids.setdefault(family(setting.first), []).append(setting)
        return grids

    def cells(self, score: str, selection: Selection) -> dict[str, Cell | None]:
        """For the methods that have the score. None where no setting can be chosen."""
        grids = {name: [each for each in grid if each.has(score)] for name, grid in self.grids.items()}
        chosen = {
            name: best_setting(grid, score)
            if selection == "best_of_grid"
            else default_setting(grid, self._planned_for(name))
            for name, grid in grids.items()
            if grid
        }
        ranked = rank([*filter(None, chosen.values())], score)
        tied = ties(ranked, score) if ranked else []
        titles = {run: title for setting, title in self.ranking.titles.items() for run in setting.runs}

        def cell(setting: Setting, grid_size: int) -> Cell:
            is_best = not lead(ranked[0], setting, score) and len(ranked) > 1
            return Cell(
                mean=setting.mean(score),
                sd=setting.sd(score),
                runs=len(setting.runs),
                setting=titles[setting.first],
                grid_size=grid_size,
                mark="best" if is_best else "tied" if setting in tied else None,
            )

        return {name: cell(each, len(grids[name])) if each else None for name, each in chosen.items()}

    def failures(self) -> Iterator[str]:
        runs = [run for run in self.planned if run.k in (self.first.k, None)]
        for name, failed in Counter(family(run) for run in runs if run.status == "failed").items():
            yield f"{failed} of {count(sum(family(run) == name for run in runs), 'run')} of {name}"

    def _planned_for(self, name: str) -> list[Run]:
        finished = [setting.first for setting in self.grids[name]]
        unfinished = (run for run in self.planned if run.status != "ok" and run.k == self.first.k)
        return [*finished, *(run for run in unfinished if family(run) == name)]


def compare(results: Results) -> Comparison:
    """The tables that cover at least two of the config's data sets, the ranking score's first."""
    rows, scores, tables = list(_rows(results)), all_scores(results), []
    compared = stems(name for name in _wanted_scores(results) if name in scores and scores[name].direction)
    dimensions = sorted({row.first.k for row in rows}, key=lambda k: (k != 2, k))
    for k, score, selection in product(dimensions, compared, get_args(Selection)):
        own = [row for row in rows if row.first.k == k]
        if selection == "defaults" or any(len(grid) > 1 for row in own for grid in row.grids.values()):
            name = f"{compared[score]}_k{k}_{selection}"
            tables.append(_table(name, own, score, scores[score], selection))
    return Comparison(tuple(filter(None, tables)))


def _rows(results: Results) -> Iterator[Row]:
    """In the config's order. Of several distances, only the data set's own takes part."""
    by_dataset, planned = rankings(results, group_runs(results)), dict[str, list[Run]]()
    for run in results.runs:
        if not run.control:
            planned.setdefault(run.dataset, []).append(run)
    for name in results.datasets:
        by_dimension = {
            ranking.settings[0].first.k: ranking for ranking in reversed(by_dataset.get(name, []))
        }
        yield from (Row(ranking, planned[name]) for ranking in by_dimension.values())


def _wanted_scores(results: Results) -> list[str]:
    config = results.config
    ranking = [section.get("rank_by") for section in (config["scores"], *config["datasets"].values())]
    panels = (panel for figure in config["figures"].values() for panel in figure["panels"])
    drawn = [panel.get(key) for panel in panels for key in ("score", "x", "y")]
    wanted = [ranking[0], *MAIN_SCORES, *ranking, *custom_scores(results), *drawn]
    return list(dict.fromkeys(name for name in wanted if isinstance(name, str)))


def _table(name: str, rows: list[Row], score: str, described: Score, selection: Selection) -> Table | None:
    found = {row: row.cells(score, selection) for row in rows}
    left_out = dict.fromkeys(method for cells in found.values() for method, cell in cells.items() if not cell)
    found = {row: cells for row, cells in found.items() if any(cells.values())}
    if len({row.dataset for row in found}) < 2:
        return None
    methods = sorted({method for cells in found.values() for method in cells if cells[method]}, key=str.lower)
    matrix = {row: tuple(cells.get(method) for method in methods) for row, cells in found.items()}
    test, k = _test(matrix, described.sign, is_own=find_score(score) is None), rows[0].first.k
    has_spread = any(cell and cell.sd is not None for cells in matrix.values() for cell in cells)
    has_variants = len({row.dataset for row in matrix}) < len(matrix)
    failed = [f"{text} on {row.title}" for row in rows for text in row.failures()]
    sentences = [
        f"{described.title} in {count(k, 'dimension')} ({described.scale})"
        + (", as mean ± SD over seeds." if has_spread else "."),
        _CHOSEN[selection],
        f"{_LEFT_OUT[selection]}: {listing(left_out)}." if left_out else "",
        f"Failed runs are left out of the means: {listing(failed)}." if failed else "",
        _VARIANTS if test and has_variants else "",
        test.summary if test else "Ranks need at least two methods, and two data sets on which all ran.",
    ]
    return Table(
        name=name,
        score=score,
        k=k,
        selection=selection,
        methods=tuple(methods),
        datasets=tuple(row.title for row in matrix),
        cells=tuple(matrix.values()),
        test=test,
        caption=" ".join(filter(None, sentences)),
    )


def _test(matrix: dict[Row, tuple[Cell | None, ...]], sign: int, is_own: bool) -> RankTest | None:
    """Variants of a data set are not independent, so they give one ranking: that of their mean ranks."""
    variants: dict[str, list[np.ndarray]] = {}
    for row, cells in matrix.items():
        if len(cells) > 1 and all(cells):
            merits = np.array([rounded(sign * cell.mean, is_own) for cell in cells if cell])
            variants.setdefault(row.dataset, []).append(ranks_of(merits))
    ranks = [ranks_of(-np.sum(own, axis=0)) for own in variants.values()]
    return rank_test(np.array(ranks)) if len(ranks) > 1 else None
