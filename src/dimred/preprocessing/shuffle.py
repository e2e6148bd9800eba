"""The control that keeps each feature's values and destroys every relation between features."""

from dataclasses import replace

import numpy as np

from dimred.numerics.arrays import Data, is_sparse
from dimred.numerics.parallel import iter_blocks
from dimred.preprocessing.blocks import stacked
from dimred.preprocessing.dataset import Prepared

_GROUP = 2048
"""Rows that stay in cache together, and are enough for their mean to be near that of all."""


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


def decorrelated(X: Data, seed: int) -> Data:
    """A stand-in for `shuffle_columns` with the same spectrum, and several times quicker for sparse data.

    The rows are dealt into random groups, within which each column gets its own affine permutation.
    """
    if not is_sparse(X):
        return shuffle_columns(X, seed)
    from scipy.sparse import csr_array

    from dimred.preprocessing.sparse import move_entries

    n, d = X.shape
    groups = np.array_split(np.random.default_rng(seed).permutation(n), max(1, n // _GROUP))

    def of_group(part: slice) -> Data:
        rows, rng = groups[part.start], np.random.default_rng([seed, 1 + part.start])
        coprime = np.flatnonzero(np.gcd(np.arange(len(rows)), len(rows)) == 1)
        steps, shifts = rng.choice(coprime, d), rng.integers(0, len(rows), d)
        parts = move_entries(X.indptr[rows], X.indptr[rows + 1], X.indices, X.data, steps, shifts)
        return csr_array(parts, shape=(len(rows), d))

    return stacked(iter_blocks(of_group, len(groups), 1))
