"""Whether a map keeps local density: the correlation of each query's local radius in data and map."""

import numpy as np

from dimred.metrics.pairs import cosine
from dimred.metrics.points import Points
from dimred.metrics.ranks import midranks, paired_squares
from dimred.metrics.sampling import Estimate
from dimred.numerics.arrays import Indices, Vector


def radius_ranks(points: Points, queries: Indices, neighbors: Indices) -> Vector:
    """The queries' ranks, about their mean, by the mean squared distance to their nearest neighbours."""
    return midranks(np.maximum(paired_squares(points, queries, neighbors).mean(axis=1), 0).astype(np.float32))


def density_correlation(in_data: Vector, in_embedding: Vector) -> Estimate:
    """Spearman's correlation, from `radius_ranks`."""
    r = cosine(in_data, in_embedding)
    return Estimate(r, (1 - r**2) / np.sqrt(len(in_data) - 1))
