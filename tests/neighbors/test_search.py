import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from dimred.common.progress import listening
from dimred.neighbors.search import EXACT_POINTS, Index, nearest_neighbors
from dimred.neighbors.space import fit_space
from dimred.numerics.parallel import threads

N = EXACT_POINTS + 1000


def clusters(d, count, n=N, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=(n, d)) + 3 * rng.normal(size=(count, d))[np.arange(n) % count]).astype("f4")


def true_neighbors(points, k):
    return NearestNeighbors(n_neighbors=k).fit(points.astype(float)).kneighbors()


@pytest.fixture(scope="module")
def found():
    return nearest_neighbors(clusters(12, 5), 10)


@pytest.mark.parametrize(("n", "d", "k"), [(2, 1, 1), (33, 5, 32), (700, 40, 90)])
def test_few_points_are_searched_exactly(n, d, k):
    points = clusters(d, 2, n)
    result, (distances, _) = nearest_neighbors(points, k), true_neighbors(points, k)
    assert result.recall == 1
    np.testing.assert_allclose(result.distances, distances, rtol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(cdist(points, points), result.indices, 1), distances, 1e-5)


@pytest.mark.parametrize(("d", "k"), [(1, 5), (2, 10), (2, 90), (3, 30), (4, 10)])
def test_many_points_with_few_features_are_searched_exactly(d, k):
    points = np.random.default_rng(d).standard_cauchy((N, d)).astype("f4")
    result = nearest_neighbors(points, k)
    assert result.index.cells is not None
    np.testing.assert_allclose(result.distances, true_neighbors(points, k)[0], rtol=1e-5)


@pytest.mark.parametrize(("d", "count", "k"), [(8, 1, 1), (12, 5, 90), (100, 10, 14)])
def test_approximate_recall_is_at_least_95_percent_and_as_reported(d, count, k):
    points = clusters(d, count)
    result = nearest_neighbors(points, k)
    recall = (result.indices[:, :, None] == true_neighbors(points, k)[1][:, None]).any(axis=2).mean()
    assert result.index.cells is not None
    assert recall >= 0.95
    assert result.recall == pytest.approx(recall, abs=0.015)


def test_recall_holds_on_noise_that_cells_cannot_prune():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(N, 200)).astype("f4")
    result = nearest_neighbors(points, 10)
    truth = np.sort(cdist(points[:200], points), axis=1)[:, 1:11]
    assert np.mean(result.distances[:200] <= truth[:, -1:] * (1 + 1e-6)) >= 0.95


def with_rare_group(kind):
    """12,000 points on large, thin sheets in 40 dimensions, of which the first 40 are a group apart."""
    rng = np.random.default_rng(0)
    sheets = rng.normal(size=(6, 3, 40)) / 3, 2 * rng.normal(size=(6, 40))
    groups = np.arange(12_000) % 6
    points = np.einsum("ij,ijk->ik", rng.normal(size=(12_000, 3)), sheets[0][groups]) + sheets[1][groups]
    centre, spread = {"diffuse": (0, 2), "between": (0, 0.7), "far and tight": (30, 0.02)}[kind]
    points[:40] = centre * rng.normal(size=40) + spread * rng.normal(size=(40, 40))
    return points.astype("f4")


@pytest.mark.parametrize("kind", ["diffuse", "between", "far and tight"])
@pytest.mark.parametrize("k", [14, 90])
def test_a_rare_group_finds_its_neighbours_as_well_as_large_groups_do(kind, k):
    points = with_rare_group(kind)
    truth = np.argsort(cdist(points[:40], points), axis=1)[:, 1 : k + 1]
    result = nearest_neighbors(points, k)
    assert result.index.cells.probes < 20  # of about 200, so it is not simply that all rows search widely
    assert (result.indices[:40, :, None] == truth[:, None]).any(axis=2).mean() >= 0.95


@pytest.fixture(scope="module")
def coded():
    """Codes serve all but the first 100 points, which lie closer together than a code's step."""
    points = clusters(101, 10)
    points[:100] = 50 + points[:100] / 1000
    return nearest_neighbors(points, 10)


def test_codes_only_propose_neighbours_whose_distances_are_then_exact(coded):
    points = coded.index.points.astype(float)
    assert coded.index.coded
    lengths = np.linalg.norm(points[coded.indices] - points[:, None], axis=2)
    np.testing.assert_allclose(coded.distances, lengths, rtol=1e-5)
    truth = np.sort(cdist(points[:100], points), axis=1)[:, 1:11]
    np.testing.assert_allclose(coded.distances[:100], truth, rtol=1e-5)


def test_with_codes_neither_threads_nor_the_batch_change_a_bit(coded):
    with threads(3):
        again = nearest_neighbors(coded.index.points, 10)
    np.testing.assert_array_equal([again.indices, again.distances], [coded.indices, coded.distances])
    queries = coded.index.points[:300]
    together = coded.index.query(queries, 10)
    np.testing.assert_array_equal(together[0][:, 0], np.arange(300))
    for row in (0, 151, 299):
        np.testing.assert_array_equal(coded.index.query(queries[[row]], 10), [a[[row]] for a in together])


def test_rows_in_tiny_cells_still_get_all_their_neighbours():
    points = clusters(6, 30)
    points[::7] = np.random.default_rng(0).standard_cauchy(points[::7].shape) * 100
    result = nearest_neighbors(points, 150)
    assert result.index.cells is not None
    assert result.indices.min() >= 0 and np.isfinite(result.distances).all()


def test_close_rows_with_a_common_offset_keep_their_distance():
    X = np.array([[1.0], [1.001], [-50]], "f4").repeat(1000, axis=1)
    space = fit_space(X)
    distance = space.distance(nearest_neighbors(space.transform(X), 1).distances[0, 0])
    assert distance == pytest.approx(0.03162, abs=1e-5)


@pytest.mark.parametrize("n", [60, N])
def test_a_point_is_left_out_of_its_own_list_by_index(n):
    points = clusters(6, 4, 4)[np.arange(n) % 4]
    result = nearest_neighbors(points, 5)
    expected = [[j for j in range(i % 4, 24, 4) if j != i][:5] for i in range(n)]
    np.testing.assert_array_equal(result.indices, expected)
    assert not result.distances.any()


@pytest.mark.parametrize("count", [1, 3, 64])
def test_the_thread_count_changes_no_bit(found, count):
    with threads(count):
        again = nearest_neighbors(found.index.points, 10)
    np.testing.assert_array_equal(again.indices, found.indices)
    np.testing.assert_array_equal(again.distances, found.distances)


def test_a_query_has_the_same_answer_alone_and_in_a_batch(found):
    queries = (found.index.points[:300] + 0.3).round()
    for index in (found.index, Index(found.index.points)):
        together = index.query(queries, 10)
        for row in (0, 151, 299):
            np.testing.assert_array_equal(index.query(queries[[row]], 10), [a[[row]] for a in together])


def test_a_training_point_finds_itself_and_then_its_neighbours(found):
    indices, distances = found.index.query(found.index.points, 11)
    np.testing.assert_array_equal(indices, np.column_stack([np.arange(N), found.indices]))
    assert not distances[:, 0].any()


def test_the_order_keeps_neighbours_close(found):
    rank = np.argsort(found.index.order)
    np.testing.assert_array_equal(np.sort(found.index.order), np.arange(N))
    assert np.median(np.abs(rank[found.indices] - rank[:, None])) < N / 20


def test_progress_reaches_the_end(found):
    reports = []
    with listening(lambda *report: reports.append(report)):
        nearest_neighbors(found.index.points, 3)
    assert len(reports) > 1 and reports[-1] == ("neighbours", N, N)


def test_more_neighbours_than_points_are_refused():
    with pytest.raises(ValueError, match="3 neighbours among 3 points"):
        nearest_neighbors(clusters(2, 1, 3), 3)


def test_queries_of_another_width_are_refused(found):
    with pytest.raises(ValueError, match="13 features, not 12"):
        found.index.query(clusters(13, 1, 3), 1)
