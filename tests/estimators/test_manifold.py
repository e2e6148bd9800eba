import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from dimred import TSNE, UMAP

FEATURES, LABELS = load_wine(return_X_y=True)
WINE = scale(FEATURES)
QUICK = {"n_epochs": 1, "random_state": 0}


def manhattan(x, y):
    return np.abs(x - y).sum()


@pytest.mark.parametrize(
    ("arguments", "metric"),
    [
        ({"metric": "l1"}, "manhattan"),
        ({"metric": "minkowski", "metric_kwds": {"p": 1}}, "manhattan"),
        ({"metric": manhattan}, "manhattan"),
        ({"metric": "linf"}, "chebyshev"),
    ],
    ids=range(4),
)
def test_any_metric_gives_the_graph_of_its_distance_matrix(arguments, metric):
    X = np.random.default_rng(0).normal(size=(60, 5))
    expected = UMAP(metric="precomputed", **QUICK).fit(pairwise_distances(X, metric=metric)).graph_
    assert_allclose(UMAP(**arguments, **QUICK).fit(X).graph_.toarray(), expected.toarray(), atol=1e-4)


@pytest.mark.parametrize("kind", [TSNE, UMAP])
@pytest.mark.parametrize("given", ["graph", "chebyshev"])
def test_a_map_of_scikit_learns_neighbours_places_new_rows(kind, given):
    steps = [kind(metric="chebyshev", random_state=0), KNeighborsClassifier()]
    if given == "graph":
        steps[:1] = [KNeighborsTransformer(n_neighbors=88), kind(metric="precomputed", random_state=0)]
    steps[-2].set_params(**{"perplexity": 20} if kind is TSNE else {"target_metric": None})
    pipeline = pickle.loads(pickle.dumps(make_pipeline(*steps).fit(WINE[::2], LABELS[::2])))
    assert pipeline.score(WINE[1::2], LABELS[1::2]) > 0.85
    assert np.median(np.abs(pipeline[:-1].transform(WINE[::2]) - pipeline[-2].embedding_)) == 0


def test_precomputed_neighbours_take_the_place_of_the_search():
    distances, indices = NearestNeighbors(n_neighbors=20).fit(WINE[:, :4]).kneighbors(WINE[:, :4])
    given = UMAP(precomputed_knn=(indices, distances), **QUICK).fit(WINE)
    assert_allclose(given.graph_.toarray(), UMAP(**QUICK).fit(WINE[:, :4]).graph_.toarray(), atol=1e-4)


def test_the_graph_is_that_of_the_last_fit():
    estimator = UMAP(**QUICK)
    assert not hasattr(estimator, "graph_")
    assert estimator.fit(WINE).graph_.shape == (178, 178)
    assert estimator.fit(WINE[:50]).graph_.shape == (50, 50)


def test_classes_shape_the_map_only_when_asked():
    classes = np.arange(len(WINE)) % 2
    with pytest.warns(UserWarning, match="ignores y") as caught:
        plain = UMAP(random_state=0).fit_transform(WINE, classes)
    assert caught[0].filename == __file__
    assert_array_equal(plain, UMAP(random_state=0).fit_transform(WINE))
    supervised = UMAP(target_weight=0.9, random_state=0).fit_transform(WINE, np.array(["a", "b"])[classes])
    assert KNeighborsClassifier().fit(supervised, classes).score(supervised, classes) > 0.97
    assert silhouette_score(plain, classes) < 0.02


def test_the_supervised_graph_follows_its_formula():
    classes = np.arange(len(WINE)) % 3 - 1
    unknown = np.minimum.outer(classes, classes) < 0
    A = UMAP(**QUICK).fit(WINE).graph_.toarray() * np.exp(
        -np.where(unknown, 1, 5 * (classes[:, None] != classes))
    )
    A /= A.max(axis=1, keepdims=True)
    graph = UMAP(target_metric="categorical", **QUICK).fit(WINE, classes).graph_
    assert_allclose(graph.toarray(), A + A.T - A * A.T, atol=1e-6)


def test_unique_lays_out_each_distinct_row_once():
    X = np.repeat(WINE, 20, axis=0)
    Y = UMAP(unique=True, random_state=0).fit_transform(X)
    assert_array_equal(Y[::20], Y[7::20])
    assert trustworthiness(WINE, Y[::20]) > 0.95


def test_the_largest_neighbourhoods_that_the_other_libraries_allow_are_accepted():
    assert np.isfinite(TSNE(perplexity=9).fit_transform(WINE[:10])).all()
    with pytest.warns(UserWarning, match="9 is used"):
        assert UMAP().fit(WINE[:10]).model_.n_neighbors == 9


def test_tsne_starts_from_an_array_and_takes_the_old_name_of_max_iter():
    start = WINE[:, :2].astype(np.float32)
    assert_allclose(TSNE(init=start, n_iter=0).fit_transform(WINE), start, atol=1e-6)
