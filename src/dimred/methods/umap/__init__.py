"""UMAP: a map whose fuzzy neighbourhoods match those of the data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import parameter
from dimred.methods.base import Cost, Fit, GraphRequest, Method, Metric
from dimred.methods.graph import Graph, RowIndex, build_graph, check_graph, graph_cost
from dimred.methods.start import pca_start
from dimred.numerics.arrays import Data, Matrix

START_SPREAD = 4  # of the start's first axis, in units of `spread`: about that of a finished map


@dataclass(frozen=True)
class Settings:
    k: int = parameter(2, "Dimensions of the map.", at_least=1, at_most=1000)
    n_neighbors: int = parameter(
        15, "Size of each point's neighbourhood, the point included. Larger shows less detail.", at_least=2
    )
    min_dist: float = parameter(
        0.1, "Distance in the map below which points count as equally close. Larger is looser.", at_least=0
    )
    spread: float = parameter(1.0, "Scale of the map: at least min_dist.", above=0)
    metric: Metric = parameter("euclidean", "Distance between samples.")
    pca: int | Literal["auto"] | None = parameter(
        "auto",
        "Find neighbours among this many principal components if there are more features; null never does. "
        "auto takes 100, but only for data of over 250 million values.",
        at_least=1,
    )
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
class Model:
    index: RowIndex
    embedding: Matrix
    n_neighbors: int

    def transform(self, X: Data) -> Matrix:
        """Place each new row in the fixed map, on its own. A training row lands on its fitted place."""
        from dimred.methods.umap.fuzzy import memberships
        from dimred.methods.umap.placing import place

        indices, distances = self.index.query(X, self.n_neighbors - 1)
        Y = place(indices, memberships(distances), self.embedding)
        return np.where(distances[:, :1] == 0, self.embedding[indices[:, 0]], Y)


def graph_request(settings: Settings) -> GraphRequest:
    return GraphRequest(settings.n_neighbors - 1, settings.metric, settings.pca)


def fit(X: Data, settings: Settings, seed: int, graph: Graph | None = None) -> Fit[Model]:
    from dimred.methods.edges import symmetrize
    from dimred.methods.umap.descent import lay_out
    from dimred.methods.umap.fuzzy import fit_curve, memberships
    from dimred.methods.umap.spectral import spectral_start

    graph = graph or build_graph(X, graph_request(settings))
    n, order, rng = len(graph.indices), graph.order, np.random.default_rng(seed)
    edges = symmetrize(graph.indices, memberships(graph.distances), overlap=1, order=order)
    start = pca_start(graph.index.points, settings.k, rng)[order]  # also refuses data of equal rows
    if settings.init == "spectral":
        start = spectral_start(edges, start, rng)
    elif settings.init == "random":
        start = rng.normal(size=start.shape)
    a, b = fit_curve(settings.min_dist / settings.spread)
    Y = np.empty((n, settings.k), np.float32)
    Y[order] = settings.spread * lay_out(edges, START_SPREAD * start, a, b, _epochs(settings, n), rng)
    Y = Y[graph.first_copy]
    return Fit(Y, Model(graph.index, Y, settings.n_neighbors), {"neighbor_search_recall": graph.recall})


def _epochs(settings: Settings, n: int) -> int:
    return (500 if n <= 10_000 else 200) if settings.epochs == "auto" else settings.epochs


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
    needs_origin=lambda settings: settings.metric != "euclidean",
    citation="McInnes, L., Healy, J. and Melville, J. (2018). UMAP: Uniform Manifold Approximation and "
    "Projection for Dimension Reduction. arXiv:1802.03426.",
)
