"""Stand-ins for `sklearn.decomposition`'s PCA, KernelPCA and FastICA."""

import warnings
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dimred.common.parameters import resolve
from dimred.estimators.base import InvertibleEstimator
from dimred.methods import ica, kernel_pca, pca
from dimred.methods.base import Fit
from dimred.methods.linalg.eigen import inverse_root
from dimred.numerics.arrays import Data, Matrix


class PCA(InvertibleEstimator):
    """Exact principal component analysis of dense, sparse or memory-mapped data.

    `n_components` is a number, a share of the variance below 1, or None for all. The solver follows from
    the shape of the data, so `svd_solver` and `random_state` are accepted and have no effect.
    """

    _method = pca.METHOD

    def __init__(
        self,
        n_components: float | None = None,
        *,
        whiten: bool = False,
        svd_solver: str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.n_components, self.whiten, self.svd_solver = n_components, whiten, svd_solver
        self.random_state, self.n_jobs, self.verbose = random_state, n_jobs, verbose

    def _settings(self, X: Data) -> dict[str, Any]:
        return {"k": min(X.shape) if self.n_components is None else self.n_components}

    def _keep(self, fit: Fit[pca.Model]) -> None:
        self.n_samples_, self.n_components_ = n, k = fit.embedding.shape
        self.mean_, self.components_ = fit.model.mean, fit.model.components
        self.explained_variance_ = variances = fit.model.variances
        self.explained_variance_ratio_ = ratios = fit.traces["variance_ratios"][:k]
        self.singular_values_ = np.sqrt((n - 1) * variances)
        total, others = variances[0] / ratios[0], min(n, len(self.mean_)) - k
        self.noise_variance_ = (total - variances.sum()) / others if others else 0.0

    def _output(self, Y: Matrix) -> Matrix:
        return Y * inverse_root(self.explained_variance_).astype(Y.dtype) if self.whiten else Y

    def _inverse(self, Y: Matrix) -> Matrix:
        return super()._inverse(Y * np.sqrt(self.explained_variance_, dtype=Y.dtype) if self.whiten else Y)


class KernelPCA(InvertibleEstimator):
    """Kernel PCA: exact up to 20,000 samples, and by Nyström's method beyond or with `landmarks`.

    The RBF kernel's width is `gamma` or `sigma`, by default the median distance. The polynomial kernel is
    (gamma <x, y> + 1)^degree, by default with gamma = 1. The result is not random and `inverse_transform`
    always works, so `random_state` and `fit_inverse_transform` are accepted and have no effect.
    """

    _method = kernel_pca.METHOD

    def __init__(
        self,
        n_components: int = kernel_pca.Settings.k,
        *,
        kernel: str = kernel_pca.Settings.kernel,
        gamma: float | None = kernel_pca.Settings.gamma,
        sigma: float | None = kernel_pca.Settings.sigma,
        degree: int = kernel_pca.Settings.degree,
        landmarks: int | None = kernel_pca.Settings.landmarks,
        fit_inverse_transform: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.n_components, self.kernel, self.landmarks = n_components, kernel, landmarks
        self.gamma, self.sigma, self.degree = gamma, sigma, degree
        self.fit_inverse_transform = fit_inverse_transform
        self.random_state, self.n_jobs, self.verbose = random_state, n_jobs, verbose

    def _checked(self, X: Any, reset: bool) -> Data:
        """The method's polynomial kernel has no gamma, so the data is scaled by √gamma instead."""
        X = super()._checked(X, reset)
        if reset:
            gamma = resolve(kernel_pca.Settings, {"gamma": self.gamma}).gamma
            self._scale = gamma**0.5 if gamma and self.kernel == "poly" else 1.0
        return X if self._scale == 1 else X * self._scale

    def _keep(self, fit: Fit[kernel_pca.Model]) -> None:
        self.eigenvalues_ = fit.model.eigenvalues
        self.eigenvectors_ = fit.embedding * inverse_root(self.eigenvalues_)
        self.gamma_ = 0.5 / fit.model.kernel.sigma**2 if self.kernel == "rbf" else self._scale**2

    def _inverse(self, Y: Matrix) -> Matrix:
        return super()._inverse(Y) / self._scale


class FastICA(InvertibleEstimator):
    """Independent component analysis. The sources have unit variance and a fixed order and sign.

    `n_components=None` is the rank of the data. `algorithm` is "parallel" or "deflation"; `fun` is
    "logcosh", "exp" or "cube".
    """

    _method = ica.METHOD
    _renamed: ClassVar = {"k": "n_components", "contrast": "fun"}

    def __init__(
        self,
        n_components: int | None = ica.Settings.k,
        *,
        algorithm: str = "parallel",
        whiten: str = "unit-variance",
        fun: str = ica.Settings.contrast,
        max_iter: int = ica.Settings.max_iter,
        tol: float = ica.Settings.tol,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.n_components, self.algorithm, self.whiten, self.fun = n_components, algorithm, whiten, fun
        self.max_iter, self.tol = max_iter, tol
        self.random_state, self.n_jobs, self.verbose = random_state, n_jobs, verbose

    def _settings(self, X: Data) -> dict[str, Any]:
        self._translated("whiten", {"unit-variance": ""})
        return super()._settings(X) | {
            "algorithm": self._translated("algorithm", {"parallel": "symmetric", "deflation": "deflation"}),
            "contrast": self._translated("fun", {"logcosh": "logcosh", "exp": "exp", "cube": "kurtosis"}),
        }

    def _keep(self, fit: Fit[ica.Model]) -> None:
        self.mean_, self.whitening_ = fit.model.mean, fit.model.whitening
        self.components_, self.mixing_ = fit.model.unmixing, fit.model.mixing
        self.n_iter_ = fit.facts["n_iter"]
        if not fit.facts["converged"]:
            message = "FastICA did not converge. Raise max_iter, or lower n_components."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        if (gaussian := int(fit.facts["gaussian_sources"])) > 1:
            message = f"{gaussian} sources cannot be told from Gaussian, so their directions are arbitrary."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
