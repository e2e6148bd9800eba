"""Kernel PCA under scikit-learn's interface."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np
from sklearn.utils import Tags

from dimred.common.errors import UserError
from dimred.common.parameters import coerce, resolve
from dimred.estimators.base import InvertibleEstimator
from dimred.methods import kernel_pca
from dimred.methods.base import Fit
from dimred.methods.kernel_pca import precomputed
from dimred.methods.kernel_pca.preimage import fit_preimage
from dimred.methods.linalg.eigen import inverse_root
from dimred.numerics.arrays import Data, Matrix, dense
from dimred.numerics.parallel import threads

KernelName = Literal["rbf", "poly", "linear", "cosine", "sigmoid", "precomputed"]


@dataclass(eq=False, repr=False)
class KernelPCA(InvertibleEstimator):
    """Kernel PCA: exact up to 20,000 samples, and by Nyström's method beyond.

    Sigmoid, precomputed and callable kernels are always exact, and hold the whole kernel matrix.
    So does a polynomial kernel whose `coef0` is not 1.

    Parameters
    ----------
    n_components : int or None, default=2
        The number of components. None keeps all that have a positive eigenvalue.
    kernel : {"rbf", "poly", "linear", "cosine", "sigmoid", "precomputed"} or callable, default="rbf"
        rbf is exp(-gamma |x - y|²), poly is (gamma <x, y> + coef0)^degree, and sigmoid is
        tanh(gamma <x, y> + coef0). A callable takes two rows.
    gamma : float or None, default=None
        By default it follows from the median distance for rbf, is 1 for poly, and 1 / n_features for sigmoid.
    sigma : float or None, default=None
        The width of the RBF kernel, in place of gamma = 1 / (2 sigma²).
    degree : float, default=3
        The degree of the polynomial kernel.
    coef0 : float, default=1
        The constant of the polynomial and sigmoid kernels.
    kernel_params : dict or None, default=None
        Further arguments of a callable kernel.
    landmarks : int or None, default=None
        Approximate the RBF or polynomial kernel from this many samples.
    alpha : float or None, default=None
        With `fit_inverse_transform`, the penalty of scikit-learn's pre-image: a ridge regression with the
        same kernel on all samples. None uses a regression whose penalty is cross-validated.
    fit_inverse_transform : bool, default=False
        Needed only with `alpha`. `inverse_transform` works without it.
    remove_zero_eig : bool, default=False
        Leave out the components whose eigenvalue is zero.
    eigen_solver, tol, max_iter, iterated_power, copy_X, random_state : ignored
        The solver follows from the data, is not random, and never changes the input.
    n_jobs : int or None, default=None
        Threads; None is all. It never changes the result.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    eigenvalues_ : ndarray of shape (n_components,)
        Those of the centred kernel matrix, falling.
    eigenvectors_ : ndarray of shape (n_samples, n_components)
        Its unit eigenvectors, each with its largest entry positive.
    gamma_ : float
        The gamma that was used.
    dual_coef_, X_transformed_fit_ : ndarray
        With `alpha`: the coefficients of the pre-image, and the training rows' components.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from dimred import KernelPCA
    >>> X, inner = make_circles(200, factor=0.3)
    >>> first = KernelPCA(sigma=0.4).fit_transform(X)[:, 0]
    >>> len(set(first[inner == 1] > 0))
    1
    """

    _method = kernel_pca.METHOD

    n_components: int | None = kernel_pca.Settings.k
    _: KW_ONLY
    kernel: str | Callable[..., float] = kernel_pca.Settings.kernel
    gamma: float | None = None
    sigma: float | None = None
    degree: float = kernel_pca.Settings.degree
    coef0: float = 1
    kernel_params: dict[str, Any] | None = None
    landmarks: int | None = None
    alpha: float | None = None
    fit_inverse_transform: bool = False
    remove_zero_eig: bool = False
    eigen_solver: str = "auto"
    tol: float = 0
    max_iter: int | None = None
    iterated_power: int | str = "auto"
    copy_X: bool = True
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def _needs_matrix(self) -> bool:
        if self.kernel == "poly":
            return self.coef0 != 1 or self.degree not in range(1, kernel_pca.MAX_DEGREE + 1)
        return self.kernel not in ("rbf", "linear", "cosine")

    def _run(self, X: Data, y: Any, seed: int) -> Fit[Any]:
        n, d = X.shape
        if not callable(self.kernel):
            coerce(KernelName, self.kernel, "kernel")
        for name, kind in {"degree": float, "coef0": float, "landmarks": int | None}.items():
            coerce(kind, getattr(self, name), name)
        most = min(n, self.landmarks or n, d if self.kernel in ("linear", "cosine") else n)
        given = {"gamma": self.gamma, "sigma": self.sigma, "landmarks": self.landmarks}
        settings = resolve(
            kernel_pca.Settings, given | {"k": most if self.n_components is None else self.n_components}
        )
        self.gamma_ = settings.gamma or (1 / d if self.kernel == "sigmoid" else 1.0)
        fit = self._solve(X, replace(settings, k=min(settings.k, n)))
        if self.remove_zero_eig or self.n_components is None:
            fit = replace(fit, embedding=fit.embedding[:, : np.count_nonzero(fit.model.eigenvalues)])
        self._fit_inverse(X, fit)
        return fit

    def _solve(self, X: Data, settings: kernel_pca.Settings) -> Fit[Any]:
        if self._needs_matrix:
            if self.landmarks:
                raise UserError("landmarks: only the RBF kernel, and poly with coef0=1, can be approximated.")
            self._rows = None if self.kernel == "precomputed" else X.copy()
            return precomputed.fit(self._inputs(X), settings.k)
        name: Any = "linear" if self.kernel == "cosine" else self.kernel
        degree = int(self.degree) if name == "poly" else settings.degree
        fit = self._method.run(self._inputs(X), replace(settings, kernel=name, degree=degree))
        if name == "rbf":
            self.gamma_ = settings.gamma or 0.5 / fit.model.kernel.sigma**2
        return fit

    def _inputs(self, X: Data) -> Data:
        """The rows as the model takes them. Its polynomial kernel has no gamma, and it has no cosine."""
        if self._needs_matrix:
            return dense(X) if self._rows is None else self._kernel(X, self._rows)
        if self.kernel == "cosine":
            from sklearn.preprocessing import normalize

            return normalize(X)
        return X * self.gamma_**0.5 if self.kernel == "poly" else X

    def _kernel(self, X: Data, others: Data) -> Matrix:
        from sklearn.metrics.pairwise import pairwise_kernels

        named = {"gamma": self.gamma_, "degree": self.degree, "coef0": self.coef0}
        arguments = self._arguments("kernel_params") if callable(self.kernel) else named
        with threads():  # the import may have loaded another BLAS
            return pairwise_kernels(X, others, self.kernel, filter_params=True, **arguments)

    def _fit_inverse(self, X: Data, fit: Fit[Any]) -> None:
        Y, self._preimage = fit.embedding, None
        if self.kernel == "precomputed":
            if self.fit_inverse_transform:
                raise UserError("Cannot fit_inverse_transform with a precomputed kernel: it has no features.")
        elif self.fit_inverse_transform and self.alpha is not None:
            if coerce(float, self.alpha, "alpha") < 0:
                raise UserError(f"alpha: must be at least 0, got {self.alpha!r}.")
            self.X_transformed_fit_ = Y = Y.astype(float)
            self.dual_coef_ = np.linalg.solve(self._kernel(Y, Y) + self.alpha * np.eye(len(Y)), dense(X))
        elif self.kernel in ("rbf", "linear") and Y.shape[1] == len(fit.model.eigenvalues):
            self._preimage = fit.model.preimage
        else:
            self._preimage = fit_preimage(Y, X)[0]

    def _keep(self, fit: Fit[Any]) -> None:
        self.eigenvalues_ = fit.model.eigenvalues[: self._n_features_out]
        self.eigenvectors_ = fit.embedding * inverse_root(self.eigenvalues_)

    def _transform(self, X: Data) -> Matrix:
        return self.model_.transform(self._inputs(X))[:, : self._n_features_out].astype(X.dtype, copy=False)

    def _inverse(self, Y: Matrix) -> Matrix:
        if self.kernel == "precomputed":
            raise UserError("A precomputed kernel has no features that inverse_transform could return.")
        if self._preimage:
            return self._preimage(Y)
        return (self._kernel(Y, self.X_transformed_fit_) @ self.dual_coef_).astype(Y.dtype)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
