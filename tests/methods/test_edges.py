import numpy as np
import pytest
from scipy.sparse import csr_array

from dimred.methods import edges
from dimred.numerics.parallel import threads

N, K = 200, 12


@pytest.fixture
def lists():
    rng = np.random.default_rng(0)
    indices = np.array([rng.choice(np.delete(np.arange(N), row), K, replace=False) for row in range(N)])
    return indices, rng.random((N, K)) * (rng.random((N, K)) < 0.9), rng.permutation(N)


@pytest.mark.parametrize("overlap", [0, 1])
def test_symmetrize_equals_the_dense_formula(lists, overlap):
    indices, weights, order = lists
    A = np.zeros((N, N))
    np.put_along_axis(A, indices, weights, axis=1)
    expected = (A + A.T - overlap * A * A.T)[np.ix_(order, order)]

    found = edges.symmetrize(indices, weights, overlap, order)
    count = found.starts[-1]
    matrix = csr_array((found.weights[:count], found.columns[:count], found.starts)).toarray()
    np.testing.assert_allclose(matrix, expected, rtol=1e-6)
    assert np.array_equal(matrix, matrix.T)
    assert count == np.count_nonzero(expected)
    assert found.columns[count:].tolist() == found.weights[count:].tolist() == [0] * edges.SLACK
    assert found.starts.dtype == np.int64  # there may be more than 2³¹ edges


@pytest.mark.parametrize("count", [2, 7, 64])
def test_the_threads_shares_leave_no_trace(lists, count, monkeypatch):
    indices, weights, order = lists
    whole = edges.symmetrize(indices, weights, 1, order)
    monkeypatch.setattr(edges, "MIN_SHARE", 1)
    with threads(count):
        np.testing.assert_equal(vars(edges.symmetrize(indices, weights, 1, order)), vars(whole))
