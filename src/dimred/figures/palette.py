"""Colours and drawing order, shared by the figures, the report and the explorer."""

import colorsys
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from dimred.numerics.arrays import Indices

if TYPE_CHECKING:
    from matplotlib.colors import Colormap

DISTINCT = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),  # of Okabe and Ito
    *("#332288", "#9646f5", "#882255", "#222222"),
)
"""Colours that stay apart under the common kinds of colour blindness."""

_GROUPS = ("#cc6677", "#44aa99", "#999933", "#aa4499", "#88ccee", "#117733", "#ddcc77", "#6b4a2b", "#5a5a8f")
"""Mostly Paul Tol's muted colours."""

MISSING = "#c8c8c8"
"""For a sample without a class or value."""

_FROM_ZERO = ("#d0d0d0", "#f59b56", "#d7301f", "#67000d")
"""For counts, most of which are 0 and should recede. The pages have the same in assets/map/theme.js."""

_SEED = tuple(b"dimred")
"""No small number, or the shuffle could follow data that was generated from the same seed."""
_GOLDEN = (5**0.5 - 1) / 2
_LIGHTNESS = (0.58, 0.3, 0.68, 0.44)


def class_colors(count: int) -> list[str]:
    """A colour per class, as `#rrggbb`. That of class i does not depend on `count`."""
    return [DISTINCT[i] if i < len(DISTINCT) else _further_color(i) for i in range(count)]


def group_colors(count: int) -> list[str]:
    """For the groups that dimred finds. The classes' colours would suggest a match."""
    return [_GROUPS[i] if i < len(_GROUPS) else _further_color(i) for i in range(count)]


def _further_color(i: int) -> str:
    """Hues a golden angle apart never repeat, and successive classes also differ in lightness."""
    rgb = colorsys.hls_to_rgb(i * _GOLDEN % 1, _LIGHTNESS[i % len(_LIGHTNESS)], 0.62)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in rgb)


@cache
def colormap(counts: bool = False) -> "Colormap":
    """From grey to red for `counts`. Else viridis without its palest end, which fades into the paper."""
    from matplotlib import colormaps, colors

    if counts:
        return colors.LinearSegmentedColormap.from_list("counts", _FROM_ZERO)
    return colors.ListedColormap(colormaps["viridis"](np.arange(240))).with_extremes(bad=MISSING)


def drawing_order(n: int) -> Indices:
    """A fixed shuffle of the rows, so that no class covers another. Any prefix is a fair sample."""
    return np.random.default_rng(_SEED).permutation(n)
