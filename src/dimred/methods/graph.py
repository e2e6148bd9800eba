"""The neighbour graph of a data set, which t-SNE and UMAP start from and runs can share."""

import math
from dataclasses import dataclass

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.methods import pca
from dimred.methods.base import Cost, GraphRequest, Metric
from dimred.methods.linalg.axes import principal_axes, working_type
from dimred.neighbors.scaling import Scaling, fit_scaling, unit_rows
from dimred.neighbors.search import Index, nearest_neighbors
from dimred.numerics.arrays import Data, Indices, Matrix, dense, is_sparse
from dimred.numerics.parallel import threads

AUTO_VALUES = 250_000_000  # `pca="auto"` searches up to this many values as they are, in about 2 GB,
AUTO_COMPONENTS = 100  # and this many components of anything larger
PCA_TOLERANCE = 0.02  # for iterative PCA: telling the axes of noise apart is slow, and no use to a search
MAX_VALUES = 4_000_000_000  # rows times searched features: 32 GB
MAX_EDGES = 2_500_000_000  # rows times neighbours: 20 GB, and several times that in a fit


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
        if self.projection:
            X = self.projection.transform(X if self.metric == "euclidean" else unit_rows(X, self.metric))
        points = self.space.transform(X)
        if (lost := np.flatnonzero(np.isnan(points).any(axis=1))).size:
            raise UserError(f"New row {lost[0] + 1} has a missing value. Drop the row or fill the value in.")
        indices, distances = self.search.query(points, min(k, len(self.points)))
        return indices, _in_metric(distances, self.metric)


@dataclass(frozen=True)
class Graph:
    indices: Indices
    """Each row's neighbours, nearest first, as int32; never the row itself."""
    distances: Matrix
    """float32. The metric's distances times one constant, which makes them free of the data's scale."""
    recall: float
    """The share of the true neighbours that the search found: 1 if it was exact, else from a sample."""
    index: RowIndex

    @property
    def order(self) -> Indices:
        """The rows in an order that keeps neighbours close in memory."""
        return self.index.search.order

    @property
    def first_copy(self) -> Indices:
        """For each row, the first row at distance 0 from it, which is the one that `index.query` finds."""
        rows = np.arange(len(self.indices))
        return np.where(self.distances[:, 0] == 0, np.minimum(rows, self.indices[:, 0]), rows)


def build_graph(X: Data, request: GraphRequest) -> Graph:
    """The graph of dense or CSR rows. It needs no seed, so runs of all seeds share it."""
    n, d = X.shape
    check_graph(request, n, d)
    projection, metric = None, request.metric
    if components := _components(request, n, d):
        with threads():
            projection, X = _project(X, metric, components)
    space = fit_scaling(X, "euclidean" if projection else metric)
    found = nearest_neighbors(space.transform(X), min(request.n_neighbors, n - 1))
    index = RowIndex(metric, projection, space, found.index)
    return Graph(found.indices, _in_metric(found.distances, metric), found.recall, index)


def check_graph(request: GraphRequest, n: int, d: int) -> None:
    """Refuse at once a graph that cannot be built."""
    if n < 2:
        raise Impossible(f"Neighbours need at least 2 samples, but the data has {n} sample.")
    gigabytes = graph_cost(request, n, d).megabytes / 1000
    if n * (_components(request, n, d) or d) > MAX_VALUES:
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
    components = _components(request, n, d)
    step = pca.METHOD.cost(pca.Settings(components), n, d) if components else Cost(0, 0)
    width, k = components or d, min(request.n_neighbors, n)
    candidates = min(n, 40 * n**0.5)  # per row: between images and Gaussian clusters
    unit_copy = 12 * min(n * d, AUTO_VALUES) if components and request.metric != "euclidean" else 0
    return Cost(
        megabytes=step.megabytes + 1e-6 * (unit_copy + n * (13 * width + 12 * k + 40)),
        seconds=step.seconds + n * (2e-11 * candidates * width + 4e-8 * k),
    )


def _components(request: GraphRequest, n: int, d: int) -> int | None:
    """How many principal components are searched, or None for the features themselves."""
    wanted = request.pca
    if isinstance(wanted, str):
        wanted = AUTO_COMPONENTS if n * d > AUTO_VALUES else None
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


def _in_metric(distances: Matrix, metric: Metric) -> Matrix:
    """Between unit vectors, cosine and correlation distance go as the square of Euclidean distance."""
    return distances if metric == "euclidean" else np.square(distances, out=distances)
