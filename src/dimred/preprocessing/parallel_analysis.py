"""Horn's parallel analysis by permutation: which principal components exceed those of shuffled columns."""

from dataclasses import dataclass

import numpy as np

from dimred.methods.linalg.axes import Axes, principal_axes, working_type
from dimred.methods.linalg.rows import spaced_rows
from dimred.neighbors.space import fit_space
from dimred.numerics.arrays import Data, Matrix, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks
from dimred.preprocessing.blocks import Rows
from dimred.preprocessing.shuffle import shuffle_columns

SAMPLE_VALUES, SAMPLE_ROWS, MAX_VALUES = 10**7, 2000, 4 * 10**7
"""The analysis takes this many stored values or rows, whichever is more, up to the last number of values."""
WHOLE_SPARSE = 2
"""Sparse data of up to this many times that size is taken whole, since its own axes are needed next."""
WORK, PERMUTATIONS = 10**10, (8, 100)
"""Multiplications to spend on whole spectra of shuffled copies, and the least and most copies."""
DEVIATIONS = 2.33
"""The normal distribution's 99th percentile."""
MARGIN = 1.03
"""Shuffled copies of large data differ by about 1% in their spectra, so one copy and this factor suffice."""
OUTLYING = 0.01
"""If no single value can add this share to an eigenvalue, a formula replaces the shuffled copy."""
BISECTIONS = 20
LEADING = (50, 100, 200)
"""The components of large data that are examined: the next number only if all are `STRONG`, or if all are
above chance and those to come may bring their share to `NOISY`."""
STRONG = 2
"""A component with this many times the variance of chance is mostly signal."""
NOISY = 0.4
"""Noise dominates if the components that would be kept hold less than this share of the variance."""
TOLERANCE = 0.02
"""For iterative PCA. Strong components converge far better, and those of noise need not be told apart."""
ROUNDING = 1e-6
"""Shares of the variance that float32 cannot tell apart."""


@dataclass(frozen=True)
class Analysis:
    """Variances are shares of the total. Both tuples are empty if all rows are equal."""

    rows: int
    """The rows on which it ran: all, or a sample of large data."""
    observed: tuple[float, ...]
    """The top of the spectrum of these rows."""
    threshold: tuple[float, ...]
    """What each component must exceed: about the 99th percentile among column-shuffled copies."""
    permutations: int
    """0 if `noise_edges` gave the thresholds."""

    @property
    def significant(self) -> int:
        """How many leading components exceed their threshold."""
        return int(np.cumprod(np.greater(self.observed, np.add(self.threshold, ROUNDING))).sum())

    @property
    def truncated(self) -> bool:
        """Whether every component that was examined is significant, so that there may be more."""
        return 0 < self.significant == len(self.observed)


def parallel_analysis(X: Data) -> tuple[Analysis, Axes | None]:
    """The analysis, and the leading axes of X if it had to find them."""
    sample = sample_rows(X, sparse=True)
    n, d = sample.shape
    if _all_equal(sample[:2]) and _all_equal(sample):
        return Analysis(0, (), (), 0), None
    copies = min(WORK // (n * d * (min(n, d) + 200)), PERMUTATIONS[1])
    if copies >= PERMUTATIONS[0]:
        return _of_whole_spectra(centred_features(sample), copies), None
    analysis, axes = _of_leading_components(sample)
    return analysis, axes if sample is X else None


def leading_axes(X: Data, k: int, tolerance: float = TOLERANCE) -> Axes:
    return principal_axes(X, k, working_type(X), tolerance)


def sample_rows(X: Data, sparse: bool) -> Data:
    """All rows, or a seeded sample. With `sparse`, a sparse matrix counts by half of its stored values."""
    n, d = X.shape
    width = 1 + X.nnz // (2 * n) if sparse and is_sparse(X) else d
    size = max(3, min(max(SAMPLE_VALUES // width, SAMPLE_ROWS), MAX_VALUES // width))
    return X if n <= (WHOLE_SPARSE if width < d else 1) * size else X[spaced_rows(n, size)]


def centred_features(X: Data) -> Matrix:
    """The features as rows: centred, and scaled so that float32 holds their products."""
    features = np.ascontiguousarray(fit_space(X).transform(X).T)
    features -= features.mean(axis=1, keepdims=True)
    return features


def spectrum(centred: Matrix) -> Vector:
    products = centred @ centred.T if len(centred) <= centred.shape[1] else centred.T @ centred
    values = np.maximum(np.linalg.eigvalsh(products)[::-1].astype(float), 0)
    return values / (values.sum() or 1)


def _all_equal(rows: Data) -> bool:
    return bool((dense(rows.max(axis=0)) == dense(rows.min(axis=0))).all())


def _of_whole_spectra(features: Matrix, copies: int) -> Analysis:
    def of_copy(copy: slice) -> Vector:
        rng = np.random.default_rng(copy.start)
        return spectrum(rng.permuted(features, axis=1) if copy.start else features)

    observed, *shuffled = map_blocks(of_copy, 1 + copies, 1)
    threshold = np.mean(shuffled, axis=0) + DEVIATIONS * np.std(shuffled, axis=0, ddof=1)
    return Analysis(features.shape[1], tuple(observed.tolist()), tuple(threshold.tolist()), copies)


def _of_leading_components(X: Data) -> tuple[Analysis, Axes]:
    n, variances = X.shape[0], Rows.all(X).moments()[1] ** 2
    spread = np.ptp([0, X.data.min(), X.data.max()]) if is_sparse(X) else np.ptp(X, axis=0).max()
    shuffled = None
    for wanted in LEADING:
        k = min(wanted, *X.shape)
        axes, chance = leading_axes(X, k), noise_edges(variances, n, k)
        if float(spread) ** 2 > OUTLYING * n * chance[-1]:
            shuffled = shuffle_columns(X, seed=1) if shuffled is None else shuffled
            chance = leading_axes(shuffled, k).variances[:k]
        observed, threshold = axes.variances[:k] / axes.total, MARGIN * chance / axes.total
        within_reach = observed.sum() + (LEADING[-1] - k) * observed[-1] >= NOISY
        if k == min(X.shape) or (observed < (1 if within_reach else STRONG) * threshold).any():
            break
    copies = int(shuffled is not None)
    return Analysis(n, tuple(observed.tolist()), tuple(threshold.tolist()), copies), axes


def noise_edges(variances: Vector, n: int, k: int) -> Vector:
    """Upper limits of the first k eigenvalues of n samples of independent features with these variances.

    The first is the edge of their Marchenko-Pastur law (Dobriban and Owen 2019): the least value of
    1/u + Σ t / (1 - t u) / n over 0 < u < 1 / max t. Each later one leaves out the largest variance left.
    """
    falling = np.sort(variances)[::-1]

    def edge(largest: float, rest: Vector) -> float:
        t, low, high = rest / largest, 0.0, 1.0
        for _ in range(BISECTIONS):
            u = (low + high) / 2
            low, high = (u, high) if np.square(t * u / (1 - t * u)).sum() < n else (low, u)
        return largest * (1 / u + (t / (1 - t * u)).sum() / n)

    return np.array([edge(falling[j], falling[j:]) if falling[j] > 0 else 0.0 for j in range(k)])
