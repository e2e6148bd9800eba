"""Estimates from a sample of query points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dimred.numerics.arrays import Indices, Vector

GROUPS = 20
"""Groups of queries behind a standard error. More make it steadier, but each group less like the whole."""


class Estimate(NamedTuple):
    value: float
    error: float = 0.0
    """The standard error, as if the queries were drawn from endless data."""


def draw(n: int, size: int) -> Indices:
    """Up to `size` rows in a seeded random order."""
    return np.random.default_rng(0).permutation(n)[:size].copy()


def mean(values: Vector) -> Estimate:
    return Estimate(float(values.mean()), float(values.std() / np.sqrt(max(len(values) - 1, 1))))


def groups(queries: int) -> list[slice]:
    """Groups of nearly equal size, and of at least three."""
    count = min(GROUPS, queries // 3)
    return [slice(queries * group // count, queries * (group + 1) // count) for group in range(count)]


def error_by_groups(statistic: Callable[[slice], float], queries: int) -> float:
    """The standard error of a statistic that is no mean, from its values in disjoint groups of queries."""
    return mean(np.array([statistic(group) for group in groups(queries)])).error
