"""What the fitted models of t-SNE and UMAP share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dimred.common.errors import UserError
from dimred.methods.base import GraphRequest
from dimred.methods.graph import MatrixIndex, RowIndex, index_rows
from dimred.numerics.arrays import Data, Indices, Matrix


@dataclass(frozen=True)
class NeighborMap:
    index: RowIndex | MatrixIndex | None
    """None as a run stores the model, and for a map of a given graph."""
    embedding: Matrix

    def transform(self, X: Data) -> Matrix:
        """Place each new row in the fixed map, on its own. A training row lands on its fitted place.

        With the metric precomputed, a row holds its distances to all training rows.
        """
        if self.index is None:
            raise UserError("This model cannot place new rows, because it does not have its training rows.")
        indices, distances = self.index.query(X, self.neighbor_count)
        return np.where(distances[:, :1] == 0, self.embedding[indices[:, 0]], self.place(indices, distances))

    @property
    def neighbor_count(self) -> int:
        """The training rows that decide a new row's place."""
        raise NotImplementedError

    def place(self, indices: Indices, distances: Matrix) -> Matrix:
        """The places of rows with these nearest training rows."""
        raise NotImplementedError

    def without_data(self) -> Self:
        return replace(self, index=None, embedding=self.embedding[:0])

    def with_data(self, X: Data, request: GraphRequest, embedding: Matrix) -> Self:
        """The index takes no seed, so it comes out as it did in the fit. No row's neighbours are sought."""
        return replace(self, index=index_rows(X, request)[0], embedding=np.asarray(embedding, np.float32))
