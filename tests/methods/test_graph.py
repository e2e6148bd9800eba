import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from dimred.common.errors import Impossible
from dimred.common.records import load_record, save_record
from dimred.methods import graph as graphs
from dimred.methods.base import GraphRequest
from dimred.methods.graph import Graph, build_graph, check_graph

METRICS = ["euclidean", "cosine", "correlation"]


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return rng.poisson(rng.gamma(0.4, 1, (150, 4)) @ rng.gamma(0.5, 2, (4, 30))) * rng.uniform(
        1, 9, (150, 30)
    )


def assert_graph_of(graph, table):
    np.fill_diagonal(table, np.inf)
    expected = np.sort(table, axis=1)[:, : graph.indices.shape[1]]
    np.testing.assert_allclose(np.take_along_axis(table, graph.indices, axis=1), expected, rtol=1e-4)
    np.testing.assert_allclose(
        graph.distances / graph.distances.mean(), expected / expected.mean(), rtol=1e-3
    )


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("metric", METRICS)
def test_the_graph_follows_the_metric(X, metric, form):
    X[:, 0] += 1
    assert_graph_of(build_graph(form(X), GraphRequest(8, metric, None)), cdist(X, X, metric))


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("metric", METRICS)
def test_rows_are_scaled_to_unit_length_before_the_pca_step(X, metric, form):
    rows = X - X.mean(axis=1, keepdims=True) if metric == "correlation" else X
    scores = PCA(5, svd_solver="full").fit_transform(rows if metric == "euclidean" else normalize(rows))
    table = cdist(scores, scores, "euclidean" if metric == "euclidean" else "sqeuclidean")
    assert_graph_of(build_graph(form(X), GraphRequest(8, metric, 5)), table)


@pytest.mark.parametrize(("pca", "copies"), [(None, 1), (5, 1), (5, 6)])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("metric", METRICS)
def test_a_stored_graph_finds_a_training_row_at_distance_zero(X, metric, form, pca, copies, tmp_path):
    X = np.tile(X, copies)  # tall or wide
    built = build_graph(form(X), GraphRequest(8, metric, pca))
    save_record(tmp_path / "graph.npz", built)
    indices, distances = load_record(tmp_path / "graph.npz", Graph).index.query(form(X[::-1]), 9)
    np.testing.assert_array_equal(indices[::-1], np.column_stack([np.arange(len(X)), built.indices]))
    np.testing.assert_array_equal(distances[::-1], np.pad(built.distances, ((0, 0), (1, 0))))


@pytest.mark.parametrize("pca", [None, 5])
@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e7)])
def test_scale_and_offset_change_no_neighbour(X, scale, offset, pca):
    request = GraphRequest(8, "euclidean", pca)
    moved = (X * scale + offset).astype("f8" if offset else "f4")
    assert np.mean(build_graph(moved, request).indices == build_graph(X, request).indices) > 0.999


def test_data_too_large_to_search_as_it_is_goes_through_components(monkeypatch):
    X = random_array((200, 400), density=0.05, format="csr", rng=0)
    request = GraphRequest(8, "correlation", "auto")
    whole = build_graph(X, request)
    monkeypatch.setattr(graphs, "AUTO_VALUES", 1000)
    reduced = build_graph(X, request)
    assert whole.index.projection is None and reduced.index.points.shape == (200, 100)
    assert (reduced.indices[:, :, None] == whole.indices[:, None]).any(axis=2).mean() > 0.5


def test_too_many_neighbours_and_components_are_clamped(X):
    graph = build_graph(X[:6], GraphRequest(90, "euclidean", 20))
    assert_graph_of(graph, cdist(X[:6], X[:6]))
    assert graph.indices.shape == (6, 5) and graph.index.query(X[6:8], 90)[0].shape == (2, 6)


def test_equal_rows_point_to_the_first_of_them(X):
    graph = build_graph(X[[0, 1, 0, 2, 1, 0, 0]], GraphRequest(2, "euclidean", None))
    np.testing.assert_array_equal(graph.first_copy, [0, 1, 0, 3, 1, 0, 0])


@pytest.mark.parametrize(
    ("n", "d", "k", "reason"),
    [
        (1, 5, 3, "at least 2 samples"),
        (10**6, 10**5, 3, "GB. Search among"),
        (10**6, 5, 10**4, "GB. Ask for"),
    ],
)
def test_impossible_graphs_are_refused_with_the_reason(n, d, k, reason):
    with pytest.raises(Impossible, match=reason):
        check_graph(GraphRequest(k, "euclidean", None), n, d)
