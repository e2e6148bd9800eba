"""Exact nearest neighbours from tables of distances, for distance matrices and wide sparse data."""

from dataclasses import dataclass

import numpy as np

from dimred.common.progress import advance
from dimred.neighbors.distance_tables import Targets
from dimred.neighbors.space import FARTHEST
from dimred.numerics.arrays import Data, Indices, Matrix
from dimred.numerics.parallel import iter_blocks

BLOCK_ENTRIES, LEAST_ROWS = 2**17, 8  # a block of the table stays in cache, unless it is very wide


@dataclass(frozen=True)
class TableIndex:
    targets: Targets
    count: int
    unit: float
    """Distances are given as multiples of this."""

    def query(self, X: Data, k: int, skip_self: bool = False) -> tuple[Indices, Matrix]:
        """Each row's k nearest targets and their distances, nearest first. In a tie the earlier one wins.

        With `skip_self`, row i is target i, and is left out of its own list.
        """
        n = X.shape[0]
        indices, distances = np.empty((n, k), np.int32), np.empty((n, k), np.float32)

        def answer(part: slice) -> int:
            table = self.targets.distances(X[part])
            table /= self.unit
            # A key is a distance's bits followed by a target's number, so keys sort by both.
            keys = np.tile(np.arange(self.count), (len(table), 1))
            lengths = keys.view(np.float32)[:, 1::2]
            np.minimum(np.abs(table, out=table), FARTHEST, out=lengths, casting="same_kind")  # no -0.0
            if skip_self:
                np.fill_diagonal(lengths[:, part], np.inf)
            keys.partition(k - 1, axis=1)
            nearest = np.sort(keys[:, :k], axis=1)
            indices[part], distances[part] = nearest.view(np.int32)[:, ::2], nearest.view(np.float32)[:, 1::2]
            return part.stop

        for done in iter_blocks(answer, n, max(LEAST_ROWS, BLOCK_ENTRIES // self.count)):
            if skip_self:
                advance("neighbours", done, n)
        return indices, distances

    @property
    def order(self) -> Indices:
        return np.arange(self.count)
