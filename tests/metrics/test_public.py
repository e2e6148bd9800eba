import subprocess
import sys
import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from sklearn import manifold
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from dimred.common.errors import UserError
from dimred.metrics import continuity, points, source_recovery, trustworthiness
from dimred.numerics.parallel import threads


def cloud(n=300, d=8, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, X[:, :2] + 0.3 * rng.normal(size=(n, 2))


@pytest.mark.parametrize(("n", "k"), [(3, 1), (4, 1), (21, 10), (300, 149), (900, 10)])
def test_trustworthiness_and_continuity_equal_scikit_learn(n, k):
    X, Y = cloud(n)
    assert trustworthiness(X, Y, k) == pytest.approx(manifold.trustworthiness(X, Y, n_neighbors=k), abs=1e-12)
    assert continuity(X, Y, k) == pytest.approx(manifold.trustworthiness(Y, X, n_neighbors=k), abs=1e-12)


def test_trustworthiness_of_wine_has_its_known_value():
    X = scale(load_wine().data)
    assert trustworthiness(X, PCA(3).fit_transform(X)) == pytest.approx(0.9354330164, abs=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize("storage", ["dense", "uncopied", "sparse"])
def test_every_storage_and_distance_equals_scikit_learn(metric, storage, monkeypatch):
    X, Y = cloud(150, 40)
    X[X < 0.3] = 0
    monkeypatch.setattr(points, "MAX_DENSIFIED", 0)
    monkeypatch.setattr(points, "MAX_COPY", 0 if storage == "uncopied" else points.MAX_COPY)
    ours = trustworthiness(csr_array(X) if storage == "sparse" else X, Y, metric=metric)
    assert ours == pytest.approx(manifold.trustworthiness(X, Y, n_neighbors=10, metric=metric), abs=1e-5)


def test_tied_distances_go_by_row_order():
    rng = np.random.default_rng(0)
    X, Y, k = rng.integers(3, size=(80, 4)), rng.integers(3, size=(80, 2)), 7

    def order(Z):
        return np.argsort(((Z[:, None] - Z) ** 2).sum(axis=2) - np.eye(80), axis=1, kind="stable")

    ranks = np.take_along_axis(np.argsort(order(X), axis=1), order(Y)[:, 1 : k + 1], axis=1)
    expected = 1 - 2 * np.maximum(ranks - k, 0).sum() / (80 * k * (160 - 3 * k - 1))
    assert trustworthiness(X, Y, k) == pytest.approx(expected, abs=1e-12)
    assert trustworthiness(X, X, k) == continuity(X, X, k) == 1


def test_offset_scale_outlier_and_threads_change_nothing():
    X, Y = cloud(700)
    X[0] = 1e6
    expected = trustworthiness(X, Y)
    assert trustworthiness(X + 1e7, Y * 1e-100) == pytest.approx(expected, abs=1e-6)
    with threads(1):
        assert trustworthiness(X, Y) == expected


@pytest.mark.parametrize("gap", [1e2, 1e4, 1e5])
def test_far_clusters_lose_nothing_to_float32(gap):
    X, Y = cloud(400)
    X[::3] += gap
    Y[::3] += gap
    expected = manifold.trustworthiness(squareform(pdist(X)), Y, n_neighbors=10, metric="precomputed")
    assert trustworthiness(X, Y) == pytest.approx(expected, abs=1e-7)


def test_memory_is_far_below_a_distance_matrix():
    X, Y = cloud(4000)
    trustworthiness(*cloud(30))
    tracemalloc.start()
    with threads(2):
        trustworthiness(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_neighbors": 15}, "below half of the 30 samples"),
        ({"n_neighbors": 0}, "at least 1"),
        ({"n_neighbors": 2.5}, "whole number"),
        ({"Y": np.zeros((29, 2))}, "same samples"),
        ({"Y": np.full((30, 2), np.nan)}, "Y has missing"),
        ({"X": [["a"]] * 30}, "X must hold numbers"),
        ({"X": np.zeros((30, 2, 2))}, "must be a matrix"),
        ({"metric": "cosin"}, "Did you mean 'cosine'"),
    ],
)
def test_bad_input_is_refused_with_the_reason(change, message):
    X, Y = cloud(30)
    with pytest.raises(UserError, match=message):
        trustworthiness(**{"X": X, "Y": Y} | change)


@pytest.mark.parametrize("seed", range(5))
def test_source_recovery_is_the_best_of_all_matchings(seed):
    rng = np.random.default_rng(seed)
    S = rng.uniform(size=(200, 4))
    mixed = S @ rng.normal(size=(4, 4))
    r = np.abs(np.corrcoef(S.T, mixed.T)[:4, 4:])
    best = max(r[range(4), order].mean() for order in permutations(range(4)))
    assert source_recovery(S, mixed) == pytest.approx(best)


def test_source_recovery_ignores_order_sign_and_scale_and_counts_a_lost_source_as_zero():
    S = np.random.default_rng(0).laplace(size=(500, 3))
    assert source_recovery(S, 5 - 3 * S[:, [2, 0, 1]]) == pytest.approx(1)
    assert source_recovery(S, S[:, :2]) == pytest.approx(2 / 3)
    assert source_recovery(S, np.c_[S[:, :2], np.full(500, 14.62)]) == pytest.approx(2 / 3)


def test_scoring_small_data_loads_neither_numba_nor_scipy():
    code = (
        "import sys, numpy as np; from dimred.metrics.scorer import Scorer;"
        "X = np.random.rand(50, 3); Scorer(X, np.arange(50) % 3, X).score(X);"
        "sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
