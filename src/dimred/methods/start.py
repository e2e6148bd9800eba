"""Where the maps of t-SNE and UMAP start."""

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.methods import pca, pcoa
from dimred.methods.graph import Graph, RowIndex
from dimred.methods.linalg.rows import spaced_rows
from dimred.neighbors.metric import EUCLIDEAN
from dimred.neighbors.space import fit_space
from dimred.numerics.arrays import Data, Matrix

SAMPLE = 5000  # rows that set the axes: plenty for a start, and quick with many features
FARTHEST = 100  # in units of a typical point's largest coordinate; an outlier beyond would be the first axis
WIDEST = 5  # in spreads of the first axis: from farther out, a point would take long to come back
LANDMARKS = 300  # rows that set principal coordinates: every row is compared with each
SPARE_AXES = 4  # further principal coordinates, since each far outlier among the landmarks takes one
JITTER = 0.01  # of the first component's spread: enough to tell seeds apart, and to part equal rows


def graph_points(X: Data, graph: Graph, k: int) -> Matrix:
    """Points whose Euclidean distances follow the graph's metric, to take a start of k axes from.

    They are those of the search or, for the metrics that are not Euclidean, principal coordinates.
    """
    index = graph.index
    if index is None:
        return np.random.default_rng(0).normal(size=(len(graph.indices), k))
    if isinstance(index, RowIndex) and index.metric in EUCLIDEAN:
        return index.points
    distinct = np.unique(graph.first_copy)
    landmarks = distinct[spaced_rows(len(distinct), LANDMARKS)]
    coordinates = pcoa.fit_landmarks(
        X, landmarks, index.metric, min(k + SPARE_AXES, len(landmarks))
    ).embedding
    return fit_space(coordinates).transform(coordinates)


def given_start(start: Matrix, n: int, k: int) -> Matrix:
    """A caller's own start, checked."""
    start = np.asarray(start, float)
    if start.shape != (n, k) or not np.isfinite(start).all():
        raise UserError(
            f"The start must be {n:,} rows of {k} finite numbers, but its shape is {start.shape}."
        )
    if not np.ptp(start, axis=0).all():
        raise UserError("The start has a constant column, along which the points could never move apart.")
    return start


def pca_start(points: Matrix, k: int, rng: np.random.Generator) -> Matrix:
    """The first k principal components of a graph's points, the first of unit spread, plus a jitter."""
    n, d = points.shape
    sample = points[spaced_rows(n, SAMPLE)]
    if not np.ptp(sample, axis=0).any():
        check_spread(sample := points)
    fit = pca.METHOD.run(np.clip(sample, -FARTHEST, FARTHEST), {"k": min(k, d, len(sample))})
    return jittered(fit.model.transform(points) / fit.embedding[:, 0].std(), k, rng)


def check_spread(points: Matrix) -> None:
    if not np.ptp(points, axis=0).any():
        raise Impossible("All rows are equal, so there is nothing to lay out.")


def jittered(axes: Matrix, k: int, rng: np.random.Generator) -> Matrix:
    """k axes of noise, plus as many of `axes` as there are, with their outliers drawn in."""
    start = rng.normal(0, JITTER, (len(axes), k))
    start[:, : axes.shape[1]] += np.clip(axes, -WIDEST, WIDEST)
    return start
