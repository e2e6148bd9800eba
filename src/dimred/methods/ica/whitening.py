"""The step before ICA: PCA to uncorrelated signals of unit variance, and no more of them than the rank."""

from dataclasses import dataclass, replace

import numpy as np

from dimred.common.errors import Impossible
from dimred.methods.linalg.axes import Axes, principal_axes
from dimred.methods.linalg.eigen import inverse_root, pseudo_inverse
from dimred.methods.linalg.rows import check_dense, float_type
from dimred.numerics.arrays import Data, Matrix, Vector, dense

CANCELLED = 1e-10
"""Features that combine to less than this share of their variance are dependent, up to rounded digits."""


@dataclass(frozen=True)
class Whitening:
    mean: Vector
    forward: Matrix
    """k × d."""
    back: Matrix
    """d × k."""
    explained: float


def whiten(X: Data, k: int | None) -> Whitening:
    """To k signals or, for None, to as many as the data's rank."""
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
    if (k := k or rank) > rank:
        raise Impossible(f"k = {k} is more than the data's rank, {rank}. Use k of at most {rank}.")
    forward = axes.directions[:k] / np.sqrt(axes.variances[:k, None] * (n - 1) / n)
    explained = min(1.0, float(axes.variances[:k].sum() / axes.total))
    return Whitening(mean, forward * scaling, units[:, None] * pseudo_inverse(forward, k), explained)


def _rank(axes: Axes, eps: float) -> int:
    """The number of leading axes along which the data varies by more than its rounding errors."""
    variances, squares = axes.variances[: len(axes.directions)], axes.directions**2
    rounding = CANCELLED * variances @ squares + (eps * axes.mean) ** 2
    return max(1, int(np.cumprod(variances > squares @ rounding).sum()))
