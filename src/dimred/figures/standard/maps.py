"""The embeddings themselves: the recommended one, and the whole grid."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dimred.advice.agreement import align
from dimred.advice.setting import Setting
from dimred.common.text import count
from dimred.config.figures import balanced
from dimred.figures import style
from dimred.figures.canvas import Box
from dimred.figures.charts.map import View
from dimred.figures.coloring import by_label, by_point_score, under_one_key
from dimred.figures.frame import draw_chart
from dimred.figures.legends import add_key
from dimred.figures.lettered import draw_charts
from dimred.figures.picture import Picture
from dimred.figures.sheet import Sheet, lettered
from dimred.figures.study import Study, best_of_each_method, sample_note, spaced
from dimred.figures.views import look_of, shown_components, view_of, with_held_out, with_seed
from dimred.methods.naming import has_trait
from dimred.store.runs import Run

_PANELS_A_PAGE, _ROWS_A_PAGE, _MOST_PAGES = 20, 8, 5
_MOST_SEEDS = 5
_ROW_TITLE, _LARGEST_CELL, _GAP, _NOTE = 30.0, 42.0, 1.2, 3.0
WIDEST_MAP = 68.0
_DOUBTS = {
    "local_trustworthiness": (
        "False neighbours",
        "Dark points have false neighbours: their neighbours in the map are far away in the data.",
    ),
    "local_continuity": (
        "Tears",
        "Dark points are torn from their neighbours in the data, which lie elsewhere in the map.",
    ),
}


def recommended(study: Study) -> Iterator[Picture]:
    if not study.rankings:
        return
    ranking = study.rankings[0]
    run = ranking.run
    title, arrays = with_seed(ranking.titles[ranking.ranked[0]], run), run.score_arrays()
    view = view_of(run, study.look(run), title, ticks=True)
    role = "the only setting" if len(ranking.settings) == 1 else "the first-ranked run"
    role, name = (
        (role, "The embedding") if ranking.no_choice else ("the recommended run", "The recommended embedding")
    )
    panels = {f"{title}, {role} for k = {run.k}.": view}
    if control := study.shuffled(run):
        caption = "The same setting after each feature is shuffled on its own: what mere chance looks like."
        panels[caption] = view_of(control, replace(view.look, names=None), "Shuffled data", ticks=True)
    doubts = [name for name in _DOUBTS if name in arrays]
    colorings = under_one_key([by_point_score(doubt, arrays[doubt]) for doubt in doubts])
    for (heading, caption), coloring in zip(map(_DOUBTS.__getitem__, doubts), colorings, strict=True):
        panels[caption] = replace(
            view, look=replace(view.look, coloring=coloring, lowest_on_top=True), title=heading
        )
    sheet, columns = Sheet(), balanced(len(panels), 3)
    draw_charts(sheet, [each.chart() for each in panels.values()], columns, WIDEST_MAP)
    yield Picture("recommended", name, lettered(list(panels)) + dimension_note([run]), sheet)


def held_out(study: Study) -> Iterator[Picture]:
    """Where each method's best setting places the samples that it never saw."""
    if not study.rankings or (held := study.data.held_out) is None:
        return
    ranking, sheet, views, runs = study.rankings[0], Sheet(), [], []
    for setting in best_of_each_method(ranking):
        runs.append(run := setting.representative(ranking.score))
        data = with_held_out(study.results.data(run))
        is_new = np.arange(len(data.ids)) >= len(run.embedding())
        view = view_of(run, replace(look_of(data, by_label(data)), highlighted=is_new), study.titles[setting])
        accuracy = run.scores.get("holdout_knn_accuracy")
        views.append(replace(view, note="" if accuracy is None else f"Held-out kNN accuracy {accuracy:.3f}"))
    draw_grid(sheet, views)
    caption = (
        f"The best setting of each method places {count(len(held.ids), 'held-out sample')} (strong) "
        "among the samples that it was fitted to (faint)."
    )
    yield Picture("holdout", "Held-out samples", caption + dimension_note(runs), sheet)


def single_runs(study: Study) -> Iterator[Picture]:
    """The settings that ran once."""
    settings = [setting for setting in study.settings if len(_seeds(setting)) == 1]
    for page, suffix, note in _pages(settings, _PANELS_A_PAGE):
        runs, sheet = [setting.first for setting in page], Sheet()
        views = [view_of(each.first, study.look(each.first), study.titles[each]) for each in page]
        draw_grid(
            sheet, [replace(view, note=study.score_note(run)) for view, run in zip(views, runs, strict=True)]
        )
        caption = "Each setting that has a single run, on its own scale." + dimension_note(runs) + note
        yield Picture(f"embeddings{suffix}", "Embeddings across the grid", caption, sheet)


def draw_grid(sheet: Sheet, views: Sequence[View]) -> None:
    """Maps with named samples are larger."""
    columns, widest = (5, _LARGEST_CELL + 8) if views[0].look.names is None else (3, WIDEST_MAP)
    draw_charts(sheet, [view.chart() for view in views], balanced(len(views), columns), widest)


def seed_grid(study: Study) -> Iterator[Picture]:
    """A row per setting and a column per seed, then one for the shuffled control."""
    settings = [setting for setting in study.settings if len(_seeds(setting)) > 1]
    for page, suffix, note in _pages(settings, _ROWS_A_PAGE):
        sheet, heads, most = Sheet(), None, max(len(_seeds(setting)) for setting in page)
        seeds = min(_MOST_SEEDS, most)
        columns = seeds + any(study.shuffled(setting.first) for setting in page)
        cell = min(_LARGEST_CELL, (sheet.room - _ROW_TITLE) / columns)
        left = (sheet.width - columns * cell + _ROW_TITLE) / 2
        for setting in page:
            runs = dict(enumerate(_seeds(setting)[:seeds]))
            if control := study.shuffled(setting.first):
                runs[seeds] = control
            names = {i: "shuffled data" if run.control else f"seed {run.seed}" for i, run in runs.items()}
            if names != heads:
                heads, top = names, sheet.row(4).top
                for column, name in names.items():
                    sheet.text(left + (column + 0.5) * cell - _GAP / 2, top + 2, name, align="center")
            top = sheet.row(cell + _NOTE).top
            title = style.wrap(study.titles[setting], style.TITLE, _ROW_TITLE - 6, most=6)
            sheet.heading(left - _ROW_TITLE + 4.5, top, title)
            for (column, run), view in zip(runs.items(), _aligned(study, list(runs.values())), strict=True):
                box = Box(left + column * cell, top, cell - _GAP, cell - _GAP)
                draw_chart(sheet, box, view.chart())
                sheet.text(
                    box.centre[0], box.bottom + 1.6, study.score_note(run), style.SMALL, "center", style.MUTED
                )
        for key in study.look(page[0].first).keys:
            add_key(sheet, key)
        caption = (
            "A row per setting and a column per seed. Trust only what all seeds show. Maps without fixed "
            "axes are turned or mirrored to match the first seed, and each is on its own scale."
        )
        caption += (
            dimension_note([setting.first for setting in page]) + note + sample_note(seeds, most, "seeds")
        )
        yield Picture(f"seeds{suffix}", "Settings by seeds", caption, sheet)


def _seeds(setting: Setting) -> list[Run]:
    """Its runs on the first replicate of the data. Maps of other samples cannot be laid side by side."""
    return [run for run in setting.runs if run.data_path == setting.first.data_path]


def _aligned(study: Study, runs: list[Run]) -> Iterator[View]:
    target, look = runs[0].embedding(), study.look(runs[0])
    for run in runs:
        Y = run.embedding()
        if run is not runs[0] and not run.control and not has_trait(run.method, "component_name"):
            Y = align(Y, target)
        yield View(Y[:, shown_components(run.k)], replace(look, names=None) if run.control else look)


def _pages(settings: list[Setting], size: int) -> Iterator[tuple[list[Setting], str, str]]:
    """Each page's settings, the ending of its name, and what its caption must add."""
    shown = spaced(settings, size * _MOST_PAGES)
    size = balanced(len(shown), size) if shown else size
    for start in range(0, len(shown), size):
        suffix = f"_{start // size + 1}" if start else ""
        yield shown[start : start + size], suffix, sample_note(len(shown), len(settings), "settings")


def dimension_note(runs: Sequence[Run]) -> str:
    notes = {
        1: " With k = 1, height only spreads the points out, in a lane per class if these are few.",
        3: " With k = 3, the box around the points is seen from a corner.",
        4: " With k above 3, the first two components are drawn.",
    }
    return "".join(notes.get(k, "") for k in sorted({min(run.k, 4) for run in runs}))
