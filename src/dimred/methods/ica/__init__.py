"""FastICA: the linear unmixing whose outputs are as far from Gaussian as they can be."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dimred.arrays import Data, Matrix, Vector
from dimred.errors import Impossible
from dimred.methods.base import Cost, Fit, Method
from dimred.methods.ica.contrasts import CONTRASTS
from dimred.methods.ica.rotation import Iteration, rotate
from dimred.methods.linalg.axes import Axes, check_components, principal_axes, principal_cost
from dimred.methods.linalg.eigen import pseudo_inverse, signs
from dimred.methods.linalg.rows import combine, project
from dimred.parameters import parameter

MAX_SOURCES = 1000
CANCELLED = 1e-10
"""Features that combine to less than this share of their variance are dependent, up to rounded digits."""
SINGLE_ENTRIES = 10**5
"""White data with more values than this is iterated on in float32, whose rounding averages out."""


@dataclass(frozen=True)
class Settings:
    k: int | None = parameter(
        None, "Number of sources; by default the rank of the data.", at_least=1, at_most=MAX_SOURCES
    )
    algorithm: Literal["symmetric", "deflation"] = parameter(
        "symmetric", "Find all sources at once, or one after another."
    )
    contrast: Literal["logcosh", "exp", "kurtosis"] = parameter(
        "logcosh", "The measure of non-Gaussianity. Outliers sway exp least and kurtosis most."
    )
    max_iter: int = parameter(400, "Iterations after which the run counts as not converged.", at_least=1)
    tol: float = parameter(
        1e-6, "Stop when 1 - |cos| between successive directions of every source is below this.", above=0
    )


@dataclass(frozen=True)
class Model:
    mean: Vector
    whitening: Matrix
    """k × d: the principal axes over their standard deviations."""
    mixing: Matrix
    """d × k: x = mixing s + mean."""
    unmixing: Matrix
    """k × d: s = unmixing (x - mean)."""

    def transform(self, X: Data) -> Matrix:
        return project(X, self.mean, self.unmixing)

    def inverse_transform(self, Y: Matrix) -> Matrix:
        return combine(Y, self.mixing.T, self.mean)


def fit(X: Data, settings: Settings, seed: int) -> Fit[Model]:
    n = X.shape[0]
    axes = principal_axes(X, settings.k or min(X.shape), np.float64)
    rank = _rank(axes, X.dtype)
    k = settings.k or rank
    if k > rank:
        raise Impossible(f"k = {k} is more than the data's rank, {rank}. Use k of at most {rank}.")
    deviations = np.sqrt(axes.variances[:k] * (n - 1) / n)
    whitening = axes.directions[:k] / deviations[:, None]

    white = project(X, axes.mean, whitening, np.float32 if n * k > SINGLE_ENTRIES else np.float64)
    iteration = Iteration(white, CONTRASTS[settings.contrast], settings.tol, settings.max_iter)
    rotation = rotate(iteration, settings.algorithm, seed)
    gaussian = iteration.count_gaussian(rotation.matrix)
    del white, iteration

    unmixing = rotation.matrix @ whitening
    mixing = pseudo_inverse(unmixing, k)
    order = np.argsort(-np.linalg.norm(mixing, axis=0), kind="stable")
    flips = signs(mixing.T[order])
    model = Model(axes.mean, whitening, mixing[:, order] * flips, unmixing[order] * flips[:, None])
    explained = min(1.0, float(axes.variances[:k].sum() / axes.total))
    facts = {
        "converged": rotation.converged,
        "n_iter": rotation.n_iter,
        "gaussian_sources": gaussian,
        "explained_variance": explained,
        "reconstruction_error": 1 - explained,
    }
    return Fit(model.transform(X), model, facts)


def _rank(axes: Axes, dtype: np.dtype) -> int:
    """The number of leading axes along which the data varies by more than its rounding errors."""
    variances = axes.variances[: len(axes.directions)]
    squares = axes.directions**2
    rounding = CANCELLED * variances @ squares + (np.finfo(dtype).eps * axes.mean) ** 2
    return max(1, int(np.cumprod(variances > squares @ rounding).sum()))


def check(settings: Settings, n: int, d: int) -> None:
    check_components(settings.k or 1, n, d)
    if settings.k is None and min(n, d) > MAX_SOURCES:
        raise Impossible(
            f"Without k, ICA would look for up to {min(n, d):,} sources. Set k to at most {MAX_SOURCES:,}."
        )


def cost(settings: Settings, n: int, d: int) -> Cost:
    k = settings.k or min(n, d)
    whitening = principal_cost(n, d, k)
    step = n * k * (2e-9 + 5e-11 * k) + 1e-9 * k**3
    return Cost(whitening.megabytes + 1e-4 * k * k, whitening.seconds + settings.max_iter * step)


METHOD = Method(
    title="FastICA",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    random=True,
    citation="Hyvärinen, A. (1999). Fast and robust fixed-point algorithms for independent component "
    "analysis. IEEE Transactions on Neural Networks 10(3), 626-634.",
)
