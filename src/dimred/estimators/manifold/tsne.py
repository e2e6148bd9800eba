"""t-SNE under scikit-learn's interface."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar

from dimred.estimators.manifold.maps import Map
from dimred.methods import tsne
from dimred.methods.base import Fit
from dimred.numerics.arrays import Data


@dataclass(eq=False, repr=False)
class TSNE(Map):
    """t-SNE in one to three dimensions, which can also place new rows.

    Parameters
    ----------
    n_components : int, default=2
        The dimensions of the map, from 1 to 3.
    perplexity : float or tuple of float, default=30.0
        The effective number of neighbours of each point. Several mix their scales.
    early_exaggeration : float, default=12.0
        The factor on the attraction in the first 100 steps.
    exaggeration : float, default=1.0
        The factor on the attraction after them.
    learning_rate : float or "auto", default="auto"
        The step size. "auto" is n_samples / (4 × the current exaggeration).
    max_iter : int or "auto", default="auto"
        Gradient steps in all. "auto" is 250 to 400, or 600 in three dimensions.
    n_iter : int or None, default=None
        The name of `max_iter` before scikit-learn 1.5.
    metric : str or callable, default="euclidean"
        euclidean, cosine, correlation, manhattan, braycurtis and jaccard have a fast search. Any other metric
        of scikit-learn has an exact one. With "precomputed", X is a dense matrix of distances, or a sparse
        one with at least 3 × perplexity + 1 neighbours in each row.
    metric_params : dict or None, default=None
        Arguments of the metric.
    init : {"pca", "random"} or array-like of shape (n_samples, n_components), default="pca"
        Where the points start.
    method : {"barnes_hut", "exact"}, default="barnes_hut"
        "barnes_hut" is the fast approximation, which here uses a mesh. "exact" lets all pairs attract.
    pca : int, "auto" or None, default="auto"
        Find neighbours among this many principal components. "auto" does so only for very large data.
    angle, n_iter_without_progress, min_grad_norm : ignored
        There is no tree, and the optimization runs all its steps.
    random_state : int, RandomState or None, default=None
        The seed. An integer gives the same bytes on any number of threads.
    n_jobs : int or None, default=None
        Threads; None is all. It never changes the result.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map.
    kl_divergence_ : float
        The Kullback-Leibler divergence at the end.
    learning_rate_ : float
        The step size during the early exaggeration.
    n_iter_ : int
        The steps that were taken.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from dimred import TSNE
    >>> TSNE(random_state=0).fit_transform(load_iris().data).shape
    (150, 2)
    """

    _method = tsne.METHOD
    _renamed: ClassVar = {"k": "n_components", "steps": "max_iter"}
    _starts: ClassVar = {"pca": "pca", "random": "random"}

    n_components: int = tsne.Settings.k
    _: KW_ONLY
    perplexity: float | tuple[float, ...] = tsne.Settings.perplexity
    early_exaggeration: float = tsne.Settings.early_exaggeration
    exaggeration: float = tsne.Settings.exaggeration
    learning_rate: float | str = tsne.Settings.learning_rate
    max_iter: int | str = tsne.Settings.steps
    n_iter: int | None = None
    metric: str | Callable[..., float] = tsne.Settings.metric
    metric_params: dict[str, Any] | None = None
    init: Any = tsne.Settings.init
    method: str = "barnes_hut"
    pca: int | str | None = tsne.Settings.pca
    angle: float = 0.5
    n_iter_without_progress: int = 300
    min_grad_norm: float = 1e-7
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def _metric_arguments(self) -> dict[str, Any]:
        return self._arguments("metric_params")

    def _settings(self, X: Data) -> dict[str, Any]:
        perplexity, others = self.perplexity, X.shape[0] - 1
        if isinstance(perplexity, Real) and 1 < others <= perplexity < others + 1:
            perplexity = others * (1 - 1e-6)  # scripts use min(30, n - 1), which a bandwidth only approaches
        return super()._settings(X) | {
            "perplexity": perplexity,
            "neighbors": self._translated("method", {"barnes_hut": "nearest", "exact": "all"}),
            "steps": self.max_iter if self.n_iter is None else self.n_iter,
        }

    def _keep(self, fit: Fit[Any]) -> None:
        super()._keep(fit)
        self.kl_divergence_, self.n_iter_ = fit.facts["kl"], int(fit.traces["kl_steps"][-1])
        automatic = len(fit.embedding) / (4 * self.early_exaggeration)
        self.learning_rate_ = automatic if self.learning_rate == "auto" else self.learning_rate
