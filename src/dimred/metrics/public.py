"""The scores as plain functions of array-likes, with samples in rows."""

from numbers import Integral
from typing import Any

import numpy as np

from dimred.common.errors import UserError
from dimred.common.parameters import coerce
from dimred.metrics.counting import cross_ranks
from dimred.metrics.matching import correlations, match
from dimred.metrics.neighborhoods import rank_quality
from dimred.metrics.points import as_points
from dimred.neighbors.metric import Metric, check_square
from dimred.numerics.arrays import Data, Indices, dense, is_sparse
from dimred.numerics.parallel import threads


def trustworthiness(X: Any, Y: Any, n_neighbors: int = 10, *, metric: str = "euclidean") -> float:
    """How far neighbours in the embedding are neighbours in the data (Venna and Kaski).

    It is exact, in memory linear in the samples. Among equal distances the earlier row counts as nearer.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (samples, features)
        The data, or with `metric="precomputed"` the square matrix of its distances.
    Y : array-like of shape (samples, dimensions)
        The embedding.
    n_neighbors : int, default 10
        The size of a neighbourhood, below half of the samples.
    metric : str, default "euclidean"
        The distance in X: euclidean, cosine, correlation, manhattan, braycurtis, jaccard or precomputed.

    Returns
    -------
    float
        From 0 to 1, where higher is better.
    """
    X, Y = _checked(X, Y, n_neighbors, metric)
    ranks = cross_ranks(as_points(Y), as_points(X, metric), n_neighbors)
    return float(rank_quality(ranks, len(ranks)).mean())


def continuity(X: Any, Y: Any, n_neighbors: int = 10, *, metric: str = "euclidean") -> float:
    """How far neighbours in the data stay neighbours in the embedding: trustworthiness, mirrored.

    Parameters
    ----------
    X, Y, n_neighbors, metric
        As for `trustworthiness`.

    Returns
    -------
    float
        From 0 to 1, where higher is better.
    """
    X, Y = _checked(X, Y, n_neighbors, metric)
    ranks = cross_ranks(as_points(X, metric), as_points(Y), n_neighbors)
    return float(rank_quality(ranks, len(ranks)).mean())


def supported_groups(X: Any, Y: Any, *, metric: str = "euclidean") -> Indices:
    """The groups of a map that the data supports.

    Parts of the map are in different groups only if the data's density has a gap between them, so islands
    that the method made up share a group. Up to 10,000 seeded rows are examined, and equal rows count once.
    Every other sample gets the group of the nearest examined one in the map.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (samples, features)
        The data, or with `metric="precomputed"` the square matrix of its distances.
    Y : array-like of shape (samples, dimensions)
        The embedding.
    metric : str, default "euclidean"
        The distance in X: euclidean, cosine, correlation, manhattan, braycurtis, jaccard or precomputed.

    Returns
    -------
    ndarray of shape (samples,)
        Each sample's group, counted from 0 and from the largest. All are 0 if no gap is supported.
    """
    from dimred.metrics.groups import find_groups  # it loads SciPy, which the other scores do without

    X, Y = _matrices(X=X, Y=Y)
    coerce(Metric, metric, "metric")
    check_square(metric, *X.shape)
    return find_groups(X, dense(Y), metric).groups


def source_recovery(S: Any, S_hat: Any) -> float:
    """The mean absolute correlation of the true sources with their best one-to-one matches.

    Parameters
    ----------
    S : array-like of shape (samples, sources)
        The true sources. One that is left without a match counts 0.
    S_hat : array-like of shape (samples, components)
        The estimated sources.

    Returns
    -------
    float
        From 0 to 1, where higher is better.
    """
    S, S_hat = map(dense, _matrices(S=S, S_hat=S_hat))
    with threads():
        return match(correlations(S, S_hat)).recovery


def _checked(X: Any, Y: Any, n_neighbors: int, metric: str) -> list[Data]:
    matrices = _matrices(X=X, Y=Y)
    n = matrices[0].shape[0]
    if not isinstance(n_neighbors, Integral) or not 1 <= int(n_neighbors) < n / 2:
        raise UserError(
            f"n_neighbors must be a whole number, at least 1 and below half of the {n} samples, "
            f"got {n_neighbors!r}."
        )
    coerce(Metric, metric, "metric")
    return matrices


def _matrices(**named: Any) -> list[Data]:
    first, second = matrices = [_matrix(name, value) for name, value in named.items()]
    if first.shape[0] != second.shape[0]:
        raise UserError(
            f"{' and '.join(named)} must hold the same samples in rows, "
            f"but their shapes are {first.shape} and {second.shape}."
        )
    return matrices


def _matrix(name: str, value: Any) -> Data:
    matrix = value.tocsr() if is_sparse(value) else np.asarray(value)
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise UserError(f"{name} must be a matrix with samples in rows, but its shape is {matrix.shape}.")
    if matrix.dtype.kind == "c":
        raise UserError(f"{name} must hold real numbers, not complex ones.")
    if matrix.dtype not in (np.float32, np.float64):
        try:
            matrix = matrix.astype(float)
        except (TypeError, ValueError) as error:
            raise UserError(f"{name} must hold numbers: {error}.") from None
    if not np.isfinite(matrix.data if is_sparse(matrix) else matrix).all():
        raise UserError(f"{name} has missing or infinite values. Drop those rows or fill them in.")
    return matrix
