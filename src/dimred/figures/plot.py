"""Data coordinates on a box of the sheet: scales, ticks, axes and panel titles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from dimred.figures import style
from dimred.figures.sheet import Box, Sheet
from dimred.numerics.arrays import Array, Matrix

_TICK = 0.8
_TICK_SPACING = 11.0
"""Millimetres of axis per tick, at least. Text is what makes drawing slow, so ticks are few."""

AXIS_LEFT, AXIS_BELOW = 12.5, 8.5
"""The room that ticks and an axis label take."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool = False
    marks: Sequence[tuple[float, str]] | None = None
    """Ticks with their text. Unset, round numbers are chosen."""

    def share(self, values: Any) -> Array:
        """0 at `low` and 1 at `high`."""
        warp = np.log if self.log else np.asarray
        return (warp(np.asarray(values, float)) - warp(self.low)) / (warp(self.high) - warp(self.low))

    def ticks(self, length: float) -> Sequence[tuple[float, str]]:
        if self.marks is not None:
            return self.marks
        locator = MaxNLocator(
            int(np.clip(length / _TICK_SPACING + 1, 3, 6)), steps=[1, 2, 5, 10], min_n_ticks=2 + (length > 27)
        )
        values = np.asarray(locator.tick_values(self.low, self.high))
        step = values[1] - values[0]
        values = values[np.abs(self.share(values) - 0.5) <= 0.5 + 1e-9]
        return [(value, _tick_text(value, step, np.abs(values).max())) for value in values]

    def tick_width(self, length: float) -> float:
        """The room that the ticks take beside an upright axis."""
        return max(
            (style.text_width(text, style.SMALL) + _TICK + 0.6 for _, text in self.ticks(length)), default=0
        )


def spanning(values: Any, pad: float = 0.06, least: float = 0) -> Scale:
    """A linear scale around the finite `values`, at least `least` long."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    half = max((high - low) * (0.5 + pad), least / 2, 1e-6 * abs(high)) or 1
    return Scale((low + high) / 2 - half, (low + high) / 2 + half)


def for_scores(means: Array, sds: Array) -> Scale:
    """At least 0.01 long, lest rounding look like an effect, and not far above the best score, 1."""
    low, high = np.min(means - sds), np.max(means + sds)
    high = max(high, min(1, (low + high + 0.01) / 2))
    return spanning([min(low, high - 0.01), high], pad=0.12)


def _tick_text(value: float, step: float, largest: float) -> str:
    decimals = max(0, -int(np.floor(np.log10(step) + 1e-9)))
    value = round(value, decimals) + 0.0
    if decimals <= 4 and largest < 1e5:
        return f"{value:.{decimals}f}".replace("-", "−")
    digits, power = f"{value:.9e}".split("e")
    return f"{float(digits):.10g}e{int(power)}".replace("-", "−") if value else "0"


@dataclass(frozen=True)
class Plot:
    sheet: Sheet
    box: Box
    x: Scale
    y: Scale

    def at(self, x: Any, y: Any) -> Matrix:
        """Places on the sheet, with (x, y) along the last axis."""
        across = self.box.left + self.box.width * self.x.share(x)
        down = self.box.bottom - self.box.height * self.y.share(y)
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def line(self, x: Any, y: Any, color: Any, width: float = 0.9, dashed: bool = False) -> None:
        self.sheet.lines([self.at(x, y)], color, width, dashed)

    def whiskers(self, x: Any, y: Any, dx: Any, dy: Any, color: Any) -> None:
        """A segment from (x - dx, y - dy) to (x + dx, y + dy) for each point."""
        x, y = np.asarray(x), np.asarray(y)
        self.sheet.lines(np.stack([self.at(x - dx, y - dy), self.at(x + dx, y + dy)], axis=1), color, 0.6)

    def arrow(self, x: float, y: float, color: str, width: float = 0.8) -> None:
        """From the origin to (x, y)."""
        start, tip = self.at(0, 0), self.at(x, y)
        length = np.hypot(*(tip - start))
        if length > 0:
            back = (start - tip) * min(1.8 * width / length, 1)
            wing = 0.38 * np.array([back[1], -back[0]])
            self.sheet.lines([[start, tip + back]], color, width)
            self.sheet.shapes([[tip, tip + back + wing, tip + back - wing]], color)

    def axes(self, x_label: str, y_label: str) -> None:
        """The left and lower edge, with ticks and labels."""
        self.sheet.lines([self.box.outline[2:]], style.MUTED)
        self.x_axis(x_label)
        self.y_axis(y_label)

    def x_axis(self, label: str) -> None:
        sheet, box, edge = self.sheet, self.box, -np.inf
        ticks = [(self.at(value, self.y.low)[0], text) for value, text in self.x.ticks(box.width)]
        sheet.lines([[(x, box.bottom), (x, box.bottom + _TICK)] for x, _ in ticks], style.MUTED)
        for x, text in ticks:
            half = style.text_width(text, style.SMALL) / 2
            if x - half > edge and x + half < sheet.width:
                sheet.text(x, box.bottom + _TICK + 1.5, text, style.SMALL, "center", style.MUTED)
                edge = x + half + 0.8
        below = 5.2 if ticks else 2.2
        sheet.text(box.centre[0], box.bottom + below, label, align="center", room=box.width + 4)

    def y_axis(self, label: str, beside: float = 0) -> None:
        """The label clears the ticks, and is at least `beside` from the axis."""
        sheet, box = self.sheet, self.box
        ticks = [(self.at(self.x.low, value)[1], text) for value, text in self.y.ticks(box.height)]
        sheet.lines([[(box.left - _TICK, y), (box.left, y)] for y, _ in ticks], style.MUTED)
        for y, text in ticks:
            sheet.text(box.left - _TICK - 0.4, y, text, style.SMALL, "right", style.MUTED)
        x = max(box.left - max(beside, 2.2 + self.y.tick_width(box.height)), 1.2)
        sheet.text(x, box.centre[1], label, align="center", room=box.height + 4, upright=True)


def title_height(lines: int) -> float:
    return lines * style.line_height(style.TITLE) + 1.4


def heading(sheet: Sheet, left: float, top: float, lines: Sequence[str]) -> None:
    """A panel's title from `left`, with its letter before it."""
    step = style.line_height(style.TITLE)
    sheet.letter(left - 1.6, top + step / 2 - 0.2)
    for number, line in enumerate(lines):
        sheet.text(left, top + (number + 0.5) * step, line, style.TITLE)


def chart_row(
    sheet: Sheet,
    titles: Sequence[str],
    height: float,
    shares: Sequence[float],
    widest: float = np.inf,
    left: float = AXIS_LEFT,
) -> list[Box]:
    """A centred row of lettered panels, and the boxes inside their axes. Spare `shares` stay empty."""
    spare = max(0, sheet.room - widest * len(shares)) / 2
    cells = sheet.row(0).inset(left=spare, right=spare).split(shares)[: len(titles)]
    lines = [
        style.wrap(title, style.TITLE, cell.width - left) for title, cell in zip(titles, cells, strict=True)
    ]
    above = title_height(max(map(len, lines))) + 0.6
    sheet.row(above + height + AXIS_BELOW)
    for cell, title in zip(cells, lines, strict=True):
        heading(sheet, cell.left + left, cell.top, title)
    return [Box(cell.left + left, cell.top + above, cell.width - left - 3, height) for cell in cells]
