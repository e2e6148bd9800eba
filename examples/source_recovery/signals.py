"""Random independent sources. Unlike regular waves, they are only nearly independent in a small sample."""

import numpy as np


def mixture(rng, n):
    """A flat, a peaked, a skewed and a heavy-tailed source of unit variance, heard by four sensors."""
    sources = np.column_stack(
        [
            rng.uniform(-np.sqrt(3), np.sqrt(3), n),
            rng.laplace(0, np.sqrt(1 / 2), n),
            rng.exponential(1, n) - 1,
            rng.standard_t(5, n) * np.sqrt(3 / 5),
        ]
    )
    rotation = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    another = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    mixing = rotation @ np.diag([2, 1.5, 1, 0.7]) @ another  # random, but never nearly singular
    return {"X": sources @ mixing.T, "sources": sources}
