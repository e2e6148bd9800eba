"""From a few points to millions, on a panel."""

from dataclasses import dataclass

import numpy as np

from dimred.figures import palette
from dimred.figures.canvas import Box, tag_size
from dimred.figures.coloring import Coloring
from dimred.figures.keys import MARKERS, NO_MARKER, Key, color_keys, shape_key
from dimred.figures.plot import Plot
from dimred.figures.tags import name_centres, name_places
from dimred.numerics.arrays import Array, Indices, Matrix

_DOT_SHARE = 0.47
"""A dot's diameter over the mean spacing of the points: larger shows classes, smaller shows density."""
_FINEST_DOT = 0.2
"""Below this many millimetres points become pixels, which take almost no time to draw."""
_FINEST_SHAPE = 0.8
"""Below this many millimetres all markers look alike."""
_FAINTEST = 0.35
"""The least strength of a lone point among crowded pixels: outliers against the contrast of density."""
_FADED = 0.22
"""The strength of the points that are not highlighted."""
_NAMED_FROM, _MOST_NAMED = 36.0, 200
"""The side of the smallest panel with room for the names of classes, and how many are tried."""
_PURITY_SAMPLE = 20_000
"""The points that tell whether a class has its place to itself."""
_NAME_SHARE = 0.2
"""The share of a panel that sample names may cover, unless the user asks for them."""


@dataclass(frozen=True, eq=False)
class Look:
    """How each sample is drawn."""

    coloring: Coloring
    shapes: Coloring | None = None
    """Classes that set the marker."""
    highlighted: Array | None = None
    """A mask of the samples that are drawn on top, while the others fade."""
    names: Array | None = None
    """The text beside each sample, or "" for none."""
    always_named: bool = False
    """Whether names are drawn even where they crowd the panel."""
    named_classes: bool | None = None
    """Whether classes are named in place. Unset, only where they are too many to tell by colour."""
    lowest_on_top: bool = False
    """For scores of each point, where the few low values are what matters."""

    @property
    def keys(self) -> tuple[Key, ...]:
        return color_keys(self.coloring) + ((shape_key(self.shapes),) if self.shapes else ())


def draw_points(plot: Plot, places: Matrix, look: Look) -> None:
    """In shuffled order, those without a value lowest. More points are smaller."""
    coloring, order = look.coloring, palette.drawing_order(len(places))
    diameter = _diameter(plot.box, len(order))
    if diameter >= _FINEST_DOT:  # a pixel would show only the most extreme of its many points
        if look.lowest_on_top:
            order = order[np.argsort(-coloring.values[order], kind="stable")]
        elif coloring.scale and coloring.scale.counts:
            order = order[np.argsort(coloring.values[order] > 0, kind="stable")]
    order = order[np.argsort(~coloring.missing[order], kind="stable")]
    if look.highlighted is None:
        _layer(plot, places, order, look, diameter)
    else:
        on_top = look.highlighted[order]
        _layer(plot, places, order[~on_top], look, diameter, _FADED)
        larger = max(1.2 * diameter, _diameter(plot.box, on_top.sum()) / 2, _FINEST_DOT)
        _layer(plot, places, order[on_top], look, larger)
    is_asked, are_many = look.named_classes, len(coloring.names) > len(palette.DISTINCT)
    if look.names is not None:
        _name_samples(plot, places, look.names, look.always_named)
    elif is_asked or (is_asked is None and are_many and plot.box.width >= _NAMED_FROM):
        _name_classes(plot, places, coloring, bool(is_asked))


def _diameter(box: Box, count: int) -> float:
    return min(_DOT_SHARE * box.width / np.sqrt(max(count, 1)), 0.7 + box.width / 70, 1.8)


def _layer(
    plot: Plot, places: Matrix, rows: Indices, look: Look, diameter: float, strength: float = 1
) -> None:
    if not len(rows):
        return
    if diameter < _FINEST_DOT and not look.shapes:
        _pixels(plot, places[rows], rows, look.coloring, strength)
        return
    markers = ["o"]
    if look.shapes:
        markers = np.array([*MARKERS, NO_MARKER])[look.shapes.values[rows]].tolist()
        diameter = max(diameter, _FINEST_SHAPE)
    colors = 1 - strength * (1 - look.coloring.rgba(rows))
    edge = "white" if diameter > 1 or look.shapes else None
    plot.canvas.dots(places[rows], colors, diameter, edge, 0.9, markers, raster=True)


def _pixels(plot: Plot, places: Matrix, rows: Indices, coloring: Coloring, strongest: float) -> None:
    """Each pixel has the colour of the last point on it, the stronger the more points it holds.

    The image is opaque, since PDF viewers darken a transparent one when they shrink it.
    """
    box, dot = plot.box, 25.4 / plot.canvas.dpi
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
    strength = strongest * np.interp(np.log(counts[filled]), [0, np.log(crowded)], [lone, 1])
    image = np.full((width * height, 3), 255, np.uint8)
    image[filled] = np.rint(255 * (1 - strength[:, None] * (1 - coloring.rgba(rows[last[filled]])[:, :3])))
    dense = filled[counts[filled] >= 2 * crowded]  # a tight cluster must not shrink to an invisible speck
    for across, down in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        beside = (dense // width + down).clip(0, height - 1) * width + (dense % width + across).clip(
            0, width - 1
        )
        image[beside[counts[beside] == 0]] = image[dense[counts[beside] == 0]]
    plot.canvas.image(Box(box.left, box.top, width * size, height * size), image.reshape(height, width, 3))


def _name_samples(plot: Plot, places: Matrix, names: Array, always: bool) -> None:
    named = names != ""
    area = sum(np.prod(tag_size(name)) for name in names[named])
    if always or area <= _NAME_SHARE * plot.box.width**2:
        name_places(plot, names[named].tolist(), places[named])


def _name_classes(plot: Plot, places: Matrix, coloring: Coloring, always: bool) -> None:
    """Largest first. Unless `always`, only the compact ones that have their place to themselves."""
    sizes = np.bincount(coloring.values + 1)[1:]
    names, centres, sample = [], [], palette.drawing_order(len(places))[:_PURITY_SAMPLE]
    for code in np.argsort(-sizes, kind="stable")[: min(_MOST_NAMED, np.count_nonzero(sizes))]:
        members = places[coloring.values == code]
        distances = np.hypot(*(members - np.median(members, axis=0)).T)
        (x, y), radius = members[distances.argmin()], np.median(distances)
        near = coloring.values[sample[np.hypot(*(places[sample] - (x, y)).T) <= radius]]
        if always or (radius < 0.08 * plot.box.width and 2 * np.sum(near == code) >= len(near)):
            lift = 0 if radius > 2 else 1.5 * radius + 1.3  # so that the name does not hide a small class
            names.append(coloring.names[code])
            centres.append((x, y - lift))
    name_centres(plot, names, np.array(centres))
