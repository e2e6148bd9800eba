"""Standard figure: how the scores follow each parameter that the grid varies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.advice.choose import GLOBAL, LOCAL
from dimred.advice.groups import Setting
from dimred.figures import palette, style
from dimred.figures.coloring import legend
from dimred.figures.picture import Picture
from dimred.figures.plot import AXIS_BELOW, Plot, Scale, chart_row, spanning
from dimred.figures.sheet import Box, Sheet
from dimred.figures.spec import balanced
from dimred.figures.study import Study, new_sheet, sample_note, score_title
from dimred.figures.views import method_name
from dimred.results import varying

_MOST_SWEEPS, _PER_ROW = 12, 4
_HEIGHT, _GAP = 21.0, 3.5
_LEAST_RANGE = 0.01
"""Of a score's axis, lest rounding look like an effect."""


@dataclass(frozen=True)
class Sweep:
    method: str
    parameter: str
    lines: dict[str, list[Setting]]
    """By the values of the method's other varying parameters."""

    def scale(self) -> tuple[Scale, dict[Any, float]]:
        """The axis, and each value's place on it. Numbers that grow by factors get a logarithmic one."""
        values = list(dict.fromkeys(s.columns[self.parameter] for line in self.lines.values() for s in line))
        if not all(type(value) in (int, float) for value in values):
            places = {value: float(i) for i, value in enumerate(values)}
            return Scale(-0.5, len(values) - 0.5, marks=_marks(places)), places
        places, low, high = {value: value for value in sorted(values)}, min(values), max(values)
        if low > 0 and high >= 5 * low:
            margin = (high / low) ** 0.12
            return Scale(low / margin, high * margin, log=True, marks=_marks(places)), places
        margin = 0.12 * (high - low)
        return Scale(low - margin, high + margin, marks=_marks(places)), places


def _marks(places: dict[Any, float]) -> list[tuple[float, str]]:
    texts = ("default" if v is None else f"{v:.3g}" if isinstance(v, float) else str(v) for v in places)
    return [(x, style.shorten(text, style.SMALL, 14)) for x, text in zip(places.values(), texts, strict=True)]


def find_sweeps(settings: list[Setting]) -> Iterator[Sweep]:
    """Each parameter in which two settings of a method differ while all else is equal."""
    for method in dict.fromkeys(setting.first.method for setting in settings):
        own = [setting for setting in settings if setting.first.method == method and method != "file"]
        varied = [name for name in varying([setting.first for setting in own]) if name != "seed"]
        for parameter in varied:
            lines: dict[str, list[Setting]] = {}
            for setting in own:
                if parameter in (values := setting.columns):
                    others = (name for name in varied if name != parameter and values.get(name) is not None)
                    lines.setdefault(", ".join(f"{o} {values[o]}" for o in others), []).append(setting)
            if any(len(line) > 1 for line in lines.values()):
                yield Sweep(method, parameter, lines)


def score_against_parameter(study: Study) -> Iterator[Picture]:
    found = list(find_sweeps([setting for setting in study.settings if setting.has(LOCAL)]))
    if not found:
        return
    sweeps, sheet = found[:_MOST_SWEEPS], new_sheet()
    scores, columns = (
        list(dict.fromkeys([study.contests[0].score, LOCAL, GLOBAL])),
        balanced(len(sweeps), _PER_ROW),
    )
    for start in range(0, len(sweeps), columns):
        row = sweeps[start : start + columns]
        titles = [method_name(sweep.method) for sweep in row]
        boxes = chart_row(sheet, titles, len(scores) * (_HEIGHT + _GAP) - _GAP, [1] * columns, widest=64)
        keys = [
            _column(sheet, box, sweep, scores, box is boxes[0]) for box, sweep in zip(boxes, row, strict=True)
        ]
        sheet.row(max(keys))
    caption = (
        "Scores against each parameter that the grid varies: the mean over seeds, with whiskers of one standard "
        "deviation. A line joins settings that are otherwise equal. Each panel has its own scale."
    )
    yield Picture(
        "scores",
        "Scores against parameters",
        caption + sample_note(len(sweeps), len(found), "parameters"),
        sheet,
    )


def _column(sheet: Sheet, box: Box, sweep: Sweep, scores: list[str], labelled: bool) -> float:
    """A panel per score, one above the other. Returns the height of the key below them."""
    x, places = sweep.scale()
    few = len(sweep.lines) <= len(palette.DISTINCT)
    colors = palette.class_colors(len(sweep.lines)) if few else [style.MUTED] * len(sweep.lines)
    for number, score in enumerate(scores):
        curves = [_curve(line, score, sweep.parameter, places) for line in sweep.lines.values()]
        _, means, sds = np.hstack(curves)
        y = spanning([means - sds, means + sds], 0.12, _LEAST_RANGE) if means.size else Scale(0, 1, marks=())
        plot = Plot(sheet, Box(box.left, box.top + number * (_HEIGHT + _GAP), box.width, _HEIGHT), x, y)
        sheet.lines([plot.box.outline[2:]], style.MUTED)
        plot.y_axis(score_title(score) if labelled else "")
        for (at, mean, sd), color in zip(curves, colors, strict=True):
            plot.line(at, mean, color, 0.9 if few else 0.4)
            plot.whiskers(at, mean, 0, sd, color)
            sheet.dots(plot.at(at, mean), color, 1.3 if few else 0.8)
    plot.x_axis(sweep.parameter)
    if len(sweep.lines) == 1 or not few:
        return 0
    space = Box(box.left - 8, box.bottom + AXIS_BELOW - 1, box.width + 10, 0)
    return legend(
        sheet, space, "", [(name or "default", c) for name, c in zip(sweep.lines, colors, strict=True)]
    )


def _curve(line: list[Setting], score: str, parameter: str, places: dict[Any, float]) -> np.ndarray:
    """Three rows: the places in order, the means and the standard deviations."""
    points = [(places[s.columns[parameter]], s.mean(score), s.sd(score) or 0) for s in line if s.has(score)]
    return np.reshape(sorted(points), (-1, 3)).T
