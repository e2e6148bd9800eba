"""The figures that the config declares, each with the table of its source data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dimred.common.files import write_columns
from dimred.config.figures import FigureSpec
from dimred.figures.lettered import draw_charts
from dimred.figures.panels import make_charts
from dimred.figures.picture import Picture
from dimred.figures.plot import Chart
from dimred.figures.sheet import Sheet, lettered, panel_letter
from dimred.store.results import Results

_FIRST_COLUMNS = ("panel", "dataset", "id", "series", "x", "y", "z", "x_sd", "y_sd")


def draw_declared(results: Results, name: str, figure: FigureSpec, stem: Path) -> Picture:
    """The figure, once its source data is written to `stem` with the ending `.csv`."""
    charts = make_charts(results, figure.choices, figure.color, figure.palette, f"figures.{name}")
    sheet = Sheet(figure.width, figure.dpi)
    draw_charts(sheet, charts, figure.per_row, spans=figure.spans)
    _write_source_data(stem.with_name(f"{stem.name}.csv"), charts)
    return Picture(stem.name, name, lettered([chart.caption for chart in charts]), sheet, figure.formats)


def _write_source_data(path: Path, charts: Sequence[Chart]) -> None:
    """A row per point or bar of each panel. Columns that a panel does not have are empty."""
    tables = [dict(chart.source_data()) for chart in charts]
    for number, table in enumerate(tables):
        table["panel"] = np.full(len(table["x"]), panel_letter(number), object)
    present = dict.fromkeys(name for table in tables for name in table)
    columns = {}
    for name in dict.fromkeys([*filter(present.__contains__, _FIRST_COLUMNS), *present]):
        parts = [table.get(name, np.full(len(table["x"]), np.nan, np.float32)) for table in tables]
        is_float = all(part.dtype.kind == "f" for part in parts)
        columns[name] = np.concatenate(parts, dtype=None if is_float else object)
    write_columns(path, columns)
