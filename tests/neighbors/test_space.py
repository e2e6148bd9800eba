import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from dimred.neighbors.space import fit_space, unit_rows

METRICS = ["euclidean", "cosine", "correlation"]


def distances(X, metric):
    space = fit_space(X, metric)
    return space.distance(pdist(space.transform(X)))


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(1, 1, (40, 6))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("scale", "dtype"), [(1, "f8"), (1e-30, "f4"), (1e30, "f4"), (1e-200, "f8"), (1e200, "f8")]
)
def test_distances_are_the_metrics_at_any_scale(X, metric, scale, dtype):
    expected = pdist(X, metric) * (scale if metric == "euclidean" else 1)
    np.testing.assert_allclose(distances((X * scale).astype(dtype), metric), expected, rtol=1e-5)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_an_offset_costs_no_precision(X, metric):
    np.testing.assert_allclose(distances(X + 1e9, metric), pdist(X, metric), rtol=1e-5)


def test_nearly_parallel_rows_keep_their_cosine_distance(X):
    np.testing.assert_allclose(distances(X + 1e4, "cosine"), pdist(X + 1e4, "cosine"), rtol=1e-5)


def test_a_far_outlier_costs_the_other_rows_no_precision(X):
    X[0] = 1e40
    space = fit_space(X)
    points = space.transform(X)
    assert np.isfinite(np.square(points).sum())
    np.testing.assert_allclose(space.distance(pdist(points[1:])), pdist(X[1:]), rtol=1e-5)


def test_the_scale_is_found_when_nearly_all_rows_are_equal():
    X = np.zeros((2000, 2))
    X[1] = 3e-60, 4e-60
    space = fit_space(X)
    np.testing.assert_allclose(space.distance(pdist(space.transform(X[:2]))), 5e-60, rtol=1e-6)


@pytest.mark.parametrize(("metric", "value"), [("cosine", 0), ("correlation", 14.62)])
def test_a_row_without_direction_is_at_distance_one_from_the_others(X, metric, value):
    X[:2] = value
    np.testing.assert_allclose(distances(X, metric)[: len(X) - 1], [0] + [1] * (len(X) - 2), rtol=1e-6)


@pytest.mark.parametrize("metric", METRICS)
def test_a_point_is_the_same_alone_in_a_batch_and_from_a_sparse_row(X, metric):
    space = fit_space(csr_array(X), metric)
    points = fit_space(X, metric).transform(X)
    np.testing.assert_array_equal(space.transform(X[7:8]), points[7:8])
    np.testing.assert_array_equal(space.transform(csr_array(X)), points)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_sparse_unit_rows_differ_from_dense_ones_only_by_their_mean(X, metric):
    X[X < 1], X[3], X[4] = 0, 0, 0.1
    unit = unit_rows(csr_array(X), metric).toarray()
    unit -= unit.mean(axis=1, keepdims=True) * (metric == "correlation")
    np.testing.assert_allclose(unit, unit_rows(X, metric), atol=1e-12)
    np.testing.assert_allclose(
        np.linalg.norm(unit, axis=1), X.any(axis=1) if metric == "cosine" else np.ptp(X, 1) > 0
    )
