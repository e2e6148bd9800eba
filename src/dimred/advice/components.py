"""How many components: shares of the variance, and Horn's parallel analysis by permutation."""

import numpy as np

from dimred.advice.record import Components
from dimred.arrays import Data, Matrix, Vector, dense
from dimred.errors import Impossible
from dimred.methods.linalg.axes import DENSE_SIDE, principal_axes, working_type
from dimred.methods.linalg.rows import spaced_rows
from dimred.parallel import map_blocks

SHARES = (0.8, 0.9, 0.95, 0.99)
TOP = 30
"""Components found where the whole spectrum is out of reach, and the least that are listed."""
SAMPLE_VALUES, SAMPLE_ROWS, MAX_VALUES = 10**7, 2000, 4 * 10**7
"""Parallel analysis takes this many values or rows, whichever is more, up to the last number of values."""
WORK, PERMUTATIONS = 10**10, (8, 100)
"""Multiplications to spend on shuffled copies, and the least and most copies. Large ones vary little."""
DEVIATIONS = 2.33
"""The normal distribution's 99th percentile."""


def count_components(X: Data) -> Components:
    n, d = X.shape
    try:
        k = max(SHARES) if min(n, d) <= DENSE_SIDE else TOP
        axes = principal_axes(X, k, working_type(X))
    except Impossible:
        return Components((), {}, 0, (), (), 0, 0)
    ratios = axes.variances / axes.total
    needed = {str(share): 1 + int(np.sum(np.cumsum(ratios) < share * (1 - 1e-12))) for share in SHARES}

    rows = spaced_rows(n, max(3, min(max(SAMPLE_VALUES // d, SAMPLE_ROWS), MAX_VALUES // d)))
    sample = np.empty((d, len(rows)), np.float32)

    def fill(part: slice) -> None:
        sample[:, part] = ((dense(X[rows[part]]) - axes.mean) / np.sqrt(axes.total)).T

    map_blocks(fill, len(rows), 1 + 2**18 // d)
    sample -= sample.mean(axis=1, keepdims=True)
    observed, threshold, permutations = parallel_analysis(sample)
    significant = int(np.cumprod(observed > threshold + 1e-6).sum())
    listed = max(TOP, 2 * significant)
    return Components(
        variance_ratios=tuple(ratios[: max(listed, len(axes.directions))].tolist()),
        thresholds={share: count if count <= len(ratios) else None for share, count in needed.items()},
        parallel_rows=len(rows),
        parallel_observed=tuple(observed[:listed].tolist()),
        parallel_threshold=tuple(threshold[:listed].tolist()),
        permutations=permutations,
        significant=significant,
    )


def parallel_analysis(features: Matrix) -> tuple[Vector, Vector, int]:
    """The spectrum of centred features (in rows), what chance reaches, and the number of shuffled copies."""
    permutations = int(np.clip(WORK // (features.size * (min(features.shape) + 200)), *PERMUTATIONS))

    def of_copy(copy: slice) -> Vector:
        rng = np.random.default_rng(copy.start)
        return _spectrum(rng.permuted(features, axis=1) if copy.start else features)

    observed, *shuffled = map_blocks(of_copy, 1 + permutations, 1)
    return observed, np.mean(shuffled, axis=0) + DEVIATIONS * np.std(shuffled, axis=0, ddof=1), permutations


def _spectrum(A: Matrix) -> Vector:
    products = A @ A.T if len(A) <= A.shape[1] else A.T @ A
    values = np.maximum(np.linalg.eigvalsh(products)[::-1].astype(float), 0)
    return values / (values.sum() or 1)
