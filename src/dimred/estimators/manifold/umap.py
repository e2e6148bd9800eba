"""UMAP under umap-learn's interface."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from dimred.common.errors import UserError
from dimred.common.parameters import coerce, resolve
from dimred.estimators.base import warn
from dimred.estimators.manifold.maps import Map
from dimred.methods import umap
from dimred.methods.base import Fit, GraphRequest
from dimred.methods.graph import Graph, given_graph
from dimred.methods.umap.supervised import with_labels
from dimred.methods.umap.tuning import Tuning
from dimred.numerics.arrays import Data, is_sparse

NOT_IMPLEMENTED = {
    "output_metric": "maps are Euclidean",
    "densmap": "densMAP is not implemented",
    "output_dens": "densMAP's radii are not implemented",
    "umato": "UMATO is not implemented",
    "disconnection_distance": "every point keeps its neighbours",
    "transform_mode": "transform returns coordinates, and the graph is in graph_",
}
"""Arguments that would change the result, and why they must keep their defaults."""


@dataclass(eq=False, repr=False)
class UMAP(Map):
    """UMAP that is parallel and, with a `random_state`, still gives the same bytes on any number of threads.

    umap-learn's other arguments are accepted too. Those that only steer its search or its optimizer, such as
    `low_memory`, are ignored. `densmap`, `output_dens`, `output_metric`, `umato`, `disconnection_distance`
    and `transform_mode` are refused unless they have their defaults.

    Parameters
    ----------
    n_neighbors : int, default=15
        The size of each point's neighbourhood, the point included.
    n_components : int, default=2
        The dimensions of the map.
    metric : str or callable, default="euclidean"
        euclidean, cosine, correlation, manhattan, braycurtis and jaccard have a fast search. Any other metric
        of scikit-learn has an exact one. With "precomputed", X is a dense matrix of distances, or a sparse
        one with at least `n_neighbors` in each row.
    metric_kwds : dict or None, default=None
        Arguments of the metric, under scikit-learn's names.
    n_epochs : int or None, default=None
        Rounds of gradient descent. None is 500 for up to 10,000 samples, else 200.
    init : {"pca", "spectral", "random"} or array-like of shape (n_samples, n_components), default="pca"
        Where the points start. "auto", "recursive" and "tswspectral" mean "spectral".
    min_dist : float, default=0.1
        The distance in the map below which points count as equally close.
    spread : float, default=1.0
        The scale of the map.
    a, b : float or None, default=None
        The map's membership is 1 / (1 + a d²ᵇ). Unless both are set, `min_dist` and `spread` decide them.
    learning_rate, repulsion_strength : float, default=1.0
        Factors on the step size and on the push from random points.
    negative_sample_rate : int, default=5
        Random points that push, for each pull.
    set_op_mix_ratio : float, default=1.0
        1 joins the neighbourhoods by fuzzy union. Less mixes in their intersection.
    local_connectivity : float, default=1.0
        The number of nearest neighbours with full membership.
    target_metric : {"auto", "categorical"} or None, default="auto"
        "categorical" lets the classes `y` shape the map, with -1 for an unknown class. None ignores `y`.
        "auto" is "categorical" if `target_weight` is set, and otherwise ignores `y` with a warning.
    target_weight : float or None, default=None
        From 0 to 1: how much the classes count against the data. None is 0.5.
    precomputed_knn : tuple, default=(None, None, None)
        Arrays of each row's neighbours and of their distances, in place of the search.
    unique : bool, default=False
        Fit the distinct rows only, so that copies of a row do not fill its neighbourhood.
    pca : int, "auto" or None, default="auto"
        Find neighbours among this many principal components. "auto" does so only for very large data.
    random_state : int, RandomState or None, default=None
        The seed.
    n_jobs : int or None, default=None
        Threads; None is all. It never changes the result.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map.
    graph_ : scipy.sparse.csr_matrix of shape (n_samples, n_samples)
        The symmetric fuzzy graph that was laid out. With `unique`, it has the distinct rows in sorted order.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from dimred import UMAP
    >>> UMAP(random_state=0).fit(load_iris().data).graph_.shape
    (150, 150)
    """

    _method = umap.METHOD
    _renamed: ClassVar = {"k": "n_components", "epochs": "n_epochs"}
    _starts: ClassVar = {"pca": "pca", "random": "random"} | dict.fromkeys(
        ("spectral", "tswspectral", "recursive", "auto"), "spectral"
    )

    n_neighbors: int = umap.Settings.n_neighbors
    n_components: int = umap.Settings.k
    metric: str | Callable[..., float] = umap.Settings.metric
    _: KW_ONLY
    metric_kwds: dict[str, Any] | None = None
    n_epochs: int | None = None
    init: Any = umap.Settings.init
    min_dist: float = umap.Settings.min_dist
    spread: float = umap.Settings.spread
    a: float | None = None
    b: float | None = None
    learning_rate: float = Tuning.learning_rate
    repulsion_strength: float = Tuning.repulsion_strength
    negative_sample_rate: int = Tuning.negative_sample_rate
    set_op_mix_ratio: float = Tuning.set_op_mix_ratio
    local_connectivity: float = Tuning.local_connectivity
    target_metric: str | None = "auto"
    target_weight: float | None = None
    precomputed_knn: tuple[Any, ...] = (None, None, None)
    unique: bool = False
    pca: int | str | None = umap.Settings.pca
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    # Refused unless they have these values.
    output_metric: Any = "euclidean"
    densmap: bool = False
    output_dens: bool = False
    umato: bool = False
    disconnection_distance: float | None = None
    transform_mode: str = "embedding"

    # They apply only with a refused argument.
    output_metric_kwds: Any = None
    target_metric_kwds: Any = None
    target_n_neighbors: int = -1
    dens_lambda: float = 2.0
    dens_frac: float = 0.3
    dens_var_shift: float = 0.1
    umato_n_hubs: int | None = None
    umato_global_epochs: int | None = None

    # They steer umap-learn's own search, start and optimizer.
    low_memory: bool = True
    angular_rp_forest: bool = False
    force_approximation_algorithm: bool = False
    nearest_neighbor_backend: str = "auto"
    transform_queue_size: float = 4.0
    transform_seed: int = 42
    tqdm_kwds: Any = None
    compatibility_layout: bool | None = None
    optimizer: str | None = None
    negative_selection_range: float | str = "auto"
    negative_sample_scale: float | None = None
    negative_sample_scale_adaptation_samples: int = 128
    exclude_graph_neighbors: bool = False
    recursive_coarsening_ratio: int = 4
    recursive_init_kwds: Any = None
    coarse_layout_weights: str = "transition"
    coarsen_on_layout_weights: bool = True
    init_rescale: str = "balance"
    init_scale_factor: float = 1.0

    @cached_property
    def graph_(self) -> csr_matrix:
        """Made on first use, since most programs never look at it."""
        check_is_fitted(self)
        return csr_matrix(umap.fuzzy_graph(*self._graph_parts))

    @property
    def _metric_arguments(self) -> dict[str, Any]:
        return self._arguments("metric_kwds")

    def _settings(self, X: Data) -> dict[str, Any]:
        settings = super()._settings(X) | ({"epochs": umap.Settings.epochs} if self.n_epochs is None else {})
        if coerce(int, self.n_neighbors, "n_neighbors") > (n := X.shape[0]):
            warn(f"n_neighbors is larger than the number of samples, so {max(2, n - 1)} is used.")
            settings["n_neighbors"] = max(2, n - 1)
        return settings

    def _run(self, X: Data, y: Any, seed: int) -> Fit[Any]:
        for name, reason in NOT_IMPLEMENTED.items():
            if (value := getattr(self, name)) != getattr(UMAP, name):
                raise UserError(f"{name}={value!r} is not available: {reason}. Remove {name}.")
        if not isinstance(self.precomputed_knn, tuple | list) or len(self.precomputed_knn) < 2:
            raise UserError("precomputed_knn: expected a tuple of the neighbours' indices and distances.")
        self.__dict__.pop("graph_", None)
        labels = self._labels(X, y)
        if not self.unique:
            return super()._run(X, labels, seed)
        if is_sparse(X) or self.metric == "precomputed" or self.precomputed_knn[0] is not None:
            raise UserError("unique=True needs dense features, and no precomputed distances. Remove unique.")
        distinct, first, copies = np.unique(X, axis=0, return_index=True, return_inverse=True)
        fit = super()._run(distinct, None if labels is None else labels[first], seed)
        return replace(fit, embedding=fit.embedding[copies])

    def _labels(self, X: Data, y: Any) -> Any:
        """The classes that shape the map, if any do."""
        if y is None or self.target_metric is None:
            return None
        if self.target_metric == "auto" and self.target_weight is None:
            warn(
                "UMAP ignores y by default. Set target_metric='categorical' for a supervised map, "
                "as in umap-learn, or target_metric=None to ignore y without this warning."
            )
            return None
        if self.target_metric not in ("auto", "categorical"):
            raise UserError(
                f"target_metric={self.target_metric!r} is not available: only classes can shape the map. "
                "Bin y into classes, and set target_metric='categorical'."
            )
        check_consistent_length(X, y)
        return column_or_1d(y)

    def _given_graph(self, request: GraphRequest, n: int) -> Graph | None:
        if self.precomputed_knn[0] is None:
            return None
        (indices, distances), count = map(np.asarray, self.precomputed_knn[:2]), request.n_neighbors
        if indices.shape != distances.shape or len(indices) != n or indices.shape[-1] <= count:
            raise UserError(
                f"precomputed_knn needs two arrays of {n:,} rows and at least {count + 1} columns."
            )
        is_self = indices == np.arange(n)[:, None]
        nearest = np.argsort(np.where(is_self, np.inf, distances), axis=1, kind="stable")[:, :count]
        return given_graph(np.take_along_axis(indices, nearest, 1), np.take_along_axis(distances, nearest, 1))

    def _extras(self, graph: Graph, y: Any) -> dict[str, Any]:
        tuning = resolve(Tuning, {field.name: getattr(self, field.name) for field in fields(Tuning)})
        self._graph_parts = replace(graph, index=None), tuning
        if y is None:
            return {"tuning": tuning}
        weight = 0.5 if self.target_weight is None else coerce(float, self.target_weight, "target_weight")
        if not 0 <= weight <= 1:
            raise UserError(f"target_weight: must be from 0 to 1, got {weight!r}.")
        fuzzy = with_labels(umap.fuzzy_graph(graph, tuning), y, weight)
        self.graph_ = csr_matrix(fuzzy)
        return {"tuning": tuning, "fuzzy": fuzzy}
