import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from dimred import PCA, TSNE, UMAP, FastICA, KernelPCA
from dimred.common.errors import UserError
from dimred.methods import get_method

FRAME, LABELS = load_wine(return_X_y=True, as_frame=True)
WINE = scale(FRAME)
ALL = [PCA(), KernelPCA(), FastICA(max_iter=50), TSNE(perplexity=2, max_iter=20), UMAP(3, n_epochs=10)]
ALL += [KernelPCA(kernel="precomputed")]

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore:UMAP ignores y"
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("estimator", ALL, ids=str)
def test_scikit_learns_checks_pass(estimator):
    outcomes = check_estimator(estimator, on_fail=None)
    assert len(outcomes) > 40
    assert [(one["check_name"], one["exception"]) for one in outcomes if one["status"] == "failed"] == []


@pytest.mark.parametrize("kind", [PCA, KernelPCA, FastICA, TSNE, UMAP])
def test_a_pipeline_with_pandas_output_classifies_new_rows(kind):
    steps = StandardScaler(), kind(n_components=2, random_state=0), LogisticRegression()
    pipeline = make_pipeline(*steps).set_output(transform="pandas").fit(FRAME[::2], LABELS[::2])
    assert pipeline.score(FRAME[1::2], LABELS[1::2]) > 0.85
    placed = pipeline[:-1].transform(FRAME[1::2])
    assert list(placed.columns) == [f"{kind.__name__.lower()}{i}" for i in range(2)]
    assert placed.index.equals(FRAME.index[1::2])
    assert pipeline[:-1].fit_transform(FRAME[::2]).index.equals(FRAME.index[::2])


@pytest.mark.parametrize(
    ("estimator", "name", "settings"),
    [
        (KernelPCA(), "kernel_pca", {}),
        (
            FastICA(3, algorithm="deflation", fun="cube"),
            "ica",
            {"k": 3, "algorithm": "deflation", "contrast": "kurtosis"},
        ),
        (TSNE(), "tsne", {}),
        (TSNE(1, max_iter=30, method="exact"), "tsne", {"k": 1, "steps": 30, "neighbors": "all"}),
        (UMAP(), "umap", {}),
        (
            UMAP(5, 3, "cosine", n_epochs=9),
            "umap",
            {"n_neighbors": 5, "k": 3, "metric": "cosine", "epochs": 9},
        ),
    ],
)
def test_an_estimator_gives_the_bytes_of_its_method(estimator, name, settings):
    embedding = estimator.set_params(random_state=4, n_jobs=-2).fit_transform(WINE)
    assert_array_equal(embedding, get_method(name).run(WINE, settings, seed=4).embedding)


@pytest.mark.parametrize("parameters", [{}, {"n_components": 0.9}, {"n_components": 3, "whiten": True}])
def test_pca_has_scikit_learns_attributes_and_results(parameters):
    ours, theirs = PCA(**parameters), decomposition.PCA(**parameters)
    assert_allclose(Y := ours.fit_transform(WINE + 1), theirs.fit_transform(WINE + 1), atol=1e-9)
    assert_allclose(ours.inverse_transform(Y), theirs.inverse_transform(Y), atol=1e-9)
    for name in (name for name in vars(theirs) if name.endswith("_")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, err_msg=name)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_gamma_means_what_it_does_in_scikit_learn(kernel):
    ours = KernelPCA(3, kernel=kernel, gamma=0.05).fit(WINE)
    theirs = decomposition.KernelPCA(3, kernel=kernel, gamma=0.05).fit(WINE)
    assert_allclose(ours.transform(WINE[:5] + 1), theirs.transform(WINE[:5] + 1), atol=1e-9)
    assert_allclose(ours.eigenvectors_, theirs.eigenvectors_, atol=1e-9)
    error = np.mean(np.square(ours.inverse_transform(ours.transform(WINE)) - WINE))
    assert error == pytest.approx(ours.facts_["reconstruction_error"])


def test_whitening_leaves_a_null_direction_at_zero():
    assert_array_equal(PCA(whiten=True).fit_transform(WINE[:, [0, 1, 1]])[:, 2], 0)


def test_moving_a_returned_map_leaves_the_model_alone():
    estimator = TSNE(max_iter=20)
    Y = estimator.fit_transform(WINE)
    before = estimator.transform(WINE[:3])
    Y += 100
    estimator.embedding_ += 100
    assert_array_equal(estimator.transform(WINE[:3]), before)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (PCA(14), "n_components = 14 is more than"),
        (UMAP(n_epochs=0), "n_epochs: must be at least 1"),
        (FastICA(fun="cub"), "Did you mean 'cube'"),
        (KernelPCA(kernel="sigmod"), "Did you mean 'sigmoid'"),
        (KernelPCA(kernel="sigmoid", landmarks=9), "landmarks: only the RBF"),
        (KernelPCA(kernel="precomputed"), "must be a square matrix"),
        (FastICA(2, w_init=np.eye(3)), "w_init has invalid shape"),
        (TSNE(max_iter="k"), "max_iter: expected a whole number or auto, got 'k'"),
        (TSNE(init=np.eye(2)), "init must be 178 rows of 2"),
        (TSNE(metric="chebyshef"), "Did you mean 'chebyshev'"),
        (UMAP(densmap=True), "densmap=True is not available"),
        (UMAP(random_state=-1), "random_state: expected a whole number from 0"),
        (TSNE(metric_params="p=3"), "metric_params: expected a dictionary"),
        (KernelPCA(kernel="poly", coef0="x"), "coef0: expected a number"),
        (FastICA(w_init=3), "w_init: expected a square matrix"),
        (UMAP(precomputed_knn=15), "precomputed_knn: expected a tuple"),
        (UMAP(precomputed_knn=(np.eye(2), np.eye(2))), "178 rows and at least 15 columns"),
    ],
)
def test_errors_use_the_estimators_names(estimator, message):
    with pytest.raises(UserError, match=message):
        estimator.fit(WINE)


@pytest.mark.parametrize(("max_iter", "message"), [(1, "did not converge"), (400, "Gaussian")])
def test_fast_ica_warns_of_an_arbitrary_result(max_iter, message):
    with pytest.warns(ConvergenceWarning, match=message):
        FastICA(max_iter=max_iter, random_state=0).fit(np.random.default_rng(0).normal(size=(500, 2)))


def test_a_progress_bar_appears_only_when_asked(capsys):
    quiet = FastICA(2, random_state=0)
    quiet.fit(WINE)
    assert capsys.readouterr().err == ""
    clone(quiet).set_params(verbose=True).fit(WINE)
    assert "FastICA:" in capsys.readouterr().err
