"""UMAP: a map whose fuzzy neighbourhoods match those of the data."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import parameter
from dimred.methods.base import Cost, Fit, GraphRequest, Method, metric_needs_origin
from dimred.methods.graph import Graph, build_graph, check_graph, graph_cost, pca_parameter
from dimred.methods.neighbor_map import NeighborMap
from dimred.methods.start import given_start, graph_points, pca_start
from dimred.methods.umap.tuning import Tuning
from dimred.neighbors.metric import Metric
from dimred.numerics.arrays import Data, Indices, Matrix

START_SPREAD = 5  # of the start's first axis, in units of `spread`: about that of a finished map
SMALL, SMALL_EPOCHS, EPOCHS = 10_000, 500, 200  # up to so many rows get more epochs, as in umap-learn


@dataclass(frozen=True)
class Settings:
    k: int = parameter(2, "Dimensions of the map.", at_least=1, at_most=1000)
    n_neighbors: int = parameter(
        15, "Size of each point's neighbourhood, the point included. Larger shows less detail.", at_least=2
    )
    min_dist: float = parameter(
        0.1, "Distance in the map below which points count as equally close. Larger is looser.", at_least=0
    )
    spread: float = parameter(1.0, "Scale of the map: at least min_dist.", at_least=0.001, at_most=1000)
    metric: Metric = parameter("euclidean", "Distance between samples.")
    pca: int | Literal["auto"] | None = pca_parameter()
    init: Literal["pca", "spectral", "random"] = parameter(
        "pca",
        "The start: principal components, which keep distances best; the graph's eigenvectors, which unroll "
        "a curved sheet; or noise.",
    )
    epochs: int | Literal["auto"] = parameter(
        "auto", "Rounds of gradient descent. auto is 500 for up to 10,000 samples, else 200.", at_least=1
    )

    def __post_init__(self) -> None:
        if self.min_dist > self.spread:
            raise UserError(
                f"min_dist = {self.min_dist:g} is above spread = {self.spread:g}. "
                "Lower min_dist or raise spread."
            )


@dataclass(frozen=True)
class Model(NeighborMap):
    n_neighbors: int
    local_connectivity: float = 1.0

    @property
    def neighbor_count(self) -> int:
        return self.n_neighbors - 1

    def place(self, indices: Indices, distances: Matrix) -> Matrix:
        from dimred.methods.umap.fuzzy import memberships
        from dimred.methods.umap.placing import place

        return place(indices, memberships(distances, self.local_connectivity), self.embedding)


def graph_request(settings: Settings) -> GraphRequest:
    return GraphRequest(settings.n_neighbors - 1, settings.metric, settings.pca)


def fit(
    X: Data,
    settings: Settings,
    seed: int,
    graph: Graph | None = None,
    start: Matrix | None = None,
    tuning: Tuning | None = None,
    fuzzy: Data = None,
) -> Fit[Model]:
    """`start` takes the place of `settings.init`. As in umap-learn, its offset and scale do not matter.

    `fuzzy` is a symmetric CSR matrix to lay out in place of `fuzzy_graph`.
    """
    from dimred.methods.edges import Edges
    from dimred.methods.umap.descent import lay_out
    from dimred.methods.umap.fuzzy import fuzzy_edges
    from dimred.methods.umap.spectral import spectral_start

    graph, tuning = graph or build_graph(X, graph_request(settings)), tuning or Tuning()
    n, order, rng = len(graph.indices), graph.order, np.random.default_rng(seed)
    edges = fuzzy_edges(graph, tuning, order) if fuzzy is None else Edges.from_sparse(fuzzy, order)
    if start is not None:
        start = given_start(start, n, settings.k)[order]
        start = (start - start.mean(axis=0)) / start.std(axis=0).max()
    else:
        start = pca_start(graph_points(X, graph, settings.k), settings.k, rng)[order]  # refuses equal rows
        if settings.init == "spectral":
            start = spectral_start(edges, start, rng)
        elif settings.init == "random":
            start = rng.normal(size=start.shape)
    a, b = curve(settings, tuning)
    epochs, spread = _epochs(settings, n), settings.spread
    Y = np.empty((n, settings.k), np.float32)
    if n <= SMALL:  # in smaller steps, or the clusters would drift away from the start's arrangement
        tuning = replace(tuning, learning_rate=tuning.learning_rate * EPOCHS / SMALL_EPOCHS)
    Y[order] = spread * lay_out(edges, START_SPREAD * start, a * spread ** (2 * b), b, epochs, rng, tuning)
    Y = Y[graph.first_copy]
    model = Model(graph.index, Y, settings.n_neighbors, tuning.local_connectivity)
    return Fit(Y, model, {"fitted_epochs": epochs} | graph.facts)


def curve(settings: Settings, tuning: Tuning) -> tuple[float, float]:
    """The a and b of the map's membership 1 / (1 + a d²ᵇ)."""
    from dimred.methods.umap.fuzzy import fit_curve

    if tuning.a is not None and tuning.b is not None:
        return float(tuning.a), float(tuning.b)
    a, b = fit_curve(settings.min_dist / settings.spread)
    return a / settings.spread ** (2 * b), b


def fuzzy_graph(graph: Graph, tuning: Tuning) -> Data:
    """The symmetric memberships that `fit` lays out, as a sparse array: umap-learn's `graph_`."""
    from dimred.methods.umap.fuzzy import fuzzy_edges

    return fuzzy_edges(graph, tuning).to_sparse().sorted_indices()


def _epochs(settings: Settings, n: int) -> int:
    return (SMALL_EPOCHS if n <= SMALL else EPOCHS) if settings.epochs == "auto" else settings.epochs


def check(settings: Settings, n: int, d: int) -> None:
    if settings.n_neighbors > n:
        raise Impossible(
            f"n_neighbors = {settings.n_neighbors} is more than the data's {n} sample(s). "
            f"Use n_neighbors of at most {n}."
        )
    check_graph(graph_request(settings), n, d)


def cost(settings: Settings, n: int, d: int) -> Cost:
    graph = graph_cost(graph_request(settings), n, d)  # held, and perhaps built, by the fit
    return Cost(
        megabytes=graph.megabytes + 1e-6 * n * (40 * settings.n_neighbors + 40 * settings.k),
        seconds=n * (2e-8 * (1 + settings.k) * _epochs(settings, n) + 1e-7 * settings.n_neighbors),
    )


METHOD = Method(
    title="UMAP",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    random=True,
    graph=graph_request,
    needs_origin=metric_needs_origin,
    without_data=Model.without_data,
    with_data=lambda model, X, settings, embedding: model.with_data(X, graph_request(settings), embedding),
    citation="McInnes, L., Healy, J. and Melville, J. (2018). UMAP: Uniform Manifold Approximation and "
    "Projection for Dimension Reduction. arXiv:1802.03426.",
)
