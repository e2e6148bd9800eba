"""Runs as the points of a plot of scores: which runs are averaged, and which points a line joins."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite, sqrt
from typing import Any, Literal

import numpy as np

from dimred.advice.titles import family
from dimred.common.errors import UserError, suggest
from dimred.config.panel_runs import COSTS, SEEDS, keys_of, value_text
from dimred.metrics.catalogue import Score
from dimred.store.runs import Run


@dataclass(frozen=True, eq=False)
class Point:
    line: str
    tag: str
    """What tells it from the other points of its line, where x does not."""
    x: Any
    """A number or a category's text. None for a method that lacks the parameter."""
    x_sd: float
    y: float
    y_sd: float
    runs: int


@dataclass(frozen=True)
class Series:
    points: list[Point]
    """Line by line."""
    x_kind: Literal["number", "category", "cost", "score"]
    """The first two are set by the config, and the others measured."""
    x_title: str
    y_title: str
    y_is_cost: bool
    datasets: list[str]
    """Those that each point averages."""
    left_out: list[str]
    pools_variants: bool
    """Whether some data set counts by the mean over its variants."""


def summarize(runs: Sequence[Run], x: str, y: str, scores: Mapping[str, Score]) -> Series:
    """A point per setting: the mean over its seeds and, unless x is `dataset`, over the data sets."""
    titles = COSTS | {name: score.title for name, score in scores.items()}
    is_measured = x in titles and not any(x in keys_of(run) for run in runs)
    for column in (y, x) if is_measured else (y,):
        runs = _having(runs, column)
    if not is_measured and not any(x in keys_of(run) for run in runs):
        raise UserError(f"x: these runs have no {x!r}. {suggest(x, [*keys_of(runs[0]), *titles])}")
    cells: dict[tuple[str, str, Any], dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run, place in zip(runs, _places(runs, x, is_measured), strict=True):
        cells[place]["" if x == "dataset" else run.variant_of or run.dataset].append(run)
    datasets = list(dict.fromkeys(name for cell in cells.values() for name in cell))
    common = [name for name in datasets if all(name in cell for cell in cells.values())]
    if not common:
        raise UserError(
            "no data set has all of these settings, so their means cannot be compared. "
            "Choose a `dataset` or some `method`s, or set `x: dataset`."
        )
    is_number = all(value is None or _is_number(value) for _, _, value in cells)
    points = []
    for (line, tag, value), cell in cells.items():
        groups = [cell[name] for name in common]
        category = None if value is None else str(value)
        at, at_sd = _mean_and_sd(groups, x) if is_measured else (value if is_number else category, 0.0)
        mean, sd = _mean_and_sd(groups, y)
        points.append(Point(line, tag, at, at_sd, mean, sd, sum(map(len, groups))))
    order = {line: number for number, line in enumerate(dict.fromkeys(point.line for point in points))}
    points.sort(key=lambda point: (order[point.line], (point.x or 0) if is_number else 0))
    kind: Any = ("cost" if x in COSTS else "score") if is_measured else "number" if is_number else "category"
    x_title = titles[x] if is_measured else {"dataset": "Data set", "method": "Method"}.get(x, _plain_key(x))
    left_out = [name for name in datasets if name not in common]
    pools = any(len(_by_variant(cell[name])) > 1 for cell in cells.values() for name in common)
    return Series(points, kind, x_title, titles.get(y, y), y in COSTS, common, left_out, pools)


def _measured(run: Run, column: str) -> float | None:
    value = (run.usage if column in COSTS else run.scores).get(column)
    return float(value) if isinstance(value, int | float) and isfinite(value) else None


def _having(runs: Sequence[Run], column: str) -> list[Run]:
    if found := [run for run in runs if _measured(run, column) is not None]:
        return found
    known = dict.fromkeys(name for run in runs for name in (*run.scores, *run.usage) if name != column)
    raise UserError(f"none of these runs has a number for {column!r}. {suggest(column, known)}")


def _places(runs: Sequence[Run], x: str, is_measured: bool) -> list[tuple[str, str, Any]]:
    """Per run: its line, its tag and its x.

    A parameter that varies within a data set goes into the names, as does an axis that all of them have.
    """
    keys, titles = [keys_of(run) for run in runs], list(map(family, runs))
    seen: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for title, own in zip(titles, keys, strict=True):
        for key in own.keys() - {x, "name", *SEEDS}:
            seen[own["dataset"], "" if key.startswith("data_") else title, key].add(value_text(own[key]))
    varied = Counter((among, key) for (_, among, key), values in seen.items() if len(values) > 1)
    datasets = len({own["dataset"] for own in keys})

    def differing(own: dict[str, Any], among: str, least: int = 1) -> list[str]:
        return [f"{_plain_key(key)} {value_text(own[key])}" for key in own if varied[among, key] >= least]

    places: list[tuple[str, str, Any]] = []
    for title, own in zip(titles, keys, strict=True):
        parameters, data = differing(own, title), differing(own, "", datasets)
        if is_measured:
            places.append((title, ", ".join(parameters + data), None))
        elif x == "method":
            places.append((", ".join(data), "", _with_details(title, parameters)))
        elif x == "dataset":
            axes = [each for each in differing(own, "") if each not in data]
            places.append((_with_details(title, parameters + data), "", _with_details(own[x], axes)))
        else:
            value = None if x not in own else own[x] if _is_number(own[x]) else value_text(own[x])
            places.append((_with_details(title, parameters + data), "", value))
    return places


def _mean_and_sd(groups: list[list[Run]], column: str) -> tuple[float, float]:
    """The mean of the data sets' means, and the standard deviation over seeds, pooled across data sets."""

    def moments(replicates: list[Run]) -> tuple[float, float]:
        values = np.array([_measured(run, column) for run in replicates])
        return values.mean(), values.var(ddof=1) if len(values) > 1 else 0

    mean, variance = np.mean([np.mean([*map(moments, _by_variant(runs))], axis=0) for runs in groups], axis=0)
    return float(mean), sqrt(variance)


def _by_variant(runs: list[Run]) -> list[list[Run]]:
    variants = defaultdict(list)
    for run in runs:
        variants[run.dataset].append(run)
    return list(variants.values())


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and isfinite(value)


def _plain_key(key: str) -> str:
    return key.removeprefix("data_")


def _with_details(title: str, details: list[str]) -> str:
    return f"{title} ({', '.join(details)})" if details else title
