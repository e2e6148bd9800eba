"""A figure as a sheet of paper: marks placed in millimetres from the top left corner.

Figures have fixed geometry and use matplotlib's artists without its Axes, which take several times
longer to build and draw than everything on them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import CircleCollection, LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, Transform, TransformedBbox

from dimred.figures import style
from dimred.numerics.arrays import Array, Matrix

_MARGIN = 1.5
_SIDES = [(1.2, 0, "left"), (-1.2, 0, "right"), (0, -2.2, "center"), (0, 2.2, "center")]
_SIDES += [(dx, dy, align) for dy in (-2.2, 2.2) for dx, align in ((-1, "left"), (1, "right"))]
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 4}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None}},
}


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

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, places: Any) -> Array:
        x, y = np.transpose(places)
        return (self.left <= x) & (x <= self.right) & (self.top <= y) & (y <= self.bottom)

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)

    def split(self, shares: Sequence[float]) -> list["Box"]:
        """Boxes side by side, with widths in proportion to `shares`."""
        widths = self.width * np.array(shares) / sum(shares)
        lefts = self.left + np.cumsum(widths) - widths
        return [Box(left, self.top, width, self.height) for left, width in zip(lefts, widths, strict=True)]


def panel_letter(number: int) -> str:
    """a to z, then aa."""
    first, last = divmod(number, 26)
    return (panel_letter(first - 1) if first else "") + chr(ord("a") + last)


def tag_box(x: float, y: float, text: str, align: str = "center") -> Box:
    width, height = style.text_width(text, style.SMALL) + 0.5, style.line_height(style.SMALL) - 0.3
    return Box(x - width * {"left": 0, "center": 0.5, "right": 1}[align], y - height / 2, width, height)


class Sheet:
    """Of a set width, and as tall as the rows taken from it. Later marks cover earlier ones."""

    def __init__(self, width: float, dpi: int) -> None:
        self.width, self.dpi = width, dpi
        self.used = _MARGIN
        self._letters: list[tuple[float, float]] = []
        self._marks: list[Callable[[Transform], Artist]] = []

    @property
    def room(self) -> float:
        """The width between the margins."""
        return self.width - 2 * _MARGIN

    def row(self, height: float) -> Box:
        self.used += height
        return Box(_MARGIN, self.used - height, self.room, height)

    def letter(self, x: float, y: float) -> None:
        """The next panel's letter. A figure of one panel needs none, so the first waits for the second."""
        self._letters.append((x, y))
        if len(self._letters) == 2:
            self.text(*self._letters[0], "a", style.LETTER, "right", bold=True)
        if len(self._letters) > 1:
            self.text(x, y, panel_letter(len(self._letters) - 1), style.LETTER, "right", bold=True)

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
        x, y = (x + drop, y) if upright else (x, y + drop)
        look: dict[str, Any] = {"size": size, "color": color, "weight": "bold" if bold else "normal"}
        turn: dict[str, Any] = {"rotation": 90 * upright, "rotation_mode": "anchor", "ha": align}
        self._marks.append(lambda mm: Text(x, y, line, transform=mm, **look, **turn))

    def tag(self, x: float, y: float, text: str, align: str = "center") -> None:
        """Small text on a veil of white, to be read over other marks."""
        box = tag_box(x, y, text, align)
        self.shapes([box.outline], "white", alpha=0.65)
        self.text(*box.centre, text, style.SMALL, "center")

    def tags(self, within: Box, names: Sequence[tuple[str, Any]], avoid: Matrix) -> None:
        """Name places, if there is room, on the side that hides the least of `avoid` and faces outwards."""
        taken: list[Box] = []

        def badness(box: Box) -> tuple[int, float]:
            return box.inset(*[-0.5] * 4).holds(avoid).sum(), -np.hypot(*(box.centre - avoid.mean(axis=0)))

        for name, (x, y) in names:
            text = style.shorten(name, style.SMALL, 0.42 * within.width)
            boxes = [tag_box(x + dx, y + dy, text, align) for dx, dy, align in _SIDES]
            free = [b for b in boxes if within.holds(b.outline).all() and not any(map(b.overlaps, taken))]
            if free:
                taken.append(min(free, key=badness))
                self.tag(*taken[-1].centre, text)

    def lines(self, paths: Any, color: Any = style.INK, width: float = 0.5, dashed: bool = False) -> None:
        look: dict[str, Any] = {"colors": color, "linewidths": width, "joinstyle": "round"}
        look |= {"linestyles": [(0, (3, 2))]} if dashed else {"capstyle": "projecting"}
        self._marks.append(lambda mm: LineCollection(paths, transform=mm, **look))

    def shapes(self, outlines: Any, color: Any, alpha: float = 1) -> None:
        look: dict[str, Any] = {"facecolors": color, "linewidths": 0, "alpha": alpha}
        self._marks.append(lambda mm: PolyCollection(outlines, transform=mm, **look))

    def dots(
        self,
        places: Any,
        color: Any,
        diameter: float,
        edge: Any = None,
        alpha: float = 1,
        raster: bool = False,
    ) -> None:
        look: dict[str, Any] = {"facecolors": color, "alpha": alpha, "rasterized": raster}
        look |= {"linewidths": 0} if edge is None else {"edgecolors": edge, "linewidths": diameter * 0.2}
        look |= {"offsets": np.reshape(places, (-1, 2)), "transform": IdentityTransform()}
        area = np.pi * (diameter / 2 / style.POINT) ** 2
        self._marks.append(lambda mm: CircleCollection([area], offset_transform=mm, **look))

    def image(self, box: Box, pixels: Array) -> None:
        """RGB bytes, top row first, stretched over `box`."""
        corners = Bbox.from_bounds(box.left, box.top, box.width, box.height)
        self._marks.append(
            lambda mm: BboxImage(TransformedBbox(corners, mm), data=pixels, interpolation="nearest")
        )

    def save(self, folder: Path, name: str, formats: Sequence[str] = ("png",)) -> None:
        height = self.used + _MARGIN
        with matplotlib.rc_context(style.settings()):
            figure = Figure((self.width / 25.4, height / 25.4), self.dpi)
            mm = Affine2D().translate(0, -height).scale(1 / 25.4, -1 / 25.4) + figure.dpi_scale_trans
            for mark in self._marks:
                figure.add_artist(mark(mm)).set_zorder(0)
            for ending in formats:
                figure.savefig(folder / f"{name}.{ending}", **_SAVING[ending])
