"""A map: an embedding of any size and dimension, at equal aspect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from dimred.figures import palette
from dimred.figures.charts.scatter import Look, draw_points
from dimred.figures.coloring import Coloring
from dimred.figures.plot import Axis, Chart, Plot, spanning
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
    look: Look
    title: str = ""
    labels: Sequence[str] = ()
    """One per column, or none."""
    ticks: bool = False
    reach: float | None = None
    """Show this far from the origin, and lines through it. Unset, the panel fits its points."""
    note: str = ""

    def chart(self) -> Chart:
        return Chart(self.title, *self._axes(), self._draw, self.look.keys, frame="square", note=self.note)

    @property
    def dimensions(self) -> int:
        return self.points.shape[1]

    def flat(self) -> Matrix:
        """The points in the page's plane. Three dimensions are seen from a corner; one is spread out."""
        if self.dimensions == 1:
            return np.c_[self.points, _lanes(self.look.coloring)]
        return self.points @ _CAMERA if self.dimensions == 3 else self.points

    @cached_property
    def _walls(self) -> Array:
        return _far_edges(self.points) @ _CAMERA

    def _axes(self) -> tuple[Axis, Axis]:
        """Of equal length, so that a distance is the same in any direction."""
        shown = self._walls.reshape(-1, 2).T if self.dimensions == 3 else self.points.T[[0, -1]]
        if self.reach:
            shown = np.array([[-self.reach, self.reach]] * 2)
        margin = 1.1 if self.look.names is None or self.reach else 1.25
        extent = margin * max(float(np.ptp(column)) for column in shown)
        across, *others = self.labels or [""] * self.dimensions
        if self.labels and self.dimensions == 3:
            across = f"{across} × {others[0]}"
        marks = None if self.ticks and self.dimensions < 3 else ()
        x = replace(spanning(shown[0], across, 0, extent), marks=marks)
        if self.dimensions == 1:
            return x, Axis(-0.05, 1.05, "Jitter" * bool(self.labels), marks=())
        return x, replace(spanning(shown[1], others[-1], 0, extent), marks=marks)

    def _draw(self, plot: Plot) -> None:
        draw_points(plot, plot.at(*self.flat().T), self.look)
        if self.dimensions == 3:
            plot.canvas.lines(plot.at(self._walls[..., 0], self._walls[..., 1]), _GUIDE)
        if self.reach:
            plot.line([plot.x.low, plot.x.high], 0, _GUIDE, 0.5)
            plot.line(0, [plot.y.low, plot.y.high], _GUIDE, 0.5)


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
