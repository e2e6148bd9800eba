"""Estimates from a sample of query points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dimred.arrays import Indices, Vector
from dimred.parallel import blocks

GROUPS = 20
"""Groups of queries behind a standard error. More make it steadier, but each group less like the whole."""


class Estimate(NamedTuple):
    value: float
    error: float = 0.0
    """The standard error, as if the queries were drawn from endless data."""


def draw(n: int, size: int) -> Indices:
    """All rows in order if they are few enough, else a seeded sample that any larger sample begins with."""
    return np.arange(n) if n <= size else np.random.default_rng(0).permutation(n)[:size]


def mean(values: Vector) -> Estimate:
    return Estimate(float(values.mean()), float(values.std() / np.sqrt(max(len(values) - 1, 1))))


def groups(queries: int) -> list[slice]:
    return blocks(queries, -(-queries // GROUPS))


def error_by_groups(statistic: Callable[[slice], float], queries: int) -> float:
    """The standard error of a statistic that is no mean, from its values in disjoint groups of queries."""
    return mean(np.array([statistic(group) for group in groups(queries)])).error
