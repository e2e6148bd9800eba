"""The control that keeps each feature's values and destroys every relation between features."""

from dataclasses import replace

import numpy as np

from dimred.numerics.arrays import Data, is_sparse
from dimred.preprocessing.dataset import Prepared


def shuffled(prepared: Prepared, seed: int) -> Prepared:
    """The same data with each variable permuted on its own."""
    X = shuffle_columns(prepared.X, seed)
    variables, widths = np.unique(prepared.preparation.variables, return_counts=True)
    for variable in variables[widths > 1]:  # a categorical variable's indicators move together
        columns = prepared.preparation.variables == variable
        X[:, columns] = np.random.default_rng([seed, variable]).permutation(prepared.X[:, columns])
    summary = (*prepared.summary, f"Control: each column shuffled on its own, with seed {seed}.")
    return replace(prepared, X=X, sample_rate=None, summary=summary, held_out=None)


def shuffle_columns(X: Data, seed: int) -> Data:
    rng = np.random.default_rng(seed)
    if not is_sparse(X):
        return rng.permuted(X, axis=0, out=np.empty(X.shape, X.dtype))
    columns = X.tocsc()
    for start, stop in zip(columns.indptr[:-1], columns.indptr[1:], strict=True):
        columns.indices[start:stop] = rng.choice(columns.shape[0], stop - start, replace=False)
    return columns.tocsr()
