import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits, load_wine
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from dimred.common.errors import UserError
from dimred.io import raw
from dimred.numerics.arrays import dense, is_sparse
from dimred.numerics.parallel import threads
from dimred.preprocessing import blocks, fitting
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec
from dimred.preprocessing.shuffle import shuffled

NORMAL = np.random.default_rng(0).normal(size=(1000, 3))
COUNTS = np.random.default_rng(1).poisson(np.linspace(0.05, 2, 30), (200, 30))
COUNTS[[4, 150]] = 0


@pytest.fixture(params=["dense", "sparse"])
def prepared(request, load, monkeypatch):
    """Prepare an array, stored either way, in several blocks."""
    monkeypatch.setattr(blocks, "DENSE_BLOCK", 700)
    monkeypatch.setattr(blocks, "SPARSE_BLOCK", 700)

    def prepared(X, standardize=True, **keys):
        sparse.save_npz("a.npz", sparse.csr_array(X)) if request.param == "sparse" else np.savez("a.npz", X)
        return load("a.npz", standardize=standardize, **keys)

    return prepared


def test_builtin_sets_are_standardized_as_by_scikit_learn():
    wine, data = load_wine(), prepare(DatasetSpec(builtin="wine"))
    assert_allclose(data.X, StandardScaler().fit_transform(wine.data), atol=1e-12)
    assert_array_equal(data.classes.codes, wine.target)


def test_a_choice_of_classes_keeps_order_and_row_numbers():
    digits, data = (
        load_digits(),
        prepare(DatasetSpec(builtin="digits", classes=("3", "0"), standardize=False)),
    )
    rows = np.flatnonzero(np.isin(digits.target, [0, 3]))
    assert_array_equal(data.X, digits.data[rows])
    assert_array_equal(data.ids.astype(int), rows + 1)
    with pytest.raises(UserError, match="no sample has the label '11'"):
        prepare(DatasetSpec(builtin="digits", classes=("11",)))


@pytest.mark.parametrize("name", ["gaussian", "rings", "swiss_roll", "uniform_sources", "mixed_signals"])
def test_generators_follow_their_seed(name):
    first, again, other = (prepare(DatasetSpec(generator=name, n=50, seed=seed)).X for seed in (1, 1, 2))
    assert len(first) == 50 and (first == again).all() and (first != other).any()


@pytest.mark.parametrize("name", ["uniform_sources", "mixed_signals"])
def test_mixtures_are_linear_in_uncorrelated_sources(name):
    data = prepare(DatasetSpec(generator=name, standardize=False))
    assert np.linalg.lstsq(data.sources, data.X)[1].max() < 1e-20
    assert_allclose(np.corrcoef(data.sources.T), np.eye(data.X.shape[1]), atol=0.05)


def test_a_constant_column_becomes_zeros_and_is_named(prepared):
    data = prepared(np.column_stack([NORMAL[:, 0], np.full(1000, 14.62), [0.1 + 0.2, 0.3] * 500]))
    assert not data.X[:, 1:].any()
    assert "2 constant columns: x2, x3." in data.summary


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_standardizing_does_not_depend_on_scale_or_offset(prepared, scale, offset):
    assert_allclose(prepared(NORMAL * scale + offset).X, StandardScaler().fit_transform(NORMAL), atol=1e-6)


def test_counts_are_prepared_alike_sparse_or_dense_and_empty_rows_are_named(prepared):
    totals = COUNTS.sum(axis=1, keepdims=True)
    logs = np.log1p(COUNTS / np.maximum(totals, 1) * np.median(totals[totals > 0]))
    kept = np.sort(np.argsort(-logs.var(axis=0))[:10])
    data = prepared(COUNTS, normalize=True, log1p=True, most_variable=10)
    assert_allclose(data.X, StandardScaler().fit_transform(logs[:, kept]), atol=1e-12)
    assert data.feature_names == tuple(f"x{j + 1}" for j in kept)
    assert "2 empty rows, left at zero: 5, 151." in data.summary
    assert "1 duplicate row, kept." in data.summary
    assert_allclose(prepared(COUNTS, False, normalize=1e4).X.sum(axis=1), 1e4 * (totals[:, 0] > 0))


def test_large_sparse_data_is_scaled_but_not_centred(load, monkeypatch):
    monkeypatch.setattr(fitting, "STORED_DENSE", 1000)
    sparse.save_npz("a.npz", sparse.csr_array(COUNTS))
    data = load("a.npz", standardize=True)
    assert data.uncentred and is_sparse(data.X)
    assert_allclose(data.X.toarray(), COUNTS / COUNTS.std(axis=0))


@pytest.mark.parametrize("remedy", ["mean", "median"])
def test_gaps_are_filled_as_by_scikit_learn(prepared, remedy):
    X = COUNTS.astype(float)
    X[[7, 9], [28, 29]] = np.nan
    expected = SimpleImputer(strategy=remedy).fit_transform(X)
    X[9, 29] = np.inf
    assert_allclose(dense(prepared(X, False, missing=remedy).X), expected)
    assert "Dropped 2 rows with missing values: 8, 10." in prepared(X, missing="drop").summary
    with pytest.raises(UserError, match="first: row 8, column x29"):
        prepared(X)


def test_counts_may_not_be_negative(prepared):
    with pytest.raises(UserError, match="negative value at row 1, column x2"):
        prepared(NORMAL, log1p=True)


def test_subsample_is_seeded_and_keeps_the_order(prepared):
    first, again, other = (prepared(NORMAL, False, subsample=50, seed=seed) for seed in (1, 1, 2))
    rows = first.ids.astype(int) - 1
    assert_array_equal(dense(first.X), NORMAL[rows])
    assert len(rows) == 50 and (np.diff(rows) > 0).all()
    assert first.ids.tolist() == again.ids.tolist() != other.ids.tolist()


def test_threads_do_not_change_a_byte(prepared):
    def run(count):
        with threads(count):
            return prepared(COUNTS, normalize=True, log1p=True).X.tobytes()

    assert run(1) == run(2) == run(7)


def test_too_large_a_table_is_refused_with_its_size(load, monkeypatch):
    monkeypatch.setattr(raw, "MAX_DENSE_VALUES", 5)
    with pytest.raises(UserError, match="3 x 2 values would take"):
        load("t.csv", "a,b\n1,2\n3,4\n5,7\n")


def test_the_control_keeps_each_column_and_breaks_their_relation(prepared):
    data = prepared(np.maximum(NORMAL[:, [0, 0]], 0), False)
    before, after = dense(data.X).copy(), dense(shuffled(data, 0).X)
    assert_array_equal(np.sort(after, axis=0), np.sort(before, axis=0))
    assert abs(np.corrcoef(after.T)[0, 1]) < 0.1
    assert_array_equal(dense(data.X), before)
    assert_array_equal(dense(shuffled(data, 0).X), after)
