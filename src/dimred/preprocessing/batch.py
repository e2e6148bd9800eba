"""Remove the differences between batches: by regression from few samples, by Harmony from many."""

from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from dimred.common.errors import Impossible
from dimred.common.text import count
from dimred.methods.linalg.rows import block_rows, column_means
from dimred.numerics.arrays import Array, Data, Indices, Matrix, dense, is_sparse
from dimred.numerics.parallel import map_blocks
from dimred.preprocessing.denoise import Signal, leading_components
from dimred.preprocessing.settings import MAX_DENSIFIED

HARMONY_SAMPLES = 1000
"""Harmony corrects within clusters of 30 samples or more, and needs dozens of them to follow the data."""
HARMONY_COMPONENTS = 50
"""Harmony gets this many principal components of data that was not denoised."""


@dataclass(frozen=True, eq=False)
class Correction:
    """The corrected values are X + shifts @ directions."""

    shifts: Matrix
    directions: Matrix

    def apply(self, X: Data) -> Matrix:
        n, d = X.shape
        if is_sparse(X) and n * d > MAX_DENSIFIED:
            raise Impossible(
                f"This needs the batch-corrected values of every feature, "
                f"which would take {4e-9 * n * d:.0f} GB. "
                "Neighbour-based methods need only the principal components: set denoise to a number. For "
                "linear methods, keep fewer features or samples."
            )
        corrected = np.empty((n, d), X.dtype)

        def correct(rows: slice) -> None:
            corrected[rows] = dense(X[rows]) + self.shifts[rows] @ self.directions

        map_blocks(correct, n, block_rows(d))
        return corrected


def batch_codes(batches: Array) -> Indices | None:
    """Each sample's batch as a number. None if all are in one, which leaves nothing to correct."""
    code_of = {name: code for code, name in enumerate(dict.fromkeys(batches.tolist()))}
    return np.array([code_of[name] for name in batches.tolist()]) if len(code_of) > 1 else None


def regress(X: Data, codes: Indices) -> Correction:
    """Move each batch's mean to the overall mean: the residuals of a linear model with one factor."""
    means = np.array([column_means(X[codes == code]) for code in range(codes.max() + 1)])
    return Correction(np.eye(len(means))[codes], column_means(X) - means)


def harmonize(X: Data, codes: Indices, signal: Signal | None) -> tuple[Correction, Signal | None]:
    """Harmony's shifts within the leading components, and the signal after them if there is one."""
    components = signal or leading_components(X, min(HARMONY_COMPONENTS, X.shape[1]))
    # Imported by name, so that harmonypy enters the cache keys of only the data sets that use it.
    corrected = import_module("dimred.preprocessing.harmony").harmony(components.scores, codes)
    correction = Correction(corrected - components.scores, components.axes)
    return correction, signal and replace(signal, scores=corrected)


def describe(column: str | None, codes: Indices, components: int | None) -> str:
    between = f"Differences between the {codes.max() + 1:,} batches ({column}) were removed"
    if components is None:
        return f"{between} from each feature by linear regression."
    return f"{between} with Harmony (Korsunsky et al. 2019) on {count(components, 'principal component')}."
