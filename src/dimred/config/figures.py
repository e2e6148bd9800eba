"""The config's `figures:` section: a figure for the user's own paper, panel by panel."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Literal, TypeVar

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import REQUIRED, coerce, declared, parameter, resolve

R = TypeVar("R", bound=Any)
Format = Literal["pdf", "svg", "png"]

MAX_PANELS = 100
MAX_MEGAPIXELS = 50
NARROWEST_PANEL, USUAL_PANEL = 25, 42
"""Millimetres. Below the first, a panel is all title and axis labels."""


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
        (), "Up to three components to draw, counted from 1. Unset, the first two.", at_least=1
    )
    color: str | None = parameter(None, "Like the figure's `color`, for this panel only.")
    title: str | None = parameter(None, "The panel's title. Unset, it names the method and its setting.")

    def __post_init__(self) -> None:
        if (self.method is None) != bool(self.recommended):
            raise UserError("choose the run either by `method` or by `recommended: true`.")
        if len(self.components) > 3:
            raise UserError(f"components must list at most three numbers, got {list(self.components)}.")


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
        if self.width / self.per_row < NARROWEST_PANEL:
            raise UserError(
                f"{self.columns} columns in {self.width:g} mm leave under {NARROWEST_PANEL} mm a panel. "
                "Raise width or lower columns."
            )
        rows = ceil(len(self.panels) / self.per_row)
        if (megapixels := (self.width / 25.4 * self.dpi) ** 2 * rows / self.per_row / 1e6) > MAX_MEGAPIXELS:
            raise UserError(
                f"this figure would have about {megapixels:,.0f} million pixels, and the limit is "
                f"{MAX_MEGAPIXELS}. Lower dpi or width, or raise columns."
            )
        for name, color in (self.palette or {}).items():
            if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
                raise UserError(f"palette.{name}: expected a colour such as '#1b9e77', got {color!r}.")
        self.choices()

    @property
    def per_row(self) -> int:
        count = len(self.panels)
        return (
            min(self.columns, count) if self.columns else balanced(count, int(self.width / USUAL_PANEL) or 1)
        )

    def choices(self) -> list[tuple[PanelSpec, dict[str, Any]]]:
        """Each panel, with its further keys: the values that its run must have."""
        own, choices = declared(PanelSpec), []
        for number, keys in enumerate(self.panels):
            panel = resolve(PanelSpec, {key: keys[key] for key in keys if key in own}, f"panels[{number}]")
            wanted = {key: _plain(keys[key]) for key in keys if key not in own}
            if panel.recommended and (extra := sorted(set(wanted) - {"k"})):
                raise UserError(f"panels[{number}].{extra[0]}: only `k` narrows a recommended run.")
            choices.append((panel, wanted))
        return choices

    def datasets(self) -> set[str]:
        return {panel.dataset for panel, _ in self.choices()}

    def check(self, runs: Sequence[Any], where: str) -> None:
        """Refuse a panel that names no setting of the planned `runs`, or several."""
        for number, (panel, wanted) in enumerate(self.choices()):
            try:
                if panel.method:
                    matching_runs(panel, wanted, runs)
            except UserError as error:
                raise UserError(f"{where}.panels[{number}]: {error}") from None


def matching_runs(panel: PanelSpec, wanted: dict[str, Any], runs: Sequence[R]) -> list[R]:
    """The seeds of the one setting that a panel names, among planned or finished runs."""

    def keys(run: R) -> dict[str, Any]:
        return {key: _plain(value) for key, value in run.parameters.items()} | {"seed": run.seed}

    runs = [run for run in runs if run.dataset == panel.dataset and run.control != "shuffled"]
    if not (found := [run for run in runs if run.method == panel.method]):
        hint = suggest(panel.method, dict.fromkeys(run.method for run in runs))
        raise UserError(f"no experiment runs {panel.method!r} on {panel.dataset}. {hint}")
    for key, value in wanted.items():
        if not (having := [run for run in found if key in keys(run)]):
            raise UserError(f"unknown key {key!r}. {suggest(key, [*declared(PanelSpec), *keys(found[0])])}")
        if not (found := [run for run in having if keys(run)[key] == value]):
            known = _listed([keys(run)[key] for run in having])
            raise UserError(f"no run has {key}: {_listed([value])}. The experiments have {known}.")
    found = [run for run in found if run.parameters.get("k") == 2] or found
    for key in dict.fromkeys(key for run in found for key in run.parameters):
        values = [keys(run)[key] for run in found if key in run.parameters]
        if any(value != values[0] for value in values):
            raise UserError(f"several settings fit. Choose by {key}: {_listed(values)}.")
    return found


def _plain(value: Any) -> Any:
    """Equal values in one form, however YAML, JSON or `--config` hands them over."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if isinstance(value, dict) else coerce(bool | int | float | None | str, value, "panels")


def _listed(values: list[Any]) -> str:
    return ", ".join(dict.fromkeys("null" if value is None else str(value) for value in values))


def balanced(count: int, most: int) -> int:
    """The items per row that fill the fewest rows most evenly."""
    return ceil(count / ceil(count / most))
