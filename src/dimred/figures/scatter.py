"""From a few points to millions, on a box of the sheet."""

import numpy as np

from dimred.figures import palette, style
from dimred.figures.coloring import Coloring
from dimred.figures.sheet import Box, Sheet, tag_box
from dimred.numerics.arrays import Indices, Matrix

_DOT_SHARE = 0.47
"""A dot's diameter over the mean spacing of the points: larger shows classes, smaller shows density."""
_FINEST_DOT = 0.2
"""Below this many millimetres points become pixels, which take almost no time to draw."""
_FAINTEST = 0.35
"""The least strength of a lone point among crowded pixels: outliers against the contrast of density."""
_NAMED_FROM, _MOST_NAMED = 38.0, 200
"""The side of the smallest panel with room for the names of classes, and how many are tried."""


def scatter(sheet: Sheet, box: Box, places: Matrix, coloring: Coloring) -> None:
    """A raster of the points in shuffled order, those without a value lowest. More points are smaller."""
    order = palette.drawing_order(len(places))
    order = order[np.argsort(~coloring.missing[order], kind="stable")]
    diameter = min(_DOT_SHARE * box.width / np.sqrt(len(places)), 0.7 + box.width / 70, 1.8)
    if diameter < _FINEST_DOT:
        _pixels(sheet, box, places[order], order, coloring)
    else:
        edge = "white" if diameter > 1 else None
        sheet.dots(places[order], coloring.rgba(order), diameter, edge, alpha=0.9, raster=True)
    if len(coloring.names) > len(palette.DISTINCT) and box.width >= _NAMED_FROM:
        _name_classes(sheet, box, places, coloring)


def _pixels(sheet: Sheet, box: Box, places: Matrix, rows: Indices, coloring: Coloring) -> None:
    """Each pixel has the colour of the last point on it, the stronger the more points it holds.

    The image is opaque, since PDF viewers darken a transparent one when they shrink it.
    """
    dot = 25.4 / sheet.dpi
    size = dot * max(1, round(_FINEST_DOT / dot))
    width, height = int(box.width / size), int(box.height / size)
    x, y = ((places - (box.left, box.top)) / size).astype(int).T
    pixel = y.clip(0, height - 1) * width + x.clip(0, width - 1)
    last = np.zeros(width * height, int)
    np.maximum.at(last, pixel, np.arange(len(pixel)))
    counts = np.bincount(pixel, minlength=width * height)
    filled = np.flatnonzero(counts)
    crowded = max(3, np.quantile(counts[filled], 0.9))
    lone = max(_FAINTEST, 1.3 / np.sqrt(crowded))
    strength = np.interp(np.log(counts[filled]), [0, np.log(crowded)], [lone, 1])
    image = np.full((width * height, 3), 255, np.uint8)
    image[filled] = np.rint(255 * (1 - strength[:, None] * (1 - coloring.rgba(rows[last[filled]])[:, :3])))
    sheet.image(Box(box.left, box.top, width * size, height * size), image.reshape(height, width, 3))


def _name_classes(sheet: Sheet, box: Box, places: Matrix, coloring: Coloring) -> None:
    """Where colours are too many to tell apart, name the compact classes at their medians, largest first."""
    sizes = np.bincount(coloring.values + 1)[1:]
    taken: list[Box] = []
    for code in np.argsort(-sizes, kind="stable")[: min(_MOST_NAMED, np.count_nonzero(sizes))]:
        members = places[coloring.values == code]
        x, y = np.median(members, axis=0)
        name = style.shorten(coloring.names[code], style.SMALL, box.width / 4)
        radius = np.median(np.hypot(*(members - (x, y)).T))
        lift = 0 if radius > 2 else 1.5 * radius + 1.3  # lest the name hide a small class
        tag = tag_box(x, y - lift, name)
        if radius < 0.08 * box.width and box.holds(tag.outline).all() and not any(map(tag.overlaps, taken)):
            taken.append(tag)
            sheet.tag(*tag.centre, name)
