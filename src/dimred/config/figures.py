"""The config's `figures:` section: a figure for the user's own paper, panel by panel."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, Literal

from dimred.common.errors import UserError
from dimred.common.parameters import REQUIRED, parameter
from dimred.config.panels import Panel, read_panel

Format = Literal["pdf", "svg", "png"]

MAX_PANELS = 100
MAX_MEGAPIXELS = 50
NARROWEST_PANEL, USUAL_MAP, USUAL_PLOT = 25, 42, 56
"""Millimetres. Below the first, a panel is all title and axis labels."""


@dataclass(frozen=True)
class FigureSpec:
    panels: tuple[dict[str, Any], ...] = parameter(
        REQUIRED, "The panels in reading order, each with the keys of the next table."
    )
    color: str | None = parameter(
        None,
        "What colours the maps: a metadata column, a feature, `local_trustworthiness` or `local_continuity`. "
        "Unset, it is the data set's label.",
    )
    palette: dict[str, str] | None = parameter(
        None, "Colours of your own for some classes or lines, as in `{Adelie: '#1b9e77'}`."
    )
    width: float = parameter(
        180.0, "The width in millimetres. Text keeps its size at any width.", at_least=30, at_most=600
    )
    columns: int | None = parameter(
        None, "Panels per row. Unset, it follows from the width and the number of panels.", at_least=1
    )
    formats: tuple[Format, ...] = parameter(("pdf", "svg", "png"), "The file formats to write.")
    dpi: int = parameter(
        300, "Dots per inch of the PNG, and of the points inside PDF and SVG.", at_least=72, at_most=1200
    )

    def __post_init__(self) -> None:
        if not 1 <= len(self.panels) <= MAX_PANELS:
            raise UserError(f"panels must list 1 to {MAX_PANELS} panels, got {len(self.panels)}.")
        if not self.formats:
            raise UserError("formats must list at least one of pdf, svg and png.")
        if self.width / self.per_row < NARROWEST_PANEL:
            raise UserError(
                f"{self.per_row} columns in {self.width:g} mm leave under {NARROWEST_PANEL} mm a panel. "
                "Raise width or lower columns."
            )
        for number, span in enumerate(self.spans):
            if span > self.per_row:
                raise UserError(
                    f"panels[{number}].span: the figure has only {self.per_row} columns. Set `columns`."
                )
        rows = len(in_rows(self.spans, self.per_row))
        if (megapixels := (self.width / 25.4 * self.dpi) ** 2 * rows / self.per_row / 1e6) > MAX_MEGAPIXELS:
            raise UserError(
                f"this figure would have about {megapixels:,.0f} million pixels, and the limit is "
                f"{MAX_MEGAPIXELS}. Lower dpi or width, or raise columns."
            )
        for name, color in (self.palette or {}).items():
            if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
                raise UserError(f"palette.{name}: expected a colour such as '#1b9e77', got {color!r}.")

    @cached_property
    def choices(self) -> list[Panel]:
        return [read_panel(keys, f"panels[{number}]") for number, keys in enumerate(self.panels)]

    @property
    def spans(self) -> list[int]:
        return [panel.spec.span for panel in self.choices]

    @property
    def per_row(self) -> int:
        count = sum(self.spans)
        if self.columns:
            return min(self.columns, count)
        only_maps = all(panel.spec.plot == "map" for panel in self.choices)
        most = int(self.width / (USUAL_MAP if only_maps else USUAL_PLOT)) or 1
        return max(balanced(count, most), *self.spans)

    def check(self, runs: Sequence[Any], where: str, own_scores: Sequence[str] = ()) -> None:
        """Refuse a panel that the planned `runs` cannot fill."""
        for number, panel in enumerate(self.choices):
            try:
                panel.check(runs, own_scores)
            except UserError as error:
                raise UserError(f"{where}.panels[{number}]: {error}") from None


def balanced(count: int, most: int) -> int:
    """The items per row that fill the fewest rows most evenly."""
    return ceil(count / ceil(count / most))


def in_rows(spans: Sequence[int], columns: int) -> list[list[int]]:
    """The panels' numbers, row by row."""
    rows: list[list[int]] = []
    for number, span in enumerate(spans):
        if not rows or sum(spans[i] for i in rows[-1]) + span > columns:
            rows.append([])
        rows[-1].append(number)
    return rows
