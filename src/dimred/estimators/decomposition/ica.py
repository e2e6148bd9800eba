"""FastICA under scikit-learn's interface."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dimred.common.errors import UserError
from dimred.estimators.base import InvertibleEstimator, warn
from dimred.methods import ica
from dimred.methods.base import Fit
from dimred.methods.ica.contrasts import Contrast, logcosh
from dimred.methods.ica.whitening import Whitening
from dimred.numerics.arrays import Data, Matrix, Vector


@dataclass(eq=False, repr=False)
class FastICA(InvertibleEstimator):
    """Independent component analysis, with the sources in a fixed order and sign.

    Parameters
    ----------
    n_components : int or None, default=None
        The number of sources. None is the rank of the data, less what is only rounding noise.
    algorithm : {"parallel", "deflation"}, default="parallel"
        Find all sources at once, or one after another.
    whiten : {"unit-variance", "arbitrary-variance", False}, default="unit-variance"
        "arbitrary-variance" gives sources of unit norm. False takes the data as white already.
    fun : {"logcosh", "exp", "cube"} or callable, default="logcosh"
        The measure of non-Gaussianity. A callable takes an array with a row per source, and returns g of it
        and the mean of g′ in each row.
    fun_args : dict or None, default=None
        Arguments of a callable `fun`, or ``{"alpha": a}`` for g = tanh(a y), with a from 1 to 2.
    max_iter : int, default=400
        Iterations after which the fit warns that it has not converged.
    tol : float, default=1e-6
        Stop when 1 - abs(cos) between successive directions of every source is below this.
    w_init : array-like of shape (n_components, n_components) or None, default=None
        The unmixing of the white data to start from. None is a random one.
    whiten_solver : ignored
        The solver follows from the shape of the data.
    random_state : int, RandomState or None, default=None
        The seed of the start.
    n_jobs : int or None, default=None
        Threads; None is all. It never changes the result.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The unmixing: sources = (X - mean_) @ components_.T.
    mixing_ : ndarray of shape (n_features, n_components)
        Its inverse. Sources are ordered by the norms of these columns, whose largest entries are positive.
    whitening_ : ndarray of shape (n_components, n_features)
        It turns the centred data into orthonormal columns. Absent with ``whiten=False``.
    mean_ : ndarray of shape (n_features,)
        The mean of the training rows. Absent with ``whiten=False``.
    n_iter_ : int
        The iterations on all rows.

    Examples
    --------
    >>> import numpy as np
    >>> from dimred import FastICA
    >>> S = np.random.default_rng(0).uniform(size=(2000, 2))
    >>> found = FastICA(random_state=0).fit_transform(S @ [[3, 2], [1, 2]])
    >>> print(np.corrcoef(S[:, 0], found[:, 0])[0, 1].round(2))
    1.0
    """

    _method = ica.METHOD
    _renamed: ClassVar = {"k": "n_components", "contrast": "fun"}

    n_components: int | None = ica.Settings.k
    _: KW_ONLY
    algorithm: str = "parallel"
    whiten: str | bool = "unit-variance"
    fun: str | Callable[..., tuple[Matrix, Vector]] = ica.Settings.contrast
    fun_args: dict[str, Any] | None = None
    max_iter: int = ica.Settings.max_iter
    tol: float = ica.Settings.tol
    w_init: Any = None
    whiten_solver: str = "svd"
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    def transform(self, X: Any, copy: bool = True) -> Matrix:
        """The sources of new rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows.
        copy : ignored
            The input is never changed.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The sources.
        """
        return super().transform(X)

    def _settings(self, X: Data) -> dict[str, Any]:
        if self.w_init is not None and np.ndim(self.w_init) != 2:
            raise UserError(f"w_init: expected a square matrix, got {self.w_init!r}.")
        k = len(self.w_init) if self.n_components is None and self.w_init is not None else self.n_components
        if self.whiten is False:
            if self.n_components is not None:
                warn("Ignoring n_components with whiten=False.")
            k = X.shape[1]
        elif isinstance(k, int) and k > min(X.shape):
            warn(f"n_components is too large: it will be set to {min(X.shape)}.")
            k = min(X.shape)
        contrasts = {"logcosh": "logcosh", "exp": "exp", "cube": "kurtosis"}
        return {
            "k": k,
            "algorithm": self._translated("algorithm", {"parallel": "symmetric", "deflation": "deflation"}),
            "contrast": "logcosh" if callable(self.fun) else self._translated("fun", contrasts),
            "max_iter": self.max_iter,
            "tol": np.finfo(float).tiny if self.tol == 0 else self.tol,
        }

    def _run(self, X: Data, y: Any, seed: int) -> Fit[ica.Model]:
        n, d = X.shape
        scale = self._translated("whiten", {"unit-variance": 1, "arbitrary-variance": n**-0.5, False: 1})
        whitening = None if self.whiten else Whitening(np.zeros(d), np.eye(d), np.eye(d), 1.0)
        start = None if self.w_init is None else np.asarray(self.w_init, float)
        extras = {"contrast": self._contrast(), "start": start, "whitening": whitening}
        fit = self._method.run(X, self._settings(X), seed, None, **extras)
        if scale == 1:
            return fit
        model = replace(fit.model, mixing=fit.model.mixing / scale, unmixing=fit.model.unmixing * scale)
        return replace(fit, embedding=fit.embedding * scale, model=model)

    def _contrast(self) -> Contrast | None:
        arguments = self._arguments("fun_args")
        if callable(self.fun):
            return partial(_by_rows, partial(self.fun, **arguments))
        alpha = arguments.get("alpha", 1)
        if not 1 <= alpha <= 2:
            raise UserError(f"fun_args: alpha must be in [1,2], got {alpha!r}.")
        return partial(_steeper_logcosh, alpha) if self.fun == "logcosh" and alpha != 1 else None

    def _keep(self, fit: Fit[ica.Model]) -> None:
        if self.whiten:
            self.mean_, self.whitening_ = fit.model.mean, fit.model.whitening / len(fit.embedding) ** 0.5
        self.components_, self.mixing_ = fit.model.unmixing, fit.model.mixing
        self.n_iter_ = fit.facts["n_iter"]
        if not fit.facts["converged"]:
            warn("FastICA did not converge. Raise max_iter, or lower n_components.", ConvergenceWarning)
        if (gaussian := int(fit.facts["gaussian_sources"])) > 1:
            message = f"{gaussian} sources cannot be told from Gaussian, so their directions are arbitrary."
            warn(message, ConvergenceWarning)


def _steeper_logcosh(alpha: float, y: Matrix) -> tuple[Matrix, Vector]:
    g, slopes = logcosh(alpha * y)
    return g, alpha * slopes


def _by_rows(function: Callable[[Matrix], tuple[Matrix, Vector]], y: Matrix) -> tuple[Matrix, Vector]:
    """A contrast from a function that takes a row per source, and may overwrite it."""
    g, slopes = function(y.T.copy())
    return g.T, len(y) * np.reshape(slopes, (y.shape[1], -1)).mean(axis=1)
