import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import datasets, decomposition
from sklearn.preprocessing import scale

from dimred.common.errors import Impossible, UserError
from dimred.methods.linalg import axes
from dimred.methods.pca import METHOD
from dimred.numerics.parallel import threads


def factors(n, d, rank=8, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, rank)) * np.arange(rank, 0, -1) @ rng.normal(size=(rank, d))
    return signal + rng.normal(size=(n, d)) + 3


@pytest.fixture(params=["direct", "iterative"])
def solver(request, monkeypatch):
    if request.param == "iterative":
        monkeypatch.setattr(axes, "DENSE_SIDE", 0)
        monkeypatch.setattr(axes, "SPARSE_SIDE", 0)


@pytest.mark.parametrize(
    ("name", "variances", "explained", "first_row"),
    [
        ("iris", [2.93808505, 0.9201649042, 0.147741821], 0.9948212909, [2.264702809, 0.4800265965]),
        ("wine", [4.732436978, 2.51108093, 1.454241868], 0.6652996889, [3.316750812, 1.443462634]),
        ("digits", [7.344776063, 5.835490537, 5.153961176], 0.3003938539, [1.914213658, 0.9545015707]),
    ],
)
def test_pca_gives_the_textbook_values(name, variances, explained, first_row):
    fit = METHOD.run(scale(getattr(datasets, f"load_{name}")().data), {"k": 3})
    assert_allclose(fit.model.variances, variances, rtol=1e-8)
    assert_allclose(np.abs(fit.embedding[0, :2]), first_row, rtol=1e-8)
    assert fit.facts["explained_variance"] == pytest.approx(explained)


@pytest.mark.parametrize("shape", [(450, 410), (410, 450)])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_every_solver_gives_scikit_learns_scores_and_signs(solver, shape, store):
    X = np.maximum(factors(*shape) - 15, 0)
    fit, oracle = METHOD.run(store(X), {"k": 5}), decomposition.PCA(5, svd_solver="full")
    assert_allclose(fit.embedding, oracle.fit_transform(X), atol=1e-5)
    assert_allclose(fit.model.components, oracle.components_, atol=1e-7)
    assert_allclose(fit.traces["variance_ratios"][:5], oracle.explained_variance_ratio_)
    assert_allclose(fit.model.transform(store(X)), fit.embedding, atol=1e-9)


def test_large_float32_sparse_data_gives_the_axes_of_its_dense_copy(solver, monkeypatch):
    monkeypatch.setattr(axes, "SMALL_WORK", 0)
    X = np.maximum(factors(450, 410) - 15, 0)
    fit = METHOD.run(sparse.csr_array(X, dtype=np.float32), {"k": 5})
    assert_allclose(
        fit.model.components, decomposition.PCA(5, svd_solver="full").fit(X).components_, atol=1e-5
    )


@pytest.mark.parametrize("share", [0.5, 0.998])
def test_a_fraction_asks_for_the_fewest_components_with_that_share(solver, share):
    X = factors(420, 410)
    expected = decomposition.PCA(share, svd_solver="full").fit(X).n_components_
    assert METHOD.run(X, {"k": share}).embedding.shape[1] == expected


@pytest.mark.parametrize(("offset", "factor"), [(0, 1), (10_000, 1), (0, 1e-25), (0, 1e25)])
def test_float32_axes_depend_on_neither_offset_nor_scale(monkeypatch, offset, factor):
    monkeypatch.setattr(axes, "SMALL_WORK", 0)
    X = factors(3000, 20)
    fit = METHOD.run((X * factor + offset).astype(np.float32), {"k": 4})
    assert fit.embedding.dtype == np.float32
    assert_allclose(fit.model.components, decomposition.PCA(4).fit(X).components_, atol=2e-5)


@pytest.mark.parametrize("n", [200, 10])
def test_a_null_direction_has_no_variance_and_is_still_orthonormal(n):
    X = factors(n, 10 if n > 10 else 30)
    X -= X.mean(axis=1, keepdims=True)
    fit = METHOD.run(X, {"k": 10})
    assert fit.model.variances[-1] == 0 < fit.model.variances[-2]
    assert np.abs(fit.embedding[:, -1]).max() < 1e-9
    assert_allclose(fit.model.components @ fit.model.components.T, np.eye(10), atol=1e-12)


def test_reconstruction_error_is_that_of_the_inverse_transform():
    X = factors(100, 12)
    fit = METHOD.run(X, {"k": 3})
    error = np.square(X - fit.model.inverse_transform(fit.embedding)).sum() / (len(X) * X.var(axis=0).sum())
    assert fit.facts["reconstruction_error"] == pytest.approx(error)


@pytest.mark.parametrize("shape", [(100_000, 40), (200, 20_000)])
def test_memory_mapped_data_is_not_copied(tmp_path, shape):
    np.save(tmp_path / "X.npy", np.random.default_rng(0).random(shape))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()
    with threads(1):
        METHOD.run(X, {"k": 1})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3


@pytest.mark.parametrize(
    ("X", "k", "reason"),
    [
        (np.eye(5, 3), 4, "3 feature"),
        (np.eye(3, 5), 4, "3 samples"),
        (np.ones((1, 3)), 1, "at least 2 samples"),
        (np.full((1000, 3), 14.62), 1, "All rows are equal"),
        (sparse.csr_array(np.full((1000, 3), 14.62)), 1, "All rows are equal"),
    ],
)
def test_what_the_data_cannot_give_is_refused_with_the_reason(X, k, reason):
    with pytest.raises(Impossible, match=reason):
        METHOD.run(X, {"k": k})


def test_k_above_one_must_be_whole():
    with pytest.raises(UserError, match="whole number or a fraction"):
        METHOD.run(np.eye(5), {"k": 2.5})
