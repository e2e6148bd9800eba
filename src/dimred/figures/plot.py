"""Data coordinates on a box of a canvas, and the chart that is drawn in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.ticker import MaxNLocator

from dimred.figures.canvas import Box, Canvas
from dimred.figures.keys import Key
from dimred.numerics.arrays import Array, Matrix

_TICK_SPACING = 11.0
"""Millimetres of axis per tick, at least."""

Columns = dict[str, Array]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    label: str = ""
    log: bool = False
    marks: Sequence[tuple[float, str]] | None = None
    """Ticks with their text. Unset, round numbers are chosen."""

    def share(self, values: Any) -> Array:
        """0 at `low` and 1 at `high`."""
        warp = np.log if self.log else np.asarray
        return (warp(np.asarray(values, float)) - warp(self.low)) / (warp(self.high) - warp(self.low))

    def value(self, shares: Array) -> Array:
        """The inverse of `share`."""
        if self.log:
            return self.low * (self.high / self.low) ** shares
        return self.low + (self.high - self.low) * shares

    def ticks(self, length: float) -> Sequence[tuple[float, str]]:
        if self.marks is not None:
            return self.marks
        most = int(np.clip(length / _TICK_SPACING + 1, 3, 6))
        if self.log:
            powers = 10.0 ** np.arange(np.floor(np.log10(self.low)), np.log10(self.high))
            for steps in ([1, 2, 5], [1, 3], [1]):
                if len(values := self._within(np.outer(powers, steps).ravel())) <= most + 1:
                    break
            return [(value, _power_text(value)) for value in values[:: 1 + len(values) // 8]]
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=2 + (length > 24))
        values = np.asarray(locator.tick_values(self.low, self.high))
        step, values = values[1] - values[0], self._within(values)
        return [(value, _tick_text(value, step, np.abs(values).max())) for value in values]

    def _within(self, values: Array) -> Array:
        return values[np.abs(self.share(values) - 0.5) <= 0.5 + 1e-9]


def spanning(values: Any, label: str = "", pad: float = 0.06, least: float = 0) -> Axis:
    """A linear axis around the finite `values`, at least `least` long."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    half = max((high - low) * (0.5 + pad), least / 2, 1e-6 * abs(high)) or 1
    return Axis((low + high) / 2 - half, (low + high) / 2 + half, label)


def _power_text(value: float) -> str:
    return f"{value:,.0f}" if 1 <= value <= 1e6 else _tick_text(value, value, value)


def _tick_text(value: float, step: float, largest: float) -> str:
    decimals = max(0, -int(np.floor(np.log10(step) + 1e-9)))
    value = round(value, decimals) + 0.0
    if decimals <= 4 and largest < 1e5:
        return f"{value:.{decimals}f}".replace("-", "−")
    digits, power = f"{value:.9e}".split("e")
    return f"{float(digits):.10g}e{int(power)}".replace("-", "−") if value else "0"


@dataclass(frozen=True)
class Plot:
    canvas: Canvas
    box: Box
    x: Axis
    y: Axis

    def at(self, x: Any, y: Any) -> Matrix:
        """Places on the canvas, with (x, y) along the last axis."""
        across = self.box.left + self.box.width * self.x.share(x)
        down = self.box.bottom - self.box.height * self.y.share(y)
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def line(
        self, x: Any, y: Any, color: Any, width: float = 0.9, dashed: bool = False, name: str = ""
    ) -> None:
        self.canvas.line(self.at(x, y), color, width, dashed, name)

    def band(self, x: Array, low: Array, high: Array, color: str, alpha: float = 0.2) -> None:
        if (high > low).any():
            self.canvas.shapes([self.at(np.r_[x, x[::-1]], np.r_[low, high[::-1]])], color, alpha)

    def whiskers(self, start: Matrix, end: Matrix, color: Any) -> None:
        """Segments between places on the canvas."""
        if (start != end).any():
            self.canvas.lines(np.stack([start, end], axis=1), color, 0.6)

    def arrow(self, x: float, y: float, color: str, width: float = 0.8) -> None:
        """From the origin to (x, y)."""
        start, tip = self.at(0, 0), self.at(x, y)
        length = np.hypot(*(tip - start))
        if length > 0:
            back = (start - tip) * min(1.8 * width / length, 1)
            wing = 0.38 * np.array([back[1], -back[0]])
            self.canvas.lines([[start, tip + back]], color, width)
            self.canvas.shapes([[tip, tip + back + wing, tip + back - wing]], color)


@dataclass(frozen=True, eq=False)
class Chart:
    """One panel, ready to be drawn on a sheet or on a matplotlib Axes."""

    title: str
    x: Axis
    y: Axis
    draw: Callable[[Plot], None]
    keys: tuple[Key, ...] = ()
    caption: str = ""
    source_data: Callable[[], Columns] = dict
    frame: Literal["square", "axes", "none"] = "axes"
    """A box at equal aspect, the left and lower edge, or nothing."""
    note: str = ""
    """A small line below the title, such as a score."""
    least_height: float = 0
    """Millimetres that its rows of text need."""
