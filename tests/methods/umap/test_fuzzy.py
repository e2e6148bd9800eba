import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.sparse import csr_array

from dimred.methods.base import GraphRequest
from dimred.methods.edges import symmetrize
from dimred.methods.graph import build_graph
from dimred.methods.umap.fuzzy import fit_curve, memberships


def test_the_fuzzy_graph_of_five_points_has_the_known_weights():
    graph = build_graph(np.array([[1.0], [2], [4], [8], [13]]), GraphRequest(2, "euclidean", None))
    edges = symmetrize(graph.indices, memberships(graph.distances), overlap=1)
    expected = np.eye(5, k=1)
    expected[0, 2], expected[2, 4] = 0.82775, 0.58497
    weights = csr_array((edges.weights, edges.columns, edges.starts)).toarray()
    np.testing.assert_allclose(weights, expected + expected.T, atol=2e-5)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize("k", [2, 14, 200])
def test_memberships_fall_exponentially_from_one_and_sum_to_the_log_of_the_size(k, scale):
    distances = np.sort(np.random.default_rng(k).uniform(1, 5, (50, k)), axis=1)
    weights = memberships((scale * distances).astype("f4"))
    gaps = distances - distances[:, :1]
    np.testing.assert_allclose(weights.sum(axis=1), np.log2(k + 1), rtol=1e-4)
    np.testing.assert_allclose(weights, weights[:, -1:] ** (gaps / gaps[:, -1:]), rtol=1e-3)


def test_ties_that_put_the_sum_out_of_reach_all_get_weight_one():
    distances = np.array([[0, 0, 0, 0], [2, 2, 2, 2], [0, 0, 1, 2], [1, 1, 1, 3]], "f4")
    np.testing.assert_allclose(memberships(distances), [[1] * 4] * 2 + [[1, 1, 1, 0]] * 2, atol=1e-6)


@pytest.mark.parametrize("min_dist", [0, 0.001, 0.1, 0.5, 0.99, 1])
def test_the_curve_is_the_least_squares_fit(min_dist):
    d = np.linspace(0, 3, 300)
    wanted = np.where(d < min_dist, 1, np.exp(min_dist - d))
    expected, _ = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), d, wanted)
    np.testing.assert_allclose(fit_curve(min_dist), expected, rtol=1e-3)
