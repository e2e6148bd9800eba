"""What the values of a data set look like before preparation, to tell if new samples are like them."""

from dataclasses import dataclass

import numpy as np

from dimred.numerics.arrays import is_whole
from dimred.preprocessing.blocks import Rows, stored

_JUDGED_VALUES, _LEAST_ROWS = 500_000, 50


@dataclass(frozen=True)
class Scale:
    whole: bool
    """Whether all values are whole numbers of 0 or more."""
    largest: float
    zeros: float
    """The share of the values that are 0."""


def scale_of(rows: Rows) -> Scale:
    """Judged from evenly spaced rows."""
    width = max(rows.X.shape[1], 1)
    chosen = rows.chosen[:: 1 + len(rows) // max(_LEAST_ROWS, _JUDGED_VALUES // width)]
    values = stored(rows.X[chosen]).ravel()
    zeros = 1 - np.count_nonzero(values) / (len(chosen) * width)
    values = values[np.isfinite(values) & (values != 0)].astype(float)
    whole = bool(values.min(initial=0) >= 0) and is_whole(values)
    return Scale(whole, float(values.max(initial=0)), float(zeros))
