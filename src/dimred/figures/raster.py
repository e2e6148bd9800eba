"""PNG files, quickly. Laying out text and filtering rows would take two thirds of a figure's time."""

import struct
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib import path as paths
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Transform

from dimred.figures import style
from dimred.figures.canvas import Label

_COMPRESSION = 3
"""Higher levels take half as long again, for files that are 2% smaller."""


class LabelArtist(Artist):
    """A label: as the outlines of its letters in a PNG, and as text in every other format."""

    def __init__(self, label: Label, to_screen: Transform) -> None:
        super().__init__()
        self.label, self.to_screen = label, to_screen

    def draw(self, renderer: RendererBase) -> None:
        label = self.label
        if not isinstance(renderer, RendererAgg) or (found := _outline(label.text, label.bold)) is None:
            text = label.as_text(self.to_screen)
            text.set_figure(self.figure)
            text.draw(renderer)
            return
        outline, width = found
        shift = width * {"left": 0, "center": 0.5, "right": 1}[label.align]
        x, y = self.to_screen.transform((label.x, label.y))
        place = Affine2D().translate(-shift, 0).scale(label.size * renderer.dpi / 72)
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        renderer.draw_path(
            pen, outline, place.rotate_deg(90 * label.upright).translate(x, y), to_rgba(label.color)
        )


@cache
def _outline(text: str, bold: bool) -> tuple[paths.Path, float] | None:
    """The letters side by side and their width, in ems. None if they need another font or joining."""
    glyphs = [style.glyph(character, bold) for character in text]
    if not all(glyph.is_plain for glyph in glyphs):
        return None
    starts = np.cumsum([0, *(glyph.width for glyph in glyphs)])
    vertices = [glyph.vertices + np.array([start, 0]) for glyph, start in zip(glyphs, starts, strict=False)]
    return paths.Path(np.concatenate(vertices), np.concatenate([glyph.codes for glyph in glyphs])), starts[-1]


def save_png(figure: Figure, path: Path) -> None:
    """Pillow tries several filters on every row, but flat colours compress better without any."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # the first byte of a row names its filter
    for channel in range(3):
        rows[:, 1 + channel :: 3] = pixels[..., channel]
    per_metre = round(figure.dpi / 0.0254)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT" + zlib.compress(rows.data, _COMPRESSION),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
