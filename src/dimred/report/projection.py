"""The explorer's plot."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dimred.arrays import Indices, Matrix
from dimred.data.prepared import Prepared
from dimred.figures import palette
from dimred.report.points import MOST_POINTS

_MOST_IN_LEGEND = 30


def projection(data: Prepared, Y: Matrix, titles: list[str]) -> go.Figure:
    """One to three components, coloured by the label. Plotly reads markup, so users' text is escaped."""
    (n, k), rows = Y.shape, palette.drawing_order(len(Y))[:MOST_POINTS]
    columns = [*Y[rows].T] if k > 1 else [Y[rows, 0], np.random.default_rng(0).uniform(size=len(rows))]
    labels = data.metadata[data.label][rows] if data.label else [""] * len(rows)
    names = [
        f"<b>{_plain(id_)}</b><br>{_plain(label)}" for id_, label in zip(data.ids[rows], labels, strict=True)
    ]
    kind = go.Scatter3d if k == 3 else go.Scattergl
    size = float(np.clip(220 / np.sqrt(len(rows)), 2, 11)) * (0.45 if k == 3 else 1)
    marker = {"size": size} | _colors(data, rows)
    points = dict(zip("xyz", columns, strict=False))
    figure = go.Figure(
        kind(**points, mode="markers", marker=marker, hovertext=names, hoverinfo="text", showlegend=False)
    )
    classes = data.classes.names[:_MOST_IN_LEGEND] if data.classes else ()
    for name, color in zip(classes, palette.class_colors(len(classes)), strict=True):
        nowhere = {axis: [None] for axis in points}
        figure.add_trace(
            kind(**nowhere, mode="markers", marker={"color": color, "size": 9}, name=_plain(name))
        )

    axes = {
        f"{axis}axis": {"title": title, "zeroline": False, "gridcolor": "#e8ebef"}
        for axis, title in zip("xyz", titles, strict=False)
    }
    if k == 3:
        figure.update_layout(scene=axes | {"aspectmode": "data"})
    else:
        figure.update_layout(axes).update_yaxes(
            {"scaleanchor": "x"} if k == 2 else {"visible": False, "range": [-0.6, 1.6]}
        )
    return figure.update_layout(
        template="none",
        height=540,
        margin={"l": 60, "r": 10, "t": 30, "b": 50},
        legend={"title": _plain(data.label or ""), "itemclick": False, "itemdoubleclick": False},
        title={
            "text": f"A random sample of {len(rows):,} of the {n:,} points" if len(rows) < n else "",
            "font_size": 13,
        },
    )


def _colors(data: Prepared, rows: Indices) -> dict[str, Any]:
    if data.classes:
        colors = np.array([*palette.class_colors(len(data.classes.names)), palette.MISSING])
        return {"color": colors[data.classes.codes[rows]]}
    if data.label:
        bar = {"title": _plain(data.label), "thickness": 12}
        return {"color": data.metadata[data.label][rows], "colorscale": palette.CONTINUOUS, "colorbar": bar}
    return {"color": palette.DISTINCT[0]}


def _plain(value: object) -> str:
    return escape(f"{value:.4g}" if isinstance(value, float) else str(value), quote=False)
