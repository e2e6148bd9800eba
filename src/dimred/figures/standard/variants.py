"""A data set with axes: its scores against each axis, and one setting's map of each variant."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dimred.advice.choose import GLOBAL, LOCAL
from dimred.config.panel_runs import value_text
from dimred.figures import palette
from dimred.figures.keys import LineColors
from dimred.figures.picture import Picture
from dimred.figures.sheet import Sheet
from dimred.figures.standard.maps import dimension_note, draw_grid
from dimred.figures.standard.sweeps import MOST_ROWS, SPREAD, draw_row
from dimred.figures.study import Study, best_of_each_method, sample_note, spaced
from dimred.figures.views import view_of
from dimred.store.runs import Run

_MOST_MAPS = 15


def axes_of(run: Run) -> dict[str, str]:
    """The values of its data set's axes. The seed only makes replicates."""
    return {key: value_text(value) for key, value in run.variant.items() if key != "seed"}


def variant_title(axes: dict[str, str]) -> str:
    return ", ".join(f"{key} {value}" for key, value in axes.items())


def against_axes(main: Study, studies: Sequence[Study]) -> Iterator[Picture]:
    """A row per axis, while the other axes keep the values of the `main` variant."""
    if len(studies) < 2 or not main.rankings:
        return
    ranking, sheet, colors = main.rankings[0], Sheet(), LineColors()
    is_few = len(ranking.settings) <= len(palette.DISTINCT)
    shown = [setting.first for setting in (ranking.settings if is_few else best_of_each_method(ranking))]
    runs = [run for study in studies for each in shown for run in _same_setting(study, each)]
    fixed, by_label = axes_of(shown[0]), "knn_accuracy" if main.data.classes else GLOBAL
    for axis in list(fixed)[:MOST_ROWS]:
        others = {key: value for key, value in fixed.items() if key != axis}
        along = [run for run in runs if others.items() <= axes_of(run).items()]
        title = variant_title(others) or shown[0].variant_of or ""
        draw_row(sheet, main, along, f"data_{axis}", [ranking.score, LOCAL, by_label], title, colors)
    which = "every setting" if is_few else f"each method's best setting at {variant_title(fixed)}"
    caption = f"Scores against each axis of the data set, for {which} with k = {shown[0].k}." + SPREAD
    caption += (
        " Scores that use neither labels nor true sources compare each map with its own variant's data."
    )
    yield Picture("data_axes", "Scores against the data's axes", caption, sheet)


def variant_maps(main: Study, studies: Sequence[Study]) -> Iterator[Picture]:
    if len(studies) < 2 or not main.rankings:
        return
    ranking, sheet, views, runs = main.rankings[0], Sheet(), [], []
    for study in spaced(studies, _MOST_MAPS):
        if same := _same_setting(study, ranking.ranked[0].first):
            runs.append(run := study.setting_of(same[0]).representative(ranking.score))
            view = view_of(run, study.look(run), variant_title(axes_of(run)))
            views.append(replace(view, note=main.score_note(run)))
    draw_grid(sheet, views)
    caption = (
        f"Each variant of the data set under {ranking.titles[ranking.ranked[0]]}, which is the best setting "
        f"at {variant_title(axes_of(ranking.ranked[0].first))}. Each map is on its own scale."
    )
    caption += dimension_note(runs) + sample_note(len(views), len(studies), "variants")
    yield Picture("variants", "The variants of the data", caption, sheet)


def _same_setting(study: Study, like: Run) -> list[Run]:
    runs = (run for setting in study.settings for run in setting.runs)
    return [run for run in runs if (run.method, run.parameters) == (like.method, like.parameters)]
