"""The figures that the config declares, each with the table of its source data."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dimred.advice import wording
from dimred.advice.choose import OVERALL
from dimred.advice.record import load_advice
from dimred.advice.setting import Setting
from dimred.common.errors import UserError, suggest
from dimred.common.files import write_columns
from dimred.common.text import listing
from dimred.config.figures import FigureSpec, PanelSpec, matching_runs
from dimred.figures import palette
from dimred.figures.coloring import Coloring, by_columns, plain, with_palette
from dimred.figures.maps import View, draw_views
from dimred.figures.picture import Picture
from dimred.figures.sheet import Sheet, panel_letter
from dimred.figures.study import Study
from dimred.figures.views import view_of, with_seed
from dimred.methods.naming import method_title
from dimred.numerics.arrays import Array, dense, is_whole
from dimred.preprocessing.dataset import Prepared
from dimred.store.results import Run


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    description: str
    run: Run
    ids: Array
    components: list[int]
    color: str
    """Empty where nothing colours the points."""
    values: Array


def draw_declared(studies: dict[str, Study], name: str, figure: FigureSpec, stem: Path) -> Picture:
    """The figure, once its source data is written to `stem` with the ending `.csv`."""
    panels = []
    for number, (spec, wanted) in enumerate(figure.choices()):
        try:
            panels.append(_panel(studies[spec.dataset], figure, spec, wanted))
        except UserError as error:
            raise UserError(f"figures.{name}.panels[{number}]: {error}") from None
    colorings = _colorings(panels, figure.palette or {})
    classes = dict.fromkeys(name for coloring in colorings for name in coloring.names)
    for unknown in (key for key in figure.palette or {} if key not in classes):
        hint = suggest(unknown, classes) if classes else "Its panels are not coloured by class."
        raise UserError(f"figures.{name}.palette: this figure has no class {unknown!r}. {hint}")
    views = [
        view_of(panel.run, coloring, panel.title, panel.components, ticks=True)
        for panel, coloring in zip(panels, colorings, strict=True)
    ]
    sheet = Sheet(figure.width, figure.dpi)
    draw_views(sheet, views, figure.per_row)
    _write_source_data(stem.with_name(f"{stem.name}.csv"), panels, views)
    caption = " ".join(f"({panel_letter(i)}) {panel.description}" for i, panel in enumerate(panels))
    return Picture(stem.name, name, caption, sheet, figure.formats)


def _panel(study: Study, figure: FigureSpec, spec: PanelSpec, wanted: dict[str, Any]) -> Panel:
    run = _recommended(study, spec, wanted.get("k")) if spec.recommended else _named(study, spec, wanted)
    components = [number - 1 for number in spec.components or (1, 2)[: run.k]]
    if max(components) >= run.k:
        raise UserError(f"components asks for number {max(components) + 1}, but the run has k = {run.k}.")
    color = spec.color or figure.color or study.data.label or ""
    values = _column(study.data, run, color) if color else np.full(len(study.data.ids), np.nan)
    kin = [each for each in study.settings if run.k != 2 or each.first.k == 2]  # two dimensions go unsaid
    titles = (title for each, title in wording.titles(kin).items() if run in each.runs)
    setting = next(titles, method_title(run.method))
    description = f"{run.dataset}, {len(values):,} samples: {with_seed(setting, run)}"
    description += f", coloured by {color}." if color else "."
    title = f"{run.dataset}: " * (len(figure.datasets()) > 1)
    title += with_seed(setting, run) if "seed" in wanted else setting
    title = title if spec.title is None else spec.title
    return Panel(title, description, run, study.data.ids, components, color, values)


def _named(study: Study, spec: PanelSpec, wanted: dict[str, Any]) -> Run:
    """The seed that was asked for, or the one that stands for its setting in the advice."""
    runs = matching_runs(spec, wanted, study.results.runs)
    finished = [run for run in runs if run.status == "ok"]
    if not finished:
        raise UserError(f"its run is {runs[0].status}: {runs[0].record['reason']}")
    scores = (each.score for each in study.rankings if any(finished[0] in s.runs for s in each.settings))
    return Setting(finished).representative(next(scores, OVERALL))


def _recommended(study: Study, spec: PanelSpec, k: Any) -> Run:
    found = [each for each in load_advice(study.results.root).recommendations if each.dataset == study.name]
    if not found:
        raise UserError(f"no run of {study.name} finished with scores, so none is recommended.")
    k = k or study.rankings[0].settings[0].first.k
    if not (advice := next((each for each in found if each.k == k), None)):
        raise UserError(
            f"no run of {study.name} has k = {k}. Choose from: {listing(each.k for each in found)}."
        )
    choice = {True: advice.best, "local": advice.best_local, "global": advice.best_global}[spec.recommended]
    path = (choice or advice.best).path
    return next(run for run in study.results.runs if (run.dataset, run.path) == (study.name, path))


def _column(data: Prepared, run: Run, name: str) -> Array:
    if name in data.metadata:
        column = data.metadata[name]
        is_code = column.dtype != object and name != data.label and is_whole(column)
        if is_code and len(np.unique(column)) <= len(palette.DISTINCT):  # such as batches or years
            return np.array([f"{cell:.0f}" if cell == cell else "" for cell in column.tolist()], object)
        return column
    if name in data.feature_names:
        return _unstandardized(data, data.feature_names.index(name))
    if name == "local_trustworthiness":
        return run.score_arrays()[name]
    hint = suggest(name, [*data.metadata, "local_trustworthiness", *data.feature_names])
    raise UserError(f"color: {run.dataset} has no column or feature {name!r}. {hint}")


def _unstandardized(data: Prepared, feature: int) -> Array:
    """A feature in its own units, after any normalisation and logarithm."""
    values, steps = dense(data.X[:, [feature]])[:, 0].astype(float), data.preparation
    if steps.factor is None:
        return values
    values = values / (steps.factor[feature] or 1) + (0 if steps.mean is None else steps.mean[feature])
    digits = np.finfo(data.X.dtype).precision - 1  # those that survive the way there and back
    return values.round(digits - int(np.log10(np.abs(values).max() or 1))) + 0.0


def _colorings(panels: list[Panel], own: dict[str, str]) -> list[Coloring]:
    """Columns of one name get one key, also across data sets, if they hold numbers or share a class."""
    classes = {
        panel: set(panel.values) - {""} if panel.values.dtype == object else {None} for panel in panels
    }
    found = {panel: plain(len(panel.ids)) for panel in panels if not panel.color}
    for panel in panels:
        if panel not in found:
            kin = [
                p for p in panels if p is panel or (p.color == panel.color and classes[p] & classes[panel])
            ]
            found |= zip(kin, by_columns(panel.color, [p.values for p in kin]), strict=True)
    return [with_palette(found[panel], own) for panel in panels]


def _write_source_data(path: Path, panels: list[Panel], views: list[View]) -> None:
    """A row per point of each panel."""
    sizes = [len(panel.ids) for panel in panels]

    def each_panel(texts: Iterable[str]) -> Array:
        return np.array(list(texts), object).repeat(sizes)

    columns = {
        "panel": each_panel(map(panel_letter, range(len(panels)))),
        "dataset": each_panel(panel.run.dataset for panel in panels),
        "id": np.concatenate([panel.ids for panel in panels]),
    }
    used = max(view.dimensions for view in views)
    points = [np.pad(v.points, [(0, 0), (0, used - v.dimensions)], constant_values=np.nan) for v in views]
    columns |= zip("xyz", np.concatenate(points).T, strict=False)
    columns["color_by"] = each_panel(panel.color for panel in panels)
    write_columns(path, columns | {"color": np.concatenate([panel.values for panel in panels])})
