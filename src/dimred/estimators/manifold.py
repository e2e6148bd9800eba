"""Stand-ins for `sklearn.manifold.TSNE` and `umap.UMAP`."""

from typing import Any, ClassVar

from sklearn.utils import Tags

from dimred.estimators.base import Estimator
from dimred.methods import tsne, umap
from dimred.methods.base import Fit
from dimred.numerics.arrays import Data, Matrix


class Map(Estimator):
    """A method that optimises the places of the training points, in float32."""

    def _keep(self, fit: Fit[Any]) -> None:
        self.embedding_ = fit.embedding.copy()

    def _output(self, Y: Matrix) -> Matrix:
        return Y.copy()  # the model places new rows by the fitted ones, which the caller must not move

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class TSNE(Map):
    """t-SNE in one to three dimensions, which can also place new rows.

    `perplexity` may be a list of scales. `method="exact"` lets all pairs attract. `pca` is the number of
    principal components among which neighbours are sought, or None for the features as they are.
    """

    _method = tsne.METHOD
    _renamed: ClassVar = {"k": "n_components", "steps": "max_iter"}

    def __init__(
        self,
        n_components: int = tsne.Settings.k,
        *,
        perplexity: float | tuple[float, ...] = tsne.Settings.perplexity,
        early_exaggeration: float = tsne.Settings.early_exaggeration,
        exaggeration: float = tsne.Settings.exaggeration,
        learning_rate: float | str = tsne.Settings.learning_rate,
        max_iter: int | str = tsne.Settings.steps,
        metric: str = tsne.Settings.metric,
        init: str = tsne.Settings.init,
        method: str = "barnes_hut",
        pca: int | str | None = tsne.Settings.pca,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.n_components, self.perplexity, self.metric, self.pca = n_components, perplexity, metric, pca
        self.early_exaggeration, self.exaggeration = early_exaggeration, exaggeration
        self.learning_rate, self.max_iter, self.init, self.method = learning_rate, max_iter, init, method
        self.random_state, self.n_jobs, self.verbose = random_state, n_jobs, verbose

    def _settings(self, X: Data) -> dict[str, Any]:
        neighbors = self._translated("method", {"barnes_hut": "nearest", "exact": "all"})
        return super()._settings(X) | {"neighbors": neighbors}

    def _keep(self, fit: Fit[Any]) -> None:
        super()._keep(fit)
        self.kl_divergence_, self.n_iter_ = fit.facts["kl"], int(fit.traces["kl_steps"][-1])


class UMAP(Map):
    """UMAP that is parallel and, with a `random_state`, still gives the same bytes on any number of threads.

    `n_neighbors` counts the point itself. `init` is "pca", "spectral" or "random". `pca` is the number of
    principal components among which neighbours are sought; "auto" uses them only for very large data.
    """

    _method = umap.METHOD
    _renamed: ClassVar = {"k": "n_components", "epochs": "n_epochs"}

    def __init__(
        self,
        n_neighbors: int = umap.Settings.n_neighbors,
        n_components: int = umap.Settings.k,
        metric: str = umap.Settings.metric,
        *,
        n_epochs: int | None = None,
        init: str = umap.Settings.init,
        min_dist: float = umap.Settings.min_dist,
        spread: float = umap.Settings.spread,
        pca: int | str | None = umap.Settings.pca,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.n_neighbors, self.n_components, self.metric, self.pca = n_neighbors, n_components, metric, pca
        self.n_epochs, self.init, self.min_dist, self.spread = n_epochs, init, min_dist, spread
        self.random_state, self.n_jobs, self.verbose = random_state, n_jobs, verbose

    def _settings(self, X: Data) -> dict[str, Any]:
        return super()._settings(X) | ({"epochs": umap.Settings.epochs} if self.n_epochs is None else {})
