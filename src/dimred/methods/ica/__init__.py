"""FastICA: the linear unmixing whose outputs are as far from Gaussian as they can be."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import parameter
from dimred.methods.base import Cost, Fit, Method
from dimred.methods.ica.contrasts import CONTRASTS, Contrast, count_gaussian
from dimred.methods.ica.rotation import Iteration, rotate
from dimred.methods.ica.whitening import Whitening, whiten
from dimred.methods.linalg.axes import check_components, principal_cost
from dimred.methods.linalg.eigen import signs
from dimred.methods.linalg.rows import combine, project
from dimred.numerics.arrays import Data, Matrix, Vector

MAX_SOURCES = 1000
SINGLE_ENTRIES = 10**5
"""White data with more values than this is iterated on in float32, whose rounding averages out."""


@dataclass(frozen=True)
class Settings:
    k: int | None = parameter(
        None,
        "Number of sources; by default the rank of the data, less what is only rounding noise.",
        at_least=1,
        at_most=MAX_SOURCES,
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
    """k × d: it makes the centred data uncorrelated and of unit variance."""
    mixing: Matrix
    """d × k: x = mixing s + mean."""
    unmixing: Matrix
    """k × d: s = unmixing (x - mean)."""

    @property
    def components(self) -> Matrix:
        """The loadings: how strongly each source shows in each feature."""
        return self.mixing.T

    def transform(self, X: Data) -> Matrix:
        return project(X, self.mean, self.unmixing)

    def inverse_transform(self, Y: Matrix) -> Matrix:
        return combine(Y, self.mixing.T, self.mean)


def fit(
    X: Data,
    settings: Settings,
    seed: int,
    contrast: Contrast | None = None,
    whitening: Whitening | None = None,
    start: Matrix | None = None,
) -> Fit[Model]:
    """`start` unmixes white signals that rise with the first feature, as in scikit-learn."""
    contrast, whitening = contrast or CONTRASTS[settings.contrast], whitening or whiten(X, settings.k)
    k = len(whitening.forward)
    if start is not None:
        if start.shape != (k, k):
            raise UserError(f"w_init has invalid shape {start.shape}. It should be {(k, k)}.")
        start = np.where(whitening.forward[:, 0] < 0, -start, start)
    dtype = np.float32 if X.shape[0] * k > SINGLE_ENTRIES else np.float64
    # The iteration stops at an angle of about √tol, and cannot notice errors far below that.
    harmless = whitening.single_error < 0.1 * settings.tol**0.5
    white = project(X, whitening.mean, whitening.forward.astype(dtype if harmless else float), dtype)
    iteration = Iteration(white, contrast, settings.tol, settings.max_iter)
    rotation = rotate(iteration, settings.algorithm, seed, start)
    del white, iteration

    unmixing, mixing = rotation.matrix @ whitening.forward, whitening.back @ rotation.matrix.T
    order = np.argsort(-np.linalg.norm(mixing, axis=0), kind="stable")
    flips = signs(mixing.T[order])
    mixing, unmixing = mixing[:, order] * flips, unmixing[order] * flips[:, None]
    model = Model(whitening.mean, whitening.forward, mixing, unmixing)
    facts = {
        "converged": rotation.converged,
        "n_iter": rotation.n_iter,
        "gaussian_sources": count_gaussian(contrast, rotation.departures, X.shape[0]),
        "explained_variance": whitening.explained,
        "reconstruction_error": 1 - whitening.explained,
    }
    return Fit(model.transform(X), model, facts)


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
    return Cost(
        whitening.megabytes + 1e-6 * k * (4 * n + 100 * k), whitening.seconds + settings.max_iter * step
    )


METHOD = Method(
    title="FastICA",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    random=True,
    linear=True,
    component_name="IC",
    has_loadings=True,
    separates_sources=True,
    citation="Hyvärinen, A. (1999). Fast and robust fixed-point algorithms for independent component "
    "analysis. IEEE Transactions on Neural Networks 10(3), 626-634.",
)
