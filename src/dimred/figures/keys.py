"""What explains a panel's colours and shapes. Panels with equal keys share one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dimred.figures import palette, style
from dimred.figures.coloring import Coloring, Scale, date_text

MARKERS = "o^sDvP*<"
"""For the classes of a second column."""
NO_MARKER = "X"
"""For a sample that has no class in that column."""
SOLID, DASHED = "-", "--"
_MOST_LISTED = 120


class Entry(NamedTuple):
    name: str
    color: str
    marker: str = "o"
    """One of matplotlib's markers, `SOLID` or `DASHED`. Empty for text alone."""


@dataclass(frozen=True)
class Legend:
    entries: tuple[Entry, ...]
    title: str = ""


@dataclass(frozen=True)
class ColorBar:
    title: str
    scale: Scale

    @property
    def marks(self) -> list[tuple[float, str]] | None:
        """The first and the last date. Numbers get ordinary ticks."""
        low, high = self.scale.low, self.scale.high
        length = len("1970-01-01") if high - low > 3 else None
        return [(end, date_text(end)[:length]) for end in (low, high)] if self.scale.dates else None


Key = Legend | ColorBar


def color_keys(coloring: Coloring) -> tuple[Key, ...]:
    has_missing = coloring.missing.any()
    if coloring.scale:
        return (ColorBar(coloring.title + " (grey: no value)" * bool(has_missing), coloring.scale),)
    entries = list(map(Entry, coloring.names, coloring.colors))
    if len(entries) > _MOST_LISTED:
        entries[_MOST_LISTED - 1 :] = [Entry(f"{len(entries) - _MOST_LISTED + 1:,} more", style.INK, "")]
    if has_missing:
        entries.append(Entry("missing", palette.MISSING))
    return (Legend(tuple(entries), coloring.title),) if entries else ()


def shape_key(classes: Coloring) -> Legend:
    entries = [Entry(name, style.MUTED, marker) for name, marker in zip(classes.names, MARKERS, strict=False)]
    if classes.missing.any():
        entries.append(Entry("missing", style.MUTED, NO_MARKER))
    return Legend(tuple(entries), classes.title)


class LineColors:
    """Colours for named lines, in the order of first use, so that a name has one colour in a whole figure."""

    def __init__(self, first: Iterable[str] = (), own: Mapping[str, str] | None = None) -> None:
        self._numbers = {name: number for number, name in enumerate(dict.fromkeys(first))}
        self._own = own or {}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def __getitem__(self, name: str) -> str:
        number = self._numbers.setdefault(name, len(self._numbers))
        return self._own.get(name) or palette.class_colors(number + 1)[number]
