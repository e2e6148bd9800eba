"""The runs that differ only in their seed, or in that of their data."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from math import isfinite
from statistics import fmean, stdev
from typing import Any

import numpy as np

from dimred.advice.agreement import procrustes_disparity
from dimred.advice.scores import custom_scores
from dimred.metrics.catalogue import Score, find_score
from dimred.metrics.labels import overlap
from dimred.store.results import Results
from dimred.store.runs import Run, show

COMPARED_SEEDS = 10
"""Agreement is measured between all pairs of this many seeds."""


@dataclass(frozen=True, eq=False)
class Setting:
    """The finished runs of one method with one set of parameters on one data set, replicates included."""

    runs: list[Run]
    custom: Mapping[str, Score] = field(default_factory=dict)
    """The user's own scores."""

    @property
    def first(self) -> Run:
        return self.runs[0]

    @cached_property
    def seeds(self) -> list[Run]:
        """The runs on the first replicate of the data. Only these embed the same samples."""
        return [run for run in self.runs if run.variant == self.first.variant]

    @property
    def distance(self) -> str:
        return self.first.scores["score_distance"]

    @property
    def columns(self) -> dict[str, Any]:
        """What names the setting in a table."""
        run = self.first
        parameters = {name: show(value) for name, value in run.parameters.items()}
        data = {name: value for name, value in run.data_columns.items() if name != "data_seed"}
        return (
            parameters | data | {"method": run.method, "k": run.k} | ({"name": run.name} if run.name else {})
        )

    def has(self, score: str) -> bool:
        return all(score in run.scores for run in self.runs)

    def sign(self, score: str) -> int:
        """1 if more is better, else -1."""
        described = self.custom.get(score) or find_score(score)
        return described.sign if described else 1

    def mean(self, score: str) -> float:
        return fmean(run.scores[score] for run in self.runs)

    def sd(self, score: str) -> float | None:
        values = [float(run.scores[score]) for run in self.runs]
        return stdev(values) if len(values) > 1 and all(map(isfinite, values)) else None

    def spread(self, score: str) -> float:
        """How far the score moves with the seed and, for large data, with the sample of queries."""
        return float(np.hypot(self.sd(score) or 0, self.first.scores.get(f"{score}_se", 0)))

    @cached_property
    def errors(self) -> dict[str, float]:
        """By score, its standard error as an estimate for other samples of the same kind."""
        with np.load(self.first.root / f"{self.first.scores_path}.npz") as arrays:
            return {
                key.removeprefix("error_"): float(arrays[key]) for key in arrays if key.startswith("error_")
            }

    def representative(self, score: str) -> Run:
        """Of `seeds`, the run with the median score, or the worse of the middle two. Converged runs first."""
        runs = [run for run in self.seeds if run.scores.get("converged", True)] or self.seeds
        return sorted(runs, key=lambda run: self.sign(score) * run.scores.get(score, 0))[(len(runs) - 1) // 2]

    @cached_property
    def agreement(self) -> dict[str, float]:
        """Between seeds, at the query points: the share of common neighbours and the Procrustes disparity."""
        if len(self.seeds) < 2 or not self.has("trustworthiness"):
            return {}
        neighbors, embeddings = [], []
        for run in self.seeds[:COMPARED_SEEDS]:
            with np.load(run.root / f"{run.scores_path}.npz") as arrays:
                neighbors.append(arrays["neighbors"])
                embeddings.append(run.embedding()[arrays["queries"]])
        return {
            "seed_neighbor_overlap": fmean(overlap(*pair).mean() for pair in combinations(neighbors, 2)),
            "seed_procrustes": fmean(procrustes_disparity(*pair) for pair in combinations(embeddings, 2)),
        }


def group_runs(results: Results, dataset: str | None = None) -> list[Setting]:
    """The settings that have a finished run, in the order of the table: all, or one data set's."""
    groups: dict[tuple[Any, ...], list[Run]] = {}
    for run in results.runs:
        if dataset in (None, run.dataset) and run.status == "ok":
            groups.setdefault((recipe(run), run.control), []).append(run)
    custom = custom_scores(results)
    return [Setting(group, custom) for group in groups.values()]


def recipe(run: Run) -> tuple[Any, ...]:
    """What a run has in common with its other seeds, and with a shuffled control of its own dimension."""
    return run.dataset, run.method, json.dumps(run.parameters, sort_keys=True), run.k
