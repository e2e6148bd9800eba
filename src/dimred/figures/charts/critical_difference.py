"""The critical-difference diagram (Demšar 2006): mean ranks over data sets, and which of them differ."""

import numpy as np

from dimred.advice.comparison.record import Table
from dimred.common.errors import UserError
from dimred.figures import style
from dimred.figures.plot import Axis, Chart, Plot

_NAME_SHARE = 0.3
"""Of the panel's width, on each side."""
_HEAD, _BAR_STEP, _NAME_STEP = 11.0, 1.4, 6.8
"""Millimetres: above the rank axis, per bar and per name."""


def diagram(table: Table, score: str) -> Chart:
    """`score` is the title of the table's score."""
    if (test := table.test) is None:
        raise UserError("ranks need at least two methods that both finished on at least two data sets.")
    score = style.in_sentence(score)
    ranks, worst = np.array(test.mean_ranks), len(table.methods)
    order, on_left = np.argsort(ranks, kind="stable"), (worst + 1) // 2
    bars = [(ranks[list(group)].min(), ranks[list(group)].max()) for group in test.indistinguishable]
    first_name = _HEAD + _BAR_STEP * len(bars) + 4
    height = first_name + _NAME_STEP * (on_left - 0.4)
    margin = (worst - 1) * _NAME_SHARE / (1 - 2 * _NAME_SHARE)

    def draw(plot: Plot) -> None:
        canvas, axis = plot.canvas, plot.at(np.arange(1, worst + 1), _HEAD)
        canvas.lines([axis[[0, -1]], *([place, place - (0, 0.9)] for place in axis)])
        step = 1 + int(3 / (axis[1, 0] - axis[0, 0]))
        for number, (x, y) in list(enumerate(axis, start=1))[::step]:
            canvas.text(x, y - 2.2, str(number), style.SMALL, "center", style.MUTED)
        canvas.text(axis[0, 0] - 2, axis[0, 1] - 2.2, "Mean rank", style.SMALL, "right", style.MUTED)
        start, end = plot.at([1, min(1 + test.critical_difference, plot.x.high)], _HEAD - 6.2)
        canvas.lines([[start, end], *([(x, y - 0.6), (x, y + 0.6)] for x, y in (start, end))])
        label = f"Critical difference {test.critical_difference:.2f}"
        canvas.text(start[0], start[1] - 2.2, label, style.SMALL)
        for place, method in enumerate(order):
            is_left = place < on_left
            row = first_name + _NAME_STEP * (place if is_left else worst - 1 - place)
            _name(plot, table.methods[method], ranks[method], row, is_left)
        for number, (low, high) in enumerate(bars, start=1):
            (left, y), (right, _) = plot.at([low, high], _HEAD + 0.4 + _BAR_STEP * number)
            canvas.line([(left - 0.5, y), (right + 0.5, y)], style.INK, 2)

    chosen = "default settings" if table.selection == "defaults" else "best setting of each grid"
    return Chart(
        f"Ranks by {score}",
        Axis(1 - margin, worst + margin, marks=()),
        Axis(height, 0, marks=()),
        draw,
        caption=f"The mean rank of each method over {test.datasets} data sets, by {score} in {table.k} "
        f"dimensions ({chosen}). Rank 1 is the best. A thick bar joins methods that do not differ "
        f"significantly. {test.summary}",
        source_data=lambda: {"series": np.array(table.methods, object)[order], "x": ranks[order]},
        frame="none",
        note=f"{test.datasets} data sets, {chosen}; Friedman p = {test.p_value:.3g}",
        least_height=height,
    )


def _name(plot: Plot, name: str, rank: float, row: float, is_left: bool) -> None:
    """Above a line that runs from the edge of the panel to the rank axis, with the mean rank below it."""
    path = plot.at([plot.x.low if is_left else plot.x.high, rank, rank], [row, row, _HEAD])
    plot.canvas.lines([path], style.MUTED)
    (x, y), align = path[0], "left" if is_left else "right"
    plot.canvas.text(x, y - 1.4, name, align=align, room=abs(path[1, 0] - x) - 1)
    plot.canvas.text(x, y + 1.3, f"rank {rank:.2f}", style.SMALL, align, style.MUTED)
