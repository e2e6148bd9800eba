import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from dimred.methods.linalg import sparse as products


def test_scatter_product_equals_that_of_the_dense_centred_matrix(monkeypatch):
    monkeypatch.setattr(products, "BLOCK_NONZEROS", 50)
    X = sparse.random_array((90, 30), density=0.05, format="csr", rng=0, dtype=np.float32)
    V, mean = np.random.default_rng(0).normal(size=(21, 30)), X.toarray().mean(axis=0)
    centred = X.toarray() - mean
    assert_allclose(products.scatter_product(X, mean, V), V @ centred.T @ centred, atol=1e-5)
