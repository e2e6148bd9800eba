"""Standard figures of the linear components: how many, made of what, and against the true sources."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dimred.advice.record import load_components
from dimred.common.text import count
from dimred.figures import style
from dimred.figures.keys import add_key, add_legend
from dimred.figures.maps import draw_view
from dimred.figures.picture import Picture
from dimred.figures.plot import Plot, Scale, chart_row, spanning
from dimred.figures.sheet import Box, Sheet
from dimred.figures.study import Study, new_sheet
from dimred.figures.views import axis_labels, view_of
from dimred.numerics.arrays import Matrix, Vector

_LEAST_BARS, _MOST_BARS = 20, 60
_ARROWS, _LOADINGS = 8, 12
_SIDE = 52.0


def scree(study: Study) -> Iterator[Picture]:
    found = load_components(study.results.root / study.results.datasets[study.name]["components"])
    if not found.variance_ratios:
        return
    sheet, bars = new_sheet(), int(np.clip(2 * found.significant, _LEAST_BARS, _MOST_BARS))
    left, right = chart_row(sheet, ["Variance by component", "Variance kept"], 34, [1.25, 1])
    observed, chance = (100 * np.array(v[:bars]) for v in (found.parallel_observed, found.parallel_threshold))
    numbers = np.arange(1, len(observed) + 1)
    plot = Plot(sheet, left, _counting(len(numbers), left), Scale(0, 1.06 * max(observed[0], chance[0])))
    colors = np.where(numbers <= found.significant, style.ACCENT, style.RULE)
    sheet.shapes(plot.at(numbers[:, None] + [-0.4, -0.4, 0.4, 0.4], np.outer(observed, [0, 1, 1, 0])), colors)
    plot.line((numbers[:, None] + [-0.5, 0.5]).ravel(), chance.repeat(2), style.CONTRAST)
    plot.axes("Principal component", "Variance (%)")
    add_legend(sheet, [("above chance", style.ACCENT), ("parallel analysis", style.CONTRAST)])

    kept = 100 * np.cumsum(found.variance_ratios)
    numbers = np.arange(1, len(kept) + 1)
    plot = Plot(sheet, right, _counting(len(kept), right), Scale(0, 104))
    plot.axes("Principal components", "Variance (%)")
    plot.line([plot.x.low, plot.x.high], [95, 95], style.RULE, 0.6, dashed=True)
    plot.line(numbers, kept, style.ACCENT)
    if len(kept) <= 40:
        sheet.dots(plot.at(numbers, kept), style.ACCENT, 1.1)
    needed = found.thresholds["0.95"] or f"more than {len(kept)}"
    sampled = f" It ran on {found.parallel_rows:,} rows." if found.parallel_rows < len(study.data.ids) else ""
    caption = (
        f"(a) The scree plot. The line is what a component reaches by chance, from {found.permutations} "
        f"copies of the data with shuffled columns: {count(found.significant, 'component')} above "
        f"it.{sampled} (b) The variance of the first components together. 95% (dashed) takes {needed}."
    )
    yield Picture("scree", "How many components", caption, sheet)


def _counting(last: int, box: Box) -> Scale:
    """An axis for the numbers from 1 to `last`."""
    round_numbers = [int(value) for value, _ in Scale(0, last).ticks(box.width) if value > 1]
    numbers = range(1, last + 1) if last <= 6 else [1, *round_numbers]
    return Scale(0.3, last + 0.7, marks=[(number, str(number)) for number in numbers])


def loadings(study: Study) -> Iterator[Picture]:
    runs = [setting.first for setting in study.of_method("pca")]
    if not runs:
        return
    run, names, sheet = max(runs, key=lambda run: run.k), study.data.feature_names, new_sheet()
    weights, shown = run.model().components[:2], range(min(run.k, 2))
    titles = [f"Loadings of {label}" for label in axis_labels(run, shown)]
    shares = [(_SIDE + 14.5) / sheet.room, *[(1 - (_SIDE + 14.5) / sheet.room) / 2] * 2]
    square, *boxes = chart_row(sheet, ["Biplot" if run.k > 1 else "Scores", *titles], _SIDE, shares)
    view = view_of(run, study.coloring, "", shown, ticks=True)
    if run.k > 1:
        reach = 1.05 * float(np.abs(view.points).max())
        plot = draw_view(sheet, square, replace(view, reach=reach))
        _arrows(plot, weights, names, 0.8 * reach)
    else:
        draw_view(sheet, square, view)
    for box, component in zip(boxes, weights, strict=True):
        _bars(sheet, box, component, names)
    add_key(sheet, study.coloring)
    caption = (
        f"(a) The samples, with arrows along the loadings of the {min(_ARROWS, len(names))} features that "
        "weigh most in this plane. The arrows share one arbitrary scale. "
    ) * (run.k > 1) + f"The bars are the {min(_LOADINGS, len(names))} largest loadings of each component."
    yield Picture("loadings", "Loadings and biplot", caption, sheet)


def _arrows(plot: Plot, weights: Matrix, names: Sequence[str], longest: float) -> None:
    lengths = np.hypot(*weights)
    features = np.argsort(-lengths, kind="stable")[:_ARROWS]
    tips = weights[:, features] * longest / lengths.max()
    plot.sheet.shapes([plot.box.inset(0.2, 0.2, 0.2, 0.2).outline], "white", alpha=0.35)
    for x, y in tips.T:
        plot.arrow(x, y, style.INK, 0.6)
    places = plot.at(*tips)
    shafts = plot.at(*(tips[..., None] * np.linspace(0, 0.92, 10))).reshape(-1, 2)
    plot.sheet.tags(plot.box, [(names[i], place) for i, place in zip(features, places, strict=True)], shafts)


def _bars(sheet: Sheet, box: Box, weights: Vector, names: Sequence[str]) -> None:
    features = np.argsort(-np.abs(weights), kind="stable")[:_LOADINGS]
    values, rows = weights[features], np.arange(len(features))
    labels = [style.shorten(names[i], style.SMALL, 27) for i in features]
    box = box.inset(left=max(0, max(style.text_width(label, style.SMALL) for label in labels) - 9))
    box = replace(box, height=min(box.height, 8 * len(rows)))
    y = Scale(len(rows) - 0.4, -0.6, marks=list(enumerate(labels)))
    plot = Plot(sheet, box, spanning([0, *values]), y)
    outlines = plot.at(np.outer(values, [0, 1, 1, 0]), rows[:, None] + [-0.35, -0.35, 0.35, 0.35])
    sheet.shapes(outlines, np.where(values > 0, style.ACCENT, style.CONTRAST))
    plot.line([0, 0], [y.low, y.high], style.MUTED, 0.5)
    plot.axes("Loading", "")
