"""The fixed-point iteration that turns white data into independent sources."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dimred.common.progress import advance
from dimred.methods.ica.contrasts import Contrast
from dimred.methods.linalg.products import column_products, times, transposed_times
from dimred.numerics.arrays import Matrix, Vector
from dimred.numerics.parallel import sum_blocks

BLOCK_ENTRIES = 6144 * 32
"""Smaller blocks spend more time in the interpreter, and larger ones leave a core's cache."""
SAMPLE_ROWS, SAMPLE_SHARE = 200, 8
"""The iteration first runs on one row in 8 if that leaves 200 rows per source. It then crosses the saddles
cheaply, and the full data has only the last few steps to do."""


@dataclass(frozen=True)
class Rotation:
    matrix: Matrix
    n_iter: int
    converged: bool
    departures: Vector
    """E[y g(y) - g′(y)] of each source y, which is zero for a Gaussian (Stein's lemma)."""


@dataclass(frozen=True)
class Iteration:
    white: Matrix
    """Uncorrelated signals z of unit variance, one sample per row."""
    contrast: Contrast
    tolerance: float
    max_iter: int

    def step(self, W: Matrix) -> Matrix:
        """w ↦ E[z g(w·z)] - E[g′(w·z)] w, for each row of W."""
        n, k = self.white.shape
        rows, weights = max(1024, BLOCK_ENTRIES // k), np.ascontiguousarray(W.T, self.white.dtype)

        def term(part: slice) -> Matrix:
            g, slopes = self.contrast(times(self.white[part], weights))
            return transposed_times(g, self.white[part]) - slopes[:, None] * W

        return sum_blocks(term, n, rows) / n

    def converge(self, W: Matrix, constrain: Callable[[Matrix], Matrix]) -> Rotation:
        """Iterate until no row of W turns any more."""
        W, n_iter, converged = constrain(W), 0, False
        while not converged and n_iter < self.max_iter:
            previous, moved = W, self.step(W)
            W, n_iter = constrain(moved), n_iter + 1
            converged = bool(np.max(1 - np.abs(np.vecdot(W, previous))) < self.tolerance)
            advance("FastICA", n_iter, self.max_iter)
        return Rotation(W, n_iter, converged, np.vecdot(previous, moved))


def symmetric(iteration: Iteration, start: Matrix) -> Rotation:
    """All sources at once."""
    return iteration.converge(start, _nearest_rotation)


def deflation(iteration: Iteration, start: Matrix) -> Rotation:
    """One source after another, each orthogonal to those before."""
    W, found = start[:0], []
    for w in start:
        found.append(iteration.converge(w[None], partial(_outside, W)))
        W = np.vstack([W, found[-1].matrix])
    n_iter, converged = max(one.n_iter for one in found), all(one.converged for one in found)
    return Rotation(W, n_iter, converged, np.concatenate([one.departures for one in found]))


def rotate(iteration: Iteration, algorithm: str, seed: int, start: Matrix | None = None) -> Rotation:
    (n, k), solve = iteration.white.shape, {"symmetric": symmetric, "deflation": deflation}[algorithm]
    if start is not None:
        return solve(iteration, start)
    rng = np.random.default_rng(seed)
    start = rng.normal(size=(k, k))
    if n // SAMPLE_SHARE >= SAMPLE_ROWS * max(k, 16):
        runs = n // SAMPLE_SHARE
        rows = SAMPLE_SHARE * np.arange(runs) + rng.integers(SAMPLE_SHARE, size=runs)
        sample = iteration.white.take(rows, axis=0)
        values, vectors = np.linalg.eigh(column_products(sample) / len(sample))
        if values[0] > 0.25:  # else a source lives in a few rows, which the sample has missed
            white = times(sample, (vectors / np.sqrt(values)) @ vectors.T)
            start = solve(replace(iteration, white=white, tolerance=1e-3, max_iter=50), start).matrix
    return solve(iteration, start)


def _nearest_rotation(W: Matrix) -> Matrix:
    """(W Wᵀ)^(-1/2) W, by the SVD, which also stands a singular W."""
    U, _, Vt = np.linalg.svd(W)
    return U @ Vt


def _outside(found: Matrix, w: Matrix) -> Matrix:
    """The unit vector along the part of w that is orthogonal to `found`, by QR, which also stands w = 0."""
    return np.linalg.qr(np.vstack([found, w]).T).Q.T[-1:]
