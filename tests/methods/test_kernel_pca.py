import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import datasets, decomposition
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import KernelCenterer, scale

from dimred.common.errors import Impossible, UserError
from dimred.common.records import load_record, save_record
from dimred.methods import kernel_pca, pca
from dimred.methods.kernel_pca import METHOD, matrices, solvers
from dimred.methods.kernel_pca.matrices import KernelMatrix
from dimred.methods.linalg.rows import spaced_rows
from dimred.numerics.parallel import threads

WINE = scale(datasets.load_wine().data)
KERNELS = [
    ({"kernel": "linear"}, {}),
    ({"kernel": "poly", "degree": 3}, {"degree": 3, "gamma": 1, "coef0": 1}),
    ({"kernel": "rbf", "sigma": 2}, {"gamma": 1 / 8}),
    ({"kernel": "rbf", "gamma": 0.05}, {"gamma": 0.05}),
]


def cloud(n, d=5, seed=0):
    return np.random.default_rng(seed).normal(0.3, np.linspace(1.5, 0.5, d), (n, d))


@pytest.mark.parametrize(
    ("settings", "eigenvalues", "explained"),
    [
        ({"kernel": "linear"}, [837.641345, 444.4613245, 257.4008106], 0.6652996889),
        ({"sigma": 5}, [19.72273673, 11.27801287, 5.468843427], 0.5364861713),
        ({"kernel": "poly", "degree": 2}, [4618.786975, 3852.650631, 2586.892357], 0.3128015252),
    ],
)
def test_kernel_pca_gives_the_textbook_values(settings, eigenvalues, explained):
    fit = METHOD.run(WINE, {"k": 3, **settings})
    assert_allclose(fit.traces["eigenvalues"][:3], eigenvalues, rtol=1e-8)
    assert fit.facts["explained_variance"] == pytest.approx(explained)


@pytest.mark.parametrize(("settings", "theirs"), KERNELS)
def test_scores_new_points_and_the_kernels_corner_match_scikit_learn(settings, theirs):
    X, new = cloud(500), cloud(20, seed=1) + 1
    fit = METHOD.run(X, {"k": 4, **settings})
    oracle = decomposition.KernelPCA(4, kernel=settings["kernel"], random_state=0, **theirs)
    assert_allclose(fit.embedding, oracle.fit_transform(X), atol=1e-6)
    assert_allclose(fit.model.transform(new), oracle.transform(new), atol=1e-6)
    centred = KernelCenterer().fit_transform(pairwise_kernels(X, metric=settings["kernel"], **theirs))
    assert_allclose(fit.traces["kernel_corner"], centred[:8, :8], atol=1e-9)


def test_kernel_pca_separates_rings_on_first_component_where_pca_cannot():
    X, inner = datasets.make_circles(300, factor=0.3, noise=0.04, random_state=0)

    def separates(fit):
        return np.count_nonzero(np.diff(inner[np.argsort(fit.embedding[:, 0])])) == 1

    assert separates(METHOD.run(X, {"sigma": 0.4}))
    assert not separates(pca.METHOD.run(X, {}))


def test_the_default_width_is_the_median_distance_between_distinct_rows():
    X = np.vstack([WINE[:20], np.tile(WINE[20], (100, 1))])
    distances = pdist(X)
    assert METHOD.run(X, {}).facts["fitted_sigma"] == pytest.approx(np.median(distances[distances > 0]))


@pytest.mark.parametrize("settings", [{"kernel": "linear"}, {}, {"landmarks": 60}])
def test_an_offset_changes_nothing(settings):
    assert_allclose(
        METHOD.run(WINE + 1e6, settings).embedding, METHOD.run(WINE, settings).embedding, atol=1e-7
    )


@pytest.mark.parametrize("settings", [{"kernel": "linear"}, {"kernel": "poly", "degree": 1}])
def test_a_component_beyond_the_rank_is_zero(settings):
    X = np.outer(np.linspace(0, 1, 30) ** 2, [1, 2, 3])
    fit = METHOD.run(X, {"k": 2, **settings})
    assert_array_equal(fit.embedding[:, 1], 0)
    assert_allclose(fit.model.transform(X), fit.embedding, atol=1e-12)
    assert_allclose(fit.model.inverse_transform(fit.embedding), X, atol=1e-4)


@pytest.mark.parametrize(("sigma", "dtype"), [(2, np.float32), (2000, np.float64), (0.2, np.float64)])
def test_float32_is_used_only_where_it_keeps_five_digits(monkeypatch, sigma, dtype):
    X, settings = cloud(450, 3), {"k": 6, "sigma": sigma}
    double = METHOD.run(X, settings)
    monkeypatch.setattr(kernel_pca, "SINGLE_ROWS", 0)
    fit = METHOD.run(X, settings)
    assert fit.model.coefficients.dtype == dtype
    assert_allclose(fit.model.eigenvalues, double.model.eigenvalues, rtol=1e-5)


@pytest.mark.parametrize("settings", [{"kernel": "poly"}, {"sigma": 3}])
def test_nystroem_with_enough_landmarks_is_close_to_exact(settings):
    X = cloud(700, 3)
    exact, fit = METHOD.run(X, settings), METHOD.run(X, {"landmarks": 200, **settings})
    assert (exact.facts["solver"], fit.facts["solver"]) == ("exact", "nystroem")
    assert_allclose(fit.embedding, exact.embedding, atol=1e-4)
    assert_allclose(fit.traces["kernel_corner"], exact.traces["kernel_corner"], atol=1e-4)
    assert fit.facts["explained_variance"] == pytest.approx(exact.facts["explained_variance"], rel=1e-5)


def test_kernel_values_that_do_not_fit_in_memory_are_recomputed(monkeypatch):
    X, settings = cloud(4000), {"landmarks": 450}
    stored = METHOD.run(X, settings)
    monkeypatch.setattr(matrices, "STORED_BYTES", 0)
    assert_array_equal(METHOD.run(X, settings).embedding, stored.embedding)


def test_113_000_rows_take_nystroem_by_default():
    fit = METHOD.run(cloud(113_000, 1), {})
    assert fit.facts["solver"] == "nystroem"
    assert_allclose(np.square(fit.embedding).sum(axis=0), fit.model.eigenvalues, rtol=1e-4)


@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_preimages_restore_a_blob_and_its_mean_at_any_scale(size):
    X, new = (1 + 0.1 * size * cloud(n, 2, seed) for n, seed in ((300, 0), (50, 1)))
    model = METHOD.run(X, {"k": 4}).model
    assert_allclose(
        model.inverse_transform(model.transform(X)).mean(axis=0), X.mean(axis=0), atol=1e-8 * size
    )
    assert np.median(np.abs(model.inverse_transform(model.transform(new)) - new)) < 1e-3 * size


@pytest.mark.parametrize("settings", [ours for ours, _ in KERNELS])
def test_reconstruction_error_is_that_of_the_preimages(settings):
    fit = METHOD.run(WINE, settings)
    error = np.square(fit.model.inverse_transform(fit.embedding) - WINE).sum() / np.square(WINE).sum()
    assert fit.facts["reconstruction_error"] == pytest.approx(error)
    assert 0.2 < error < 0.8  # two components can neither hold all of wine nor miss it


@pytest.mark.parametrize("settings", [{"kernel": "linear"}, {"kernel": "poly"}, {}, {"landmarks": 50}])
def test_sparse_and_dense_copies_agree(settings):
    X = np.maximum(WINE, 0)
    assert_allclose(
        METHOD.run(sparse.csr_array(X), settings).embedding, METHOD.run(X, settings).embedding, atol=1e-9
    )


@pytest.mark.parametrize(
    ("X", "settings", "reason"),
    [
        (np.eye(3), {"k": 4}, "3 samples"),
        (WINE, {"k": 6, "landmarks": 5}, "5 landmarks"),
        (np.full((9, 2), 14.62), {}, "All rows are equal"),
        (WINE, {"sigma": 1e-9}, "sigma = 1e-09 makes the kernel too narrow"),
        (WINE, {"sigma": 1e200}, "sigma = 1e.200 makes the kernel too wide"),
        (WINE, {"gamma": 1e308}, "gamma = 1e.308 makes the kernel too narrow"),
        (WINE, {"gamma": 1e-320}, "too wide"),
        (WINE * 1e-20, {"kernel": "poly"}, "same for all pairs"),
        (WINE * 1e20, {"kernel": "poly", "degree": 9}, "overflows"),
        ((WINE * 1e18).astype(np.float32), {"kernel": "poly"}, "overflows"),
        (sparse.eye_array(15_000, 100_000, format="csr"), {}, "12.0 GB.*fewer landmarks"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(X, settings, reason):
    with pytest.raises(Impossible, match=reason):
        METHOD.run(X, settings)


def test_sigma_and_gamma_exclude_each_other():
    with pytest.raises(UserError, match="only one"):
        METHOD.run(WINE, {"sigma": 1, "gamma": 1})


@pytest.mark.parametrize("settings", [{}, {"kernel": "poly"}, {"landmarks": 100}])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_stored_model_is_about_as_large_as_its_embedding_and_restores_exactly(tmp_path, settings, form):
    X, path = form(cloud(500, 80).astype(np.float32)), tmp_path / "model.npz"
    fit = METHOD.run(X, settings)
    save_record(path, METHOD.without_data(fit.model))
    assert path.stat().st_size < 5 * fit.embedding.nbytes
    model = METHOD.with_data(load_record(path, METHOD.model), X, METHOD.settings(**settings), fit.embedding)
    assert_array_equal(model.transform(X[:9] * 2), fit.model.transform(X[:9] * 2))
    assert_array_equal(model.inverse_transform(fit.embedding), fit.model.inverse_transform(fit.embedding))


@pytest.fixture
def refining(monkeypatch):
    """Refinement on small data. The list tells for each pass over the kernel matrix whether it was stored."""
    monkeypatch.setattr(kernel_pca, "SINGLE_ROWS", 0)
    monkeypatch.setattr(solvers, "REFINED_ROWS", 0)
    monkeypatch.setattr(solvers, "REFINED_LANDMARKS", 120)
    passes, times = [], KernelMatrix.times
    monkeypatch.setattr(KernelMatrix, "times", lambda K, V: passes.append(K.keep) or times(K, V))
    return passes


@pytest.mark.parametrize(("d", "sigma", "is_smooth"), [(8, 3, True), (5, 0.6, False), (1, 1, False)])
def test_refining_the_landmarks_gives_the_exact_solution(refining, d, sigma, is_smooth):
    X, settings = cloud(1100, d), {"k": 3, "sigma": sigma}
    with threads(1):
        fit = METHOD.run(X, settings)
        theirs = decomposition.KernelPCA(10, kernel="rbf", gamma=0.5 / sigma**2, eigen_solver="arpack").fit(X)
    assert not is_smooth or refining in ([False] * 2, [False] * 3)
    assert_allclose(fit.traces["eigenvalues"], theirs.eigenvalues_, rtol=1e-4, atol=1e-5)
    assert_allclose(fit.model.transform(X[:50] + 0.1), theirs.transform(X[:50] + 0.1)[:, :3], atol=1e-4)
    with threads(3):
        assert_array_equal(METHOD.run(X, settings).embedding, fit.embedding)


def test_two_equal_groups_without_a_landmark_still_get_the_component_that_separates_them(refining):
    X = cloud(1100, 2)
    free = np.setdiff1d(np.arange(len(X)), spaced_rows(len(X), solvers.REFINED_LANDMARKS))
    X[free[:40]], X[free[40:80]] = [25, 0], [-25, 0]
    theirs = decomposition.KernelPCA(10, kernel="rbf", gamma=0.5 / 3**2, eigen_solver="arpack").fit(X)
    assert np.isclose(theirs.eigenvalues_, 40).any()
    assert_allclose(METHOD.run(X, {"sigma": 3}).traces["eigenvalues"], theirs.eigenvalues_, rtol=1e-3)


def test_nystroem_from_a_share_of_sorted_rows_ends_at_the_same_solution(monkeypatch):
    X, settings = np.sort(cloud(40_000), axis=0) + cloud(40_000, seed=1), {"landmarks": 450, "sigma": 1.5}
    plain = METHOD.run(X, settings)
    monkeypatch.setattr(solvers, "ROUGH_SHARE", 2)
    started = METHOD.run(X, settings)
    assert not np.array_equal(started.embedding, plain.embedding)
    assert_allclose(started.embedding, plain.embedding, atol=1e-4)
