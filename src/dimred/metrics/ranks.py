"""Order points by their distance from a query. Among equal distances the earlier row comes first."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from dimred.metrics.points import Points
from dimred.numerics.arrays import Array, Indices, Matrix, Vector
from dimred.numerics.parallel import map_blocks

T = TypeVar("T")

CACHED_ENTRIES, MAX_ENTRIES = 2**18, 2**24
"""Distances per block: what stays in cache, and the most that wide rows get to keep BLAS efficient."""
NEAR_RANKS, MAX_STRIDE = 2048, 16
"""In large data about this many ranks are exact, and one in so many points estimates the later ones."""
INDEX_BITS = 24
"""The last bits of a distance give way to a row number. That leaves it 8 significant digits."""
_INDEX = 2**INDEX_BITS - 1
MAX_ROWS = 2**INDEX_BITS


def map_distances(points: Points, queries: Indices, work: Callable[[slice, Matrix], T]) -> list[T]:
    """`work(part, squared distances from queries[part] to all points)`, with -∞ for a query's own."""
    n, squared = points.X.shape[0], points.toward(slice(None))
    size = max(CACHED_ENTRIES // n, min(2 * points.width, 256, MAX_ENTRIES // n), 1)

    def of_block(part: slice) -> T:
        distances = squared(queries[part])
        distances[np.arange(len(distances)), queries[part]] = -np.inf
        return work(part, distances)

    return map_blocks(of_block, len(queries), size)


def nearest_rows(points: Points, queries: Indices, k: int) -> Indices:
    """Each query's k nearest other points, nearest first."""
    found = map_distances(points, queries, lambda _, squared: nearest_columns(squared, k))
    return np.concatenate([np.empty((0, k), np.int64), *found])


def nearest_columns(squared: Matrix, k: int) -> Indices:
    """Per row, the columns of its k least values, the least first. The matrix is overwritten."""
    keys = as_keys(squared, np.arange(squared.shape[1]))
    keys.partition(k - 1)
    return key_columns(np.sort(keys[:, :k]))


def paired_squares(points: Points, rows: Indices, others: Indices) -> Matrix:
    """`points.paired`, a block of rows at a time."""
    size = 1 + 2**20 // (others.shape[1] * points.width)
    return np.concatenate(map_blocks(lambda part: points.paired(rows[part], others[part]), len(rows), size))


def as_keys(squared: Array, columns: Indices) -> Array:
    """Turn squared distances, in place, into numbers that sort by distance and then by column.

    Sorting these is several times faster than an indirect sort, and stable.
    """
    keys = squared.view(np.int64)
    keys += _INDEX // 2
    keys &= 2**63 - 1 - _INDEX  # without the sign, a query's own -∞ comes last
    keys |= columns
    return keys


def sort_keys(squared: Array, columns: Indices | None = None) -> Array:
    """Each row's keys in order, without the query's own."""
    keys = as_keys(squared, np.arange(squared.shape[-1]) if columns is None else columns)
    keys.sort()
    return keys[..., :-1]


def survey(squared: Vector, turn: int, k: int) -> tuple[Array, int]:
    """The sorted keys of a query's near points and of an evenly spaced share of the far ones.

    Also how many are near: at least k. Queries take turns at which share they use, so that the errors
    of the far ranks cancel between them.
    """
    stride, last_near = survey_share(len(squared), k)
    share = slice(turn % stride, None, stride)
    chosen = squared <= np.partition(squared[share], last_near)[last_near]
    near = int(np.count_nonzero(chosen)) - 1
    chosen[share] = True
    columns = np.flatnonzero(chosen)
    return sort_keys(squared[columns], columns), near


def survey_share(n: int, k: int) -> tuple[int, int]:
    """The step between the rows of a share, and the place in the sorted share where the near points end."""
    stride = min(1 + n // (2 * NEAR_RANKS), MAX_STRIDE)
    return stride, min(max(NEAR_RANKS // stride, k), n // stride - 1)


def surveyed_ranks(places: Indices, surveyed: int, near: int, n: int) -> Vector:
    """The ranks among all n points of some places in a survey. Each far key stands for several points."""
    step = (n - 1 - near) / max(surveyed - near, 1)
    return np.where(places < near, places + 1, near + 0.5 + (places + 0.5 - near) * step)


def key_columns(keys: Array) -> Indices:
    return keys & _INDEX


def key_squares(keys: Array) -> Matrix:
    return (keys & ~_INDEX).view(np.float64).astype(np.float32)


def midranks(values: Vector) -> Vector:
    """Ranks of non-negative float32 values, about their mean. Equal values share their mean rank."""
    keys = np.arange(len(values))
    keys.view(np.float32)[1::2] = values  # the upper half of each key
    keys.sort()
    ordered, ranks = keys.view(np.int32)[1::2], np.arange(len(keys), dtype=np.float32)
    bounds = np.flatnonzero(np.diff(ordered[1:] == ordered[:-1], prepend=False, append=False))
    firsts, sizes = bounds[::2], bounds[1::2] - bounds[::2] + 1
    tied = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    ranks[tied] = np.repeat(firsts + (sizes - 1) / 2, sizes)
    ranks -= (len(keys) - 1) / 2
    keys &= 2**32 - 1
    unsorted = np.empty_like(values)
    unsorted[keys] = ranks
    return unsorted
