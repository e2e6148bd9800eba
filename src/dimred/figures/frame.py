"""A chart's edges, ticks and axis labels on a sheet, and the room that they take."""

from itertools import pairwise

from dimred.figures import style
from dimred.figures.canvas import Box
from dimred.figures.plot import Axis, Chart, Plot
from dimred.figures.sheet import Sheet

_TICK = 0.8
_LINE, _TICK_LINE = style.line_height(style.LABEL), style.line_height(style.SMALL)


def draw_chart(sheet: Sheet, box: Box, chart: Chart) -> Plot:
    """The chart in `box`, with its ticks and axis labels around it, but without its title and keys."""
    plot = Plot(sheet, box, chart.x, chart.y)
    chart.draw(plot)
    if chart.frame != "none":
        is_square = chart.frame == "square"
        sheet.lines([box.outline if is_square else box.outline[2:]], style.RULE if is_square else style.MUTED)
        draw_x_axis(sheet, box, chart.x)
        _draw_y_axis(sheet, box, chart.y)
    return plot


def room_left(axis: Axis, height: float) -> float:
    return _tick_room(axis, height, upright=True) + _LINE * len(_label_lines(axis, height)) + 1.2


def room_below(axis: Axis, width: float) -> float:
    return _room_of_x_ticks(axis, width) + _LINE * len(_label_lines(axis, width)) + 1.2


def tick_lines(axis: Axis, width: float) -> list[list[str]] | None:
    """The lines of each tick of a horizontal axis. None if they would overlap unless turned upright."""
    ticks = axis.ticks(width)
    widths = [(width * axis.share(x), style.text_width(text, style.SMALL)) for x, text in ticks]
    if all(abs(x2 - x1) >= (w1 + w2) / 2 + 0.6 for (x1, w1), (x2, w2) in pairwise(widths)):
        return [[text] for _, text in ticks]
    room = min(float(abs(x2 - x1)) for (x1, _), (x2, _) in pairwise(widths)) - 0.8
    lines = [style.wrap(text, style.SMALL, room) for _, text in ticks]
    return lines if [" ".join(each) for each in lines] == [text for _, text in ticks] else None


def _room_of_x_ticks(axis: Axis, width: float) -> float:
    lines = tick_lines(axis, width)
    further = max(map(len, lines), default=1) - 1 if lines else 0
    return _tick_room(axis, width, upright=lines is None) + further * _TICK_LINE


def draw_x_axis(sheet: Sheet, box: Box, axis: Axis) -> None:
    ticks = [(box.left + box.width * float(axis.share(value)), text) for value, text in axis.ticks(box.width)]
    sheet.lines([[(x, box.bottom), (x, box.bottom + _TICK)] for x, _ in ticks], style.MUTED)
    lines, top = tick_lines(axis, box.width), box.bottom + _TICK
    for tick, (x, text) in enumerate(ticks):
        if lines is None:
            sheet.text(x, top + 0.5, text, style.SMALL, "right", style.MUTED, upright=True)
            continue
        for number, line in enumerate(lines[tick]):
            centre = min(x, sheet.width - 0.2 - style.text_width(line, style.SMALL) / 2)
            sheet.text(centre, top + 1.5 + number * _TICK_LINE, line, style.SMALL, "center", style.MUTED)
    top = box.bottom + _room_of_x_ticks(axis, box.width) + 0.6
    for number, line in enumerate(_label_lines(axis, box.width)):
        sheet.text(box.centre[0], top + (number + 0.5) * _LINE, line, align="center")


def _draw_y_axis(sheet: Sheet, box: Box, axis: Axis) -> None:
    ticks = [(box.bottom - box.height * float(axis.share(v)), text) for v, text in axis.ticks(box.height)]
    sheet.lines([[(box.left - _TICK, y), (box.left, y)] for y, _ in ticks], style.MUTED)
    for y, text in ticks:
        sheet.text(box.left - _TICK - 0.4, y, text, style.SMALL, "right", style.MUTED)
    right = box.left - _tick_room(axis, box.height, upright=True) - 0.8
    for number, line in enumerate(reversed(_label_lines(axis, box.height))):
        sheet.text(right - (number + 0.5) * _LINE, box.centre[1], line, align="center", upright=True)


def _tick_room(axis: Axis, length: float, upright: bool) -> float:
    """How far the ticks reach from the axis. `upright` text stands at a right angle to it."""
    sizes = (style.text_width(text, style.SMALL) if upright else 1.9 for _, text in axis.ticks(length))
    return max((size + _TICK + 0.6 for size in sizes), default=0)


def _label_lines(axis: Axis, length: float) -> list[str]:
    return style.wrap(axis.label, style.LABEL, length + 6, most=2)
