import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, make_blobs
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import resolve
from dimred.common.progress import listening
from dimred.common.records import load_record, save_record
from dimred.methods.tsne import METHOD, Model, Settings
from dimred.methods.tsne.affinities import conditionals
from dimred.numerics.parallel import threads

TEXTBOOK = {
    "neighbors": "all",
    "pca": None,
    "init": "random",
    "steps": 1000,
    "early_steps": 50,
    "early_exaggeration": 4,
    "learning_rate": 100,
    "momentum": 0,
    "accelerate": False,
}
DIGITS, LABELS = load_digits(return_X_y=True)
FEW = DIGITS[:300]


def embed(X, seed=0, **settings):
    return METHOD.run(X, settings, seed).embedding


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def nearest_label_accuracy(Y, labels):
    return (labels[KNeighborsClassifier(1).fit(Y, labels).kneighbors()[1][:, 0]] == labels).mean()


@pytest.fixture(scope="module", params=[1, 2, 3])
def large(request):
    """Separate clusters, so a disconnected graph, with enough rows for the mesh."""
    X, labels = make_blobs(4600, 10, centers=8, random_state=0)
    settings = {"k": request.param, "perplexity": 8, "steps": 120, "early_steps": 60}
    with threads(1):
        return X, labels, settings, METHOD.run(X[:4500], settings)


def test_the_textbook_setting_gives_the_reference_values():
    fit = METHOD.run(DIGITS[LABELS < 4], TEXTBOOK | {"frames": [0, 1, 10]})
    start, after_1, after_10 = fit.traces["frames"]
    np.testing.assert_allclose(start, np.random.default_rng(0).normal(0, 0.01, (720, 2)), rtol=1e-6)
    np.testing.assert_allclose(after_1[0], [0.002389845453, 0.003186580843], rtol=1e-5)
    np.testing.assert_allclose(after_10[0], [0.1724685798, -0.3418303807], rtol=1e-4)
    assert fit.facts["kl"] == pytest.approx(0.713, abs=0.005)


def test_the_defaults_reach_a_lower_kl_on_digits_than_opentsne():
    fit = METHOD.run(DIGITS, {})
    assert fit.facts["kl"] < 0.753  # openTSNE 1.0.4 at its defaults, against the same P
    assert trustworthiness(DIGITS, fit.embedding, n_neighbors=10) > 0.99


def test_the_reported_kl_is_that_of_the_map():
    X = noise(40, 2)  # a perplexity this close to n - 1 makes P all but uniform
    fit = METHOD.run(X, {"perplexity": 38.99999, "steps": 1, "early_exaggeration": 1000, "learning_rate": 50})
    w = 1 / (1 + pdist(fit.embedding, "sqeuclidean"))
    assert fit.facts["kl"] == pytest.approx(np.log(w.mean() / w).mean(), rel=0.01)
    assert fit.facts["kl"] > 0.1


def test_clusters_stay_apart_on_the_mesh(large):
    _, labels, settings, fit = large
    assert fit.embedding.shape == (4500, settings["k"])
    assert nearest_label_accuracy(fit.embedding, labels[:4500]) > 0.98


def test_more_threads_than_cores_give_the_same_bytes(large):
    X, _, settings, fit = large
    with threads(19):
        again = METHOD.run(X[:4500], settings)
    assert again.embedding.tobytes() == fit.embedding.tobytes()
    assert again.facts == fit.facts


def test_the_memory_estimate_is_close_to_the_peak():
    tracemalloc.start()
    with threads(2):
        embed(noise(8000, 10), perplexity=100, steps=1)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    assert peak < METHOD.cost(Settings(perplexity=100), 8000, 10).megabytes < 2 * peak


def test_new_rows_join_their_cluster_whatever_their_batch(large):
    X, labels, _, fit = large
    before = fit.embedding.copy()
    Y = fit.model.transform(X[4490:])
    assert np.array_equal(Y[:10], before[4490:])
    assert KNeighborsClassifier(5).fit(before, labels[:4500]).score(Y, labels[4490:]) > 0.97
    assert np.array_equal(fit.model.transform(X[4555:4556]), Y[65:66])
    assert np.array_equal(fit.model.embedding, before)


def test_a_new_row_ends_at_a_minimum_of_its_own_kl():
    model, new = METHOD.run(FEW, {}).model, DIGITS[300:340]
    indices, distances = model.index.query(new, 90)
    p, Y = conditionals(distances, (30,)), model.transform(new)

    def cost(Y):
        w = 1 / (1 + cdist(Y, model.embedding, "sqeuclidean"))
        return np.log(w.sum(axis=1)) - (p * np.log(np.take_along_axis(w, indices, axis=1))).sum(axis=1)

    for nudge in 0.1 * np.vstack([np.eye(2), -np.eye(2)]):
        assert (cost(Y + nudge) > cost(Y)).mean() > 0.9


def test_a_new_row_with_a_missing_value_is_named():
    with pytest.raises(UserError, match="row 2 has a missing value"):
        METHOD.run(FEW, {"steps": 1}).model.transform(DIGITS[300:303] * [[1], [np.nan], [1]])


def test_a_stored_model_places_rows_in_the_same_places(tmp_path):
    model = METHOD.run(FEW, {"perplexity": [5, 20]}).model
    save_record(tmp_path / "model.npz", model)
    stored = load_record(tmp_path / "model.npz", Model)
    assert np.array_equal(stored.transform(DIGITS[300:320]), model.transform(DIGITS[300:320]))


def test_recording_frames_and_progress_changes_nothing():
    reports = []
    with listening(lambda *report: reports.append(report)):
        fit = METHOD.run(FEW, {"steps": 130, "frames": [130, 0, 7]})
    assert np.array_equal(fit.embedding, embed(FEW, steps=130))
    assert fit.traces["frame_steps"].tolist() == [0, 7, 130]
    assert np.array_equal(fit.traces["frames"][-1], fit.embedding)
    assert fit.traces["kl_steps"].tolist() == [0, 25, 50, 75, 100, 125, 130]
    assert fit.traces["kl"][-1] == fit.facts["kl"] < fit.traces["kl"][0]
    assert reports[-1] == ("t-SNE", 130, 130)


@pytest.mark.parametrize("init", ["pca", "random"])
def test_seeds_give_different_maps(init):
    first, second = (embed(FEW, seed, init=init) for seed in (0, 1))
    assert abs(first - second).max() > 0.01 * np.ptp(first)


def test_exaggeration_tightens_clusters():
    def tightness(Y):
        return np.mean([Y[LABELS[:600] == digit].std(axis=0) for digit in range(10)]) / Y.std()

    assert tightness(embed(DIGITS[:600], exaggeration=3)) < 0.9 * tightness(embed(DIGITS[:600]))


def test_a_second_larger_perplexity_keeps_more_of_the_global_structure():
    X = make_blobs(600, 20, centers=20, random_state=0)[0]
    single, both = (embed(X, perplexity=perplexity, init="random") for perplexity in (5, [5, 150]))
    assert spearmanr(pdist(X), pdist(both))[0] > spearmanr(pdist(X), pdist(single))[0] + 0.15


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e6)])
def test_quality_does_not_depend_on_scale_or_offset(scale, offset):
    kl = METHOD.run(FEW * scale + offset, {}).facts["kl"]
    assert kl == pytest.approx(METHOD.run(FEW, {}).facts["kl"], rel=0.1)


@pytest.mark.parametrize(("n", "early_steps"), [(100, 100), (1000, 100), (300, 1000)])
def test_noise_expands_again_after_exaggeration(n, early_steps):
    Y = embed(noise(n, 50), early_steps=early_steps, steps=early_steps + 150)
    assert np.linalg.eigvalsh(np.cov(Y.T)).min() > 1


@pytest.mark.parametrize("steps", [250, 3000])
def test_four_distinct_points_stay_four_points(steps):
    Y = embed(np.tile(noise(4, 5), (50, 1)), steps=steps)
    assert np.array_equal(Y, np.tile(Y[:4], (50, 1)))
    assert 1 < pdist(Y[:4]).min() < pdist(Y[:4]).max() < 1000


def test_a_hundred_copies_of_one_row_stay_together():
    Y = embed(np.vstack([np.zeros((100, 64)), FEW]))
    assert np.ptp(Y[:100], axis=0).max() == 0
    assert trustworthiness(FEW, Y[100:]) > 0.97


def test_a_far_outlier_does_not_harm_the_rest():
    Y = embed(np.vstack([FEW[:, 20:40], np.full(20, 1e9)]))
    assert np.ptp(Y) < 200
    assert trustworthiness(FEW[:, 20:40], Y[:-1]) > 0.97


@pytest.mark.parametrize("k", [1, 2, 3])
def test_one_feature_and_three_rows_work(k):
    line = noise(200, 1)
    assert trustworthiness(line, embed(line, k=k)) > 0.99
    near, far, _ = pdist(embed(np.array([[0.0], [1], [10]]), k=k, perplexity=1.5))
    assert near < far


@pytest.mark.parametrize(
    ("X", "settings", "reason"),
    [
        (noise(31, 3), {}, "perplexity = 30 needs more than 31 samples"),
        (noise(50, 3), {"perplexity": [5, 49]}, "perplexity = 49"),
        (np.ones((50, 3)), {}, "All rows are equal"),
        (np.ones((50, 3)), {"init": "random"}, "All rows are equal"),
        (np.empty((20_001, 1)), {"neighbors": "all"}, "about 11 GB"),
        (np.empty((1_000_000, 1)), {"steps": 999, "frames": list(range(1000))}, "take 8 GB"),
        (FEW, {"learning_rate": 1e9, "accelerate": False}, "diverged"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(X, settings, reason):
    with pytest.raises(Impossible, match=reason):
        METHOD.run(X, settings)


@pytest.mark.parametrize("values", [{"k": 50}, {"perplexity": []}, {"frames": [251]}, {"exaggeration": 0.5}])
def test_bad_settings_are_named(values):
    with pytest.raises(UserError, match=next(iter(values))):
        resolve(Settings, values)


def test_equal_settings_have_one_spelling():
    assert resolve(Settings, {"perplexity": [30]}) == Settings()
    assert resolve(Settings, {"perplexity": [9, 3], "frames": [2, 1, 2]}) == Settings(
        2, (3, 9), frames=(1, 2)
    )


def test_reading_the_declarations_imports_neither_numba_nor_scipy():
    code = "import sys, dimred.methods.tsne; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_auto_steps_go_on_only_while_the_map_is_crowded():
    noise = np.random.default_rng(0).normal(size=(6000, 50))
    assert METHOD.run(FEW, {}).traces["kl_steps"][-1] == 250
    assert 250 < METHOD.run(noise, {}).traces["kl_steps"][-1] <= 400
