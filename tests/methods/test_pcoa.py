import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from skbio import DistanceMatrix
from skbio.stats.ordination import pcoa as their_pcoa
from sklearn.decomposition import PCA, KernelPCA

from dimred.common.errors import Impossible
from dimred.methods import pcoa
from dimred.numerics.parallel import threads

SCIPY_NAMES = {"manhattan": "cityblock"}
METRICS = ["euclidean", "cosine", "correlation", "manhattan", "braycurtis", "jaccard"]
run = pcoa.METHOD.run


def counts(n, seed=0):
    rates = np.random.default_rng(9).gamma(0.3, 3, (4, 40))
    rng = np.random.default_rng(seed)
    return rng.poisson(rng.dirichlet([0.6, 0.4, 0.3, 0.1], n) @ rates).astype(float)


def table(A, B, metric):
    return (
        cdist(A > 0, B > 0, metric) if metric == "jaccard" else cdist(A, B, SCIPY_NAMES.get(metric, metric))
    )


def assert_same_axes(ours, theirs, atol=1e-8):
    np.testing.assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, atol=atol)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("metric", "n"), [*((metric, 60) for metric in METRICS), ("braycurtis", 450)])
def test_coordinates_eigenvalues_and_proportions_are_those_of_scikit_bio(metric, n):
    X = counts(n)
    D = table(X, X, metric)
    D = (D + D.T) / 2 * (1 - np.eye(n))
    theirs = their_pcoa(DistanceMatrix(D))
    for data, name in ((X, metric), (csr_array(X), metric), (D, "precomputed")):
        fit = run(data, {"k": 3, "metric": name})
        assert_same_axes(fit.embedding, theirs.samples.to_numpy()[:, :3], 1e-7)
        np.testing.assert_allclose(fit.traces["eigenvalues"], theirs.eigvals[:10], 1e-8)
        np.testing.assert_allclose(fit.traces["variance_ratios"], theirs.proportion_explained[:10], 1e-8)


def test_negative_eigenvalues_are_reported_and_their_axes_are_zero():
    D = table(counts(30), counts(30), "braycurtis")
    J = np.eye(30) - 1 / 30
    values = np.linalg.eigvalsh(-0.5 * J @ D**2 @ J)
    fit = run(D, {"k": 30, "metric": "precomputed"})
    negative = values[values < -1e-9]
    np.testing.assert_allclose(fit.traces["negative_eigenvalues"], negative)
    assert fit.facts["negative_eigenvalue_share"] == pytest.approx(-negative.sum() / values[values > 0].sum())
    assert np.count_nonzero(fit.embedding.any(axis=0)) == np.count_nonzero(values > 1e-9) < 29


def test_euclidean_pcoa_is_pca_at_any_offset():
    X, new = counts(80) + 1e6, counts(5, 1) + 1e6
    fit, theirs = run(X, {"k": 3}), PCA(3, svd_solver="full").fit(X)
    ours = np.vstack([fit.embedding, fit.model.transform(new)])
    assert_same_axes(ours, theirs.transform(np.vstack([X, new])), 1e-6)
    assert fit.facts["negative_eigenvalue_share"] == 0


@pytest.mark.parametrize("metric", METRICS)
def test_new_rows_are_placed_by_gowers_formula(metric):
    X, new = counts(60), counts(7, 1)
    D, to_training = table(X, X, metric) * (1 - np.eye(60)), table(np.vstack([X, new]), X, metric)
    theirs = KernelPCA(2, kernel="precomputed").fit(-0.5 * D**2).transform(-0.5 * to_training**2)
    fit = run(X, {"metric": metric})
    placed = fit.model.transform(np.vstack([X, new]))
    assert_same_axes(placed, theirs)
    np.testing.assert_allclose(placed[:60], fit.embedding, atol=1e-8)
    np.testing.assert_array_equal(fit.model.transform(new[3:4]), placed[63:64])
    assert_same_axes(run(D, {"metric": "precomputed"}).model.transform(to_training), theirs)


def test_landmarks_approximate_the_exact_result_on_any_thread_count():
    X, settings = counts(1200), {"metric": "braycurtis", "landmarks": 500}
    exact, fit = run(X, {"metric": "braycurtis"}), run(X, settings)
    turned = fit.embedding @ orthogonal_procrustes(fit.embedding, exact.embedding)[0]
    assert np.std(turned - exact.embedding) < 0.1 * exact.embedding.std()
    np.testing.assert_allclose(fit.model.eigenvalues, exact.model.eigenvalues, rtol=0.1)
    with threads(3):
        np.testing.assert_array_equal(run(X, settings).embedding, fit.embedding)


@pytest.mark.parametrize(
    ("X", "metric", "reason"),
    [
        (np.ones((5, 3)), "braycurtis", "All rows are equal"),
        (np.eye(3) - 0.5, "braycurtis", "counts or proportions"),
        (np.ones((5, 3)), "precomputed", "square matrix"),
        (np.eye(4), "precomputed", "similarities"),
        (np.eye(4) - 1, "precomputed", "cannot be negative"),
        (np.tri(4, k=-1), "precomputed", "symmetric"),
        (csr_array(1 - np.eye(4)), "precomputed", "sparse"),
    ],
)
def test_data_that_does_not_suit_the_metric_is_refused_with_the_reason(X, metric, reason):
    with pytest.raises(Impossible, match=reason):
        run(X, {"metric": metric})
