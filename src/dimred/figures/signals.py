"""Standard figure: the separated sources against the true ones."""

from collections.abc import Iterator

import numpy as np

from dimred.advice.choose import rank
from dimred.figures import palette, style
from dimred.figures.picture import Picture
from dimred.figures.plot import Plot, Scale, chart_row, spanning
from dimred.figures.sheet import Box, Sheet
from dimred.figures.study import Study, new_sheet, sample_note
from dimred.metrics.sources import correlations
from dimred.numerics.arrays import Vector

RECOVERY = "source_recovery"
_MOST_SOURCES, _ROW, _GAP = 8, 13.0, 1.5
_LONG, _STRETCHES, _DOTS = 3000, 300, 500
_NOISE_SAMPLES = 50
"""Of sources in which a sample says nothing about the next, more than these would be a solid bar."""


def sources(study: Study) -> Iterator[Picture]:
    """ICA's best setting, and PCA's for comparison."""
    S = study.data.sources
    settings = [best for method in ("ica", "pca") for best in rank(study.of_method(method), RECOVERY)[:1]]
    if S is None or not settings:
        return
    sheet, shown = new_sheet(), min(S.shape[1], _MOST_SOURCES)
    titles = ["True sources", *(study.titles[setting] for setting in settings)]
    truth, *columns = chart_row(sheet, titles, shown * _ROW, [1, *[1.28] * len(settings)], left=5)
    is_noise = np.abs(correlations(S[:-1], S[1:]).diagonal()).max() < 0.2
    stretch = slice(_NOISE_SAMPLES if is_noise else None)
    time = Scale(0, len(S[stretch]) / (study.data.sample_rate or 1))
    label = "Seconds" if study.data.sample_rate else "Sample"
    for source in range(shown):
        row = _row(truth, source)
        _trace(sheet, row, S[stretch, source], style.INK)
        sheet.text(row.left - 2.5, row.centre[1], str(source + 1), align="center")
    _time_axis(Plot(sheet, truth, time, Scale(0, 1)), label)
    for column, setting, color in zip(columns, settings, (style.ACCENT, style.CONTRAST), strict=False):
        run = setting.representative(RECOVERY)
        Y, arrays, traces = run.embedding(), run.score_arrays(), column.inset(right=_ROW + 1)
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
        _time_axis(Plot(sheet, traces, time, Scale(0, 1)), label)
    caption = (
        "Each true source, and the component that matches it best, with its sign matched and on its own "
        "scale. The squares plot the component against the source, with their correlation: a thin diagonal "
        "is a recovery."
    )
    caption += sample_note(shown, S.shape[1], "sources")
    yield Picture("sources", "Sources against the truth", caption, sheet)


def _row(column: Box, number: int) -> Box:
    return Box(column.left, column.top + number * _ROW, column.width, _ROW - _GAP)


def _time_axis(plot: Plot, label: str) -> None:
    plot.sheet.lines([plot.box.outline[2:4]], style.MUTED)
    plot.x_axis(label)


def _trace(sheet: Sheet, box: Box, values: Vector, color: str) -> None:
    """A long signal is drawn as the band between the least and the greatest value of each stretch."""
    plot = Plot(sheet, box, Scale(0, len(values)), spanning(values))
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
    sheet.tag(box.right - 0.2, box.bottom - 1.4, f"{abs(r):.3f}", "right")
