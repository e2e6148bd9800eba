"""How many components: shares of the variance, and Horn's parallel analysis by permutation."""

from dataclasses import dataclass

import numpy as np

from dimred.methods.linalg.axes import DENSE_SIDE, SPARSE_SIDE, principal_axes, working_type
from dimred.methods.linalg.rows import spaced_rows
from dimred.neighbors.scaling import fit_scaling
from dimred.numerics.arrays import Data, Matrix, Vector, is_sparse
from dimred.numerics.parallel import map_blocks

SHARES = (0.8, 0.9, 0.95, 0.99)
LISTED = 30
"""The least components that are stored, for the scree plot."""
ROWS_PER_COMPONENT = 10
"""Where the whole spectrum is too costly, a sample's stands in, but only for so small a part of its rank."""
ROUNDING = 1e-6
"""Shares of the variance that float32 cannot tell apart."""
SAMPLE_VALUES, SAMPLE_ROWS, MAX_VALUES = 10**7, 2000, 4 * 10**7
"""Parallel analysis takes this many values or rows, whichever is more, up to the last number of values."""
WORK, PERMUTATIONS = 10**10, (8, 100)
"""Multiplications to spend on shuffled copies, and the least and most copies. Large ones vary little."""
DEVIATIONS = 2.33
"""The normal distribution's 99th percentile."""


@dataclass(frozen=True)
class Components:
    """How many principal components a data set has. Variances are shares of the total."""

    variance_ratios: tuple[float, ...]
    """The top of the spectrum; a sample's if the data is both long and wide. Empty if all rows are equal."""
    thresholds: dict[str, int | None]
    """By share, such as "0.95", the components that hold it; None if more than `variance_ratios` has."""
    parallel_rows: int
    """The rows on which parallel analysis ran: all, or a sample of large data."""
    parallel_observed: tuple[float, ...]
    """The top of the spectrum of these rows."""
    parallel_threshold: tuple[float, ...]
    """What each of these must exceed: about the 99th percentile among column-shuffled copies."""
    permutations: int
    significant: int
    """How many leading components exceed their threshold."""


def count_components(X: Data) -> Components:
    n, d = X.shape
    sample = _sample(X, max(3, min(max(SAMPLE_VALUES // d, SAMPLE_ROWS), MAX_VALUES // d)))
    if not sample.any():
        return Components((), {}, 0, (), (), 0, 0)
    rows = sample.shape[1]
    observed, threshold, permutations = parallel_analysis(sample)
    significant = int(np.cumprod(observed > threshold + ROUNDING).sum())
    listed = max(LISTED, 2 * significant)

    if min(n, d) <= (SPARSE_SIDE if is_sparse(X) else DENSE_SIDE):
        axes = principal_axes(X, max(SHARES), working_type(X))
        ratios = axes.variances / axes.total
    else:
        ratios = observed if rows == n else observed[: 1 + rows // ROWS_PER_COMPONENT]
    needed = {str(share): 1 + int(np.sum(np.cumsum(ratios) < share * (1 - 1e-12))) for share in SHARES}
    return Components(
        variance_ratios=tuple(ratios[: max(listed, *needed.values())].tolist()),
        thresholds={share: count if count <= len(ratios) else None for share, count in needed.items()},
        parallel_rows=rows,
        parallel_observed=tuple(observed[:listed].tolist()),
        parallel_threshold=tuple(threshold[:listed].tolist()),
        permutations=permutations,
        significant=significant,
    )


def _sample(X: Data, size: int) -> Matrix:
    """Up to `size` seeded rows as columns: centred, and scaled so that float32 holds their products."""
    rows = X[spaced_rows(X.shape[0], size)]
    sample = np.ascontiguousarray(fit_scaling(rows).transform(rows).T)
    sample -= sample.mean(axis=1, keepdims=True)
    return sample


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
