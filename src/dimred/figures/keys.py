"""The keys below a figure's panels."""

from collections.abc import Iterable, Sequence

import numpy as np

from dimred.figures import palette, style
from dimred.figures.coloring import Coloring
from dimred.figures.plot import Scale
from dimred.figures.sheet import Box, Sheet

_MOST_KEYED = 120
_KEY_LINE = 3.0
_SWATCH = 2.6
_BAR = (28.0, 1.8)


def add_key(sheet: Sheet, coloring: Coloring) -> None:
    """The key, in a row of its own."""
    sheet.row(draw_key(sheet, sheet.row(0), coloring))


def add_legend(sheet: Sheet, entries: Iterable[tuple[str, str]]) -> None:
    sheet.row(_legend(sheet, sheet.row(0), "", list(entries)))


def draw_key(sheet: Sheet, space: Box, coloring: Coloring) -> float:
    """Draw the key downwards from the top of `space`, and return the height that it took."""
    if coloring.scale:
        return _color_bar(sheet, space, coloring, Scale(coloring.scale.low, coloring.scale.high))
    if not coloring.names:
        return 0
    entries = list(zip(coloring.names, coloring.colors, strict=True))
    if len(entries) > _MOST_KEYED:
        entries = [*entries[: _MOST_KEYED - 1], (f"{len(entries) - _MOST_KEYED + 1:,} more", "none")]
    if coloring.missing.any():
        entries.append(("missing", palette.MISSING))
    return _legend(sheet, space, coloring.title, entries)


def _legend(sheet: Sheet, space: Box, title: str, entries: Sequence[tuple[str, str]]) -> float:
    """Named colours, on one centred line if they fit and else in columns. Returns the height taken."""
    size, longest = (style.LABEL, 54.0) if len(entries) <= 24 else (style.SMALL, 24.0)
    names = [style.shorten(name, size, min(longest, space.width - 2 * _SWATCH)) for name, _ in entries]
    widths = np.array([style.text_width(name, size) + 2 * _SWATCH for name in names])
    title = style.shorten(title, style.LABEL, space.width - _SWATCH)
    lead = style.text_width(title, style.LABEL) + _SWATCH if title else 0
    if lead + widths.sum() - _SWATCH <= space.width:
        left = space.left + (space.width - lead - widths.sum() + _SWATCH) / 2
        xs, lines = left + lead + np.cumsum(widths) - widths, np.zeros(len(names))
    else:
        columns = int(np.clip((space.width + _SWATCH / 2) // widths.max(), 1, len(names)))
        depth = -(-len(names) // columns)
        column, line = np.divmod(np.arange(len(names)), depth)
        left = space.left + max(0, (space.width - max(lead, (column[-1] + 1) * widths.max())) / 2)
        xs, lines = left + column * widths.max(), line + bool(title)
    ys = space.top + (lines + 0.5) * _KEY_LINE
    sheet.text(left, space.top + _KEY_LINE / 2, title, color=style.MUTED)
    sheet.dots(np.c_[xs + 0.9, ys], [color for _, color in entries], 1.7)
    for x, y, name in zip(xs.tolist(), ys.tolist(), names, strict=True):
        sheet.text(x + _SWATCH, y, name, size)
    return (lines.max() + 1) * _KEY_LINE + 0.8


def _color_bar(sheet: Sheet, space: Box, coloring: Coloring, scale: Scale) -> float:
    length, thickness = min(_BAR[0], space.width - 8), _BAR[1]
    bar = Box(space.centre[0] - length / 2, space.top + 0.6, length, thickness)
    sheet.image(bar, palette.colormap()(np.linspace(0, 1, 256)[None], bytes=True))
    ticks = [(bar.left + length * float(scale.share(value)), text) for value, text in scale.ticks(length)]
    sheet.lines([[(x, bar.bottom), (x, bar.bottom + 0.5)] for x, _ in ticks], style.MUTED)
    crowded = sum(style.text_width(text, style.SMALL) for _, text in ticks) > 0.7 * length
    for x, text in ticks[:: 1 + crowded]:
        sheet.text(x, bar.bottom + 1.8, text, style.SMALL, "center", style.MUTED)
    title = coloring.title + (" (grey: missing)" if coloring.missing.any() else "")
    sheet.text(bar.centre[0], bar.bottom + 4.5, title, align="center", color=style.MUTED, room=space.width)
    return thickness + 7.4
