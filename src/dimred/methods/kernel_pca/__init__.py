"""Kernel PCA: principal components in the feature space of a kernel."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import parameter
from dimred.methods.base import Cost, Fit, Method
from dimred.methods.kernel_pca import solvers
from dimred.methods.kernel_pca.kernels import Kernel, median_distance
from dimred.methods.kernel_pca.matrices import STORED_BYTES
from dimred.methods.kernel_pca.preimage import Preimage, fit_preimage
from dimred.methods.linalg.axes import check_samples, check_variance, principal_cost
from dimred.methods.linalg.eigen import signs
from dimred.methods.linalg.rows import (
    block_rows,
    check_dense,
    column_means,
    float_type,
    map_rows,
    spaced_rows,
    square_norms,
)
from dimred.numerics.arrays import Data, Indices, Matrix, Vector
from dimred.numerics.parallel import threads

EXACT_ROWS = 20_000
"""Half the kernel matrix of this many rows takes 0.8 GB in float32 and 1.6 GB in float64."""
LANDMARKS = 2000
MAX_DEGREE = 20
SPECTRUM = 10
"""At least this many eigenvalues are found, for scree plots."""
MEDIAN_ROWS = 600
SINGLE_ROWS, SINGLE_REACH, SINGLE_EIGENVALUE = 3000, 200, 1e-5
"""float32 serves an RBF kernel of more rows than this, whose points have |x - mean|²/σ² within this,
if the k-th eigenvalue then has this share of the trace. The eigenvalues keep five digits."""
MAX_REACH = 1e6
"""Beyond this |x - mean|/σ, even float64 gets a point's distance to itself wrong. Below its inverse,
the kernel's values differ by little more than their rounding."""
ROUNDING = 1e-14
"""Eigenvalues below this share of the uncentred kernel's trace are what centring left of rounding errors."""


@dataclass(frozen=True)
class Settings:
    k: int = parameter(2, "Number of components.", at_least=1)
    kernel: Literal["linear", "poly", "rbf"] = parameter(
        "rbf", "linear is <x, y>, poly is (<x, y> + 1)^degree, rbf is exp(-|x - y|² / 2 sigma²)."
    )
    sigma: float | None = parameter(
        None,
        "Width of the RBF kernel; by default the median distance between samples.",
        above=0,
        when={"kernel": "rbf"},
    )
    gamma: float | None = parameter(
        None, "The width given as 1 / (2 sigma²), in place of sigma.", above=0, when={"kernel": "rbf"}
    )
    degree: int = parameter(
        3, "Degree of the polynomial kernel.", at_least=1, at_most=MAX_DEGREE, when={"kernel": "poly"}
    )
    landmarks: int | None = parameter(
        None,
        "Approximate the poly or RBF kernel from this many samples (Nyström). "
        f"By default it is exact up to {EXACT_ROWS:,} samples and uses {LANDMARKS:,} beyond.",
        at_least=2,
        at_most=10_000,
    )

    def __post_init__(self) -> None:
        if self.sigma is not None and self.gamma is not None:
            raise UserError("sigma and gamma both set the kernel's width. Give only one of them.")

    def landmark_count(self, n: int) -> int:
        return min(n, self.landmarks or (n if n <= EXACT_ROWS else LANDMARKS))


@dataclass(frozen=True)
class Model:
    kernel: Kernel
    landmarks: Matrix
    """Relative to the kernel's origin: all training points, Nyström's sample, or a linear kernel's axes."""
    coefficients: Matrix
    """One row per component."""
    offsets: Vector
    """They centre new points about the training points' mean in feature space."""
    eigenvalues: Vector
    preimage: Preimage | None
    landmark_rows: Indices | None = None
    """The training rows that are the landmarks. A run stores these in place of `landmarks` and `preimage`."""

    def transform(self, X: Data) -> Matrix:
        kernel, dtype = self.kernel, self.coefficients.dtype
        right = kernel.right(self.landmarks, dtype)

        def scores(block: Matrix) -> Matrix:
            values = kernel.between(kernel.left(kernel.shifted(block), dtype), right)
            return values @ self.coefficients.T - self.offsets

        return map_rows(scores, X, len(self.offsets), block_rows(max(right.shape)))

    def inverse_transform(self, Y: Matrix) -> Matrix:
        assert self.preimage, "a stored model needs `with_data` first"
        return self.preimage(Y)


def without_data(model: Model) -> Model:
    if model.landmark_rows is None:
        return model
    return replace(model, landmarks=model.landmarks[:0], preimage=None)


def with_data(model: Model, X: Data, settings: Settings, embedding: Matrix) -> Model:
    if model.preimage:
        return model
    with threads():
        preimage, _ = fit_preimage(embedding, X)
    return replace(model, landmarks=model.kernel.shifted(X[model.landmark_rows]), preimage=preimage)


def fit(X: Data, settings: Settings, seed: int) -> Fit[Model]:
    n, k, mean = X.shape[0], settings.k, column_means(X)
    if settings.kernel != "linear":
        check_dense(X, settings.landmark_count(n), "Set fewer landmarks, or keep fewer features.")
    spread = square_norms(X, mean)
    check_variance(float(spread.sum()))
    kernel = _kernel(X, settings, mean, spread)
    trace = _trace(X, kernel, spread)

    solver, found, dtype = _solve_precisely(X, kernel, settings, spread.max(), trace)
    spectrum = _padded(found.eigenvalues, max(k, len(found.eigenvalues)))
    spectrum[spectrum < ROUNDING * trace] = 0
    if spectrum[0] == 0:
        raise Impossible("The kernel is the same for all pairs of rows. Standardize the data or lower sigma.")
    scores = _padded(found.scores.T, k)
    orientation = signs(scores) * (spectrum[:k] > 0)
    embedding = np.ascontiguousarray(scores.T * orientation, float_type(X))
    ratios = spectrum / max(trace - n * found.kernel_mean, spectrum.sum())
    explained = min(1.0, float(ratios[:k].sum()))

    if kernel.name == "linear":
        axes = _padded(found.landmarks, k) * orientation[:, None]
        preimage, error = Preimage(np.empty((0, k)), 1.0, axes, mean), 1 - explained
    else:
        preimage, error = fit_preimage(embedding, X)
    coefficients = (_padded(found.coefficients, k) * orientation[:, None]).astype(dtype)
    offsets = _padded(found.offsets, k) * orientation
    model = Model(kernel, found.landmarks, coefficients, offsets, spectrum[:k], preimage, found.rows)
    facts: dict[str, float | str] = {"fitted_sigma": kernel.sigma} if kernel.name == "rbf" else {}
    facts |= {"explained_variance": explained, "reconstruction_error": error, "solver": solver}
    traces = {"eigenvalues": spectrum, "variance_ratios": ratios, "kernel_corner": found.corner}
    return Fit(embedding, model, facts, traces)


def _kernel(X: Data, settings: Settings, mean: Vector, spread: Vector) -> Kernel:
    if settings.kernel == "poly":
        return Kernel("poly", np.zeros_like(mean), degree=settings.degree)
    kernel = Kernel(settings.kernel, mean)
    if settings.kernel == "linear":
        return kernel
    sigma = 0.5**0.5 / settings.gamma**0.5 if settings.gamma else settings.sigma
    sigma = sigma or median_distance(kernel.shifted(X[spaced_rows(len(spread), MEDIAN_ROWS)]))
    sigma = sigma or float(np.sqrt(spread.max()))  # the sample held copies of one row only
    farthest = float(np.sqrt(spread.max()))
    if not 1 / MAX_REACH <= farthest / sigma <= MAX_REACH:
        name, value = ("gamma", settings.gamma) if settings.gamma else ("sigma", sigma)
        width, remedy = ("narrow", ", or remove the outliers") if sigma < farthest else ("wide", "")
        raise Impossible(
            f"{name} = {value:.3g} makes the kernel too {width} for rows up to {farthest:.3g} from the mean. "
            f"Leave {name} unset{remedy}."
        )
    return replace(kernel, sigma=sigma)


def _trace(X: Data, kernel: Kernel, spread: Vector) -> float:
    with np.errstate(over="ignore"):
        trace = float(
            kernel.diagonal(square_norms(X, kernel.origin) if kernel.name == "poly" else spread).sum()
        )
    # Lanczos squares the eigenvalues, and the scores must fit the data's type.
    if trace > 1e150 or trace**0.5 > float(np.finfo(float_type(X)).max):
        raise Impossible("The kernel overflows. Standardize the data or lower the degree.")
    return trace


def _solve_precisely(
    X: Data, kernel: Kernel, settings: Settings, farthest: float, trace: float
) -> tuple[str, solvers.Solution, DTypeLike]:
    """In float32 where that keeps the eigenvalues' digits, which only the result can confirm."""
    if kernel.name == "rbf" and X.shape[0] > SINGLE_ROWS and farthest < SINGLE_REACH * kernel.sigma**2:
        solver, found = _solve(X, kernel, settings, np.float32)
        if _padded(found.eigenvalues, settings.k)[-1] >= SINGLE_EIGENVALUE * trace:
            return solver, found, np.float32
    return *_solve(X, kernel, settings, np.float64), np.float64


def _solve(X: Data, kernel: Kernel, settings: Settings, dtype: DTypeLike) -> tuple[str, solvers.Solution]:
    n, k = X.shape[0], max(settings.k, SPECTRUM)
    if kernel.name == "linear":
        return "pca", solvers.linear(X, kernel, k)
    m = settings.landmark_count(n)
    if m == n:
        return "exact", solvers.exact(X, kernel, k, settings.k, dtype)
    return "nystroem", solvers.nystroem(X, kernel, k, settings.k, dtype, spaced_rows(n, m))


def _padded(A: Matrix, k: int) -> Matrix:
    """The first k rows, with zeros for those that a kernel of low rank does not have."""
    return np.concatenate([A[:k], np.zeros((max(0, k - len(A)), *A.shape[1:]))])


def check(settings: Settings, n: int, d: int) -> None:
    check_samples(n)
    if settings.k > n:
        raise Impossible(f"k = {settings.k} is more than the data's {n} samples. Use k of at most {n}.")
    if settings.kernel != "linear" and settings.k > (m := settings.landmark_count(n)):
        raise Impossible(f"k = {settings.k} is more than the {m} landmarks. Lower k or raise landmarks.")


def cost(settings: Settings, n: int, d: int) -> Cost:
    k, m = max(settings.k, SPECTRUM), settings.landmark_count(n)
    if settings.kernel == "linear":
        return principal_cost(n, d, k)
    stored = 4 * n * n if m == n else min(8 * n * m, STORED_BYTES) + 16 * m * m
    passes = 1 if m == n else 1 + 8 * max(0, 1 - STORED_BYTES / (8 * n * m))
    return Cost(
        megabytes=30 + 1e-6 * (stored + 8 * m * (4 * d + 3 * k + 400) + 40 * n * k),
        seconds=0.2 + 1e-9 * n * m * (passes * (8 + d / 15) + k),
    )


METHOD = Method(
    title="Kernel PCA",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    needs_origin=lambda settings: settings.kernel == "poly",
    component_name="KPC",
    without_data=without_data,
    with_data=with_data,
    citation="Schölkopf, B., Smola, A. and Müller, K.-R. (1998). Nonlinear component analysis as a kernel "
    "eigenvalue problem. Neural Computation 10(5), 1299-1319.",
)
