"""The distances that dimred knows, and what each asks of the data."""

from enum import IntEnum
from typing import Literal

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.numerics.arrays import Data, is_sparse

Metric = Literal["euclidean", "cosine", "correlation", "manhattan", "braycurtis", "jaccard", "precomputed"]

EUCLIDEAN = ("euclidean", "cosine", "correlation")
"""These order pairs as the Euclidean distance of suitably scaled rows does, so PCA approximates them."""
RELATIVE = ("braycurtis", "jaccard")
"""These divide the Manhattan distance of two rows by the sum of both rows."""
SHIFT_INVARIANT = ("euclidean", "manhattan", "precomputed")
DIAGONAL_ROUNDING = 1e-3
"""The share of the largest distance up to which a diagonal counts as zero. Roots of float32 need this."""


class Norm(IntEnum):
    """How a search compares two points."""

    EUCLIDEAN = 0
    MANHATTAN = 1
    RELATIVE = 2
    """The Manhattan distance over all features but the last, divided by the sum of the last."""
    CODED = 3
    """The Euclidean distance between the 8-bit codes of `dimred.neighbors.codes`."""


def check_values(X: Data, metric: str) -> None:
    """Refuse rows for which the metric has no meaning."""
    if metric == "precomputed" and is_sparse(X):
        raise Impossible("A precomputed distance matrix must hold all distances, but this one is sparse.")
    if metric not in ("braycurtis", "precomputed") or not X.size:
        return
    lowest = X.min()
    if lowest < 0 and metric == "braycurtis":
        raise Impossible(
            f"The Bray-Curtis distance needs counts or proportions, but the data has the value {lowest:.3g}. "
            "Do not centre or standardize the data, or use the Manhattan distance."
        )
    if lowest < 0:
        raise Impossible(f"Distances cannot be negative, but the precomputed matrix has {lowest:.3g}.")


def check_width(X: Data, metric: str, width: int) -> None:
    """New rows need as many columns as the training data had. The kernels check no bounds."""
    if X.shape[1] != width:
        each = ": a distance to each training row" if metric == "precomputed" else ""
        raise UserError(f"The new rows have {X.shape[1]:,} columns, but need {width:,}{each}.")


def check_square(metric: str, n: int, d: int) -> None:
    if metric == "precomputed" and n != d:
        raise Impossible(
            f"The metric precomputed needs a square matrix of distances, but the data has {n:,} rows and "
            f"{d:,} columns. Choose another metric if the columns are features."
        )


def check_training_rows(X: Data, metric: str) -> None:
    """As `check_values`, for rows that are compared with each other."""
    check_square(metric, *X.shape)
    check_values(X, metric)
    if metric == "precomputed" and (own := np.diagonal(X)).any():
        row = int(own.argmax())
        if own[row] > DIAGONAL_ROUNDING * X[row].max():
            raise Impossible(
                f"Row {row + 1} of the precomputed matrix is at distance {own[row]:.3g} from itself, not 0. "
                "If the matrix holds similarities, convert them to distances."
            )


def jaccard_from_braycurtis(distances: Data) -> Data:
    """On rows of zeros and ones, |x xor y| / |x or y| follows from |x xor y| / (|x| + |y|)."""
    return 2 * distances / (1 + distances)
