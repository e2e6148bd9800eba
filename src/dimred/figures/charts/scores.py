"""Any score against a parameter, a data axis, the fit time or another score, with its spread over seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, groupby

import numpy as np

from dimred.common.text import count
from dimred.figures import palette, style
from dimred.figures.keys import DASHED, SOLID, Entry, Legend, LineColors
from dimred.figures.plot import Axis, Chart, Columns, Plot, spanning
from dimred.figures.series import Point, Series
from dimred.figures.study import spaced
from dimred.figures.tags import name_places
from dimred.numerics.arrays import Array, Matrix

_MOST_MARKS, _MOST_CATEGORIES, _MOST_TAGS = 7, 30, 12
_MOST_LINES = 2 * len(palette.DISTINCT)
"""More lines than this are thin and grey, without a key."""
_LOG_FROM = 5
"""An axis is logarithmic if its largest value is this many times its smallest."""


def scores(series: Series, colors: LineColors) -> Chart:
    lines = {name: list(points) for name, points in groupby(series.points, key=lambda point: point.line)}
    x, places = _x_axis(series, len(lines))
    means, sds = np.array([(point.y, point.y_sd) for point in series.points]).T
    is_few = len(lines) <= _MOST_LINES
    shades = {name: colors[name] if name and is_few else style.MUTED for name in lines}

    def draw(plot: Plot) -> None:
        for name, points in lines.items():
            if series.x_kind == "number" and len(points) > 1:
                y, sd = np.array([(point.y, point.y_sd) for point in points]).T
                along = np.array([places[point] for point in points])
                plot.band(along, np.maximum(y - sd, plot.y.low), y + sd, shades[name])
        for (name, points), size in zip(lines.items(), _dot_sizes(series, len(lines)), strict=True):
            if points[0].x is None:
                _level(plot, points[0], shades[name])
            else:
                _draw_line(plot, series, points, np.array([places[p] for p in points]), shades[name], size)
        if 0 < sum(bool(point.tag) for point in series.points) <= _MOST_TAGS:
            spots = plot.at([places[point] for point in series.points], means)
            tagged = [i for i, point in enumerate(series.points) if point.tag]
            name_places(plot, [series.points[i].tag for i in tagged], spots[tagged], spots)

    def marker(points: list[Point]) -> str:
        return DASHED if points[0].x is None else SOLID if series.x_kind == "number" else "o"

    entries = tuple(Entry(name, shades[name], marker(points)) for name, points in lines.items())
    only = series.points[0].line if len(lines) == 1 else ""
    return Chart(
        only,
        x,
        _cost_axis(means, sds, series.y_title)
        if series.y_is_cost
        else score_axis(means, sds, series.y_title),
        draw,
        (Legend(entries),) if is_few and len(lines) > 1 else (),
        _caption(series)
        + " Dots differ in size only to stay visible where lines coincide." * _coincide(series),
        lambda: _source_data(series),
        note=_averaged(series),
    )


def score_axis(means: Array, sds: Array, label: str) -> Axis:
    """At least 0.01 long, so that rounding does not look like an effect, and not far above 1.

    A score that is tiny throughout, but more than rounding, has a scale of its own.
    """
    low, high = np.min(means - sds), np.max(means + sds)
    least = 0.1 * largest if 1e-9 < (largest := max(-low, high)) < 0.1 else 0.01
    high = max(high, min(1, (low + high + least) / 2))
    return spanning([min(low, high - least), high], label, pad=0.1)


def _cost_axis(means: Array, sds: Array, label: str) -> Axis:
    if 0 < _LOG_FROM * means.min() <= means.max():
        low, high = np.maximum(means - sds, means / 3).min(), (means + sds).max()
        return _log_axis(low, high, label)
    return Axis(0, 1.1 * (means + sds).max() or 1, label)


def _log_axis(low: float, high: float, label: str) -> Axis:
    margin = (high / low) ** 0.08
    return Axis(low / margin, high * margin, label, log=True)


def _x_axis(series: Series, lines: int) -> tuple[Axis, Mapping[Point, float]]:
    """The axis, and each point's place on it."""
    points, label = [point for point in series.points if point.x is not None], series.x_title
    values = list(dict.fromkeys(point.x for point in points))
    if series.x_kind == "category":
        names = list(dict.fromkeys(point.line for point in points))
        sideways = dict(zip(names, (np.arange(len(names)) - (len(names) - 1) / 2) * 0.5 / lines, strict=True))
        marks = [(i, style.shorten(text, style.SMALL, 34)) for i, text in enumerate(values)]
        axis = Axis(-0.5, len(values) - 0.5, label, marks=spaced(marks, _MOST_CATEGORIES))
        return axis, {point: values.index(point.x) + sideways[point.line] for point in points}
    places = {point: point.x for point in points}
    if series.x_kind != "number":
        means, sds = np.array([(point.x, point.x_sd) for point in points]).T
        return (_cost_axis if series.x_kind == "cost" else score_axis)(means, sds, label), places
    low, high = min(values), max(values)
    axis = _log_axis(low, high, label) if 0 < _LOG_FROM * low <= high else spanning(values, label, 0.08)
    shares = np.diff(axis.share(sorted(values)))
    if len(values) <= _MOST_MARKS and (shares > 0.1).all():
        axis = replace(axis, marks=[(value, f"{value:,.6g}") for value in sorted(values)])
    return axis, places


def _dot_sizes(series: Series, lines: int) -> Array:
    """Later lines get smaller dots, so that lines which coincide all stay visible."""
    if lines > _MOST_LINES:
        return np.full(lines, 0.8)
    if series.x_kind != "number":
        return np.full(lines, 1.7)
    return np.linspace(min(0.9 + 0.3 * lines, 2.2), 1, lines) if _coincide(series) else np.full(lines, 1.3)


def _coincide(series: Series) -> bool:
    """Whether one of a few lines hides another all along."""
    lines = [np.array([p.y for p in points]) for _, points in groupby(series.points, key=lambda p: p.line)]
    if series.x_kind != "number" or len(lines) > _MOST_LINES:
        return False
    close = 0.015 * np.ptp([point.y for point in series.points])
    return any(len(a) == len(b) and np.abs(a - b).max() <= close for a, b in combinations(lines, 2))


def _averaged(series: Series) -> str:
    if series.left_out:
        return f"Without {', '.join(series.left_out)}; mean of {count(len(series.datasets), 'data set')}"
    return f"Mean of {len(series.datasets)} data sets" if len(series.datasets) > 1 else ""


def _draw_line(
    plot: Plot, series: Series, points: Sequence[Point], x: Array, color: str, size: float
) -> None:
    y, x_sd, y_sd = np.array([(point.y, point.x_sd, point.y_sd) for point in points]).T
    if series.x_kind == "number" and len(points) > 1:
        plot.line(x, y, color, 0.9 if size >= 1 else 0.4, name=points[0].line)
    else:
        plot.whiskers(plot.at(x, np.maximum(y - y_sd, plot.y.low)), plot.at(x, y + y_sd), color)
        plot.whiskers(plot.at(np.maximum(x - x_sd, plot.x.low), y), plot.at(x + x_sd, y), color)
    plot.canvas.dots(plot.at(x, y), color, size)


def _level(plot: Plot, point: Point, color: str) -> None:
    """A method without the parameter, across the whole panel."""
    ends: Matrix = np.array([plot.x.low, plot.x.high])
    plot.band(ends, np.full(2, point.y - point.y_sd), np.full(2, point.y + point.y_sd), color)
    plot.line(ends, point.y, color, dashed=True, name=point.line)


def _caption(series: Series) -> str:
    caption = f"{series.y_title} against {style.in_sentence(series.x_title)}."
    if len(series.datasets) > 1:
        caption += f" Each point is the mean over {len(series.datasets)} data sets."
    if series.pools_variants:
        caption += " A data set with variants counts once, by their mean."
    if series.left_out:
        caption += f" Left out, since not every setting has a result there: {', '.join(series.left_out)}."
    if any(point.y_sd or point.x_sd for point in series.points):
        shape = "Bands" if series.x_kind == "number" else "Whiskers"
        caption += f" {shape} reach one standard deviation over seeds to either side of the mean."
    return caption


def _source_data(series: Series) -> Columns:
    def column(field: str) -> Array:
        return np.array([getattr(point, field) for point in series.points], object)

    names = [", ".join(filter(None, (point.line, point.tag))) for point in series.points]
    spread = {"x_sd": column("x_sd")} if series.x_kind in ("cost", "score") else {}
    measured = {field: column(field) for field in ("x", "y", "y_sd", "runs")}
    columns = {"series": np.array(names, object)} | measured | spread
    for field in {"x_sd", "y_sd"} & columns.keys():
        columns[field][columns["runs"] <= len(series.datasets)] = np.nan  # single runs have no spread
    if len(series.datasets) > 1 or series.left_out:
        columns["dataset"] = np.full(len(names), ", ".join(series.datasets), object)
    return columns
