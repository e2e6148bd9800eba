"""Rows as well-scaled float32 points whose distances, in one of three norms, order pairs as a metric does."""

from dataclasses import dataclass

import numpy as np

from dimred.neighbors.metric import EUCLIDEAN, RELATIVE, Norm, jaccard_from_braycurtis
from dimred.numerics.arrays import Array, Data, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks

SAMPLE_ROWS = 255  # rows that set the centre and the scale, which need only be roughly right
BLOCK_VALUES = 2**17  # values converted at a time: a block stays in cache
FARTHEST = 1e15  # in units of the scale; beyond it, squared distances would overflow float32


@dataclass(frozen=True)
class Scaling:
    metric: str
    center: Vector
    scale: float

    def transform(self, X: Data) -> Matrix:
        """The points of dense or sparse rows. Each depends on its own row alone, to the bit."""
        points = np.empty((X.shape[0], len(self.center)), np.float32)

        def place(part: slice) -> None:
            rows = directions(dense(X[part]), self.metric) - self.center
            rows /= self.scale
            points[part] = np.clip(rows, -FARTHEST, FARTHEST, out=rows)

        map_blocks(place, len(points), 1 + BLOCK_VALUES // X.shape[1])
        return points

    @property
    def norm(self) -> Norm:
        if self.metric in RELATIVE:
            return Norm.RELATIVE
        return Norm.EUCLIDEAN if self.metric in EUCLIDEAN else Norm.MANHATTAN

    def distance(self, between_points: Array) -> Array:
        """The metric's distances, in float64, from those between points."""
        scale = 1 if self.metric in RELATIVE else self.scale
        lengths = in_metric(np.asarray(between_points, np.float64) * scale, self.metric)
        return lengths / 2 if self.metric in ("cosine", "correlation") else lengths


def in_metric(between_points: Array, metric: str) -> Array:
    """The metric's distances, times a constant, from those between points."""
    if metric in ("cosine", "correlation"):
        return between_points**2
    return jaccard_from_braycurtis(between_points) if metric == "jaccard" else between_points


def fit_space(X: Data, metric: str = "euclidean") -> Scaling:
    """Centre and scale by medians, so that an outlier costs the other rows no precision.

    The centre consists of values of the data and the scale is a power of two, so that distances
    between whole numbers stay exact, and tied where they are tied.
    """
    rows = np.linspace(0, X.shape[0] - 1, min(X.shape[0], SAMPLE_ROWS)).astype(int)
    sample = directions(dense(X[rows]), metric)
    center = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64)
    if metric in RELATIVE:  # these depend on the origin
        center[:] = 0
    spreads = np.abs(sample - center).max(axis=1)
    if spreads.any():
        spread = np.sort(spreads[spreads > 0])[np.count_nonzero(spreads) // 2]
    else:
        spread = dense(X.max(axis=0) - X.min(axis=0)).max() if metric in ("euclidean", "manhattan") else 1.0
    return Scaling(metric, center, 2.0 ** (int(np.frexp(spread)[1]) - 1))


def unit_rows(X: Data, metric: str) -> Data:
    """The rows scaled to the unit vectors that cosine and correlation compare, as input to a projection.

    Sparse rows stay sparse: for correlation they keep their mean, which axes that sum to zero ignore.
    """
    n, d = X.shape
    if not is_sparse(X):
        unit = np.empty((n, d), np.result_type(X.dtype, np.float32))
        size = 1 + BLOCK_VALUES // d
        map_blocks(lambda part: np.copyto(unit[part], directions(X[part], metric)[:, :-1]), n, size)
        return unit
    scaled = X.copy()

    def shrink(part: slice) -> None:
        values = scaled.data[X.indptr[part.start] : X.indptr[part.stop]]
        stored = np.diff(X.indptr[part.start : part.stop + 1])
        row = np.repeat(np.arange(len(stored)), stored)
        means = np.bincount(row, values, len(stored)) / d * (metric == "correlation")
        squares = np.bincount(row, (values - means[row]) ** 2, len(stored)) + (d - stored) * means**2
        constant = squares <= d * (1e-12 * means) ** 2  # but for the rounding of the mean
        values[:] = values / np.sqrt(np.where(constant, np.inf, squares))[row]

    map_blocks(shrink, n, 1 + n * BLOCK_VALUES // (1 + X.nnz))
    return scaled


def directions(rows: Matrix, metric: str) -> Matrix:
    """The rows in the form in which a metric compares them.

    For cosine and correlation these are unit vectors u, whose distance is |u - v|² / 2. A row without a
    direction gets an axis of its own, which puts it at distance 1 from all others.
    For braycurtis and jaccard, the last column is the sum of the others.
    """
    if metric in ("euclidean", "manhattan"):
        return rows
    if metric in RELATIVE:
        amounts = np.array(rows != 0 if metric == "jaccard" else rows, float, order="C")
        return np.column_stack([amounts, amounts.sum(axis=1)])
    unit = np.zeros((len(rows), rows.shape[1] + 1))
    values = unit[:, :-1]
    values[:] = rows
    if metric == "correlation":
        values -= rows[:, :1]  # first, so that a constant row becomes exactly zero
        values -= values.mean(axis=1, keepdims=True)
    unit[:, -1] = ~values.any(axis=1)
    unit /= np.abs(unit).max(axis=1, keepdims=True)  # first, so that the squares stay in range
    return unit / np.linalg.norm(unit, axis=1, keepdims=True)
