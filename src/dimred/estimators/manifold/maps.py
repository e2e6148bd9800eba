"""What TSNE and UMAP share: metrics, neighbour graphs and starts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, get_args

import numpy as np
from sklearn.utils import Tags

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import resolve
from dimred.estimators.base import Estimator
from dimred.methods.base import Fit, GraphRequest
from dimred.methods.graph import Graph, build_graph, given_graph, index_rows
from dimred.neighbors.metric import Metric
from dimred.numerics.arrays import Data, Indices, Matrix, is_sparse

SYNONYMS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan", "taxicab": "manhattan"}
SYNONYMS |= {"linf": "chebyshev", "linfinity": "chebyshev", "linfty": "chebyshev"}


class Map(Estimator):
    """A method that optimises the places of the training points, in float32."""

    _starts: ClassVar[dict[str, str]]
    """The method's word for each `init`."""
    metric: str | Callable[..., float]
    init: Any

    @property
    def _metric(self) -> Any:
        return SYNONYMS.get(self.metric, self.metric) if isinstance(self.metric, str) else self.metric

    @property
    def _metric_arguments(self) -> dict[str, Any]:
        raise NotImplementedError

    def _has_own_search(self, X: Data) -> bool:
        """Other metrics, and a sparse matrix of distances, go to scikit-learn's exact search."""
        is_graph = self.metric == "precomputed" and is_sparse(X)
        return self._metric in get_args(Metric) and not self._metric_arguments and not is_graph

    def _settings(self, X: Data) -> dict[str, Any]:
        return super()._settings(X) | {
            "metric": self._metric if self._has_own_search(X) else "euclidean",
            "init": self._translated("init", self._starts) if isinstance(self.init, str) else "pca",
        }

    def _run(self, X: Data, y: Any, seed: int) -> Fit[Any]:
        settings = resolve(self._method.settings, self._settings(X))
        self._method.check(settings, *X.shape)
        assert self._method.graph
        request = self._method.graph(settings)
        search = None if self._has_own_search(X) else _ExactSearch.of(X, self._metric, self._metric_arguments)
        graph = self._given_graph(request, X.shape[0]) or (search.graph(request) if search else None)
        if graph is None:
            graph = build_graph(X, request)
        elif not (search and self.metric == "precomputed"):  # the features give the start
            graph = replace(graph, index=index_rows(X, request)[0])
        start = None if isinstance(self.init, str) else self.init
        fit = self._method.run(X, settings, seed, graph, start=start, **self._extras(graph, y))
        return replace(fit, model=replace(fit.model, index=search)) if search else fit

    def _given_graph(self, request: GraphRequest, n: int) -> Graph | None:
        return None

    def _extras(self, graph: Graph, y: Any) -> dict[str, Any]:
        """Further arguments of the method's `fit`."""
        return {}

    def _keep(self, fit: Fit[Any]) -> None:
        self.embedding_ = fit.embedding.copy()

    def _output(self, Y: Matrix) -> Matrix:
        return Y.copy()  # the model places new rows by the fitted ones, which the caller must not move

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


@dataclass(frozen=True)
class _ExactSearch:
    """scikit-learn's `NearestNeighbors` as a model's index."""

    neighbors: Any

    @classmethod
    def of(cls, X: Data, metric: Any, arguments: dict[str, Any]) -> "_ExactSearch":
        from sklearn.neighbors import VALID_METRICS, NearestNeighbors

        known = sorted({*VALID_METRICS["brute"], *get_args(Metric)})
        if not callable(metric) and metric not in known:
            raise UserError(f"metric: {metric!r} is not available. {suggest(metric, known)}")
        others = {name: value for name, value in arguments.items() if name != "p"}
        search = NearestNeighbors(metric=metric, p=arguments.get("p", 2), metric_params=others or None)
        return cls(search.fit(_copy_for(metric, X)))

    def graph(self, request: GraphRequest) -> Graph:
        count = min(request.n_neighbors, self.neighbors.n_samples_fit_ - 1)
        distances, indices = self.neighbors.kneighbors(None, count)
        return given_graph(indices, distances)

    def query(self, X: Data, k: int) -> tuple[Indices, Matrix]:
        distances, indices = self.neighbors.kneighbors(
            _copy_for(self.neighbors.metric, X), min(k, self.neighbors.n_samples_fit_)
        )
        farthest = np.where(distances[:, -1:] > 0, distances[:, -1:], 1)  # a row's scale does not matter
        return indices.astype(np.int32), (distances / farthest).astype(np.float32)


def _copy_for(metric: Any, X: Data) -> Data:
    """scikit-learn wants the rows of a sparse graph sorted by distance, not by column."""
    from sklearn.neighbors import sort_graph_by_row_values

    if metric == "precomputed" and is_sparse(X):
        return sort_graph_by_row_values(X, copy=True, warn_when_not_sorted=False)
    return X.copy()
