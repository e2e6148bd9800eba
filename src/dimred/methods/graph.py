"""The neighbour graph of a data set, which t-SNE and UMAP start from and runs can share."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import parameter
from dimred.methods import pca
from dimred.methods.base import Cost, GraphRequest
from dimred.methods.linalg.axes import principal_axes, working_type
from dimred.neighbors.distance_tables import targets, typical_distance
from dimred.neighbors.exhaustive import TableIndex
from dimred.neighbors.metric import (
    EUCLIDEAN,
    Metric,
    check_square,
    check_training_rows,
    check_values,
    check_width,
)
from dimred.neighbors.search import Index, build_index
from dimred.neighbors.space import Scaling, fit_space, in_metric, unit_rows
from dimred.numerics.arrays import Data, Indices, Matrix, dense, is_sparse
from dimred.numerics.parallel import threads

AUTO_VALUES = 250_000_000  # `pca="auto"` searches up to this many values as they are, in about 2 GB,
AUTO_COMPONENTS = 100  # and this many components of anything larger
PCA_TOLERANCE = 0.02  # for iterative PCA: telling the axes of noise apart is slow, and no use to a search
MAX_VALUES = 4_000_000_000  # rows times searched features: 32 GB
WIDE = 1000  # sparse data with more features stays sparse under the metrics that PCA cannot stand in for,
MAX_WIDE_ROWS = 250_000  # and then all pairs are compared, which takes some minutes for this many rows
MAX_EDGES = 2_500_000_000  # rows times neighbours: 20 GB, and several times that in a fit


def pca_parameter() -> Any:
    """The declaration of `pca` for the methods that use a graph."""
    return parameter(
        "auto",
        "Find neighbours among this many principal components if there are more features; null never does. "
        "auto takes 100, but only for data of over 250 million values.",
        at_least=1,
    )


@dataclass(frozen=True)
class RowIndex:
    """Finds the training rows nearest to new rows, the way the graph was searched."""

    metric: Metric
    projection: pca.Model | None
    space: Scaling
    search: Index

    @property
    def points(self) -> Matrix:
        """The training rows as searched: float32, centred on medians and of a scale near 1."""
        return self.search.points

    def query(self, X: Data, k: int) -> tuple[Indices, Matrix]:
        """As `Graph.indices` and `Graph.distances`. A training row finds itself at distance 0."""
        _check_new_rows(X, self.metric)
        if self.projection:
            X = self.projection.transform(X if self.metric == "euclidean" else unit_rows(X, self.metric))
        indices, distances = self.search.query(self.space.transform(X), min(k, len(self.points)))
        return indices, in_metric(distances, self.metric)


@dataclass(frozen=True)
class MatrixIndex:
    """As `RowIndex`, for data without points to search among: a distance matrix, or wide sparse rows."""

    metric: Metric
    width: int
    search: TableIndex

    def query(self, X: Data, k: int) -> tuple[Indices, Matrix]:
        check_width(X, self.metric, self.width)
        _check_new_rows(X, self.metric)
        return self.search.query(X, min(k, self.search.count))


def _check_new_rows(X: Data, metric: Metric) -> None:
    if (lost := np.flatnonzero(np.isnan(X.sum(axis=1)))).size:
        raise UserError(f"New row {lost[0] + 1} has a missing value. Drop the row or fill the value in.")
    check_values(X, metric)


@dataclass(frozen=True)
class Graph:
    indices: Indices
    """Each row's neighbours, nearest first, as int32; never the row itself."""
    distances: Matrix
    """float32. The metric's distances times one constant, which makes them free of the data's scale."""
    recall: float
    """The share of the true neighbours that the search found: 1 if it was exact, else from a sample."""
    index: RowIndex | MatrixIndex | None
    """None for a graph that the caller made. Its map starts from noise, and cannot place new rows."""

    @property
    def order(self) -> Indices:
        """The rows in an order that keeps neighbours close in memory."""
        return self.index.search.order if self.index else np.arange(len(self.indices))

    @property
    def facts(self) -> dict[str, float | int]:
        """What a run records of its graph."""
        projection = self.index.projection if isinstance(self.index, RowIndex) else None
        components = {"fitted_pca": len(projection.components)} if projection else {}
        return {"neighbor_search_recall": self.recall} | components

    @property
    def first_copy(self) -> Indices:
        """For each row, the first row at distance 0 from it, which is the one that `index.query` finds."""
        rows = np.arange(len(self.indices))
        return np.where(self.distances[:, 0] == 0, np.minimum(rows, self.indices[:, 0]), rows)


def build_graph(X: Data, request: GraphRequest) -> Graph:
    """The graph of dense or CSR rows. It needs no seed, so runs of all seeds share it."""
    index, recall = index_rows(X, request)
    k = min(request.n_neighbors, X.shape[0] - 1)
    if isinstance(index, MatrixIndex):
        return Graph(*index.search.query(X, k, skip_self=True), recall, index)
    indices, distances = index.search.neighbors(k)
    return Graph(indices, in_metric(distances, request.metric), recall, index)


def given_graph(indices: Indices, distances: Matrix) -> Graph:
    """A graph from the caller's neighbour lists, in any order and without the rows themselves."""
    n = len(indices)
    if indices.shape != distances.shape or indices.min() < 0 or indices.max() >= n:
        raise UserError(f"Every row needs the same number of neighbours, numbered from 0 to {n - 1}.")
    if not (np.isfinite(distances) & (distances >= 0)).all():
        raise UserError("The distances to the neighbours must be finite and not negative.")
    order = np.argsort(distances, axis=1, kind="stable")
    scaled = np.take_along_axis(distances, order, 1) / (distances.max() or 1)
    return Graph(np.take_along_axis(indices, order, 1).astype(np.int32), scaled.astype(np.float32), 1.0, None)


def index_rows(X: Data, request: GraphRequest) -> tuple[RowIndex | MatrixIndex, float]:
    """The index that `build_graph` searches, and its recall. This is the smaller part of the work."""
    (n, d), metric = X.shape, request.metric
    check_graph(request, n, d)
    check_training_rows(X, metric)
    if metric == "precomputed" or (metric not in EUCLIDEAN and is_sparse(X) and d > WIDE):
        if n > MAX_WIDE_ROWS:
            raise Impossible(
                f"The {metric} distance compares all pairs of rows here, which is limited to "
                f"{MAX_WIDE_ROWS:,} rows, but the data has {n:,}. Set subsample for the data set."
            )
        return MatrixIndex(metric, d, TableIndex(targets(X, metric), n, typical_distance(X, metric))), 1.0
    projection = None
    if components := _components(request, n, d):
        with threads():
            projection, X = _project(X, metric, components)
    space = fit_space(X, "euclidean" if projection else metric)
    search, recall = build_index(space.transform(X), min(request.n_neighbors, n - 1), space.norm)
    return RowIndex(metric, projection, space, search), recall


def check_graph(request: GraphRequest, n: int, d: int) -> None:
    """Refuse at once a graph that cannot be built."""
    if n < 2:
        raise Impossible(f"Neighbours need at least 2 samples, but the data has {n} sample.")
    check_square(request.metric, n, d)
    if request.metric not in EUCLIDEAN and isinstance(request.pca, int):
        raise Impossible(
            f"Principal components do not keep the {request.metric} distance, so pca = {request.pca} "
            "does not apply. Remove pca."
        )
    gigabytes = graph_cost(request, n, d).megabytes / 1000
    if request.metric in EUCLIDEAN and n * searched_width(request, n, d) > MAX_VALUES:
        raise Impossible(
            f"Searching {n:,} rows of {d:,} features for neighbours needs about {gigabytes:,.0f} GB. "
            "Search among fewer principal components, or set subsample for the data set."
        )
    if n * min(request.n_neighbors, n - 1) > MAX_EDGES:
        raise Impossible(
            f"{request.n_neighbors:,} neighbours for each of {n:,} rows need about {gigabytes:,.0f} GB. "
            "Ask for a smaller neighbourhood, or set subsample for the data set."
        )


def graph_cost(request: GraphRequest, n: int, d: int) -> Cost:
    if request.metric == "precomputed":
        return Cost(megabytes=20 + 12e-6 * n * min(request.n_neighbors, n), seconds=5e-9 * n * n)
    components = _components(request, n, d)
    step = pca.METHOD.cost(pca.Settings(components), n, d) if components else Cost(0, 0)
    width, k = components or d, min(request.n_neighbors, n)
    candidates = min(n, 40 * n**0.5)  # per row: between images and Gaussian clusters
    unit_copy = 12 * min(n * d, AUTO_VALUES) if components and request.metric != "euclidean" else 0
    return Cost(
        megabytes=step.megabytes + 1e-6 * (unit_copy + n * (13 * width + 12 * k + 40)),
        seconds=step.seconds + n * (2e-11 * candidates * width + 4e-8 * k),
    )


def searched_width(request: GraphRequest, n: int, d: int) -> int:
    """The numbers that a graph keeps of each row."""
    return 0 if request.metric == "precomputed" else _components(request, n, d) or d


def _components(request: GraphRequest, n: int, d: int) -> int | None:
    """How many principal components are searched, or None for the features themselves."""
    wanted = request.pca
    if isinstance(wanted, str):
        wanted = AUTO_COMPONENTS if n * d > AUTO_VALUES and request.metric in EUCLIDEAN else None
    return min(wanted, n) if wanted and wanted < d else None


def _project(X: Data, metric: Metric, components: int) -> tuple[pca.Model, Matrix]:
    """PCA keeps distances but not angles, so for cosine and correlation it comes after the scaling."""
    rows = X if metric == "euclidean" else unit_rows(X, metric)
    fitted = rows
    if metric == "correlation" and is_sparse(X) and math.prod(X.shape) <= AUTO_VALUES:
        # Only dense rows can be centred. Where there is no room, their means sway the axes a little.
        fitted = unit_rows(dense(X), metric)
    axes = principal_axes(fitted, components, working_type(fitted), PCA_TOLERANCE)
    directions = axes.directions
    if metric == "correlation":
        directions = directions - directions.mean(axis=1, keepdims=True)
    model = pca.Model(axes.mean, directions, axes.variances[:components])
    return model, model.transform(rows)  # as new rows will be, to the bit
