"""The quick stand-in for shuffled columns that parallel analysis uses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from dimred.preprocessing.shuffle import decorrelated


@pytest.mark.parametrize(("n", "d"), [(4500, 200), (300, 1500)])
def test_decorrelated_columns_keep_their_values_and_have_the_spectrum_of_shuffled_ones(n, d):
    rng = np.random.default_rng(0)
    sorted_types = np.repeat(rng.gamma(0.5, 0.4, (3, d)), n // 3, axis=0)
    X = rng.poisson(sorted_types).astype(np.float32)
    quick = decorrelated(csr_array(X), seed=1).toarray()
    assert_array_equal(np.sort(quick, axis=0), np.sort(X, axis=0))

    def top(A):
        return np.linalg.svd((A - A.mean(axis=0)) / (0.1 + X.std(axis=0)), compute_uv=False)[:20]

    assert_allclose(top(quick), top(rng.permuted(X, axis=0)), rtol=0.02)
    assert top(X)[0] > 2 * top(quick)[0]
