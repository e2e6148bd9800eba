"""What each distance asks of the values, and the coordinates that it is applied to."""

import numpy as np

from dimred.common.errors import Impossible
from dimred.neighbors.metric import RELATIVE, check_square
from dimred.neighbors.space import unit_rows
from dimred.numerics.arrays import Data, Indices, Vector, dense, is_sparse
from dimred.preprocessing.settings import MAX_DENSIFIED

SENTENCES = {
    "cosine": "Samples were compared by cosine distance.",
    "correlation": "Samples were compared by correlation distance.",
    "manhattan": "Samples were compared by Manhattan distance.",
    "braycurtis": "Samples were compared by Bray-Curtis dissimilarity.",
    "jaccard": "Samples were compared by the Jaccard distance between the sets of features present in them.",
    "gower": "Samples were compared by Gower's distance.",
    "precomputed": "The distances between samples were given.",
}


def check_values(X: Data, distance: str) -> None:
    if distance in RELATIVE and (X.data if is_sparse(X) else X).min(initial=0) < 0:
        raise Impossible(
            f"The {distance} distance is for counts or proportions, but the prepared values include negative "
            f"ones. Set distance: {distance} for the data set, and leave out standardize, clr and snv."
        )
    check_square(distance, *X.shape)


def rescaled(X: Data, distance: str, weights: Vector | None) -> Data:
    """Rows in the form in which the distance compares them.

    Under cosine and correlation they have unit length, so that a method which knows only Euclidean
    distance, such as kernel PCA, follows these distances too.
    """
    if weights is not None:
        factors = weights.astype(X.dtype)
        return X.multiply(factors).tocsr() if is_sparse(X) else X * factors
    if distance == "correlation" and X.shape[0] * X.shape[1] <= MAX_DENSIFIED:
        X = dense(X)  # only dense rows can be centred
    return unit_rows(X, distance) if distance in ("cosine", "correlation") else X


def gower_weights(X: Data, variables: Indices) -> Vector:
    """Factors under which Manhattan distance is the mean over variables of a difference from 0 to 1.

    `variables` has the variable that each column belongs to. Two samples in different categories differ
    in two of its indicator columns, so each of these counts half.
    """
    ranges = dense(X.max(axis=0)).ravel().astype(float) - dense(X.min(axis=0)).ravel()
    distinct, variable, widths = np.unique(variables, return_inverse=True, return_counts=True)
    return 1 / (np.where(ranges > 0, ranges, np.inf) * np.minimum(widths[variable], 2) * len(distinct))
