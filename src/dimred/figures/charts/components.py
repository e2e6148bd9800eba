"""The linear components: how many there are, and what they are made of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dimred.advice.record import load_components
from dimred.advice.titles import family
from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.figures import style
from dimred.figures.charts.map import View
from dimred.figures.keys import DASHED, SOLID, Entry, Legend
from dimred.figures.plot import Axis, Chart, Plot, spanning
from dimred.figures.study import Study
from dimred.figures.tags import name_places
from dimred.figures.views import axis_labels
from dimred.numerics.arrays import Matrix, Vector
from dimred.preprocessing.dimensionality import Components
from dimred.store.runs import Run

_LEAST_BARS, _MOST_BARS = 20, 60
_ARROWS = 8
_DEGREES_A_LETTER, _LEAST_DEGREES, _MOST_DEGREES = 3, 15, 50
"""The angle between arrows. Longer names need more of it."""
_DARK, _LIGHT = "#4d4d4d", "#bdbdbd"
"""Bars are grey, since colours stand for classes."""
_BAR = np.array([-0.38, -0.38, 0.38, 0.38])


def scree_of(study: Study) -> Chart:
    """Of the features' principal components or, under another distance, of the axes of its ordination."""
    if study.ordination:
        return _axis_shares(study.ordination)
    if not study.has_features:
        raise UserError(
            f"{study.name} is a distance matrix, so its scree plot needs an experiment with pcoa."
        )
    if not (found := components_of(study)).variance_ratios:
        raise UserError(f"the rows of {study.name} are all equal, so it has no principal components.")
    return _scree(found, len(study.data.ids), study.results.space(study.name).components)


def components_of(study: Study) -> Components:
    return load_components(study.results.root / study.results.datasets[study.name]["components"])


def _scree(found: Components, samples: int, kept: int | None = None) -> Chart:
    """With the line of parallel analysis. `kept` is the number of components of a denoised space."""
    bars = max(int(np.clip(2 * found.significant, _LEAST_BARS, _MOST_BARS)), (kept or 0) + 1)
    bars = min(bars, samples - 1)  # centring leaves no variance for a further one
    observed, chance = (100 * np.array(v[:bars]) for v in (found.parallel_observed, found.parallel_threshold))
    numbers = np.arange(1, len(observed) + 1)
    cut = kept if kept and kept < len(numbers) else None

    def draw(plot: Plot) -> None:
        _columns(plot, observed, np.where(numbers <= found.significant, _DARK, _LIGHT))
        plot.line((numbers[:, None] + [-0.5, 0.5]).ravel(), chance.repeat(2), style.CONTRAST, name="chance")
        if cut:
            plot.line(cut + 0.5, [0, plot.y.high], style.INK, 0.6, dashed=True)

    entries = [Entry("above chance", _DARK, "s"), Entry("chance (parallel analysis)", style.CONTRAST, SOLID)]
    caption = (
        f"The variance of each principal component. The line is what a component reaches by chance, when "
        f"the columns are shuffled (parallel analysis). Above it: {count(found.significant, 'component')}."
    )
    if found.parallel_rows < samples:
        caption += f" This test used {found.parallel_rows:,} of the samples."
    if kept:
        caption += f" The data is denoised: neighbours and scores use its first {count(kept, 'component')}."
    if cut:
        entries.append(Entry(f"{cut} kept by denoising", style.INK, DASHED))
    return Chart(
        "Variance by component",
        _counting(len(numbers), "Principal component"),
        Axis(0, 1.06 * max(observed[0], chance[0]), "Variance (%)"),
        draw,
        (Legend(tuple(entries)),),
        caption,
        lambda: {"x": numbers, "y": observed, "chance": chance},
    )


def _axis_shares(run: Run) -> Chart:
    shares, method = 100 * run.traces()["variance_ratios"][:_LEAST_BARS], family(run)
    return Chart(
        f"Variance by axis of {method}",
        _counting(len(shares), "Axis"),
        Axis(0, 1.06 * shares.max() or 1, "Variance (%)"),
        lambda plot: _columns(plot, shares, _DARK),
        caption=f"The share of the variance among the samples' distances that each axis of {method} holds.",
        source_data=lambda: {"x": np.arange(1, len(shares) + 1), "y": shares},
    )


def variance_kept(found: Components, samples: int) -> Chart:
    kept = 100 * np.cumsum(found.variance_ratios[: samples - 1])
    numbers = np.arange(1, len(kept) + 1)

    def draw(plot: Plot) -> None:
        plot.line([plot.x.low, plot.x.high], 95, style.RULE, 0.6, dashed=True)
        plot.line(numbers, kept, _DARK)
        if len(kept) <= 40:
            plot.canvas.dots(plot.at(numbers, kept), _DARK, 1.1)

    enough = found.thresholds["0.95"]
    needed = count(enough, "component") if enough else f"more than {count(len(kept), 'component')}"
    return Chart(
        "Variance kept",
        _counting(len(kept), "Number of principal components"),
        Axis(0, 104, "Variance (%)"),
        draw,
        (Legend((Entry("95% of the variance", style.RULE, DASHED),)),),
        f"The variance of the first components together. Keeping 95% takes {needed}.",
    )


def _columns(plot: Plot, heights: Vector, color: object) -> None:
    numbers = np.arange(1, len(heights) + 1)
    plot.canvas.shapes(plot.at(numbers[:, None] + _BAR, np.outer(heights, [0, 1, 1, 0])), color)


def _counting(last: int, label: str) -> Axis:
    """An axis for the numbers from 1 to `last`."""
    round_numbers = [int(value) for value, _ in Axis(0, last).ticks(45) if value > 1]
    numbers = range(1, last + 1) if last <= 8 else [1, *round_numbers]
    return Axis(0.3, last + 0.7, label, marks=[(number, str(number)) for number in numbers])


def loadings_of(study: Study, run: Run, number: int, top: int = 12) -> Chart:
    """The largest loadings of the component with this `number`, counted from 0."""
    weights, names = run.model().components[number], study.results.data(run).feature_names
    (component,) = axis_labels(run, [number])
    features = np.argsort(-np.abs(weights), kind="stable")[:top]
    values, rows, shown = weights[features], np.arange(len(features)), [names[i] for i in features]

    def draw(plot: Plot) -> None:
        outlines = plot.at(np.outer(values, [0, 1, 1, 0]), rows[:, None] + _BAR)
        plot.canvas.shapes(outlines, np.where(values > 0, _DARK, _LIGHT))
        plot.line(0, [plot.y.low, plot.y.high], style.MUTED, 0.5)

    marks = [(row, style.shorten(name, style.SMALL, 22)) for row, name in enumerate(shown)]
    which = f"The {len(shown)} largest of {len(names):,} loadings" if top < len(names) else "The loadings"
    return Chart(
        f"Loadings of {component}",
        spanning([0, *values], "Loading"),
        Axis(len(rows) - 0.4, -0.6, marks=marks),
        draw,
        caption=f"{which} of {component}: how strongly each feature takes part in it.",
        source_data=lambda: {"id": np.array(shown, object), "x": values},
        least_height=len(rows) * style.line_height(style.SMALL),
    )


def biplot(view: View, weights: Matrix, names: Sequence[str]) -> Chart:
    """`weights` has a row for each of the view's two components."""
    reach = 1.05 * float(np.abs(view.points).max()) or 1
    samples = replace(view, reach=reach, look=replace(view.look, names=None, named_classes=False)).chart()
    lengths = np.hypot(*weights)
    degrees = _DEGREES_A_LETTER * np.median([len(name) for name in names])
    features = _arrows(weights, np.radians(np.clip(degrees, _LEAST_DEGREES, _MOST_DEGREES)))
    tips = weights[:, features] * 0.62 * reach / lengths.max()

    def draw(plot: Plot) -> None:
        if view.look.names is None:
            samples.draw(plot)
            plot.canvas.shapes([plot.box.outline], "white", alpha=0.35)
        for x, y in tips.T:
            plot.arrow(x, y, style.INK, 0.6)
        shafts = plot.at(*(tips[..., None] * np.linspace(0, 0.92, 10))).reshape(-1, 2)
        avoid = shafts if view.look.names is None else np.r_[shafts, plot.at(*view.points.T)]
        name_places(plot, [names[i] for i in features], plot.at(*tips), avoid, plot.at(0, 0))
        if view.look.names is not None:  # none of a few samples may be hidden
            samples.draw(plot)

    which = "each feature" if len(features) == len(names) else "the strongest feature in several directions"
    caption = (
        f"The samples, with an arrow for {which}. "
        "A feature grows in the direction of its arrow. The arrows share one arbitrary scale."
    )
    return replace(samples, draw=draw, caption=caption)


def _arrows(weights: Matrix, angle: float) -> list[int]:
    """All of a few features. Of many, the longest arrows that are at least `angle` from a longer one."""
    lengths = np.hypot(*weights)
    left = np.argsort(-lengths, kind="stable")
    if len(left) <= _ARROWS:
        return left.tolist()
    chosen: list[int] = []
    left = left[lengths[left] >= lengths.max() / 3]
    while len(left) and len(chosen) < _ARROWS:
        chosen.append(first := int(left[0]))
        left = left[weights[:, first] @ weights[:, left] < np.cos(angle) * lengths[first] * lengths[left]]
    return chosen
