"""The samples and maps that both pages draw, in the form that assets/viewer/viewer.js takes."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from dimred.advice.record import Grouping
from dimred.figures.coloring import Coloring, by_groups, by_metadata
from dimred.methods.naming import axis_titles, has_trait
from dimred.metrics.catalogue import POINT_SCORES
from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.preprocessing.dataset import Prepared
from dimred.report.packing import quantize
from dimred.report.words import group_note

MOST_POINTS = 100_000
"""Per map. More would show little more, and would make the page slow."""
MOST_ABSENT = 20_000
"""Rows that are in no map, and whose ids can still be found."""
AXES = 3


def describe_samples(name: str, data: Prepared, rows: Indices) -> dict[str, Any]:
    """The ids and the metadata of `rows`, and the ids of the rows that are in no map, with the reasons."""
    ids = data.ids[rows].tolist()
    held_out = data.held_out.ids.tolist() if data.held_out else []
    absent = {row: f"it was dropped ({reason})" for row, reason in islice(data.dropped.items(), MOST_ABSENT)}
    absent |= dict.fromkeys(held_out[:MOST_ABSENT], "it was held out, to test the maps on new samples")
    return {
        "name": name,
        "key": hashlib.sha256("\n".join(ids).encode(errors="replace")).hexdigest()[:8],
        "total": len(data.ids),
        "ids": ids,
        "label": data.label,
        "columns": [_column(by_metadata(data, column), rows) for column in data.metadata],
        "absent": {
            "ids": list(absent),
            "reasons": list(absent.values()),
            "total": len(data.dropped) + len(held_out),
        },
    }


def describe_groups(groups: Indices, grouping: Grouping, rows: Indices, whose: str) -> dict[str, Any]:
    """The supported groups of the map `whose`, as a column with a note on each of its classes."""
    notes = {f"Group {number}": group_note(group) for number, group in enumerate(grouping.groups)}
    column = _column(replace(by_groups(groups), names=tuple(notes)), rows)
    return column | {
        "meaning": f"The groups of {whose} that are also separate in the data. "
        "The data supports no gap within one colour.",
        "whose": whose,
        "summary": grouping.summary,
        "notes": [notes[name] for name in column["classes"]],
    }


def _column(coloring: Coloring, rows: Indices) -> dict[str, Any]:
    """A class has the colour that it has in the figures. The code after the last class is a missing value."""
    values = coloring.values[rows]
    if coloring.scale:
        numbers = np.where(np.isfinite(values), values, np.nan).astype(np.float64)
        return {"name": coloring.title, "values": numbers, "dates": coloring.scale.dates}
    present = np.unique(values[values >= 0])
    return {
        "name": coloring.title,
        "classes": [coloring.names[code] for code in present.tolist()],
        "colors": [coloring.colors[code] for code in present.tolist()],
        "codes": np.where(values < 0, len(present), np.searchsorted(present, values)).astype(np.int32),
    }


def describe_axes(Y: Matrix, rows: Indices) -> list[dict[str, Any]]:
    """16 bits a value give 65,000 steps across a map that is some 1,000 pixels wide."""
    return [quantize(axis, 16) for axis in Y[rows, :AXES].astype(np.float64).T]


def name_axes(method: str, k: int, traces: Mapping[str, Array]) -> dict[str, Any]:
    """As in the figures, only axes that mean something have ticks."""
    return {
        "titles": axis_titles(method, range(min(k, AXES)), traces),
        "ticks": has_trait(method, "component_name"),
    }


def describe_scores(arrays: Mapping[str, Array], rows: Indices) -> dict[str, Any]:
    return {name: quantize(arrays[name][rows], 8, (0, 1)) for name in POINT_SCORES if name in arrays}
