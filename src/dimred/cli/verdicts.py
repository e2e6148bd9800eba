"""Judge stored runs against the same runs computed afresh."""

import csv
import filecmp
import math
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dimred.common.hashing import key_of
from dimred.common.parameters import resolve
from dimred.metrics.catalogue import score_columns
from dimred.metrics.scorer import Scorer
from dimred.metrics.settings import ScoreSettings
from dimred.steps.reference import load_scorer
from dimred.steps.specs import ScoreSpec
from dimred.store.data_view import DataView
from dimred.store.outputs import write_embedding
from dimred.store.results import Results
from dimred.store.runs import Run

IDENTICAL, EQUAL, DIFFERENT = "identical", "equal in scores", "different"
_COARSE = "class_neighbors"
"""With few classes it moves in steps as large as a third, which no tolerance would suit."""


class Comparison:
    def __init__(self, stored: Results, fresh: Results, tolerance: float) -> None:
        self._fresh, self._tolerance = fresh, tolerance
        self._twins = lru_cache(maxsize=None)(self._index_twins)
        self._then, self._now = _table(stored.root), _table(fresh.root)
        self._scorer = lru_cache(maxsize=2)(self._load_scorer)

    def judge(self, run: Run) -> tuple[str, str]:
        """The verdict, and what it rests on."""
        twin = self._twins(tuple(run.parameters)).get(_identity(run, run.parameters))
        if twin is None or twin.failure:
            return DIFFERENT, str(twin.outcome.reason) if twin else "this dimred makes no such run"
        then, now = self._then.get(run.path, {}), self._now[twin.path]
        for name in ("status", "dataset", "method", "seed", "control", "k", *run.parameters):
            if then.get(name) != now[name]:
                return DIFFERENT, f"the table's {name} is {then.get(name)!r}, and now {now[name]!r}"
        if twin.status != "ok":
            return IDENTICAL, ""
        files = ["embedding.npy", "embedding.csv"]
        same, _, absent = filecmp.cmpfiles(run.root / run.path, twin.root / twin.path, files, shallow=False)
        if absent:
            return DIFFERENT, f"{absent[0]} is missing"
        differences = [(_difference(then[name], now.get(name, "")), name) for name in score_columns(then)]
        if same != files:  # the table alone cannot vouch for the stored embedding, so that is scored again
            try:
                measured = self._score_again(run, twin)
            except (ValueError, EOFError) as error:
                return DIFFERENT, str(error)
            differences += [
                (_difference(measured[name], now.get(name, "")), name) for name in score_columns(measured)
            ]
            differences = [(difference, name) for difference, name in differences if name != _COARSE]
        difference, name = max(differences)
        if same == files and not difference:
            return IDENTICAL, ""
        return EQUAL if difference <= self._tolerance else DIFFERENT, f"{name} differs by {difference:.2g}"

    def _score_again(self, run: Run, twin: Run) -> dict[str, Any]:
        Y = np.load(run.root / run.path / "embedding.npy")
        if Y.shape != twin.embedding().shape or not np.isfinite(Y).all():
            raise ValueError("the embedding has another shape, or missing values")
        write_embedding(expected := twin.root / "expected.csv", self._fresh.data(twin), Y)
        if expected.read_bytes() != (run.root / run.path / "embedding.csv").read_bytes():
            raise ValueError("embedding.csv does not agree with embedding.npy")
        return self._scorer(twin.scored_in).score(Y).columns

    def _load_scorer(self, view: DataView) -> Scorer:
        return load_scorer(
            self._fresh.root, ScoreSpec(view, resolve(ScoreSettings, self._fresh.config["scores"]))
        )[0]

    def _index_twins(self, parameters: tuple[str, ...]) -> dict[str, Run]:
        """By these parameters alone, since a method may have gained others since the results were stored."""
        return {_identity(run, parameters): run for run in self._fresh.runs}


def _identity(run: Run, parameters: Iterable[str]) -> str:
    values = [run.parameters.get(name) for name in parameters]
    return key_of([run.dataset, run.variant, run.method, values, run.seed, run.control])


def _table(root: Path) -> dict[str, dict[str, str]]:
    """The table as readers see it, by path: it is these numbers that get quoted."""
    with (root / "metrics.csv").open(encoding="utf-8", newline="") as file:
        return {row["path"]: row for row in csv.DictReader(file)}


def _difference(then: Any, now: str) -> float:
    """Absolute for scores up to 1, and relative above."""
    if then == now:
        return 0
    try:
        difference = abs(float(then) - float(now)) / max(1, abs(float(then)), abs(float(now)))
    except ValueError:  # an empty cell, or a flag
        return math.inf
    return difference if math.isfinite(difference) else math.inf
