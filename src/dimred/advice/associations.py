"""How much of each component a metadata column explains. A technical column that does is a batch effect."""

from dataclasses import dataclass

import numpy as np

from dimred.metrics.matching import correlations
from dimred.numerics.arrays import Array, Indices, Matrix, Vector, is_whole

MAX_CODES = 20
"""Whole numbers with up to this many values, such as batches or years, count as categories."""


@dataclass(frozen=True)
class Association:
    component: int
    """Counted from 1."""
    column: str
    measure: str
    explained: float
    samples: int


@dataclass(frozen=True)
class Covariate:
    """A metadata column, at the rows where it has a value."""

    rows: Indices
    values: Array
    categories: int
    """0 for a quantity. Otherwise the values are codes from 0."""

    @property
    def measure(self) -> str:
        return "eta_squared" if self.categories else "r_squared"

    def explained(self, Y: Matrix) -> Vector:
        """Per column of Y, η² or r², less what chance gives a predictor with so many degrees of freedom."""
        Y, n = Y[self.rows], len(self.rows)
        if self.categories:
            sizes = np.bincount(self.values)
            shares = np.array([_between_share(column, self.values, sizes) for column in Y.T])
        else:
            shares = correlations(self.values[:, None], Y)[0] ** 2
        return np.clip(1 - (1 - shares) * (n - 1) / (n - (self.categories or 2)), 0, 1)


def as_covariate(column: Array) -> Covariate | None:
    """None for a column that can explain nothing, or everything: a constant, or mostly unique names."""
    is_text = column.dtype == object
    rows = np.flatnonzero(column != "" if is_text else np.isfinite(column))
    code_of: dict[object, int] = {}
    codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in column[rows].tolist()])
    if len(code_of) < 2 or len(rows) < 3:
        return None
    if 2 * len(code_of) <= len(rows) and (is_text or (len(code_of) <= MAX_CODES and is_whole(column))):
        return Covariate(rows, codes, len(code_of))
    return None if is_text else Covariate(rows, column[rows], 0)


def _between_share(values: Vector, codes: Indices, sizes: Indices) -> float:
    if values.min() == values.max():
        return 0.0
    centred = values - values.mean(dtype=float)
    return float((np.bincount(codes, centred) ** 2 / sizes).sum() / (centred @ centred))
