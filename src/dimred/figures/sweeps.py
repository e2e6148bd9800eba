"""Standard figure: how the scores follow each parameter that the grid varies."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from dimred.advice import wording
from dimred.advice.choose import GLOBAL, LOCAL
from dimred.advice.setting import Setting
from dimred.figures import palette, style
from dimred.figures.keys import add_legend
from dimred.figures.picture import Picture
from dimred.figures.plot import Plot, Scale, chart_row, for_scores
from dimred.figures.sheet import Sheet
from dimred.figures.study import Study, new_sheet, sample_note, spaced
from dimred.methods.naming import method_title
from dimred.numerics.arrays import Array
from dimred.store.results import varying

_MOST_SWEEPS, _HEIGHT = 10, 21.0


@dataclass(frozen=True)
class Sweep:
    method: str
    parameter: str
    lines: dict[str, list[Setting]]
    """By the values of the method's other varying parameters."""

    def scale(self) -> tuple[Scale, dict[Any, float]]:
        """The axis, and each value's place on it. Numbers that grow by factors get a logarithmic one."""
        values = list(dict.fromkeys(_value(s, self.parameter) for line in self.lines.values() for s in line))
        if any(isinstance(value, str) for value in values):
            places = {value: float(i) for i, value in enumerate(values)}
            return Scale(-0.5, len(values) - 0.5, marks=_marks(places)), places
        places, low, high = {value: value for value in sorted(values)}, min(values), max(values)
        if low > 0 and high >= 5 * low:
            margin = (high / low) ** 0.12
            return Scale(low / margin, high * margin, log=True, marks=_marks(places)), places
        margin = 0.12 * (high - low)
        return Scale(low - margin, high + margin, marks=_marks(places)), places


def _value(setting: Setting, parameter: str) -> Any:
    """A finite number as it is. Anything else, which an outside method may take, is a category."""
    value = setting.columns[parameter]
    if type(value) in (int, float) and isfinite(value):
        return value
    return "default" if value is None else str(value)


def _marks(places: dict[Any, float]) -> list[tuple[float, str]]:
    places = dict(spaced(list(places.items()), 7))
    texts = (f"{v:.3g}" if isinstance(v, float) else str(v) for v in places)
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
    for sweep in sweeps:
        _draw_sweep(sheet, sweep, list(dict.fromkeys([study.rankings[0].score, LOCAL, GLOBAL])))
    caption = (
        "Scores against each parameter that the grid varies: the mean over seeds, with whiskers of one "
        "standard deviation. A line joins settings that are otherwise equal. Each panel has its own scale."
    )
    caption += sample_note(len(sweeps), len(found), "parameters")
    yield Picture("scores", "Scores against parameters", caption, sheet)


def _draw_sweep(sheet: Sheet, sweep: Sweep, scores: list[str]) -> None:
    """A row with a panel per score."""
    x, places = sweep.scale()
    few = len(sweep.lines) <= len(palette.DISTINCT)
    colors = palette.class_colors(len(sweep.lines)) if few else [style.MUTED] * len(sweep.lines)
    by_score = {
        score: [_curve(line, score, sweep.parameter, places) for line in sweep.lines.values()]
        for score in scores
        if any(setting.has(score) for line in sweep.lines.values() for setting in line)
    }
    titles = [f"{method_title(sweep.method)}: {wording.noun(score)}" for score in by_score]
    boxes = chart_row(sheet, titles, _HEIGHT, [1] * len(scores), left=9)
    for box, curves in zip(boxes, by_score.values(), strict=True):
        plot = Plot(sheet, box, x, for_scores(*np.hstack(curves)[1:]))
        plot.axes(sweep.parameter, "")
        for (at, mean, sd), color in zip(curves, colors, strict=True):
            plot.line(at, mean, color, 0.9 if few else 0.4)
            plot.whiskers(at, mean, 0, sd, color)
            sheet.dots(plot.at(at, mean), color, 1.3 if few else 0.8)
    if few and len(sweep.lines) > 1:
        add_legend(sheet, zip((name or "default" for name in sweep.lines), colors, strict=True))
        sheet.row(2)


def _curve(line: list[Setting], score: str, parameter: str, places: dict[Any, float]) -> Array:
    """Three rows: the places in order, the means and the standard deviations."""
    points = [(places[_value(s, parameter)], s.mean(score), s.sd(score) or 0) for s in line if s.has(score)]
    return np.reshape(sorted(points), (-1, 3)).T
