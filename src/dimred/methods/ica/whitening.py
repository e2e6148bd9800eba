"""The step before ICA: PCA to uncorrelated signals of unit variance, and no more of them than the rank."""

from dataclasses import dataclass, replace

import numpy as np

from dimred.common.errors import Impossible
from dimred.methods.linalg.axes import Axes, principal_axes
from dimred.methods.linalg.eigen import inverse_root, pseudo_inverse
from dimred.methods.linalg.rows import check_dense, float_type, spaced_rows
from dimred.numerics.arrays import Data, Matrix, Vector, dense, is_sparse

CANCELLED = 1e-10
"""Features that combine to less than this share of their variance are dependent, up to rounded digits."""
STEP_ROWS = 2048
"""Enough rows that some of them are one step apart, even in loud 16-bit audio."""
NOISE_MARGIN = 1.5
"""An axis with up to this many times the variance that rounding can reach by chance holds no source."""


@dataclass(frozen=True)
class Whitening:
    mean: Vector
    forward: Matrix
    """k × d."""
    back: Matrix
    """d × k."""
    explained: float

    @property
    def single_error(self) -> float:
        """A bound on the typical error of the white signals if they are worked out in float32."""
        sizes = np.abs(self.mean) + np.linalg.norm(self.back, axis=1)
        in_range = 1e-20 < sizes.max() < 1e20 and np.abs(self.forward).max() < 1e20
        return 2.0**-24 * np.linalg.norm(self.forward * sizes, axis=1).max() if in_range else np.inf


def whiten(X: Data, k: int | None) -> Whitening:
    """To k signals or, for None, to as many as stand out from the data's rounding noise."""
    (n, d), eps = X.shape, float(np.finfo(float_type(X)).eps)
    wanted = k or min(n, d)
    if wanted == d:
        check_dense(X, n, "Set a smaller k.")
    axes = principal_axes(X, wanted, np.float64)
    mean, rank, units, scaling = axes.mean, _rank(axes, eps), np.ones(d), np.ones(d)
    if rank < wanted == d:
        # A feature in far smaller units than the others looks like a null direction until all are scaled.
        centred = dense(X) - mean
        units = centred.std(axis=0)
        units[units < eps * np.maximum(np.abs(mean), 100 * units.max())] = 0
        scaling = inverse_root(units**2)
        axes = principal_axes(np.multiply(centred, scaling, out=centred), d, np.float64)
        rank = _rank(replace(axes, mean=mean * scaling), eps)
    k = k or _above_rounding(axes, _steps(X) * scaling, rank, n)
    if k > rank:
        raise Impossible(f"k = {k} is more than the data's rank, {rank}. Use k of at most {rank}.")
    forward = axes.directions[:k] / np.sqrt(axes.variances[:k, None] * (n - 1) / n)
    explained = min(1.0, float(axes.variances[:k].sum() / axes.total))
    return Whitening(mean, forward * scaling, units[:, None] * pseudo_inverse(forward, k), explained)


def _rank(axes: Axes, eps: float) -> int:
    """The number of leading axes along which the data varies by more than its rounding errors."""
    variances, squares = axes.variances[: len(axes.directions)], axes.directions**2
    rounding = CANCELLED * variances @ squares + (eps * axes.mean) ** 2
    return max(1, int(np.cumprod(variances > squares @ rounding).sum()))


def _above_rounding(axes: Axes, steps: Vector, rank: int, n: int) -> int:
    """The rank without its last axes, where these hold only the noise of rounding to the features' steps."""
    noise = axes.directions[:rank] ** 2 @ (steps**2 / 12)
    chance = (1 + np.sqrt(len(steps) / n)) ** 2  # the largest eigenvalue of white noise (Marchenko-Pastur)
    return 1 + int(np.flatnonzero(axes.variances[:rank] > NOISE_MARGIN * chance * noise).max(initial=0))


def _steps(X: Data) -> Vector:
    """The spacing of each feature's values if they are rounded, in any units and at any offset, or else zero.

    Features with only a few levels, such as flags and rare counts, are exact rather than rounded.
    """
    if is_sparse(X) or X.shape[0] < 10:
        return np.zeros(X.shape[1])
    sample = np.sort(np.ascontiguousarray(X[spaced_rows(X.shape[0], STEP_ROWS)].T, float))
    differences = np.diff(sample)
    differences[differences == 0] = np.nan
    steps = np.partition(differences, 2)[:, 2]  # an imputed value may make the two smallest differences
    multiples = differences / steps[:, None]
    near = multiples < 8.5
    whole = near & (np.abs(multiples - np.rint(multiples)) < 0.05)
    is_rounded = whole.sum(axis=1) >= np.maximum(8, 0.8 * near.sum(axis=1))
    return np.where(is_rounded & (steps < sample.std(axis=1)), steps, 0)
