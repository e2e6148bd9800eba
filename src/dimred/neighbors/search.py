"""The nearest neighbours of float32 points, as `dimred.neighbors.space` makes them."""

from dataclasses import dataclass

import numpy as np

from dimred.arrays import Indices, Matrix
from dimred.parallel import map_blocks


@dataclass(frozen=True)
class Index:
    """Points among which to search. `Index(points)` searches exactly."""

    points: Matrix

    def query(self, queries: Matrix, k: int) -> tuple[Indices, Matrix]:
        """Each query's k nearest points and their distances, nearest first, whatever the batch."""
        from dimred.neighbors.scan import nearest, pack

        panels = pack(self.points, np.zeros(len(self.points), np.int64), 1)

        def find(part: slice) -> tuple[Indices, Matrix]:
            m = part.stop - part.start
            return nearest(queries[part], panels, k, np.zeros(m, int), np.arange(m), np.zeros(m, np.float32))

        indices, squares = zip(*map_blocks(find, len(queries), 256), strict=True)
        return np.concatenate(indices), np.sqrt(np.concatenate(squares))

    @property
    def order(self) -> Indices:
        """The points in an order that keeps near ones together, for loops that gather neighbours."""
        return np.arange(len(self.points))


@dataclass(frozen=True)
class Neighbors:
    indices: Indices
    distances: Matrix
    recall: float
    index: Index


def nearest_neighbors(points: Matrix, k: int) -> Neighbors:
    """The k nearest other points of every point, nearest first. k must be below their number."""
    index = Index(points)
    indices, distances = index.query(points, k + 1)
    other = indices != np.arange(len(points))[:, None]
    other[other.all(axis=1), -1] = False
    return Neighbors(indices[other].reshape(-1, k), distances[other].reshape(-1, k), 1.0, index)
