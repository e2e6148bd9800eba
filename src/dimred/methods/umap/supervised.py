"""Supervised UMAP: known classes weaken the edges that join different ones."""

import numpy as np

from dimred.numerics.arrays import Array, Data

UNKNOWN = -1
LEAST_SHARE = 1e-30
"""Of its weight, what an edge between classes keeps at least, so that no point loses all its edges."""


def with_labels(fuzzy: Data, labels: Array, weight: float) -> Data:
    """The fuzzy graph's intersection with that of the classes.

    An edge is multiplied by exp(-d), where d is 0 within a class, 1 to an unknown class, and
    2.5 / (1 - weight) between classes. Each point's strongest edge is then scaled back to 1.
    """
    result = fuzzy.astype(float)
    rows = np.repeat(np.arange(len(labels)), np.diff(result.indptr))
    ends = labels[rows], labels[result.indices]
    between = max(LEAST_SHARE, np.exp(-2.5 / (1 - weight)) if weight < 1 else 0)
    is_unknown = (ends[0] == UNKNOWN) | (ends[1] == UNKNOWN)
    result.data *= np.where(is_unknown, np.exp(-1), np.where(ends[0] == ends[1], 1, between))
    result.data /= result.max(axis=1).toarray().ravel()[rows]
    return (result + result.T - result.multiply(result.T)).astype(np.float32).tocsr().sorted_indices()
