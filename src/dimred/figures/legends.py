"""Keys, drawn below the panels of a sheet."""

import numpy as np

from dimred.figures import palette, style
from dimred.figures.canvas import Box
from dimred.figures.frame import draw_x_axis, room_below
from dimred.figures.keys import DASHED, SOLID, ColorBar, Entry, Key, Legend
from dimred.figures.plot import Axis
from dimred.figures.sheet import Sheet

_LINE = 3.0
_GAP = 2.6
_BAR = (28.0, 1.8)


def add_key(sheet: Sheet, key: Key) -> None:
    """The key, in a row of its own."""
    sheet.row(draw_key(sheet, sheet.row(0), key))


def draw_key(sheet: Sheet, space: Box, key: Key) -> float:
    """Draw the key downwards from the top of `space`, and return the height that it took."""
    return _color_bar(sheet, space, key) if isinstance(key, ColorBar) else _legend(sheet, space, key)


def _legend(sheet: Sheet, space: Box, legend: Legend) -> float:
    """On one centred line if it fits, and else in columns."""
    entries = legend.entries
    swatch = 4.6 if any(entry.marker in (SOLID, DASHED) for entry in entries) else 2.6
    size, longest = (style.LABEL, 82.0) if len(entries) <= 24 else (style.SMALL, 24.0)
    names = [style.shorten(entry.name, size, min(longest, space.width - swatch)) for entry in entries]
    widths = np.array([style.text_width(name, size) + swatch + _GAP for name in names])
    title = style.shorten(legend.title, style.LABEL, space.width - _GAP)
    lead = style.text_width(title, style.LABEL) + _GAP if title else 0
    if lead + widths.sum() - _GAP <= space.width:
        left = space.left + (space.width - lead - widths.sum() + _GAP) / 2
        xs, lines = left + lead + np.cumsum(widths) - widths, np.zeros(len(names))
    else:
        columns = int(np.clip((space.width + _GAP / 2) // widths.max(), 1, len(names)))
        depth = -(-len(names) // columns)
        column, line = np.divmod(np.arange(len(names)), depth)
        left = space.left + max(0, (space.width - max(lead, (column[-1] + 1) * widths.max())) / 2)
        xs, lines = left + column * widths.max(), line + bool(title)
    sheet.text(left, space.top + _LINE / 2, title, color=style.MUTED)
    for x, y, name, entry in zip(xs, space.top + (lines + 0.5) * _LINE, names, entries, strict=True):
        _swatch(sheet, x, y, swatch - 0.8, entry)
        sheet.text(x + swatch, y, name, size)
    return (lines.max() + 1) * _LINE + 0.8


def _swatch(sheet: Sheet, x: float, y: float, width: float, entry: Entry) -> None:
    if entry.marker in (SOLID, DASHED):
        sheet.line([(x, y), (x + width, y)], entry.color, 1.1, dashed=entry.marker == DASHED)
    elif entry.marker:
        sheet.dots((x + width / 2, y), entry.color, 1.7, markers=[entry.marker])


def _color_bar(sheet: Sheet, space: Box, key: ColorBar) -> float:
    length, thickness = min(_BAR[0], space.width - 12), _BAR[1]
    bar = Box(space.centre[0] - length / 2, space.top + 0.6, length, thickness)
    sheet.image(bar, palette.colormap(key.scale.counts)(np.linspace(0, 1, 256)[None], bytes=True))
    axis = Axis(key.scale.low, key.scale.high, marks=key.marks)
    draw_x_axis(sheet, bar, axis)
    below = room_below(axis, length) + 0.6
    sheet.text(
        bar.centre[0], bar.bottom + below, key.title, align="center", color=style.MUTED, room=space.width
    )
    return thickness + below + 2.8
