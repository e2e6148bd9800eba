import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from dimred.methods import pca
from dimred.methods.linalg import axes
from dimred.methods.linalg import sparse_scatter as products
from dimred.numerics.parallel import threads


def test_scatter_product_equals_that_of_the_dense_centred_matrix(monkeypatch):
    monkeypatch.setattr(products, "BLOCK_NONZEROS", 50)
    X = sparse.random_array((90, 30), density=0.05, format="csr", rng=0, dtype=np.float32)
    V, mean = np.random.default_rng(0).normal(size=(21, 30)), X.toarray().mean(axis=0)
    centred = X.toarray() - mean
    assert_allclose(products.scatter_product(X, mean, V), V @ centred.T @ centred, atol=1e-5)


def test_scatter_matrix_equals_that_of_the_dense_centred_matrix(monkeypatch):
    monkeypatch.setattr(products, "TASK_ROWS", 1500)
    X = sparse.random_array((2100, 150), density=0.05, format="csr", rng=0, dtype=np.float32)
    mean = X.toarray().mean(axis=0, dtype=float)
    centred = X.toarray() - mean
    assert_allclose(products.scatter_matrix(X, mean), centred.T @ centred, atol=2e-5)


def test_large_sparse_pca_matches_numpy_with_the_same_bytes_on_any_threads(monkeypatch):
    monkeypatch.setattr(axes, "SMALL_WORK", 0)
    monkeypatch.setattr(axes, "COMPILED_WORK", 0)
    monkeypatch.setattr(products, "TASK_ROWS", 500)
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.linspace(0.01, 0.4, 90), (2100, 90)).astype(np.float32)
    with threads(1):
        fit = pca.METHOD.run(sparse.csr_array(counts), {"k": 70})
    assert fit.model.components.dtype == np.float32
    assert_allclose(fit.model.variances, np.linalg.eigvalsh(np.cov(counts.T))[::-1][:70], rtol=1e-5)
    assert_allclose(fit.embedding, (counts - counts.mean(axis=0)) @ fit.model.components.T, atol=1e-5)
    with threads(3):
        assert_array_equal(pca.METHOD.run(sparse.csr_array(counts), {"k": 70}).embedding, fit.embedding)
