import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import FastICA

from dimred.common.errors import Impossible
from dimred.methods.ica import METHOD
from dimred.methods.ica.contrasts import CONTRASTS


def mixture(n, k=4, d=None, seed=0):
    rng = np.random.default_rng(seed)
    S = np.hstack([rng.laplace(size=(n, k // 2)), rng.uniform(-1, 1, (n, k - k // 2))])
    return S, S @ rng.normal(size=(k, d or k)) + 5


def worst_match(S, Y):
    return np.abs(np.corrcoef(S.T, Y.T)[: S.shape[1], S.shape[1] :]).max(axis=1).min()


@pytest.mark.parametrize(
    ("name", "G"),
    [
        ("logcosh", lambda y: np.log(np.cosh(y))),
        ("exp", lambda y: -np.exp(-y * y / 2)),
        ("kurtosis", lambda y: y**4 / 4),
    ],
)
def test_a_contrast_gives_the_first_two_derivatives_of_its_formula(name, G):
    y, h = np.random.default_rng(0).normal(size=(9, 3)), 1e-4
    g, slopes = CONTRASTS[name](y.copy())
    assert_allclose(g, (G(y + h) - G(y - h)) / (2 * h), atol=1e-6)
    assert_allclose(slopes, (G(y + h) - 2 * G(y) + G(y - h)).sum(axis=0) / h**2, atol=1e-5)


@pytest.mark.parametrize("n", [5000, 40_000])
@pytest.mark.parametrize("contrast", CONTRASTS)
@pytest.mark.parametrize("algorithm", ["symmetric", "deflation"])
def test_ica_recovers_mixed_sources_at_unit_variance(algorithm, contrast, n):
    S, X = mixture(n)
    fit = METHOD.run(X, {"algorithm": algorithm, "contrast": contrast})
    assert worst_match(S, fit.embedding) > 0.99
    assert (fit.facts["converged"], fit.facts["gaussian_sources"]) == (True, 0)
    assert_allclose(np.cov(fit.embedding.T, bias=True), np.eye(4), atol=1e-9)


@pytest.mark.parametrize(("contrast", "fun"), [("logcosh", "logcosh"), ("exp", "exp"), ("kurtosis", "cube")])
def test_the_fixed_point_is_scikit_learns(contrast, fun):
    X = mixture(2000)[1]
    theirs = FastICA(fun=fun, tol=1e-12, random_state=0).fit_transform(X)
    assert worst_match(theirs, METHOD.run(X, {"contrast": contrast, "tol": 1e-12}).embedding) > 1 - 1e-9


def test_order_and_sign_do_not_depend_on_the_seed():
    first, second = (METHOD.run(mixture(3000)[1], {}, seed).embedding for seed in (0, 1))
    assert_allclose(first, second, atol=0.01)


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 0), (np.float32, 0), (np.float32, 10_000)])
def test_ten_channels_less_their_mean_give_nine_sources_that_reconstruct_them(dtype, offset):
    X = mixture(5000, 9, 10)[1].astype(dtype)
    X = X - X.mean(axis=1, keepdims=True) + offset
    fit = METHOD.run(X, {})
    assert fit.embedding.shape[1] == 9
    assert_allclose(fit.model.inverse_transform(fit.embedding), X, atol=1e-4, rtol=3e-7)
    with pytest.raises(Impossible, match="rank, 9"):
        METHOD.run(X, {"k": 10})


def test_a_channel_in_much_smaller_units_still_counts_towards_the_rank():
    S, X = mixture(5000)
    assert worst_match(S, METHOD.run(X * [1, 1, 1, 1e-9], {}).embedding) > 0.99


def test_fewer_sources_than_channels_keep_the_principal_subspace():
    X = mixture(2000, 6)[1]
    fit, variances = METHOD.run(X, {"k": 3}), np.linalg.eigvalsh(np.cov(X.T))
    error = np.square(fit.model.inverse_transform(fit.embedding) - X).sum() / (len(X) * X.var(axis=0).sum())
    assert fit.facts["reconstruction_error"] == pytest.approx(error)
    assert fit.facts["explained_variance"] == pytest.approx(variances[3:].sum() / variances.sum())
    assert_allclose(fit.model.unmixing @ fit.model.mixing, np.eye(3), atol=1e-12)
    assert_allclose(np.cov(fit.model.whitening @ X.T, bias=True), np.eye(3), atol=1e-12)


def test_a_source_that_lives_in_one_row_is_found():
    S = np.hstack([mixture(40_000, 3)[0], np.eye(40_000, 1, -7)])
    assert worst_match(S, METHOD.run(S @ np.random.default_rng(0).normal(size=(4, 4)), {}).embedding) > 0.99


@pytest.mark.parametrize("seed", range(4))
def test_gaussian_sources_are_reported(seed):
    rng = np.random.default_rng(seed)
    S = np.hstack([rng.normal(size=(3000, 3)), rng.uniform(size=(3000, 2))])
    assert METHOD.run(S @ rng.normal(size=(5, 5)), {"max_iter": 60}).facts["gaussian_sources"] == 3


def test_running_out_of_iterations_is_reported():
    facts = METHOD.run(mixture(2000)[1], {"max_iter": 1}).facts
    assert (facts["converged"], facts["n_iter"]) == (False, 1)


def test_thousands_of_sources_are_refused_before_any_work():
    with pytest.raises(Impossible, match="20,000 sources"):
        METHOD.check(METHOD.settings(), 100_000, 20_000)


@pytest.mark.parametrize(
    ("loudness", "stored"),
    [
        (5, lambda X: X),
        (100, lambda X: ((X - X.mean(axis=0)) / X.std(axis=0)).astype(np.float32)),
        (1500, lambda X: X / 2**15),
        (1500, lambda X: (X / X.std(axis=0)).astype(np.float32)),
    ],
    ids=["integers", "standardized", "audio", "standardized audio"],
)
def test_the_default_k_stops_at_the_rounding_noise_of_integer_signals(loudness, stored):
    S, X = mixture(5000, 8, 12)
    X = stored(np.rint(loudness * X))
    fit = METHOD.run(X, {})
    assert fit.embedding.shape[1] == 8
    assert worst_match(S, fit.embedding) > 0.99
    assert METHOD.run(X, {"k": 12, "max_iter": 1}).embedding.shape[1] == 12


def test_a_source_of_one_step_and_rare_flags_are_not_taken_for_rounding():
    S = mixture(5000)[0] * [100, 100, 100, 1]
    X = np.rint(S @ np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4))).Q)
    flags = np.random.default_rng(1).random((5000, 2)) < 0.02
    assert METHOD.run(np.hstack([X, flags]), {"max_iter": 1}).embedding.shape[1] == 6


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e9, 1), (0, 1e-60), (0, 1e60)])
def test_large_data_is_whitened_in_float32_only_where_that_costs_nothing(offset, unit):
    rng = np.random.default_rng(0)
    S = rng.laplace(size=(30_000, 4))
    X = S @ rng.normal(size=(4, 4))
    found = METHOD.run(unit * X + offset, {}).embedding
    assert np.abs(np.corrcoef(S.T, found.T)[:4, 4:]).max(axis=1).min() > 0.999
    np.testing.assert_allclose(np.cov(found.T, bias=True), np.eye(4), atol=1e-6)
