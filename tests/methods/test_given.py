"""What a caller may hand to t-SNE and UMAP beyond their settings."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from dimred.common.errors import UserError
from dimred.methods import tsne, umap
from dimred.methods.graph import build_graph, given_graph
from dimred.methods.umap.fuzzy import memberships
from dimred.methods.umap.tuning import Tuning

X = np.random.default_rng(0).normal(size=(150, 5)) + 6 * np.eye(5)[np.arange(150) % 3]
CORNERS = np.array([[-1.0, 0], [0, 0.1], [1, 0]])


@pytest.mark.parametrize("middle", [0, 1])
@pytest.mark.parametrize("method", [tsne.METHOD, umap.METHOD])
def test_a_given_start_sets_the_arrangement(method, middle):
    start = CORNERS[(np.arange(150) + 1 - middle) % 3] + 0.01 * X[:, 3:]
    Y = method.run(X, {}, start=start).embedding
    assert np.argsort([Y[group::3, 0].mean() for group in range(3)])[1] == middle
    with pytest.raises(UserError, match="150 rows of 2"):
        method.run(X, {}, start=start[1:])


@pytest.mark.parametrize("method", [tsne.METHOD, umap.METHOD])
def test_a_given_graph_is_laid_out(method):
    distances, indices = NearestNeighbors(n_neighbors=40).fit(X).kneighbors()
    fit = method.run(X * 0, {}, graph=given_graph(indices[:, ::-1], distances[:, ::-1]))
    assert trustworthiness(X, fit.embedding) > 0.9
    with pytest.raises(UserError, match="cannot place new rows"):
        fit.model.transform(X)


@pytest.mark.parametrize("union", [1, 0.3])
def test_the_fuzzy_graph_mixes_union_and_intersection(union):
    graph, A = build_graph(X, umap.graph_request(umap.Settings())), np.zeros((150, 150))
    np.put_along_axis(A, graph.indices, memberships(graph.distances), axis=1)
    expected = union * (A + A.T - A * A.T) + (1 - union) * A * A.T
    np.testing.assert_allclose(
        umap.fuzzy_graph(graph, Tuning(set_op_mix_ratio=union)).toarray(), expected, 1e-5
    )


def test_a_given_fuzzy_graph_replaces_that_of_the_data():
    fuzzy = umap.fuzzy_graph(build_graph(X[::-1], umap.graph_request(umap.Settings())), Tuning())
    assert trustworthiness(X[::-1], umap.METHOD.run(X, {}, fuzzy=fuzzy).embedding) > 0.9


def test_local_connectivity_moves_the_distance_of_full_membership():
    distances = np.arange(20, dtype="f4")[None]
    weights = memberships(distances, 2.5)[0]
    np.testing.assert_allclose(weights, weights[3] ** np.maximum(2 * (distances[0] - 2.5), 0), 1e-4)


def test_a_and_b_are_in_the_units_of_the_map():
    def width(**tuning):
        Y = umap.METHOD.run(X, {"spread": 2}, tuning=Tuning(**tuning)).embedding
        return np.median(pdist(Y[::3]))

    a, b = umap.curve(umap.Settings(spread=2), Tuning())
    assert (a, b) == pytest.approx((0.5447, 0.8421), abs=2e-3)  # umap-learn's find_ab_params(2, 0.1)
    assert width(a=a / 3 ** (2 * b), b=b) / width() == pytest.approx(3, rel=0.3)
