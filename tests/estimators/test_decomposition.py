"""With its arguments set, an estimator gives what scikit-learn's gives."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import decomposition, manifold
from sklearn.datasets import load_wine
from sklearn.metrics.pairwise import pairwise_distances, rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale

import dimred
from dimred import PCA, FastICA, KernelPCA
from dimred.common.errors import UserError
from dimred.numerics.parallel import threads

WINE = scale(load_wine().data) + 0.3
NEW = WINE[:9] * 1.1
SOURCES = np.random.default_rng(0).laplace(size=(1500, 3))
MIXED = SOURCES @ [[3, 1, -1], [-1, 2, 0.5], [0, 1, 1]] + 2


@pytest.mark.parametrize(
    "theirs", [decomposition.PCA, decomposition.KernelPCA, decomposition.FastICA, manifold.TSNE]
)
def test_every_argument_of_scikit_learn_is_accepted_and_documented(theirs):
    ours = getattr(dimred, theirs.__name__)
    assert set(inspect.signature(theirs).parameters) <= set(ours().get_params())
    entries = [line.split(" : ")[0] for line in inspect.getdoc(ours).splitlines() if " : " in line]
    assert set(ours().get_params()) <= set(", ".join(entries).split(", "))


@pytest.mark.parametrize("k", [0, 4, 13, "mle"])
@pytest.mark.parametrize("whiten", [False, True])
def test_the_probabilistic_model_is_scikit_learns(k, whiten):
    ours, theirs = (kind(k, whiten=whiten, svd_solver="full").fit(WINE) for kind in (PCA, decomposition.PCA))
    assert ours.n_components_ == theirs.n_components_
    assert_allclose(ours.get_covariance(), theirs.get_covariance(), atol=1e-10)
    assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-9)
    assert_allclose(ours.score_samples(NEW), theirs.score_samples(NEW))
    assert ours.score(sparse.csr_array(NEW)) == pytest.approx(theirs.score(NEW))


@pytest.mark.parametrize("rank", [1, 3, 6])
def test_mle_finds_a_planted_rank(rank):
    rng = np.random.default_rng(rank)
    signal = rng.normal(size=(300, rank)) @ rng.normal(size=(rank, 10))
    assert PCA("mle").fit(signal + rng.normal(0, 0.2, signal.shape)).n_components_ == rank
    assert PCA("mle").fit(signal).n_components_ == rank


def test_a_model_without_noise_has_no_density():
    assert PCA().fit(WINE[:5]).score(NEW) == -np.inf


@pytest.mark.parametrize(
    "arguments",
    [
        {"kernel": "rbf", "gamma": 0.05},
        {"kernel": "cosine"},
        {"kernel": "sigmoid"},
        {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
        {"kernel": "poly", "gamma": 0.1, "degree": 2},
        {"kernel": "poly", "gamma": 0.1, "coef0": 0},
        {"kernel": "poly", "gamma": 0.01, "coef0": 5, "degree": 2.5},
        {"kernel": lambda x, y, c: np.exp(-c * np.abs(x - y).sum()), "kernel_params": {"c": 0.1}},
    ],
    ids=range(8),
)
def test_kernels_and_their_ridge_preimages_are_scikit_learns(arguments):
    arguments |= {"n_components": 3, "alpha": 50, "fit_inverse_transform": True}
    ours, theirs = KernelPCA(**arguments), decomposition.KernelPCA(**arguments)
    assert_allclose(ours.fit_transform(WINE[::3]), theirs.fit_transform(WINE[::3]), atol=1e-8)
    assert_allclose(Y := ours.transform(NEW), theirs.transform(NEW), atol=1e-8)
    assert_allclose(ours.inverse_transform(Y), theirs.inverse_transform(Y), atol=1e-7)


def test_a_large_indefinite_kernel_gives_its_largest_positive_eigenvalues():
    D = pairwise_distances(np.random.default_rng(0).normal(size=(450, 3)) * [3, 2, 1], metric="manhattan")
    with threads(1):
        theirs = decomposition.KernelPCA(6, kernel="precomputed", eigen_solver="dense").fit(-(D**2))
    assert_allclose(KernelPCA(6, kernel="precomputed").fit(-(D**2)).eigenvalues_, theirs.eigenvalues_)


def test_a_precomputed_kernel_is_split_both_ways_in_cross_validation():
    def held_out(estimator, X, y=None):
        return np.square(estimator.transform(X)).sum()

    direct = cross_val_score(KernelPCA(gamma=0.05), WINE, scoring=held_out)
    K = rbf_kernel(WINE, gamma=0.05)
    assert_allclose(cross_val_score(KernelPCA(kernel="precomputed"), K, scoring=held_out), direct)
    with pytest.raises(UserError, match="not symmetric"):
        KernelPCA(kernel="precomputed").fit(np.triu(K))


@pytest.mark.parametrize("kernel", ["linear", "cosine"])
@pytest.mark.parametrize(
    "arguments", [{"n_components": None}, {"n_components": 500, "remove_zero_eig": True}]
)
def test_components_without_variance_are_left_out(kernel, arguments):
    X = WINE[:, [0, 1, 2, 2]]
    estimator = KernelPCA(kernel=kernel, **arguments).fit(X)
    assert estimator.eigenvalues_.shape == (3,)
    assert np.corrcoef(estimator.inverse_transform(estimator.transform(X))[:, 0], X[:, 0])[0, 1] > 0.8


def softer(x, power):
    return np.abs(x) ** power * np.sign(x), (power * np.abs(x) ** (power - 1)).mean(axis=-1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("algorithm", ["parallel", "deflation"])
@pytest.mark.parametrize(
    "arguments",
    [
        {"whiten": "arbitrary-variance"},
        {"whiten": False},
        {"fun_args": {"alpha": 2}},
        {"fun": softer, "fun_args": {"power": 2}},
    ],
    ids=range(4),
)
def test_fast_ica_takes_scikit_learns_steps_from_the_same_start(algorithm, arguments):
    X = MIXED if arguments.get("whiten", True) else PCA(whiten=True).fit_transform(MIXED)
    start = np.random.default_rng(1).normal(size=(3, 3))
    steps = 2 if algorithm == "parallel" else 40  # deflation's first steps differ: we orthogonalize the start
    arguments = arguments | {"algorithm": algorithm, "w_init": start, "max_iter": steps, "tol": 0}
    ours, theirs = FastICA(**arguments).fit(X), decomposition.FastICA(**arguments).fit(X)
    # The order and the signs are ours.
    assert_allclose(np.sort(np.abs(ours.transform(X))), np.sort(np.abs(theirs.transform(X))), atol=1e-8)
    assert_allclose(ours.inverse_transform(ours.transform(X)), X, atol=1e-9)
    if ours.whiten:
        assert_allclose(np.abs(ours.whitening_), np.abs(theirs.whitening_))
