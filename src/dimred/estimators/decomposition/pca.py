"""PCA under scikit-learn's interface, with the Gaussian model of probabilistic PCA."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from scipy.special import gammaln
from sklearn.utils.validation import check_is_fitted

from dimred.common.errors import Impossible
from dimred.estimators.base import InvertibleEstimator
from dimred.methods import pca
from dimred.methods.base import Fit
from dimred.methods.linalg.axes import principal_axes
from dimred.methods.linalg.eigen import NEGLIGIBLE, inverse_root
from dimred.methods.linalg.rows import combine, project, square_norms
from dimred.numerics.arrays import Data, Matrix, Vector


@dataclass(eq=False, repr=False)
class PCA(InvertibleEstimator):
    """Exact principal component analysis of dense, sparse or memory-mapped data.

    Parameters
    ----------
    n_components : int, float, "mle" or None, default=None
        The number of components, or a share of the variance below 1. "mle" chooses by Minka's (2000)
        evidence. None keeps all.
    whiten : bool, default=False
        Scale the components to unit variance.
    copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer, random_state : ignored
        The solver follows from the shape of the data, is exact, and never changes the input.
    n_jobs : int or None, default=None
        Threads; None is all. It never changes the result.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Orthonormal axes, each with its largest entry positive.
    explained_variance_, explained_variance_ratio_, singular_values_ : ndarray of shape (n_components,)
        The variance along each axis, its share of the total, and the norm of each component.
    mean_ : ndarray of shape (n_features,)
        The mean of the training rows.
    noise_variance_ : float
        The mean variance along the axes that were left out.
    n_components_, n_samples_ : int
        The numbers of components and of training rows.

    Examples
    --------
    >>> from dimred import PCA
    >>> PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_.round(3)
    array([[0.6, 0.8]])
    """

    _method = pca.METHOD

    n_components: float | str | None = None
    _: KW_ONLY
    whiten: bool = False
    copy: bool = True
    svd_solver: str = "auto"
    tol: float = 0.0
    iterated_power: int | str = "auto"
    n_oversamples: int = 10
    power_iteration_normalizer: str = "auto"
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    def _settings(self, X: Data) -> dict[str, Any]:
        if self.n_components == "mle":
            return {"k": _likeliest_rank(X)}
        return {"k": min(X.shape) if self.n_components is None else self.n_components}

    def _run(self, X: Data, y: Any, seed: int) -> Fit[pca.Model]:
        if self.n_components != 0:
            return super()._run(X, y, seed)
        # The model of pure noise, with which a search by `score` may start.
        fit = self._method.run(X, {"k": 1})
        return replace(fit, embedding=fit.embedding[:, :0])

    def _keep(self, fit: Fit[pca.Model]) -> None:
        self.n_samples_, self.n_components_ = n, k = fit.embedding.shape
        self.mean_, self.components_ = fit.model.mean, fit.model.components[:k]
        self.explained_variance_ = variances = fit.model.variances[:k]
        self.explained_variance_ratio_ = fit.traces["variance_ratios"][:k]
        self.singular_values_ = np.sqrt((n - 1) * variances)
        total, others = fit.model.variances[0] / fit.traces["variance_ratios"][0], min(n, len(self.mean_)) - k
        self.noise_variance_ = max(0.0, total - variances.sum()) / others if others else 0.0

    def _transform(self, X: Data) -> Matrix:
        return project(X, self.mean_, self.components_)  # scripts often assign turned axes to `components_`

    def _output(self, Y: Matrix) -> Matrix:
        return Y * inverse_root(self.explained_variance_).astype(Y.dtype) if self.whiten else Y

    def _inverse(self, Y: Matrix) -> Matrix:
        scores = Y * np.sqrt(self.explained_variance_, dtype=Y.dtype) if self.whiten else Y
        return combine(scores, self.components_, self.mean_)

    def get_covariance(self) -> Matrix:
        """The covariance of the probabilistic PCA model (Tipping and Bishop, 1999).

        Returns
        -------
        ndarray of shape (n_features, n_features)
            `explained_variance_` along the axes, and `noise_variance_` in all other directions.
            As in scikit-learn, `whiten` multiplies each axis's excess over the noise by its variance.
        """
        return self._with_spectrum(*self._spectrum())

    def get_precision(self) -> Matrix:
        """The inverse of `get_covariance`.

        Returns
        -------
        ndarray of shape (n_features, n_features)
            The precision matrix.
        """
        variances, noise = self._spectrum()
        if _is_singular(variances, noise):
            raise Impossible("The covariance is singular. Set n_components below the rank of the data.")
        return self._with_spectrum(1 / variances, 1 / noise)

    def score_samples(self, X: Any) -> Vector:
        """The log-likelihood of each row under the probabilistic PCA model.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            Log-densities of the Gaussian with mean `mean_` and covariance `get_covariance()`.
            They are -inf if that is singular.
        """
        variances, noise = self._spectrum()
        X = self._checked(X, reset=False)
        if _is_singular(variances, noise):
            return np.full(X.shape[0], -np.inf)
        with self._running():
            along = np.square(project(X, self.mean_, self.components_.astype(float), float))
            others = X.shape[1] - len(variances)
            across = square_norms(X, self.mean_) - along.sum(axis=1) if others else 0
            distances = along @ (1 / variances) + across / noise
        return -0.5 * (distances + np.log(2 * np.pi * variances).sum() + others * np.log(2 * np.pi * noise))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, by which cross-validation can choose `n_components`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows.
        y : ignored
            Accepted for use in a pipeline.

        Returns
        -------
        float
            The mean log-likelihood.
        """
        return float(self.score_samples(X).mean())

    def _with_spectrum(self, along: Vector, across: float) -> Matrix:
        axes = self.components_
        return (axes.T * (along - across)) @ axes + across * np.eye(axes.shape[1])

    def _spectrum(self) -> tuple[Vector, float]:
        """The model's variances along the axes, and in the other directions if there are any."""
        check_is_fitted(self)
        variances, noise = self.explained_variance_, self.noise_variance_
        if self.whiten:
            variances = variances * (variances - noise) + noise
        return variances, noise if len(variances) < len(self.mean_) else variances[-1]


def _is_singular(variances: Vector, noise: float) -> bool:
    return noise <= NEGLIGIBLE * variances.max(initial=0)


def _likeliest_rank(X: Data) -> int:
    """The rank with the most evidence, by Laplace's approximation: equation 30 of Minka (2000)."""
    n, d = X.shape
    if n < d or d < 2:
        raise Impossible("n_components='mle' needs at least 2 features, and as many samples as features.")
    spectrum = principal_axes(X, d, np.float64).variances
    if spectrum[-1] == 0:
        return int(np.count_nonzero(spectrum))

    def evidence(k: int) -> float:
        noise, free = spectrum[k:].mean(), d * k - k * (k + 1) / 2
        halves = (d - np.arange(k)) / 2
        prior = np.sum(gammaln(halves) - halves * np.log(np.pi) - np.log(2))
        likelihood = -n / 2 * (np.log(spectrum[:k]).sum() + (d - k) * np.log(noise))
        precisions = 1 / np.where(np.arange(d) < k, spectrum, noise)
        i, j = np.triu_indices(k, 1, d)
        curvature = np.log(n * (spectrum[i] - spectrum[j]) * (precisions[j] - precisions[i])).sum()
        return prior + likelihood + ((free + k) * np.log(2 * np.pi) - curvature - k * np.log(n)) / 2

    return max(range(1, d), key=evidence)
