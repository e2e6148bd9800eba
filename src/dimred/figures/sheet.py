"""A figure as a sheet of paper, of fixed geometry.

It holds matplotlib's artists without Axes, which take several times longer to build and draw than
everything on them.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from dimred.figures import style
from dimred.figures.canvas import Box, Canvas, Label, Mark
from dimred.figures.raster import LabelArtist, save_png

WIDTH = 180.0
"""A journal's full width."""
PRINT_DPI, PRINT_FORMATS = 300, ("pdf", "svg", "png")
_SCREEN_DPI = 160
"""It keeps the report light."""
_MARGIN = 1.5
_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None, "Creator": None}}


def panel_letter(number: int) -> str:
    """a to z, then aa."""
    first, last = divmod(number, 26)
    return (panel_letter(first - 1) if first else "") + chr(ord("a") + last)


def lettered(captions: Sequence[str]) -> str:
    """The captions of a figure's panels as one."""
    if len(captions) == 1:
        return captions[0]
    return " ".join(f"({panel_letter(number)}) {caption}" for number, caption in enumerate(captions))


class Sheet(Canvas):
    """Of a set width, and as tall as the rows taken from it."""

    def __init__(self, width: float = WIDTH, dpi: int = _SCREEN_DPI) -> None:
        self.width, self.dpi = width, dpi
        self.used = _MARGIN
        self._letters: list[tuple[float, float]] = []
        self._marks: list[Mark] = []

    def add(self, mark: Mark) -> None:
        self._marks.append(mark)

    def write(self, label: Label) -> None:
        self.add(partial(LabelArtist, label))

    @property
    def room(self) -> float:
        """The width between the margins."""
        return self.width - 2 * _MARGIN

    def row(self, height: float) -> Box:
        self.used += height
        return Box(_MARGIN, self.used - height, self.room, height)

    def heading(self, left: float, top: float, lines: Sequence[str]) -> None:
        """A panel's title from `left`, with its letter before it."""
        step = style.line_height(style.TITLE)
        self._letters.append((left - 1.6, top + step / 2 - 0.2))
        for number, line in enumerate(lines):
            self.text(left, top + (number + 0.5) * step, line, style.TITLE)

    def save(self, folder: Path, name: str, formats: Sequence[str] = ("png",)) -> None:
        height = self.used + _MARGIN
        letters, self._letters = self._letters, []
        for number, (x, y) in enumerate(letters if len(letters) > 1 else ()):
            self.text(x, y, panel_letter(number), style.LETTER, "right", bold=True)
        with matplotlib.rc_context(style.settings()):
            figure = Figure((self.width / 25.4, height / 25.4), self.dpi)
            mm = Affine2D().translate(0, -height).scale(1 / 25.4, -1 / 25.4) + figure.dpi_scale_trans
            for mark in self._marks:
                figure.add_artist(mark(mm)).set_zorder(0)
            for ending in formats:
                if ending == "png":
                    save_png(figure, folder / f"{name}.png")
                else:
                    figure.savefig(folder / f"{name}.{ending}", metadata=_METADATA[ending])
