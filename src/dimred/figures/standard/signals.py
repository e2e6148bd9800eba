"""The separated sources against the true ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dimred.advice.choose import rank
from dimred.advice.setting import Setting
from dimred.advice.titles import family
from dimred.figures import palette, style
from dimred.figures.canvas import Box
from dimred.figures.frame import draw_x_axis
from dimred.figures.lettered import title_height
from dimred.figures.picture import Picture
from dimred.figures.plot import Axis, Plot, spanning
from dimred.figures.sheet import Sheet
from dimred.figures.study import Study, sample_note
from dimred.metrics.matching import correlations
from dimred.numerics.arrays import Vector

RECOVERY = "source_recovery"
_MOST_SOURCES, _ROW, _GAP = 8, 15.0, 3.5
_LONG, _STRETCHES, _DOTS = 3000, 300, 500
_NOISE_SAMPLES = 50
"""Of sources in which a sample says nothing about the next, more than these would be a solid bar."""


def sources(study: Study) -> Iterator[Picture]:
    settings = _compared(study)
    if not settings:
        return
    runs, data = [setting.representative(RECOVERY) for setting in settings], study.data
    S, sheet = data.sources, Sheet()
    assert S is not None
    shown = min(S.shape[1], _MOST_SOURCES)
    truth, *columns = _columns(sheet, ["True sources", *map(study.title_of, runs)], shown)
    is_noise = np.abs(correlations(S[:-1], S[1:]).diagonal()).max() < 0.2
    stretch = slice(_NOISE_SAMPLES if is_noise else None)
    time = Axis(0, len(S[stretch]) / (data.sample_rate or 1), "Seconds" if data.sample_rate else "Sample")
    for source in range(shown):
        row = _row(truth, source)
        _trace(sheet, row, S[stretch, source], style.INK)
        sheet.text(row.left - 2.5, row.centre[1], f"Source {source + 1}", style.SMALL, "center", upright=True)
    _time_axis(sheet, truth, time)
    for column, run in zip(columns, runs, strict=True):
        Y, arrays, traces = run.embedding(), run.score_arrays(), column.inset(right=_ROW - 1)
        color = study.colors[family(run)]
        matches = zip(range(shown), arrays["source_components"], arrays["source_correlations"], strict=False)
        for source, component, r in matches:
            row = _row(traces, source)
            if component < 0:
                sheet.text(*row.centre, "not found", align="center", color=style.MUTED)
                continue
            estimate = Y[:, component] * (-1 if r < 0 else 1)
            _trace(sheet, row, estimate[stretch], color)
            square = Box(row.right + 2.5, row.top, row.height, row.height)
            _against(sheet, square, S[:, source], estimate, color, r)
        _time_axis(sheet, traces, time)
    caption = (
        "Each true source, and the component that matches it best, with its sign matched and on its own "
        "scale. The squares plot the component against the source, with their correlation r: a thin diagonal "
        "means that the source is recovered."
    )
    yield Picture(
        "sources", "Sources against the truth", caption + sample_note(shown, S.shape[1], "sources"), sheet
    )


def _compared(study: Study) -> list[Setting]:
    """The setting that recovers the sources best, and the best of another method, on the first replicate."""
    path = study.results.datasets[study.name]["data"]
    own = (replace(each, runs=[run for run in each.runs if run.data_path == path]) for each in study.settings)
    ranked = rank([setting for setting in own if setting.runs], RECOVERY)
    others = [setting for setting in ranked if setting.first.method != ranked[0].first.method]
    return ranked[:1] + others[:1]


def _columns(sheet: Sheet, titles: list[str], rows: int) -> list[Box]:
    """The first is narrower, as it has no squares."""
    unit = (sheet.room - _ROW * (len(titles) - 1)) / len(titles)
    lines = [style.wrap(title, style.TITLE, unit - 5) for title in titles]
    above = title_height(max(map(len, lines)))
    strip, boxes = sheet.row(above + rows * _ROW + 8), []
    for number, title in enumerate(lines):
        left = strip.left + 5 + number * unit + max(number - 1, 0) * _ROW
        sheet.heading(left, strip.top, title)
        boxes.append(Box(left, strip.top + above, unit - 7 + _ROW * bool(number), rows * _ROW))
    return boxes


def _row(column: Box, number: int) -> Box:
    return Box(column.left, column.top + number * _ROW, column.width, _ROW - _GAP)


def _time_axis(sheet: Sheet, box: Box, time: Axis) -> None:
    sheet.lines([box.outline[2:4]], style.MUTED)
    draw_x_axis(sheet, box, time)


def _trace(sheet: Sheet, box: Box, values: Vector, color: str) -> None:
    """A long signal is drawn as the band between the least and the greatest value of each stretch."""
    plot = Plot(sheet, box, Axis(0, len(values)), spanning(values))
    if len(values) <= _LONG:
        plot.line(np.arange(len(values)), values, color, 0.5)
        return
    starts = np.linspace(0, len(values), _STRETCHES, endpoint=False).astype(int)
    low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    band = plot.at(np.r_[starts, starts[::-1]], np.r_[low, high[::-1]])
    sheet.shapes([band], color)
    sheet.lines([band], color, 0.3)


def _against(sheet: Sheet, box: Box, source: Vector, estimate: Vector, color: str, r: float) -> None:
    rows = palette.drawing_order(len(source))[:_DOTS]
    plot = Plot(sheet, box, spanning(source[rows]), spanning(estimate[rows]))
    sheet.lines([box.outline], style.RULE)
    sheet.dots(plot.at(source[rows], estimate[rows]), color, 0.4, alpha=0.6)
    sheet.text(box.centre[0], box.bottom + 1.4, f"r = {abs(r):.3f}", style.SMALL, "center", style.MUTED)
