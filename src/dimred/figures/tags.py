"""Names beside points, placed where they hide the least."""

from collections.abc import Sequence

import numpy as np

from dimred.figures import style
from dimred.figures.canvas import tag_size
from dimred.figures.plot import Plot
from dimred.numerics.arrays import Matrix

_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])
_DISTANCES = np.array([1.1, 3, 5, 7.5, 10, 13, 17])
"""From a point to the edge of its name. Beyond the first, a line joins them."""
_HIDING = 6.0
"""How many millimetres further a name goes so as not to hide a point. Half as far, not to touch one."""


def name_places(
    plot: Plot,
    names: Sequence[str],
    places: Matrix,
    avoid: Matrix | None = None,
    origin: Matrix | None = None,
) -> None:
    """Each name beside its place, inside the panel and clear of the others.

    `avoid` is best left visible. The tips of arrows from an `origin` are named on their far side.
    """
    box, avoid = plot.box, places if avoid is None else avoid
    sides, distances = np.tile(_SIDES, (len(_DISTANCES), 1)), _DISTANCES.repeat(len(_SIDES))
    steps = sides / np.hypot(*sides.T)[:, None] * distances[:, None]
    centres, halves = np.empty((0, 2)), np.empty((0, 2))
    leaders, tags = [], []
    for name, place in zip(names, places, strict=True):
        text = style.shorten(name, style.SMALL, 0.55 * box.width)
        half = np.array(tag_size(text)) / 2
        options = place + steps + sides * half
        inside = box.holds(options - half) & box.holds(options + half)
        clear = (np.abs(options[:, None] - centres) >= halves + half).any(axis=2).all(axis=1)
        hidden = (np.abs(options[:, None] - avoid) < half + 0.7).all(axis=2).sum(axis=1)
        is_other = (places != place).any(axis=1)
        mistakable = (np.abs(options[:, None] - places[is_other]) < half + 1.6).all(axis=2).any(axis=1)
        middles = place + steps * np.array([0.3, 0.6, 0.9])[:, None, None]
        crossing = (np.abs(middles[:, :, None] - centres) < halves).all(axis=3).any(axis=(0, 2))
        outwards = np.hypot(*(options - avoid.mean(axis=0)).T) / box.width
        costs = np.where(
            inside & clear,
            distances + _HIDING * (np.sqrt(hidden) + mistakable / 2 + 2 * crossing) - outwards,
            np.inf,
        )
        if origin is not None:
            away = (place - origin) / (np.hypot(*(place - origin)) or 1)
            costs += _HIDING * np.maximum(0, -(options - place) @ away) + distances
        if np.isfinite(costs[best := costs.argmin()]):
            centres, halves = np.r_[centres, [options[best]]], np.r_[halves, [half]]
            tags.append(text)
            if distances[best] > _DISTANCES[0]:
                leaders.append([place, place + steps[best]])
    plot.canvas.lines(leaders, style.MUTED, 0.3)
    for (x, y), text in zip(centres, tags, strict=True):
        plot.canvas.tag(x, y, text)


def name_centres(plot: Plot, names: Sequence[str], places: Matrix) -> None:
    """Each name on its place, unless it would leave the panel or cover an earlier one."""
    centres, halves = np.empty((0, 2)), np.empty((0, 2))
    for name, place in zip(names, places, strict=True):
        text = style.shorten(name, style.SMALL, plot.box.width / 4)
        half = np.array(tag_size(text)) / 2
        inside = plot.box.holds([place - half, place + half]).all()
        if inside and (np.abs(place - centres) >= halves + half).any(axis=1).all():
            centres, halves = np.r_[centres, [place]], np.r_[halves, [half]]
            plot.canvas.tag(place[0], place[1], text)
