"""Principal coordinates analysis (classical multidimensional scaling): the best linear fit to distances.

With squared distances D² and the centring matrix J, the coordinates are the leading eigenvectors of
B = -½ J D² J, times the roots of their eigenvalues. Any row, new or not, is placed by Gower's formula from
its squared distances to the landmarks, which are all rows unless the data is large.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dimred.common.errors import Impossible
from dimred.common.parameters import parameter
from dimred.methods.base import Cost, Fit, Method, metric_needs_origin
from dimred.methods.linalg.axes import check_samples, check_variance
from dimred.methods.linalg.eigen import centred, centred_eigenpairs, inverse_root
from dimred.methods.linalg.rows import (
    BLOCK_ENTRIES,
    block_rows,
    check_dense,
    float_type,
    map_rows,
    spaced_rows,
)
from dimred.neighbors.distance_tables import from_shared, targets
from dimred.neighbors.metric import (
    EUCLIDEAN,
    Metric,
    check_square,
    check_training_rows,
    check_values,
    check_width,
)
from dimred.neighbors.space import directions
from dimred.numerics.arrays import Data, Indices, Matrix, Vector, dense
from dimred.numerics.parallel import map_blocks

EXACT_ROWS, LANDMARKS = 10_000, 3000  # the table of the first takes 0.8 GB
SPECTRUM = 10  # at least this many eigenvalues are found, for scree plots
NEGATIVE_ROWS = 2000  # the negative eigenvalues need the whole spectrum: 0.5 s here, and growing as the cube
ROUNDING = 1e-10  # smaller eigenvalues, as a share of the largest, are zero
ASYMMETRY = 1e-4  # of the largest squared distance: more is not the rounding of a symmetric matrix


@dataclass(frozen=True)
class Settings:
    k: int = parameter(2, "Number of coordinates.", at_least=1)
    metric: Metric = parameter("euclidean", "Distance between samples.")
    landmarks: int | None = parameter(
        None,
        "Find the axes from this many samples, and place the others by their distances to these. "
        f"By default it is exact up to {EXACT_ROWS:,} samples and uses {LANDMARKS:,} beyond.",
        at_least=2,
        at_most=20_000,
    )

    def landmark_count(self, n: int) -> int:
        return min(n, self.landmarks or (n if n <= EXACT_ROWS else LANDMARKS))


@dataclass(frozen=True)
class Model:
    metric: Metric
    width: int
    """The columns of the training data."""
    landmarks: Indices
    coefficients: Matrix
    """Coordinates = squared distances to the landmarks @ coefficients - offsets."""
    offsets: Vector
    eigenvalues: Vector
    training: Data = None
    """The data. A stored model does not have it, and a model of a distance matrix does not need it."""

    def transform(self, X: Data) -> Matrix:
        """Place rows. With the metric precomputed, a row holds its distances to all training rows."""
        check_width(X, self.metric, self.width)
        check_values(X, self.metric)
        rows = np.empty((self.width, 0)) if self.metric == "precomputed" else self.training
        squares = _squares_to(rows, self.landmarks, self.metric)

        def place(block: Data) -> Matrix:
            return np.vecdot(squares(block)[:, None], self.coefficients) - self.offsets

        return _by_blocks(place, X, len(self.landmarks), len(self.offsets), self.metric, float_type(X))


def _squares_to(X: Data, landmarks: Indices, metric: Metric) -> Callable[[Data], Matrix]:
    """rows ↦ their squared distances to the landmarks."""
    if metric not in EUCLIDEAN:
        fixed = targets(X, metric, landmarks)
        return lambda rows: np.square(fixed.distances(rows))
    right = directions(dense(X[landmarks]).astype(float), metric)
    center = right.mean(axis=0)  # lest the products cancel
    right -= center
    norms = np.vecdot(right, right)

    def squares(rows: Data) -> Matrix:
        left = directions(rows, metric) - center
        table = from_shared(left @ right.T, np.vecdot(left, left), norms)
        return table if metric == "euclidean" else np.square(table / 2)

    return squares


def _by_blocks(
    function: Callable[[Data], Matrix], X: Data, landmarks: int, columns: int, metric: Metric, dtype: np.dtype
) -> Matrix:
    """`function` of blocks of rows, with the same bits for a row in any batch."""
    if metric in EUCLIDEAN:  # a matrix product rounds alike only in blocks of one shape
        return map_rows(function, X, columns, min(block_rows(max(landmarks, X.shape[1])), 192), dtype)
    result = np.empty((X.shape[0], columns), dtype)
    size = max(16, BLOCK_ENTRIES // landmarks)
    map_blocks(lambda part: np.copyto(result[part], function(X[part])), len(result), size)
    return result


def fit(X: Data, settings: Settings, seed: int) -> Fit[Model]:
    check_training_rows(X, settings.metric)
    n = X.shape[0]
    return fit_landmarks(X, spaced_rows(n, settings.landmark_count(n)), settings.metric, settings.k)


def fit_landmarks(X: Data, landmarks: Indices, metric: Metric, k: int) -> Fit[Model]:
    """PCoA of some rows, with the other rows placed among them."""
    (n, d), m = X.shape, len(landmarks)
    if metric in EUCLIDEAN:
        check_dense(X, m, "Set fewer landmarks, or keep fewer features.")
    rows = X if m == n else X[landmarks]
    squares = _by_blocks(_squares_to(X, landmarks, metric), rows, m, m, metric, np.dtype(float))
    means = squares.mean(axis=1)
    trace = check_variance(float(means.sum() / 2))
    sample = spaced_rows(m, NEGATIVE_ROWS)
    negative = _negative_eigenvalues(squares[np.ix_(sample, sample)], metric)
    squares *= -0.5
    values, vectors = centred_eigenpairs(
        squares, max(k, min(SPECTRUM, m)), -2 * trace * negative.min(initial=0)
    )
    values, vectors = np.where(values > ROUNDING * values[0], values, 0), vectors[:k]

    coefficients = -0.5 * vectors * inverse_root(values[:k])[:, None]
    model = Model(metric, d, landmarks, coefficients, coefficients @ means, values[:k] * n / m)
    model = with_data(model, X)
    embedding = (vectors.T * np.sqrt(values[:k])).astype(float_type(X), order="C")
    if m < n:
        embedding = model.transform(X)

    positive = 1 - negative.sum()  # in units of the trace
    ratios = values / (trace * positive)
    facts = {
        "explained_variance": min(1.0, float(ratios[:k].sum())),
        "negative_eigenvalue_share": float(np.abs(negative).sum() / positive),
    }
    traces = {"eigenvalues": values * n / m, "variance_ratios": ratios}
    return Fit(embedding, model, facts, traces | {"negative_eigenvalues": negative * trace * n / m})


def _negative_eigenvalues(squares: Matrix, metric: Metric) -> Vector:
    """Of B, as shares of its trace, most negative first. Euclidean distances give none."""
    if metric == "euclidean" or not squares.any():
        return np.zeros(0)
    if metric == "precomputed" and np.abs(squares - squares.T).max() > ASYMMETRY * squares.max():
        raise Impossible("PCoA needs a symmetric distance matrix. Average the matrix with its transpose.")
    values = np.linalg.eigvalsh(-0.5 * centred(centred(squares).T))
    return values[values < -ROUNDING * values[-1]] / values.sum()


def with_data(model: Model, X: Data, *unused: object) -> Model:
    return model if model.metric == "precomputed" else replace(model, training=X)


def check(settings: Settings, n: int, d: int) -> None:
    check_samples(n)
    check_square(settings.metric, n, d)
    if settings.k > (m := settings.landmark_count(n)):
        raise Impossible(
            f"k = {settings.k} is more than the {m} {'samples' if m == n else 'landmarks'}. "
            f"Use k of at most {m}."
        )


def cost(settings: Settings, n: int, d: int) -> Cost:
    m, width = settings.landmark_count(n), 1 if settings.metric == "precomputed" else d
    sample = min(m, NEGATIVE_ROWS)
    return Cost(
        megabytes=30 + 8e-6 * (m * m + 4 * sample**2 + m * (2 * d + 3 * settings.k + 400) + n * settings.k),
        seconds=0.2 + 1e-10 * sample**3 + n * m * (1e-10 * width + 5e-9) + 2e-8 * m * m,
    )


METHOD = Method(
    title="PCoA",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    needs_origin=metric_needs_origin,
    component_name="PCo",
    without_data=lambda model: replace(model, training=None),
    with_data=with_data,
    citation="Gower, J. C. (1966). Some distance properties of latent root and vector methods used in "
    "multivariate analysis. Biometrika 53(3-4), 325-338.",
)
