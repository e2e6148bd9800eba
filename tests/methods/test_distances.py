"""The metrics beyond Euclidean geometry, in graphs, maps and scores, and what a run stores of a model."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

from dimred.common.errors import Impossible, UserError
from dimred.common.records import load_record, save_record
from dimred.methods import get_method
from dimred.methods import graph as graphs
from dimred.methods.base import GraphRequest
from dimred.methods.graph import Graph, build_graph
from dimred.metrics.points import as_points, centroids
from dimred.metrics.scorer import Scorer
from dimred.metrics.settings import ScoreSettings

METRICS = ["manhattan", "braycurtis", "jaccard"]


def counts(n, d=40, seed=0):
    """Row i belongs to group i % 3."""
    rates = np.random.default_rng(9).gamma(0.3, 3, (3, d))
    rng = np.random.default_rng(seed)
    return rng.poisson(rates[np.arange(n) % 3]) * rng.uniform(1, 2, (n, d))


def table(A, B, metric):
    if metric == "jaccard":
        return cdist(A != 0, B != 0, metric)
    return np.nan_to_num(cdist(A, B, metric.replace("manhattan", "cityblock")))


@pytest.fixture(params=["dense", "sparse", "wide", "precomputed"])
def given(request, monkeypatch):
    """(rows, training rows, metric) ↦ the input and the metric, in each of the forms that data can take."""
    if request.param == "wide":
        monkeypatch.setattr(graphs, "WIDE", 10)
    if request.param == "precomputed":
        return lambda rows, X, metric: (table(rows, X, metric), "precomputed")
    return lambda rows, X, metric: (rows if request.param == "dense" else csr_array(rows), metric)


def awkward(metric):
    X = counts(120)
    X[5], X[8], X[9] = X[2], 0, 0
    return X * np.random.default_rng(0).choice([-1, 1], (120, 40)) if metric == "manhattan" else X


@pytest.mark.parametrize("metric", METRICS)
def test_graphs_and_queries_have_scipys_neighbours_and_distances(metric, given, tmp_path):
    X, new = awkward(metric), counts(9, seed=1)
    data, name = given(X, X, metric)
    save_record(tmp_path / "graph.npz", build_graph(data, GraphRequest(8, name, "auto")))
    graph = load_record(tmp_path / "graph.npz", Graph)
    found, lengths = graph.index.query(given(new, X, metric)[0], 8)
    indices, distances = np.vstack([graph.indices, found]), np.vstack([graph.distances, lengths])
    true = table(np.vstack([X, new]), X, metric)
    np.fill_diagonal(true, np.inf)
    expected = np.sort(true, axis=1)[:, :8]
    np.testing.assert_allclose(np.take_along_axis(true, indices, 1), expected, 1e-5)
    np.testing.assert_allclose(distances / distances.mean(), expected / expected.mean(), 1e-4)


@pytest.mark.parametrize("metric", METRICS)
def test_the_approximate_search_reaches_its_recall(metric):
    rng = np.random.default_rng(0)
    X = rng.poisson(rng.gamma(0.3, 3, (40, 30))[rng.integers(40, size=6000)]).astype(float)
    graph = build_graph(X, GraphRequest(10, metric, None))
    true = table(X[:300], X, metric)
    radii = np.sort(true, axis=1)[:, 10:11]
    assert graph.index.search.cells is not None
    assert np.mean(np.take_along_axis(true, graph.indices[:300], 1) <= radii * (1 + 1e-6)) >= 0.95


@pytest.mark.parametrize("scale", [1, 1e-30])
@pytest.mark.parametrize("metric", METRICS)
def test_scores_see_scipys_distances(metric, given, scale):
    X = awkward(metric) * scale
    points, true = as_points(*given(X, X, metric)), table(X, X, metric)
    rows, others = np.arange(0, 120, 2), np.random.default_rng(0).integers(120, size=(60, 7))
    close = {"rtol": 1e-10, "atol": 1e-12 * true.max()}
    np.testing.assert_allclose(points.distance(points.toward(slice(None))(rows)), true[rows], **close)
    np.testing.assert_allclose(points.distance(points.toward(rows)(slice(9))), true[:9, rows], **close)
    np.testing.assert_allclose(
        points.distance(points.paired(rows, others)), true[rows[:, None], others], **close
    )


@pytest.mark.parametrize("sample", [100, 300])
def test_a_matrix_of_euclidean_distances_scores_as_the_features_do(sample):
    X, codes, settings = counts(300), np.arange(300) % 12, ScoreSettings(sample=sample)
    Y = X[:, 2:4] + np.random.default_rng(0).normal(size=(300, 2))
    expected = Scorer(X, codes, settings=settings).score(Y).columns
    scores = Scorer(cdist(X, X), codes, None, "precomputed", settings).score(Y).columns
    del scores["score_distance"], expected["score_distance"]
    assert scores == pytest.approx(expected, rel=1e-4)


def test_centroids_of_a_distance_matrix_are_the_means_of_its_coordinates():
    X, groups = counts(60), np.split(np.arange(60), [1, 20, 27])
    means = np.array([X[rows].mean(axis=0) for rows in groups])
    np.testing.assert_allclose(
        centroids(as_points(cdist(X, X), "precomputed"), groups).X, cdist(means, means)
    )


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_maps_follow_the_metric_and_place_new_rows(method, given):
    X, new = counts(150), counts(12, seed=1)
    data, name = given(X, X, "braycurtis")
    fit = get_method(method).run(data, {"metric": name})
    assert trustworthiness(table(X, X, "braycurtis"), fit.embedding, metric="precomputed") > 0.92
    np.testing.assert_array_equal(fit.model.transform(data), fit.embedding)
    nearest = cdist(fit.model.transform(given(new, X, "braycurtis")[0]), fit.embedding).argmin(axis=1)
    np.testing.assert_array_equal(nearest % 3, np.arange(12) % 3)


def test_new_rows_of_a_distance_matrix_need_a_distance_to_each_training_row():
    D = cdist(counts(30), counts(30))
    with pytest.raises(UserError, match="a distance to each training row"):
        build_graph(D, GraphRequest(5, "precomputed", None)).index.query(D[:, :29], 5)


def test_principal_components_are_refused_for_a_metric_that_they_do_not_keep():
    with pytest.raises(Impossible, match="Remove pca"):
        build_graph(counts(30), GraphRequest(5, "jaccard", 10))


@pytest.mark.parametrize(
    ("method", "n", "settings"),
    [
        ("tsne", 200, {"metric": "cosine", "pca": 20, "steps": 20}),
        ("umap", 5200, {"epochs": 5}),
        ("umap", 200, {"metric": "precomputed", "epochs": 5}),
        ("pcoa", 200, {"metric": "braycurtis"}),
        ("pcoa", 200, {"metric": "precomputed"}),
    ],
)
def test_a_stored_model_is_small_and_is_restored_to_the_same_bytes(method, n, settings, tmp_path):
    X, new = counts(n, 100), counts(20, 100, seed=1)
    if settings.get("metric") == "precomputed":
        X, new = cdist(X, X), cdist(new, X)
    method = get_method(method)
    fit = method.run(X, settings)
    save_record(path := tmp_path / "model.npz", method.without_data(fit.model))
    assert path.stat().st_size < 5000 + 2 * fit.embedding.nbytes
    restored = method.with_data(
        load_record(path, method.model), X, method.settings(**settings), fit.embedding
    )
    np.testing.assert_array_equal(restored.transform(new), fit.model.transform(new))
