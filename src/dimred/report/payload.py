"""The samples and embeddings that the pages draw, packed for their scripts."""

import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dimred.figures.palette import MISSING, class_colors, drawing_order
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.preprocessing.dataset import Prepared
from dimred.store.runs import Run

MOST_POINTS = 100_000
"""Per map. More would be little more to see, and slow to lasso."""
AXES = 3
MOST_COLORS = 250
"""Beyond this, classes repeat colours: nobody can tell more apart, and WebGL draws few colours faster."""
POINT_SCORE = "local_trustworthiness"
_UNSCORED = 255


def shown_rows(data: Prepared, run: Run) -> Indices:
    """At most `MOST_POINTS` rows in drawing order, ending with those that have a per-point score.

    Large data is scored on a random sample, so any number of rows from the end is a random sample too.
    """
    order = drawing_order(len(data.ids))
    scored = np.isfinite(run.score_arrays()[POINT_SCORE][order])
    return np.concatenate([order[~scored], order[scored]])[-MOST_POINTS:]


def bytes_per_point(data: Prepared, runs: list[Run], rows: Indices) -> float:
    """What each of `rows` adds to the page. Base64 makes four bytes of three."""
    return 4 / 3 * sum(2 * min(run.k, AXES) + 1 for run in runs) + len(
        to_json(pack_samples(data, rows))
    ) / len(rows)


def pack_samples(data: Prepared, rows: Indices) -> dict[str, Any]:
    return {
        "ids": data.ids[rows].tolist(),
        "columns": [_pack_column(data, name, rows) for name in data.metadata],
        "label": list(data.metadata).index(data.label) if data.label else None,
    }


def _pack_column(data: Prepared, name: str, rows: Indices) -> dict[str, Any]:
    """A class has the colour that it has in the figures, whichever classes are among `rows`."""
    classes = replace(data, label=name).classes
    if classes is None:
        return {"name": name, "values": _text(data.metadata[name][rows].astype("<f8"))}
    names = [*classes.names, "(missing)"]
    present, codes = np.unique(classes.codes[rows] % len(names), return_inverse=True)
    colors = [*np.resize(class_colors(MOST_COLORS), len(classes.names)).tolist(), MISSING]
    return {
        "name": name,
        "classes": [names[code] for code in present],
        "colors": [colors[code] for code in present],
        "codes": _text(codes.astype("<u4")),
    }


def pack_run(run: Run, rows: Indices) -> dict[str, Any]:
    """Scores lie between 0 and 1, and take one byte each."""
    scores = np.rint(run.score_arrays()[POINT_SCORE][rows].clip(0, 1) * (_UNSCORED - 1))
    return {
        "axes": pack_axes(run.embedding()[rows, :AXES]),
        "scores": _text(np.nan_to_num(scores, nan=_UNSCORED).astype("u1")),
    }


def pack_axes(Y: Matrix) -> list[dict[str, Any]]:
    """16 bits a value: 65,535 steps across a map that is drawn some 1,000 pixels wide."""
    axes = []
    for values in Y.astype(float).T:
        low, step = float(values.min()), float(np.ptp(values)) / (2**16 - 1) or 1.0
        axes.append({"low": low, "step": step, "codes": _text(np.rint((values - low) / step).astype("<u2"))})
    return axes


def _text(values: Array) -> str:
    return b64encode(values.tobytes()).decode()


def to_json(value: Mapping[str, Any]) -> str:
    """ASCII JSON that cannot end the `<script>` element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
