"""Where the maps of t-SNE and UMAP start."""

import numpy as np

from dimred.common.errors import Impossible
from dimred.methods import pca
from dimred.methods.linalg.rows import spaced_rows
from dimred.numerics.arrays import Matrix

SAMPLE = 5000  # rows that set the axes: plenty for a start, and quick with many features
FARTHEST = 100  # in units of a typical point's largest coordinate; an outlier beyond would be the first axis
WIDEST = 5  # in spreads of the first axis: from farther out, a point would take long to come back
JITTER = 0.01  # of the first component's spread: enough to tell seeds apart, and to part equal rows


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
