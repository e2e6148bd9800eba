"""Mean ranks over data sets, with Friedman's and Nemenyi's tests (Demšar 2006)."""

from functools import cache
from math import lgamma, log, sqrt

import numpy as np

from dimred.advice.comparison.record import RankTest
from dimred.numerics.arrays import Matrix, Vector

ALPHA = 0.05


def ranks_of(merits: Vector) -> Vector:
    """1 for the highest. Equal values share their mean rank."""
    return (merits > merits[:, None]).sum(axis=1) + ((merits == merits[:, None]).sum(axis=1) + 1) / 2


def rank_test(ranks: Matrix) -> RankTest:
    """From the ranks of the methods (columns) within each data set (rows)."""
    from scipy.stats import chi2  # slow to import, and many comparisons need no test

    n, m = ranks.shape
    means, variance = ranks.mean(axis=0), ranks.var()
    # Friedman's statistic, in the form that allows for ties.
    statistic = float(n * (m - 1) * means.var() / variance) if variance else 0.0
    p_value, critical = float(chi2.sf(statistic, m - 1)), _critical_difference(m, n)
    enough = _least_datasets(m)
    outcome = f"Friedman test on {n} data sets: χ²({m - 1}) = {statistic:.2f}, p = {p_value:.3g}."
    if n < enough:
        finding = (
            f"These are too few for any difference to be significant: {m} methods need at least {enough} "
            "data sets. Variants and seeds do not count as data sets."
        )
    elif p_value > ALPHA:
        finding = "The methods do not differ significantly."
    else:
        finding = (
            f"By the Nemenyi test at level {ALPHA}, mean ranks differ if they are over {critical:.2f} apart."
        )
    groups = _within(means, critical if n >= enough and p_value <= ALPHA else np.inf)
    return RankTest(
        n, tuple(means.tolist()), statistic, p_value, ALPHA, critical, groups, f"{outcome} {finding}"
    )


def _critical_difference(methods: int, datasets: int) -> float:
    return _studentized_range(methods) * sqrt(methods * (methods + 1) / (12 * datasets))


@cache
def _studentized_range(methods: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - ALPHA, methods, np.inf))


def _least_datasets(methods: int) -> int:
    """With fewer, not even the same order on every data set is significant, exactly or by Nemenyi's test."""
    n = 2
    while (1 - n) * lgamma(methods + 1) > log(ALPHA) or _critical_difference(methods, n) >= methods - 1:
        n += 1
    return n


def _within(means: Vector, difference: float) -> tuple[tuple[int, ...], ...]:
    """The largest sets of two or more methods whose mean ranks span no more than the difference."""
    order = np.argsort(means, kind="stable")
    ends = np.searchsorted(means[order], means[order] + difference, side="right")
    return tuple(
        tuple(order[start:end].tolist())
        for start, end in enumerate(ends)
        if end - start > 1 and (start == 0 or end > ends[start - 1])
    )
