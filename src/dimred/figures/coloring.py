"""The rules by which a column colours the points, alike in the figures, the report and the explorer."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import numpy as np

from dimred.common.text import natural_order
from dimred.figures import palette
from dimred.metrics.catalogue import POINT_SCORES
from dimred.numerics.arrays import Array, Matrix, Vector
from dimred.preprocessing.dataset import Prepared, to_codes

_DOUBTFUL = 0.9
"""The scale of a point score reaches down to here at least, so that a faithful map stays bright."""
_OUTLYING = 0.005
"""The share of values at each end that a colour scale leaves out, so that a few do not flatten the rest."""
_MOST_NUMBERED = 60
"""Whole numbers counted from 0 or 1 are classes up to this many. More are probably a quantity."""
_CLASS_NAME = re.compile(r"cluster|leiden|louvain|class|group|type|batch|donor|plate|label|_res\.", re.I)
_QUANTITY_NAME = re.compile(
    r"(?<![a-z])(age|count|day|dose|hour|month|n|score|size|time|week|year)s?(?![a-z])", re.I
)
_DAY_FORMATS = ("%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%Y", "%Y-%m")
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Scale:
    """The values at the two ends of the colour map."""

    low: float
    high: float
    dates: bool = False
    """Whether the values are days since 1 January 1970."""
    counts: bool = False
    """Whether they are log counts of a feature, which is absent at 0."""

    def share(self, values: Array | float) -> Array:
        """0 at `low` and 1 at `high`."""
        return (np.asarray(values, float) - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Coloring:
    """Two colourings are equal when one key explains both."""

    title: str
    values: Array = field(compare=False)
    """Per sample, a number for `scale` or an index into `names`. NaN and -1 are missing."""
    names: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    scale: Scale | None = None

    @property
    def missing(self) -> Array:
        return np.isnan(self.values) if self.scale else self.values < 0

    @property
    def cells(self) -> Array:
        """Per sample, what a table shows: the class, the number or the date."""
        if self.scale is None:
            return np.array([*self.names, ""], object)[self.values]
        if self.scale.dates:
            return np.array([date_text(day) if day == day else "" for day in self.values.tolist()], object)
        return self.values

    def rgba(self, rows: Array) -> Matrix:
        from matplotlib.colors import to_rgba_array

        if self.scale is None:
            return to_rgba_array([*self.colors, palette.MISSING])[self.values[rows]]
        return palette.colormap(self.scale.counts)(self.scale.share(self.values[rows]))


def plain(n: int, color: str = palette.DISTINCT[0]) -> Coloring:
    return Coloring("", np.zeros(n, int), colors=(color,))


def by_label(data: Prepared) -> Coloring:
    return plain(len(data.ids)) if data.label is None else by_metadata(data, data.label)


def by_metadata(data: Prepared, name: str) -> Coloring:
    """Classes for text and for numbers that only name a group; a scale for quantities and for many dates."""
    column = data.metadata[name]
    if (classes := replace(data, label=name).classes) is None:
        if name == data.label or not _numbers_groups(name, column):
            return by_numbers(name, column)
        numbers, codes = np.unique(column, return_inverse=True)
        names = [f"{number:.0f}" for number in numbers[np.isfinite(numbers)]]
        return by_codes(name, np.where(np.isfinite(column), codes, -1), names)
    if len(classes.names) > len(palette.DISTINCT) and (days := _days(classes.names)) is not None:
        return by_numbers(name, np.append(days, np.nan)[classes.codes], dates=True)
    return by_codes(name, classes.codes, classes.names)


def by_codes(title: str, codes: Array, names: Sequence[str]) -> Coloring:
    return Coloring(title, codes, tuple(names), tuple(palette.class_colors(len(names))))


def by_groups(groups: Array) -> Coloring:
    """The supported groups of a map, numbered from 0."""
    names = tuple(map(str, range(groups.max() + 1)))
    return Coloring("Supported group", groups, names, tuple(palette.group_colors(len(names))))


def by_numbers(title: str, values: Vector, dates: bool = False, counts: bool = False) -> Coloring:
    known = np.sort(values[np.isfinite(values)])
    if not known.size:
        return Coloring(title, np.full(len(values), -1))
    outlying = int(_OUTLYING * len(known))
    low, high = known[outlying], known[-1 - outlying]
    if low == high:
        low, high = known[0], known[-1]
    margin = 0 if low < high else abs(float(high)) / 10 or 1
    return Coloring(
        title, values, scale=Scale(float(low) - margin * (not counts), float(high) + margin, dates, counts)
    )


def by_point_score(name: str, values: Vector) -> Coloring:
    """For one of `POINT_SCORES`, whose best value is 1."""
    found = by_numbers(POINT_SCORES[name].title, values)
    return replace(found, scale=Scale(min(found.scale.low, _DOUBTFUL), 1)) if found.scale else found


def by_columns(title: str, columns: Sequence[Array]) -> list[Coloring]:
    """A colouring per column, all under one key: classes if they are text, and else a scale."""
    if columns[0].dtype != object:
        return under_one_key([by_numbers(title, column) for column in columns])
    names = sorted(set().union(*columns) - {""}, key=natural_order)
    code_of = {name: code for code, name in enumerate(names)} | {"": -1}
    return [by_codes(title, to_codes(column.tolist(), code_of), names) for column in columns]


def under_one_key(colorings: Sequence[Coloring]) -> list[Coloring]:
    """Colourings that all have scales, or all have classes, with the same colour for the same value."""
    if len(set(colorings)) == 1:
        return list(colorings)
    if scales := [each.scale for each in colorings if each.scale]:
        widest = replace(scales[0], low=min(s.low for s in scales), high=max(s.high for s in scales))
        return [replace(each, scale=widest) if each.scale else each for each in colorings]
    return by_columns(colorings[0].title, [each.cells for each in colorings])


def with_palette(coloring: Coloring, own: Mapping[str, str]) -> Coloring:
    """With the user's colours for the classes that `own` names."""
    if not coloring.names:
        return coloring
    return replace(coloring, colors=tuple(map(own.get, coloring.names, coloring.colors)))


def date_text(days: float) -> str:
    """In ISO form, with the time of day unless it is midnight."""
    return (_EPOCH + timedelta(seconds=round(days * 86400))).isoformat(" ").removesuffix(" 00:00:00")


def _numbers_groups(name: str, column: Vector) -> bool:
    """Whether numbers only name groups, as batch and cluster numbers do. They are whole, and repeat."""
    known = column[np.isfinite(column)]
    numbers = np.unique(known)
    if not 0 < len(numbers) <= len(known) / 2 or (numbers % 1).any():
        return False
    if len(numbers) <= len(palette.DISTINCT):
        return True
    if _QUANTITY_NAME.search(name):
        return False
    counted = numbers[0] in (-1, 0, 1) and numbers[-1] - numbers[0] < 1.1 * len(numbers)
    return bool(_CLASS_NAME.search(name) or (counted and len(numbers) <= _MOST_NUMBERED))


def _days(texts: Sequence[str]) -> Vector | None:
    """The texts as days since 1970, if they are dates that can be read in only one way."""

    def reader(form: str) -> Callable[[str], datetime]:
        return lambda text: datetime.strptime(text, form)

    readings = []
    for read in (datetime.fromisoformat, *map(reader, _DAY_FORMATS)):
        with suppress(ValueError):
            readings.append([(read(text).replace(tzinfo=None) - _EPOCH) / timedelta(1) for text in texts])
    return np.array(readings[0]) if len(readings) == 1 else None
