"""Check a distance matrix, and put its columns in the order of its rows."""

from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError
from dimred.io.raw import Raw, check_dense_size
from dimred.numerics.arrays import Array, dense, is_sparse

_ROUNDING = 1e-4
"""The share of the largest distance that the diagonal, or the two halves' difference, may be off by."""


def as_distance_matrix(raw: Raw) -> Raw:
    """Symmetric, with a zero diagonal. A half that is empty or all zeros is taken from the other."""
    n, d = raw.X.shape
    if n != d:
        raise UserError(
            f"a distance matrix must be square, but this has {n:,} rows and {d:,} columns of numbers. "
            "Check id and header, or remove distance: precomputed."
        )
    if is_sparse(raw.X):
        check_dense_size(n, d, "Use fewer samples.")
    if raw.ids is not None and raw.named and set(raw.ids) == set(raw.names):
        place = {name: j for j, name in enumerate(raw.names)}
        raw = raw.take_columns([place[name] for name in raw.ids])

    D = np.array(dense(raw.X), np.result_type(raw.X.dtype, np.float32))
    D[np.diag_indices(n)] = np.nan_to_num(D.diagonal())
    for half in (np.tri(n, k=-1, dtype=bool), ~np.tri(n, dtype=bool)):
        if not np.nan_to_num(D[half]).any():
            D[half] = D.T[half]

    def refuse(faults: Array, problem: str) -> None:
        if faults.any():
            row, column = divmod(int(faults.argmax()), n)
            raise UserError(f"{raw.locate(row, column)}: {problem}")

    refuse(~np.isfinite(D), "this distance is missing. Every pair of samples needs one.")
    slack = _ROUNDING * np.abs(D).max()
    refuse(
        np.diag(np.abs(D.diagonal()) > slack),
        "a sample's distance to itself must be 0. If these are similarities, convert them to distances.",
    )
    refuse(-slack > D, "a distance cannot be negative.")
    refuse(np.abs(D - D.T) > slack, "the matrix is not symmetric here. Are rows and columns in one order?")
    D = np.maximum((D + D.T) / 2, 0)
    np.fill_diagonal(D, 0)
    return replace(raw, X=D)
