"""The control that keeps each feature's values and destroys every relation between features."""

from dataclasses import replace

import numpy as np

from dimred.numerics.arrays import is_sparse
from dimred.preprocessing.dataset import Prepared


def shuffled(prepared: Prepared, seed: int) -> Prepared:
    """The same data with each column permuted on its own."""
    rng = np.random.default_rng(seed)
    if is_sparse(prepared.X):
        columns = prepared.X.tocsc()
        for start, stop in zip(columns.indptr[:-1], columns.indptr[1:], strict=True):
            columns.indices[start:stop] = rng.choice(columns.shape[0], stop - start, replace=False)
        X = columns.tocsr()
    else:
        X = np.array(prepared.X, order="C")
        rng.permuted(X, axis=0, out=X)
    summary = (*prepared.summary, f"Control: each column shuffled on its own, with seed {seed}.")
    return replace(prepared, X=X, sample_rate=None, summary=summary)
