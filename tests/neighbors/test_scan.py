import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dimred.neighbors.scan import nearest, pack


@pytest.mark.parametrize("seed", range(20))
def test_scan_finds_the_nearest_points_of_the_visited_cells(seed):
    rng = np.random.default_rng(seed)
    n, m, d, k = (int(rng.integers(1, most)) for most in (900, 30, 70, 150))
    points, queries = rng.normal(size=(n, d)).astype("f4"), rng.normal(size=(m, d)).astype("f4")
    labels = rng.integers(8, size=n)
    cells = np.array([rng.permutation(9)[:3] for _ in range(m)])  # cell 8 is empty

    ids, distances = nearest(queries, pack(points, labels, 9), k, cells)

    table = np.where((labels == cells[:, :, None]).any(axis=1), cdist(queries, points), np.inf)
    table = np.pad(table, ((0, 0), (0, k)), constant_values=np.inf)  # id -1 reads infinity
    np.testing.assert_allclose(distances, np.sort(table, axis=1)[:, :k], rtol=1e-5)
    np.testing.assert_allclose(distances, np.take_along_axis(table, ids, axis=1), rtol=1e-5)
    assert all(len(set(row[row >= 0])) == np.count_nonzero(row >= 0) for row in ids)


@pytest.mark.parametrize("k", [1, 7, 100])
def test_ties_within_a_cell_go_to_the_lower_id(k):
    points = np.random.default_rng(0).integers(3, size=(3000, 3)).astype("f4")
    ids, _ = nearest(points[:50], pack(points), k)
    np.testing.assert_array_equal(ids, np.argsort(cdist(points[:50], points), axis=1, kind="stable")[:, :k])
