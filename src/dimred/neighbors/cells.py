"""Cells of points by k-means, and how many of them a query must visit."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dimred.neighbors.index import Cells, nearest_centers
from dimred.neighbors.metric import Norm
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import threads

KMEANS_ROUNDS = 4  # rounder cells need fewer probes, but take longer to find
RECALL = 0.96  # aimed at, three standard errors below the sample's mean, so that 0.95 holds
STRATA, STRATUM_ROWS = (0.003, 0.015, 0.08), 40
"""The most ambiguous rows, up to each of these shares, have a sample of their own, and reach RECALL too."""
LEAST_PROBES = 4  # these cost less than the comparison with the centres
AMBIGUOUS_CELLS = 12  # a row is the more ambiguous, the less farther the last of these is than the first
AMBIGUITIES = (1 + np.geomspace(1e-3, 2, 200)).tolist()


def kmeans(points: Matrix, rough_points: Matrix, sample: Indices, count: int, norm: Norm) -> Matrix:
    """Up to `count` centres, from a few of Lloyd's rounds on a sample. Empty cells are dropped."""
    centers, queries = points[sample[:count]], rough_points[sample]
    for _ in range(KMEANS_ROUNDS):
        labels = nearest_centers(centers, queries, 1, norm)[0][:, 0]
        sums, sizes = np.zeros(centers.shape), np.bincount(labels, minlength=len(centers))
        _add_rows(points, sample, labels, sums)
        centers = (sums[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
    return _chain(centers)


@kernel()
def _add_rows(points: Matrix, rows: Indices, labels: Indices, sums: Matrix) -> None:
    for place in range(len(rows)):
        point, total = points[rows[place]], sums[labels[place]]
        for feature in range(len(point)):
            total[feature] += point[feature]


def _chain(centers: Matrix) -> Matrix:
    """The centres along a walk that always steps to the nearest one not yet visited."""
    with threads():
        products = centers @ centers.T
    half_norms, walk = np.diag(products) / 2, [0]
    for _ in range(len(centers) - 1):
        half_norms[walk[-1]] = np.inf
        walk.append(int(np.argmin(half_norms - products[walk[-1]])))
    return centers[walk]


@dataclass(frozen=True)
class _Sample:
    """A true neighbour is found exactly if its cell is visited, so one exact search rates all settings."""

    needed: Indices
    """Per row and true neighbour, the place of its cell among the row's nearest, counted from 1."""
    reach: Matrix
    """Per row, its sorted distances to the centres."""

    def recalls(self, probes: int, ambiguity: float = 0) -> Vector:
        """Of each row, searched as `Cells` describes."""
        visited = np.full(len(self.reach), probes)
        while 0 < probes < self.reach.shape[1]:
            visited[self.reach[:, probes - 1] < ambiguity * self.reach[:, 0]] = 2 * probes
            probes *= 2
        return np.mean(self.needed <= visited[:, None], axis=1)


def _reaches_recall(recalls: Matrix, errors: float) -> bool:
    """Whether the mean of every row does, less so many standard errors."""
    margins = errors * recalls.std(axis=-1) / recalls.shape[-1] ** 0.5
    return bool(np.all(recalls.mean(axis=-1) - margins >= RECALL))


def calibrate(
    cells: Cells,
    rough_points: Matrix,
    norm: Norm,
    true_neighbors: Callable[[Indices], Indices],
    known: tuple[Indices, Indices],
    pool: Indices,
) -> tuple[Cells, float]:
    """The cells with the least `probes` and `ambiguity` that reach the recall aimed at, and that recall.

    `known` are random rows and their true neighbours, which set the probes. They hold too few rows of a
    rare group to notice that it needs more. Its rows lie about equally far from many centres, since it
    has too few centres of its own, so the rows of `pool` that do so set the ambiguity.
    """
    centers = cells.centers

    def sample(rows: Indices, truth: Indices) -> _Sample:
        nearest, reach = nearest_centers(centers, rough_points[rows], len(centers), norm)
        return _Sample(
            np.take_along_axis(np.argsort(nearest, axis=1), cells.labels[truth], axis=1) + 1, reach
        )

    typical = sample(*known)

    def least_probes(ambiguity: float) -> int:
        def suffices(probes: int) -> bool:
            return _reaches_recall(typical.recalls(probes, ambiguity), 3)

        return min(bisect_left(range(len(centers)), True, lo=LEAST_PROBES, key=suffices), len(centers))

    reach = nearest_centers(centers, rough_points[pool], min(AMBIGUOUS_CELLS, len(centers)), norm)[1]
    by_ambiguity = pool[np.argsort(-reach[:, 0] / np.maximum(reach[:, -1], 1e-30), kind="stable")]
    places = np.linspace(0, STRATA, STRATUM_ROWS, endpoint=False, axis=1).ravel() * len(pool)
    rows = by_ambiguity[places.astype(int)]
    hard = sample(rows, true_neighbors(rows))

    def least_ambiguity(probes: int) -> float:
        def serves(ambiguity: float) -> bool:
            return _reaches_recall(hard.recalls(probes, ambiguity).reshape(len(STRATA), -1), 1)

        return AMBIGUITIES[bisect_left(AMBIGUITIES[:-1], True, key=serves)]

    # The wider search of ambiguous rows leaves less for all rows to do.
    probes = least_probes(least_ambiguity(least_probes(0)))
    ambiguity = least_ambiguity(probes)
    return Cells(centers, cells.labels, probes, ambiguity), float(typical.recalls(probes, ambiguity).mean())
