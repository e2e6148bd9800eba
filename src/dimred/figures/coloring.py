"""What colours the points, and the key that explains it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import matplotlib
import numpy as np
from matplotlib.colors import ListedColormap, to_rgba_array

from dimred.common.text import natural_order
from dimred.figures import palette, style
from dimred.figures.plot import Scale, spanning
from dimred.figures.sheet import Box, Sheet
from dimred.numerics.arrays import Array, Matrix
from dimred.preprocessing.dataset import Prepared

LOCAL_TRUST = "local_trustworthiness"
_DOUBTFUL = 0.9
"""The scale of local trustworthiness reaches down to here at least, so that a faithful map stays bright."""
_MOST_KEYED = 120
"""Classes that a key lists. It counts the others."""
_KEY_LINE = 3.0
_SWATCH = 2.6
_BAR = (28.0, 1.8)
_OUTLYING = 0.005
"""The share of values at each end that a colour scale leaves out, lest a few flatten all the rest."""
_COLORMAP = ListedColormap(matplotlib.colormaps[palette.CONTINUOUS](np.arange(240)))
"""Less its palest end, which fades into the paper."""


@dataclass(frozen=True)
class Coloring:
    """Two colourings are equal when one key explains both."""

    title: str
    values: Array = field(compare=False)
    """Per sample, a number for `scale` or an index into `names`. NaN and -1 are missing."""
    names: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    scale: Scale | None = None

    @property
    def missing(self) -> Array:
        return np.isnan(self.values) if self.scale else self.values < 0

    def rgba(self, rows: Array) -> Matrix:
        if self.scale is None:
            return to_rgba_array([*self.colors, palette.MISSING])[self.values[rows]]
        return _COLORMAP.with_extremes(bad=palette.MISSING)(self.scale.share(self.values[rows]))


def plain(n: int, color: str = style.ACCENT) -> Coloring:
    return Coloring("", np.zeros(n, int), colors=(color,))


def by_label(data: Prepared) -> Coloring:
    if data.label is None:
        return plain(len(data.ids))
    return by_columns(data.label, [data.metadata[data.label]])[0]


def by_columns(title: str, columns: Sequence[Array], own: Mapping[str, str] | None = None) -> list[Coloring]:
    """A colouring per column, all under one key. The columns are all text or all numbers."""
    if columns[0].dtype != object:
        return _by_numbers(title, columns)
    names = tuple(sorted(set().union(*columns) - {""}, key=natural_order))
    colors = tuple(map((own or {}).get, names, palette.class_colors(len(names))))
    code_of = {name: code for code, name in enumerate(names)} | {"": -1}
    return [Coloring(title, np.fromiter(map(code_of.get, column), int), names, colors) for column in columns]


def _by_numbers(title: str, columns: Sequence[Array]) -> list[Coloring]:
    known = np.sort(np.concatenate([column[np.isfinite(column)] for column in columns]))
    if not known.size:
        return [Coloring(title, np.full(len(column), -1)) for column in columns]
    outlying = int(_OUTLYING * len(known))
    low, high = known[outlying], known[-1 - outlying]
    scale = spanning([low, high] if low < high else known, pad=0)
    if title == LOCAL_TRUST:
        title, scale = "Local trustworthiness", Scale(min(float(low), _DOUBTFUL), 1)
    return [Coloring(title, column, scale=scale) for column in columns]


def add_key(sheet: Sheet, coloring: Coloring) -> None:
    """The key, in a row of its own."""
    sheet.row(draw_key(sheet, sheet.row(0), coloring))


def add_legend(sheet: Sheet, entries: Iterable[tuple[str, str]]) -> None:
    sheet.row(_legend(sheet, sheet.row(0), "", list(entries)))


def draw_key(sheet: Sheet, space: Box, coloring: Coloring) -> float:
    """Draw the key downwards from the top of `space`, and return the height that it took."""
    if coloring.scale:
        return _color_bar(sheet, space, coloring, coloring.scale)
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
    sheet.image(bar, _COLORMAP(np.linspace(0, 1, 256)[None], bytes=True))
    ticks = [(bar.left + length * float(scale.share(value)), text) for value, text in scale.ticks(length)]
    sheet.lines([[(x, bar.bottom), (x, bar.bottom + 0.5)] for x, _ in ticks], style.MUTED)
    crowded = sum(style.text_width(text, style.SMALL) for _, text in ticks) > 0.7 * length
    for x, text in ticks[:: 1 + crowded]:
        sheet.text(x, bar.bottom + 1.8, text, style.SMALL, "center", style.MUTED)
    title = coloring.title + (" (grey: missing)" if coloring.missing.any() else "")
    sheet.text(bar.centre[0], bar.bottom + 4.5, title, align="center", color=style.MUTED, room=space.width)
    return thickness + 7.4
