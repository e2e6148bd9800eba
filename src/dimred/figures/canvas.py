"""Marks placed in millimetres from the top left corner: of a whole figure, or of a user's Axes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, Transform, TransformedBbox

from dimred.figures import style
from dimred.numerics.arrays import Array

Mark = Callable[[Transform], Artist]
"""Makes an artist, given the transform from its places to the screen."""

VEIL = "#ffffffa6"
"""Behind text that lies over other marks."""


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2

    @property
    def outline(self) -> list[tuple[float, float]]:
        """Clockwise from the top left corner and back to it."""
        upper = [(self.left, self.top), (self.right, self.top)]
        return [*upper, (self.right, self.bottom), (self.left, self.bottom), upper[0]]

    def holds(self, places: Any) -> Array:
        x, y = np.transpose(places)
        return (self.left <= x) & (x <= self.right) & (self.top <= y) & (y <= self.bottom)

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)


@dataclass(frozen=True)
class Label:
    """One line of text on its baseline."""

    x: float
    y: float
    text: str
    size: float
    align: str
    color: str
    upright: bool
    bold: bool

    def as_text(self, to_screen: Transform) -> Text:
        look: dict[str, Any] = {"size": self.size, "color": self.color, "weight": 700 if self.bold else 400}
        look |= {"rotation": 90 * self.upright, "rotation_mode": "anchor", "ha": self.align}
        return Text(self.x, self.y, self.text, transform=to_screen, parse_math=False, **look)


def tag_size(text: str) -> tuple[float, float]:
    return style.text_width(text, style.SMALL) + 0.5, style.line_height(style.SMALL) - 0.3


class Canvas(ABC):
    """Later marks cover earlier ones."""

    dpi: float
    zoom = 1.0
    """How much larger than asked for text, dots and lines are drawn."""

    @abstractmethod
    def add(self, mark: Mark) -> None: ...

    def convert(self, places: Any) -> Array:
        """Millimetres as the coordinates that the artists hold."""
        return np.asarray(places, float)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = style.LABEL,
        align: str = "left",
        color: str = style.INK,
        room: float = np.inf,
        upright: bool = False,
        bold: bool = False,
    ) -> None:
        """One line, cut to `room`, with the middle of its digits at y (at x, if it reads upwards)."""
        line, drop = style.shorten(text, size, room), 0.36 * size * style.POINT
        x, y = self.convert((x + drop, y) if upright else (x, y + drop))
        if line:
            self.write(Label(x, y, line, size * self.zoom, align, color, upright, bold))

    def write(self, label: Label) -> None:
        self.add(label.as_text)

    def tag(self, x: float, y: float, text: str) -> None:
        """Small centred text on a veil of white, to be read over other marks."""
        width, height = tag_size(text)
        self.shapes([Box(x - width / 2, y - height / 2, width, height).outline], VEIL)
        self.text(x, y, text, style.SMALL, "center")

    def line(self, places: Any, color: Any, width: float, dashed: bool = False, name: str = "") -> None:
        x, y = self.convert(places).T
        look: dict[str, Any] = {"color": color, "linewidth": width * self.zoom, "label": name}
        look |= {"linestyle": (0, (3, 2)) if dashed else "-", "solid_capstyle": "round", "marker": ""}
        self.add(lambda to_screen: Line2D(x, y, transform=to_screen, **look))

    def lines(self, paths: Any, color: Any = style.INK, width: float = 0.5) -> None:
        paths = [self.convert(path) for path in paths]
        look: dict[str, Any] = {"colors": color, "linewidths": width * self.zoom, "capstyle": "projecting"}
        if paths:
            self.add(lambda to_screen: LineCollection(paths, transform=to_screen, joinstyle="round", **look))

    def shapes(self, outlines: Any, color: Any, alpha: float | None = None) -> None:
        outlines = self.convert(outlines)
        look: dict[str, Any] = {"facecolors": color, "linewidths": 0, "alpha": alpha}
        self.add(lambda to_screen: PolyCollection(outlines, transform=to_screen, **look))

    def dots(
        self,
        places: Any,
        color: Any,
        diameter: float,
        edge: Any = None,
        alpha: float | None = None,
        markers: Sequence[str] = ("o",),
        raster: bool = False,
    ) -> None:
        """`markers` are matplotlib's: one for all, or one per place."""
        diameter *= self.zoom
        look: dict[str, Any] = {"facecolors": color, "alpha": alpha, "rasterized": raster}
        look |= {"linewidths": 0} if edge is None else {"edgecolors": edge, "linewidths": diameter * 0.2}
        look |= {"offsets": self.convert(np.reshape(places, (-1, 2))), "transform": IdentityTransform()}
        paths, sizes = list(map(_marker_path, markers)), [(diameter / style.POINT) ** 2]
        self.add(lambda to_screen: PathCollection(paths, sizes, offset_transform=to_screen, **look))

    def image(self, box: Box, pixels: Array) -> None:
        """RGB bytes, top row first, stretched over `box`."""
        corners = Bbox(np.sort(self.convert([(box.left, box.top), (box.right, box.bottom)]), axis=0))
        look: dict[str, Any] = {"data": pixels, "interpolation": "nearest", "origin": "upper"}
        self.add(lambda to_screen: BboxImage(TransformedBbox(corners, to_screen), **look))


@cache
def _marker_path(marker: str) -> Path:
    """Pointed markers are enlarged and square ones shrunk, so that all have about a circle's area."""
    found = MarkerStyle(marker, fillstyle="full")
    size = {"o": 1, "s": 0.88, "D": 0.88, "*": 1.6}.get(marker, 1.2)
    return found.get_path().transformed(found.get_transform() + Affine2D().scale(size))
