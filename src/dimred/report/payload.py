"""The data that the report's maps draw, within the size of the page."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dimred.advice.record import Recommendation, load_groups
from dimred.common.parameters import resolve
from dimred.config.report import ReportSettings
from dimred.figures.palette import drawing_order
from dimred.metrics.catalogue import POINT_SCORES
from dimred.numerics.arrays import Indices
from dimred.preprocessing.dataset import Prepared
from dimred.report import features
from dimred.report.neighbors import neighbor_graph, shown_points
from dimred.report.packing import pack, to_json
from dimred.report.parts import Part
from dimred.report.run_list import Entry
from dimred.report.samples import (
    AXES,
    MOST_POINTS,
    describe_axes,
    describe_groups,
    describe_samples,
    describe_scores,
)
from dimred.store.results import Results
from dimred.store.runs import Run

LEAST_POINTS = 200
"""Per map, even if very many runs then make the page larger."""
FEATURE_BYTES = 3_000_000
"""Kept free for feature values, if they are wanted. They also get whatever the maps leave."""
FEATURE_VALUES = 64_000_000
"""Enough for all genes of a few thousand cells."""
_SAMPLE_BYTES = 40
"""A first guess of what a sample's id, metadata and true neighbours take."""
_NOTE_BYTES = 1000
"""What a block of features takes besides their names and values."""


@dataclass(frozen=True)
class SampleSet:
    """The runs that show the same samples: those of one data set, or of one of its replicates."""

    results: Results
    part: Part
    entries: list[Entry]

    @cached_property
    def lead(self) -> Run:
        """The recommended run, or else the best."""
        return next(
            (e.run for e in self.entries if self.advice and e.run.path == self.advice.best.path),
            self.entries[0].run,
        )

    @cached_property
    def advice(self) -> Recommendation | None:
        paths = {entry.run.path for entry in self.entries}
        return next((each for each in self.part.recommendations if each.best.path in paths), None)

    @cached_property
    def data(self) -> Prepared:
        return self.results.data(self.lead)

    @cached_property
    def whole(self) -> Prepared:
        return self.results.all_features(self.lead)

    @property
    def values(self) -> int:
        return len(self.rows) * self.whole.X.shape[1]

    @cached_property
    def rows(self) -> Indices:
        """At most `MOST_POINTS` rows in drawing order, ending with those that have a per-point score.

        Large data is scored on a random sample, so any number of rows from the end is a random sample too.
        """
        order = drawing_order(len(self.data.ids))
        scored = np.isfinite(self.lead.score_arrays()["local_trustworthiness"][order])
        return np.concatenate([order[~scored], order[scored]])[-MOST_POINTS:]

    @property
    def bytes_per_point(self) -> float:
        """Base64 makes four bytes of three."""
        in_maps = sum(2 * min(entry.run.k, AXES) + len(POINT_SCORES) for entry in self.entries)
        return 4 / 3 * in_maps + _SAMPLE_BYTES

    def point_blocks(self, limit: int) -> Iterator[str]:
        rows = self.rows[-limit:]
        points = shown_points(self.results.coordinates(self.lead), self.results.space(self.lead).metric, rows)
        samples = describe_samples(self.part.name, self.data, rows) | {
            "graph": neighbor_graph(points).ravel()
        }
        if self.advice and self.advice.grouping:
            groups, _ = load_groups(self.results.root, self.advice)
            samples["groups"] = describe_groups(groups, self.advice.grouping, rows, self.advice.best.title)
        yield _script(f"samples-{self.entries[0].samples}", pack(samples))
        for entry in self.entries:
            axes = describe_axes(entry.run.embedding(), rows)
            scores = describe_scores(entry.run.score_arrays(), rows)
            yield _script(f"run-{entry.id}", pack({"axes": axes, "scores": scores}))

    def feature_block(self, limit: int, wanted: bool | tuple[str, ...], budget: features.Budget) -> str:
        held: dict[str, Any]
        if self.results.space(self.lead).metric == "precomputed":
            held = features.no_features(features.NO_FEATURES)
        elif not wanted:
            held = features.no_features(features.WITHHELD)
        else:
            groups = self.advice.grouping.groups if self.advice and self.advice.grouping else ()
            markers = [marker.feature for group in groups for marker in group.markers]
            rows, Y = self.rows[-limit:], self.lead.embedding()
            held = features.pack_features(self.whole, self.data, rows, wanted, Y, markers, budget)
        return _script(f"features-{self.entries[0].samples}", held)


def data_blocks(results: Results, parts: list[Part], room: int) -> list[str]:
    """`<script>` elements of at most `room` bytes together, with as many points as fit."""
    sets = [SampleSet(results, part, entries) for part in parts for entries in part.replicates]
    wanted = resolve(ReportSettings, results.config.get("report") or {}).feature_values
    room -= _NOTE_BYTES * len(sets)
    for_points = room - min(FEATURE_BYTES, 3 * sum(each.values for each in sets)) * bool(wanted)

    limit = point_limit(
        [len(each.rows) for each in sets], [each.bytes_per_point for each in sets], for_points
    )
    while True:
        scripts = [script for each in sets for script in each.point_blocks(limit)]
        if (size := sum(map(len, scripts))) <= for_points or limit == LEAST_POINTS:
            break
        limit = max(LEAST_POINTS, int(0.98 * limit * for_points / size))

    room -= size
    sets.sort(key=lambda each: each.values)  # small ones pass on what they leave
    for done, each in enumerate(sets):
        budget = features.Budget(max(0, room) // (len(sets) - done), FEATURE_VALUES // len(sets))
        scripts.append(each.feature_block(limit, wanted, budget))
        room -= len(scripts[-1]) - _NOTE_BYTES
    return scripts


def point_limit(sizes: list[int], costs: list[float], room: float) -> int:
    """The most points per map with which data sets of these sizes and costs per point fit into `room`."""

    def weight(limit: int) -> float:
        return float(np.minimum(sizes, limit) @ costs)

    return LEAST_POINTS + bisect_right(range(LEAST_POINTS + 1, max(sizes, default=0) + 1), room, key=weight)


def _script(name: str, content: Any) -> str:
    return f'<script type="application/json" id="{name}">{to_json(content)}</script>\n'
