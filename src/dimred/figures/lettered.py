"""Charts as the lettered panels of a sheet."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from dimred.config.figures import in_rows
from dimred.figures import style
from dimred.figures.canvas import Box
from dimred.figures.frame import draw_chart, room_below, room_left
from dimred.figures.keys import Key, Legend
from dimred.figures.legends import add_key, draw_key
from dimred.figures.plot import Chart, Plot
from dimred.figures.sheet import Sheet

_LETTER = 4.5
"""The room before a title."""
_ALIGNED = 17.0
"""Panels share their left margin if they need no more than this. Long names get more."""
_RIGHT = 2.5
_ASPECT, _TALLEST = 0.75, 48.0
"""The height of a row without maps: a share of its widest panel, up to a limit."""


def title_height(lines: int) -> float:
    return lines * style.line_height(style.TITLE) + 1.4


def draw_charts(
    sheet: Sheet,
    charts: Sequence[Chart],
    columns: int,
    widest: float = np.inf,
    height: float | None = None,
    spans: Sequence[int] | None = None,
) -> list[Plot]:
    """Centred rows of panels, each `spans` columns wide. Neighbours that one key explains share it."""
    unit, spans = min(sheet.room / columns, widest), spans or [1] * len(charts)
    start = sheet.row(0).left + (sheet.room - columns * unit) / 2
    margins = _margins(charts, [height] if height else [min(_ASPECT * (unit - _ALIGNED), _TALLEST), unit])
    rows, plots = in_rows(spans, columns), []
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        edges = start + unit * np.cumsum([0, *(spans[i] for i in row)])
        cells = [Box(edges[n], sheet.used, unit * spans[i], 0) for n, i in enumerate(row)]
        plots += _draw_row(sheet, [charts[i] for i in row], cells, [margins[i] for i in row], height)
        keys, next_keys = ([charts[i].keys for i in each] for each in (row, following))
        if keys != next_keys and not (following and len({*keys, *next_keys}) == 1):
            _draw_keys(sheet, keys, cells)
    return plots


def _margins(charts: Sequence[Chart], heights: Sequence[float]) -> list[float]:
    """The room to the left of each panel, at any of these heights. Panels of one kind line up."""
    needs = [max(_LETTER, *(room_left(chart.y, height) for height in heights)) for chart in charts]
    shared: dict[str, float] = {}
    for chart, need in zip(charts, needs, strict=True):
        if need < _ALIGNED:
            shared[chart.frame] = max(need, shared.get(chart.frame, 0))
    return [max(need, shared.get(chart.frame, 0)) for chart, need in zip(charts, needs, strict=True)]


def _draw_row(
    sheet: Sheet, charts: list[Chart], cells: list[Box], margins: list[float], height: float | None
) -> list[Plot]:
    boxes = [
        cell.inset(left=min(m, 0.6 * cell.width), right=_RIGHT)
        for cell, m in zip(cells, margins, strict=True)
    ]
    sides = [box.width for box, chart in zip(boxes, charts, strict=True) if chart.frame == "square"]
    usual = height or min(_ASPECT * max(box.width for box in boxes), _TALLEST)
    height = max(sides, default=usual if any(chart.frame == "axes" for chart in charts) else 0)
    height = max(height, *(chart.least_height for chart in charts))
    lefts = [min(box.left, cell.left + _ALIGNED) for box, cell in zip(boxes, cells, strict=True)]
    rooms = [cell.right - left - 1 for cell, left in zip(cells, lefts, strict=True)]
    titles = [style.wrap(chart.title, style.TITLE, room) for chart, room in zip(charts, rooms, strict=True)]
    note = style.line_height(style.SMALL) * any(chart.note for chart in charts)
    above = title_height(max(1, *map(len, titles))) + note
    below = max(room_below(chart.x, box.width) for chart, box in zip(charts, boxes, strict=True))
    top, plots = sheet.row(above + height + below + 1).top, []
    for chart, box, left, title, room in zip(charts, boxes, lefts, titles, rooms, strict=True):
        sheet.heading(left, top, title)
        sheet.text(left, top + above - 2.2, chart.note, style.SMALL, color=style.MUTED, room=room)
        own_height = {"square": box.width, "axes": height, "none": chart.least_height}[chart.frame]
        plots.append(draw_chart(sheet, Box(box.left, top + above, box.width, own_height), chart))
    return plots


def _draw_keys(sheet: Sheet, keys: list[tuple[Key, ...]], cells: list[Box]) -> None:
    """Each below its panels. But one for all of them, or a long or repeated legend, gets the whole width."""
    spaces = []
    for own, group in groupby(zip(keys, cells, strict=True), key=lambda pair: pair[0]):
        under = [cell for _, cell in group]
        spaces.append((own, Box(under[0].left + 2, sheet.used, under[-1].right - under[0].left - 2, 0)))
    uses = Counter(key for own, _ in spaces for key in own)
    wide = [key for key in uses if uses[key] == len(spaces) or (uses[key] > 1 and isinstance(key, Legend))]
    wide += [key for own, space in spaces for key in own if key not in wide and _is_long(key, space)]
    height = 0.0
    for own, space in spaces:
        taken = 0.0
        for key in (key for key in own if key not in wide):
            taken += draw_key(sheet, space.inset(top=taken), key)
        height = max(height, taken)
    sheet.row(height)
    for key in wide:
        add_key(sheet, key)
    sheet.row(1.5)


def _is_long(key: Key, space: Box) -> bool:
    """A legend without a title stays by its panel longer, as nothing else says whose it is."""
    if not isinstance(key, Legend):
        return False
    lines = sum(style.text_width(entry.name, style.LABEL) + 5 for entry in key.entries) / space.width
    return lines > (2.5 if key.title else 8)
