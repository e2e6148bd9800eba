import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimred.methods.linalg.products import times, transposed_times


@pytest.mark.parametrize("rows", [0, 5, 1920, 2001])
@pytest.mark.parametrize("order", "CF")
def test_stacked_products_equal_plain_ones(rows, order):
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(rows, 32)).copy(order), rng.normal(size=(32, 32))
    out = np.zeros((rows, 33), order=order)
    times(A, B, out[:, :32])
    assert_allclose(out[:, :32], A @ B, atol=1e-12)
    assert_allclose(transposed_times(A, out), A.T @ out, atol=1e-9)
