"""Type, ink and the settings that make a figure's bytes depend on nothing but its content."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags

from dimred.numerics.arrays import Array

POINT = 25.4 / 72
"""In millimetres, the unit of every length in these figures. Type and lines are sized in points."""

LETTER, TITLE, LABEL, SMALL = 8.5, 7.0, 6.5, 5.5
LINE_SPACING = 1.25
INK, MUTED, RULE, FAINT = "#1a1a1a", "#666666", "#b0b0b0", "#e6e6e6"
CONTRAST = "#d55e00"

_BUNDLED_FONT = "DejaVu Sans"
_EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "WenQuanYi Micro Hei", "Droid Sans Fallback", "Arial Unicode MS")


@cache
def settings() -> dict[Any, Any]:
    """matplotlib's defaults, whatever the user's matplotlibrc says, and ours."""
    installed = font_manager.get_font_names()
    defaults = {
        key: matplotlib.rcParamsDefault[key] for key in matplotlib.rcParamsDefault if key != "backend"
    }
    return defaults | {
        "font.family": [_BUNDLED_FONT, *(name for name in _EAST_ASIAN_FONTS if name in installed)],
        "text.parse_math": False,  # a user's $ is a dollar
        "text.hinting": "no_hinting",  # text is as wide as `text_width` says, at any resolution
        "pdf.fonttype": 42,  # editable text
        "svg.fonttype": "none",
        "svg.hashsalt": "dimred",
    }


class Glyph(NamedTuple):
    """A character of the bundled font, in ems."""

    width: float
    vertices: Array
    codes: Array
    is_plain: bool
    """Whether the font has it, and it reads from left to right without joining its neighbours."""


@cache
def glyph(character: str, bold: bool = False) -> Glyph:
    """A character from another font is taken as square, as East Asian ones are."""
    font = font_manager.get_font(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf")
    if not font.get_char_index(ord(character)):
        return Glyph(1.15, np.empty((0, 2)), np.empty(0), is_plain=False)
    font.clear()
    font.set_size(100, 72)
    width = font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536
    vertices, codes = font.get_path()
    is_plain = unicodedata.bidirectional(character) not in ("R", "AL", "AN", "NSM")
    return Glyph(width / 100, vertices / 100, codes, is_plain)


@lru_cache(4096)
def text_width(text: str, size: float) -> float:
    return sum(glyph(character).width for character in text) * size * POINT


def in_sentence(title: str) -> str:
    """A title without its capital, unless that belongs to an abbreviation."""
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def line_height(size: float) -> float:
    return LINE_SPACING * size * POINT


def shorten(text: str, size: float, room: float) -> str:
    """`text` on one line of at most `room`. Long names often differ only at their end, so the middle goes."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)  # control characters would break an SVG
    short, keep = text, min(len(text), 400)
    while keep > 1 and text_width(short, size) > room:
        keep -= 1
        short = f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
    return short


def wrap(text: str, size: float, room: float, most: int = 3) -> list[str]:
    """Up to `most` lines, broken between clauses where that suffices, else between words."""
    clauses = text.replace(", ", ",\n").replace(" (", "\n(").splitlines()
    pieces = [p for c in clauses for p in (c.split(" ") if text_width(c, size) > room else [c])]
    lines: list[str] = []
    for piece in pieces:
        if lines and (len(lines) == most or text_width(f"{lines[-1]} {piece}", size) <= room):
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return [shorten(line, size, room) for line in lines]
