"""What PCA, kernel PCA, ICA and the random projection all promise."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from dimred.common.parameters import declared
from dimred.common.records import load_record, save_record
from dimred.methods import get_method
from dimred.numerics.parallel import threads

RUNS = [
    ("pca", {}, (9000, 12)),
    ("pca", {}, (30, 5000)),
    ("kernel_pca", {}, (600, 12)),
    ("kernel_pca", {"kernel": "linear"}, (9000, 12)),
    ("kernel_pca", {"kernel": "poly", "landmarks": 100}, (9000, 12)),
    ("ica", {}, (70_000, 8)),
    ("random_projection", {}, (9000, 12)),
]


@pytest.fixture(scope="module", params=RUNS, ids=str)
def run(request):
    name, settings, shape = request.param
    X = (np.random.default_rng(0).laplace(size=shape) * np.linspace(1, 3, shape[1])).astype(np.float32)
    X.flags.writeable = False
    with threads(1):
        return get_method(name), settings, X, get_method(name).run(X, settings)


def test_the_thread_count_changes_no_byte(run):
    method, settings, X, fit = run
    with threads(3):
        other = method.run(X, settings)
    assert_array_equal(other.embedding, fit.embedding)
    assert other.facts == fit.facts


def test_a_training_row_lands_on_its_fitted_place_alone_and_in_a_batch(run):
    *_, X, fit = run
    batch = fit.model.transform(X)
    assert_allclose(batch, fit.embedding, atol=1e-5 * np.abs(batch).max())
    for row in (0, 17, len(X) - 1):
        assert_array_equal(fit.model.transform(X[[row]])[0], batch[row])


def test_sparse_rows_land_where_dense_ones_do(run):
    *_, X, fit = run
    assert_allclose(fit.model.transform(sparse.csr_array(X[:9])), fit.model.transform(X[:9]), rtol=1e-4)


def test_a_stored_model_places_rows_as_before(run, tmp_path):
    method, _, X, fit = run
    save_record(tmp_path / "model.npz", fit.model)
    stored = load_record(tmp_path / "model.npz", method.model)
    assert_array_equal(stored.transform(X[:9]), fit.model.transform(X[:9]))


def test_no_fact_shares_its_name_with_a_parameter(run):
    method, *_, fit = run
    assert set(fit.facts).isdisjoint(declared(method.settings))


def test_small_fits_import_neither_numba_nor_scipy():
    script = """
import sys, numpy
from dimred.methods import get_method
for name in "pca", "kernel_pca", "ica", "random_projection":
    get_method(name).run(numpy.random.default_rng(0).random((500, 4)), {})
print(sorted({"numba", "scipy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
