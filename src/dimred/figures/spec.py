"""The config's `figures:` section: a figure for the user's own paper, panel by panel."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from dimred.errors import UserError
from dimred.parameters import REQUIRED, declared, parameter, resolve

Format = Literal["pdf", "svg", "png"]

MAX_PANELS = 100
NARROWEST_PANEL = 20
"""Millimetres. Below this a panel is all title and axis labels."""


@dataclass(frozen=True)
class PanelSpec:
    dataset: str = parameter(REQUIRED, "The data set to show.")
    method: str | None = parameter(
        None,
        "The method of the run to show. Further keys, such as `k`, `perplexity` or `seed`, narrow the choice "
        "to one setting. Without `seed`, the panel shows that setting's representative seed.",
    )
    recommended: bool | Literal["local", "global"] = parameter(
        False,
        "Show the recommended run, or the best for `local` or `global` structure, in place of a `method`. "
        "Add `k` to choose the output dimension.",
    )
    components: tuple[int, ...] = parameter(
        (1, 2), "The one or two components to draw, counted from 1.", at_least=1
    )
    color: str | None = parameter(None, "Like the figure's `color`, for this panel only.")
    title: str | None = parameter(None, "The panel's title. Unset, it names the method and its setting.")

    def __post_init__(self) -> None:
        if (self.method is None) != bool(self.recommended):
            raise UserError("choose the run either by `method` or by `recommended: true`.")
        if len(self.components) not in (1, 2):
            raise UserError(f"components must list one or two numbers, got {list(self.components)}.")


@dataclass(frozen=True)
class FigureSpec:
    panels: tuple[dict[str, Any], ...] = parameter(
        REQUIRED, "The panels in reading order, each with a `dataset` and a `method` or `recommended: true`."
    )
    color: str | None = parameter(
        None,
        "What colours the points: a metadata column, a feature or `local_trustworthiness`. "
        "Unset, it is the data set's label.",
    )
    palette: dict[str, str] | None = parameter(
        None, "Colours of your own for some classes, as in `{Adelie: '#1b9e77'}`."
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
        if self.columns and self.width / min(self.columns, len(self.panels)) < NARROWEST_PANEL:
            raise UserError(
                f"{self.columns} columns in {self.width:g} mm leave under {NARROWEST_PANEL} mm a panel. "
                "Raise width or lower columns."
            )
        for name, color in (self.palette or {}).items():
            if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
                raise UserError(f"palette.{name}: expected a colour such as '#1b9e77', got {color!r}.")
        self.choices()

    def choices(self) -> list[tuple[PanelSpec, dict[str, Any]]]:
        """Each panel, with its further keys: the values that its run must have."""
        own, choices = declared(PanelSpec), []
        for number, keys in enumerate(self.panels):
            panel = resolve(PanelSpec, {key: keys[key] for key in keys if key in own}, f"panels[{number}]")
            wanted = {key: keys[key] for key in keys if key not in own}
            if panel.recommended and (extra := sorted(set(wanted) - {"k"})):
                raise UserError(f"panels[{number}].{extra[0]}: only `k` narrows a recommended run.")
            choices.append((panel, wanted))
        return choices

    def datasets(self) -> set[str]:
        return {panel.dataset for panel, _ in self.choices()}
