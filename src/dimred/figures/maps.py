"""Panels of points: an embedding of any size and dimension, at equal aspect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, product

import numpy as np

from dimred.figures import palette, style
from dimred.figures.coloring import Coloring
from dimred.figures.keys import add_key, draw_key
from dimred.figures.plot import Plot, Scale, heading, spanning, title_height
from dimred.figures.scatter import scatter
from dimred.figures.sheet import Box, Sheet
from dimred.numerics.arrays import Array, Matrix

_AZIMUTH, _ELEVATION = np.radians(32), np.radians(20)
_CAMERA = np.array(
    [
        [np.cos(_AZIMUTH), np.sin(_AZIMUTH), 0],
        [-np.sin(_AZIMUTH) * np.sin(_ELEVATION), np.cos(_AZIMUTH) * np.sin(_ELEVATION), np.cos(_ELEVATION)],
    ]
).T
"""Three components onto the page: the first runs to the right, the second away and the third up."""
_GUIDE = "#0000001a"


@dataclass(frozen=True, eq=False)
class View:
    points: Matrix
    """One, two or three columns."""
    coloring: Coloring
    title: str = ""
    labels: Sequence[str] = ()
    """One per column, or none."""
    ticks: bool = False
    reach: float | None = None
    """Show this far from the origin, and lines through it. Unset, the panel fits its points."""

    @property
    def dimensions(self) -> int:
        return self.points.shape[1]

    def flat(self) -> Matrix:
        """The points in the page's plane. Three dimensions are seen from a corner; one is spread out."""
        if self.dimensions == 1:
            return np.c_[self.points, _lanes(self.coloring)]
        return self.points @ _CAMERA if self.dimensions == 3 else self.points

    @cached_property
    def walls(self) -> Array:
        return _far_edges(self.points) @ _CAMERA

    @cached_property
    def scales(self) -> tuple[Scale, Scale]:
        """Of equal length, so that a distance is the same in any direction."""
        shown = self.walls.reshape(-1, 2) if self.dimensions == 3 else self.points[:, [0, -1]]
        if self.reach:
            shown = np.array([[-self.reach] * 2, [self.reach] * 2])
        extent = 1.1 * float(np.ptp(shown, axis=0).max())
        x, y = (
            replace(spanning(column, 0, extent), marks=None if self.ticks and self.dimensions < 3 else ())
            for column in shown.T
        )
        return x, y if self.dimensions > 1 else Scale(-0.05, 1.05, marks=())


def draw_views(sheet: Sheet, views: Sequence[View], columns: int, largest: float = np.inf) -> list[Plot]:
    """Lettered square panels in rows. Neighbours that one key explains share it."""
    ticks = max(view.scales[1].tick_width(sheet.room / columns) for view in views)
    left = max(4.5, ticks + 4.5 * any(view.labels for view in views))
    side = min(sheet.room / columns - left - 2, largest)
    width = side + left + 2
    rows = [views[start : start + columns] for start in range(0, len(views), columns)]
    plots = []
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        titles = [style.wrap(view.title, style.TITLE, side + 1) for view in row]
        below = 2 + max(3.2 * (view.scales[0].marks is None) + 3.2 * bool(view.labels) for view in row)
        above = title_height(max(1, *map(len, titles)))
        strip = sheet.row(above + side + below).inset(left=(sheet.room - columns * width) / 2)
        cells = [Box(strip.left + i * width, strip.top, width, strip.height) for i in range(len(row))]
        for view, cell, title in zip(row, cells, titles, strict=True):
            heading(sheet, cell.left + left, cell.top, title)
            plots.append(draw_view(sheet, cell.inset(left, above, 2, below), view))
        colorings, next_colorings = ([view.coloring for view in each] for each in (row, following))
        if colorings != next_colorings and not (following and len({*colorings, *next_colorings}) == 1):
            _draw_keys(sheet, colorings, [cell.inset(left=left - 2) for cell in cells])
    return plots


def _draw_keys(sheet: Sheet, colorings: list[Coloring], cells: list[Box]) -> None:
    """Each below its panels. But one for all, or of many classes, gets the whole width."""
    keys, height = dict.fromkeys(colorings), 0.0
    wide = [each for each in keys if len(keys) == 1 or len(each.names) > len(palette.DISTINCT)]
    for coloring, group in groupby(zip(colorings, cells, strict=True), key=lambda pair: pair[0]):
        if coloring not in wide:
            under = [cell for _, cell in group]
            space = Box(under[0].left, sheet.used, under[-1].right - under[0].left, 0)
            height = max(height, draw_key(sheet, space, coloring))
    sheet.row(height)
    for coloring in wide:
        add_key(sheet, coloring)
    sheet.row(1.5)


def draw_view(sheet: Sheet, box: Box, view: View) -> Plot:
    """One square panel."""
    plot = Plot(sheet, box, *view.scales)
    scatter(sheet, box, plot.at(*view.flat().T), view.coloring)
    if view.dimensions == 3:
        sheet.lines(plot.at(view.walls[..., 0], view.walls[..., 1]), _GUIDE)
    if view.reach:
        plot.line([plot.x.low, plot.x.high], 0, _GUIDE, 0.5)
        plot.line(0, [plot.y.low, plot.y.high], _GUIDE, 0.5)
    sheet.lines([box.outline], style.RULE)
    if view.labels or view.ticks:
        across, *others = view.labels or [""] * view.dimensions
        plot.x_axis(f"{across} × {others[0]}" if view.dimensions == 3 else across)
        plot.y_axis(others[-1] if others else "Jitter")
    return plot


def _far_edges(points: Matrix) -> Array:
    """The nine edges of the points' bounding box that do not touch its corner nearest to the camera."""
    ends = np.stack([points.min(axis=0), points.max(axis=0)])
    corners = [np.array(corner) for corner in product((0, 1), repeat=3) if corner != (1, 0, 1)]
    edges = [(a, b) for a, b in product(corners, repeat=2) if (a <= b).all() and (b - a).sum() == 1]
    return ends[np.array(edges), np.arange(3)]


def _lanes(coloring: Coloring) -> Array:
    """Heights between 0 and 1 that mean nothing, but for a lane per class where classes are few."""
    jitter = 0.8 * ((palette.drawing_order(len(coloring.values)) + 0.5) / len(coloring.values) - 0.5)
    if not 0 < len(coloring.names) <= len(palette.DISTINCT):
        return 0.5 + jitter
    lanes = len(coloring.names) + coloring.missing.any()
    return 1 - (coloring.values % lanes + 0.5 + jitter) / lanes
