"""Scores that ask where the classes lie. Codes count classes from 0; -1 is a missing label."""

import numpy as np

from dimred.metrics.points import Points, centroids
from dimred.metrics.ranks import nearest_rows
from dimred.metrics.sampling import Estimate, draw, mean
from dimred.numerics.arrays import Indices, Vector
from dimred.numerics.parallel import map_blocks

MAX_CLASS_MEANS = 1000
"""More means than this are not compared: they would be a dense data set of their own."""
MEMBERS, LEAST_MEMBERS = 10_000, 20
"""Points that stand for the classes in the silhouette of large data: in all, and at least per class."""


def class_members(codes: Indices, most: int | None = None) -> list[Indices]:
    """The rows of each class that has any, or a seeded sample of them."""
    order = np.argsort(codes, kind="stable")
    classes = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return [rows[draw(len(rows), most or len(rows))] for rows in classes if codes[rows[0]] >= 0]


def nearest_classes(points: Points, members: list[Indices]) -> Indices | None:
    """Per class, the nearest third of the other class means, at most 10. None for too few or many."""
    if not 3 <= len(members) <= MAX_CLASS_MEANS:
        return None

    means = centroids(points, members)
    return nearest_rows(means, np.arange(len(members)), min(len(members) // 3, 10))


def overlap(first: Indices, second: Indices) -> Vector:
    """Per row, the share of its distinct entries that the other matrix has in that row too."""
    both = np.sort(np.hstack([first, second]), axis=1)
    return (both[:, 1:] == both[:, :-1]).sum(axis=1) / first.shape[1]


def votes_right(codes: Indices, truth: Indices, neighbors: Indices, among_voters: bool = True) -> Vector:
    """Per query with a known class `truth`, whether it wins its neighbours' vote. A draw goes to the nearest.

    No more neighbours vote than the class has other members, or a small class could never win. A query
    that is `among_voters` itself, and alone in its class, is left out.
    """
    classes = int(max(codes.max(), truth.max())) + 1
    others = np.bincount(codes[codes >= 0], minlength=classes + 1)[truth] - among_voters
    counted = (truth >= 0) & ((others > 0) | (not among_voters))
    ballots = codes[neighbors[counted]]
    ballots[np.arange(ballots.shape[1]) >= others[counted, None]] = -1
    rows = np.arange(len(ballots))
    _, which, counts = np.unique(rows[:, None] * (classes + 1) + ballots, False, True, True)
    winners = np.where(ballots >= 0, counts[which], 0).argmax(axis=1)
    return (ballots[rows, winners] == truth[counted]).astype(float)


def batch_mixing(batches: Indices, queries: Indices, neighbors: Indices) -> Estimate:
    """The share of neighbours from another batch, over that share among all points. At most 1."""
    own = batches[queries]
    by_chance = np.mean(len(batches) - np.bincount(batches)[own]) / (len(batches) - 1)
    value, error = mean((batches[neighbors] != own[:, None]).mean(axis=1) / by_chance)
    return Estimate(min(value, 1.0), error)


def silhouettes(embedding: Points, codes: Indices, queries: Indices, exact: bool) -> Vector:
    """Per labelled query, (b - a) / max(a, b) of its mean distances to its own and the next class."""
    present = np.unique(codes[codes >= 0])
    members = class_members(codes, None if exact else max(LEAST_MEMBERS, MEMBERS // len(present)))
    columns, sizes = np.concatenate(members), np.array([len(rows) for rows in members])
    queries, squared = queries[codes[queries] >= 0], embedding.toward(columns)
    own_class = np.searchsorted(present, codes[queries])
    companions = sizes[own_class] - np.isin(queries, columns)

    def of_block(part: slice) -> Vector:
        distances = np.sqrt(np.abs(squared(queries[part])))
        sums = np.add.reduceat(distances, np.cumsum(sizes) - sizes, axis=1)
        own = np.arange(len(sums)), own_class[part]
        a = sums[own] / np.maximum(companions[part], 1)
        sums[own] = np.inf
        b = (sums / sizes).min(axis=1)
        return np.divide(
            b - a, np.maximum(a, b), out=np.zeros_like(a), where=(companions[part] > 0) & (a + b > 0)
        )

    return np.concatenate(map_blocks(of_block, len(queries), 1 + 2**17 // len(columns)))
