"""A chart on a user's matplotlib Axes, as ordinary artists in data coordinates and in the user's style."""

from dataclasses import replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import Collection
from matplotlib.colors import Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from dimred.figures import palette, style
from dimred.figures.canvas import VEIL, Box, Canvas, Mark
from dimred.figures.frame import tick_lines
from dimred.figures.keys import DASHED, SOLID, ColorBar, Entry, Key, Legend
from dimred.figures.plot import Axis, Chart, Plot
from dimred.numerics.arrays import Array

_LEGEND_ROWS, _MOST_INSIDE = 16, 4


class AxesCanvas(Canvas):
    def __init__(self, ax: Axes, chart: Chart) -> None:
        self.ax = ax
        self.zoom = FontProperties(size=matplotlib.rcParams["axes.labelsize"]).get_size() / style.TITLE
        self.dpi = ax.figure.dpi * self.zoom
        box = Box(0, 0, *np.multiply(ax.get_window_extent().size, 25.4 / self.dpi))
        self.plot = Plot(self, box, chart.x, chart.y)

    def add(self, mark: Mark) -> None:
        artist = mark(self.ax.transData)
        artist.set_zorder(1)
        if isinstance(artist, Line2D):
            self.ax.add_line(artist)
        elif isinstance(artist, Collection):
            self.ax.add_collection(artist, autolim=False)
        else:
            self.ax.add_artist(artist).set_clip_on(self.ax.axison)

    def convert(self, places: Any) -> Array:
        shares = np.asarray(places, float) / (self.plot.box.width, self.plot.box.height)
        return np.stack([self.plot.x.value(shares[..., 0]), self.plot.y.value(1 - shares[..., 1])], axis=-1)

    def tag(self, x: float, y: float, text: str) -> None:
        """The veil belongs to the text here, so that it keeps its size when the user changes the limits."""
        x, y = self.convert((x, y))
        look: dict[str, Any] = {"size": style.SMALL * self.zoom, "ha": "center", "va": "center"}
        veil = {"facecolor": VEIL, "linewidth": 0, "pad": 0.5}
        self.ax.text(x, y, text, color=style.INK, bbox=veil, parse_math=False, **look)


def draw_on(ax: Axes | None, chart: Chart, legend: bool = True) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    ax.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
    ax.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
    if chart.frame == "square":
        ax.set_aspect((chart.x.high - chart.x.low) / (chart.y.high - chart.y.low))
        ax.apply_aspect()
    elif chart.frame == "axes":
        ax.spines[["top", "right"]].set_visible(False)
    else:
        ax.set_axis_off()
    plot = AxesCanvas(ax, chart).plot
    x, lines = chart.x, tick_lines(chart.x, plot.box.width)
    if x.marks and lines:
        x = replace(
            x, marks=[(place, "\n".join(each)) for (place, _), each in zip(x.marks, lines, strict=True)]
        )
    _label(ax.xaxis, x, rotation=90 * (lines is None))
    _label(ax.yaxis, chart.y)
    small = style.SMALL * plot.canvas.zoom
    ax.set_title(chart.title, pad=2 * small if chart.note else None, parse_math=False)
    if chart.note:
        look: dict[str, Any] = {"size": small, "color": style.MUTED, "ha": "center", "parse_math": False}
        ax.annotate(chart.note, (0.5, 1), (0, small / 2), "axes fraction", "offset points", **look)
    chart.draw(plot)
    if legend:
        _add_keys(ax, chart.keys, beside=chart.frame == "square")
    return ax


def _label(side: XAxis | YAxis, axis: Axis, rotation: float = 0) -> None:
    side.set_label_text(axis.label, parse_math=False)
    if axis.marks is not None:
        places, texts = [place for place, _ in axis.marks], [text for _, text in axis.marks]
        side.set_ticks(places, texts, rotation=rotation, parse_math=False)
        side.set_ticks([], minor=True)


def _add_keys(ax: Axes, keys: tuple[Key, ...], beside: bool) -> None:
    """An Axes has one legend, so the titles of several become entries."""
    bars = [key for key in keys if isinstance(key, ColorBar)]
    legends = [key for key in keys if isinstance(key, Legend)]
    for bar in bars:
        colors = ScalarMappable(Normalize(bar.scale.low, bar.scale.high), palette.colormap(bar.scale.counts))
        side = ax.figure.colorbar(colors, cax=ax.inset_axes((1.03, 0, 0.04, 1))).ax.yaxis
        _label(side, Axis(0, 1, bar.title, marks=bar.marks))
    if not legends:
        return
    entries = list(legends[0].entries)
    for further in legends[1:]:
        entries += [Entry(further.title, style.INK, ""), *further.entries]
    beside = beside or len(entries) > _MOST_INSIDE
    legend = ax.legend(
        list(map(_handle, entries)),
        [entry.name for entry in entries],
        title=legends[0].title,
        loc="upper left" if beside else "best",
        bbox_to_anchor=(1.3 if bars else 1, 1) if beside else None,
        fontsize="small",
        frameon=False,
        ncols=-(-len(entries) // _LEGEND_ROWS),
    )
    for text in (legend.get_title(), *legend.get_texts()):
        text.set_parse_math(False)


def _handle(entry: Entry) -> Line2D:
    if entry.marker in (SOLID, DASHED):
        return Line2D([], [], color=entry.color, linestyle="--" if entry.marker == DASHED else "-")
    return Line2D([], [], color=entry.color, linestyle="", marker=entry.marker)
