import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, make_blobs, make_swiss_roll
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from dimred.common.errors import Impossible, UserError
from dimred.common.progress import listening
from dimred.common.records import load_record, save_record
from dimred.methods.graph import build_graph
from dimred.methods.umap import METHOD, Model, Settings
from dimred.methods.umap.placing import place
from dimred.numerics.parallel import threads

DIGITS, LABELS = load_digits(return_X_y=True)
TRAINING = 1400
INITS = ["pca", "spectral", "random"]


def umap(X, seed=0, **settings):
    return METHOD.run(X, settings, seed).embedding


def neighbor_recall(X, Y):
    wanted, found = (NearestNeighbors(n_neighbors=10).fit(Z).kneighbors()[1] for Z in (X, Y))
    return (wanted[:, :, None] == found[:, None]).any(axis=2).mean()


def nearest_gap(Y):
    return np.median(NearestNeighbors(n_neighbors=1).fit(Y).kneighbors()[0])


@pytest.fixture(scope="module")
def fit():
    return METHOD.run(DIGITS[:TRAINING], {})


def test_the_map_of_digits_is_as_good_as_umap_learns():
    # umap-learn 0.6.1 keeps 0.492 of the neighbours, at a distance correlation of 0.34 to 0.38.
    result = METHOD.run(DIGITS, {})
    assert neighbor_recall(DIGITS, result.embedding) > 0.487
    assert spearmanr(pdist(DIGITS[::4]), pdist(result.embedding[::4])).statistic > 0.38
    assert result.facts == {"neighbor_search_recall": 1, "fitted_epochs": 500}


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_quality_does_not_depend_on_the_scale(fit, scale):
    X = DIGITS[:TRAINING]
    assert neighbor_recall(X, umap((X * scale).astype("f4"))) > neighbor_recall(X, fit.embedding) - 0.015


def test_an_offset_a_sparse_copy_and_a_shared_graph_change_no_bit(fit):
    X = DIGITS[:TRAINING]
    graph = build_graph(X, METHOD.graph(Settings()))
    for Y in (umap(X + 1e9), umap(csr_array(X)), METHOD.run(X, {}, graph=graph).embedding):
        np.testing.assert_array_equal(Y, fit.embedding)


@pytest.mark.parametrize("init", INITS)
def test_seeds_give_different_maps_that_all_part_the_clusters(init):
    X, labels = make_blobs(300, 10, centers=6, cluster_std=0.3, random_state=0)  # a disconnected graph
    maps = [umap(X, seed, init=init) for seed in (0, 1)]
    assert not np.allclose(*maps, atol=0.1)
    for Y in maps:
        assert (
            np.mean(labels[NearestNeighbors(n_neighbors=10).fit(Y).kneighbors()[1]] == labels[:, None]) > 0.98
        )


def test_the_thread_count_changes_no_bit():
    X, _ = make_blobs(6000, 10, centers=8, random_state=0)
    fits = []
    for count in (1, 2, 64):
        with threads(count):
            fits.append(METHOD.run(X, {"epochs": 20}))
    assert 0.95 <= fits[0].facts["neighbor_search_recall"] < 1
    assert len({fit.embedding.tobytes() for fit in fits}) == 1


def test_only_the_spectral_start_unrolls_a_swiss_roll():
    X, along = make_swiss_roll(1500, random_state=0)
    spectral, pca = (abs(spearmanr(along, umap(X, k=1, init=init)).statistic) for init in ("spectral", "pca"))
    assert spectral > 0.95 > pca


def test_min_dist_loosens_the_map_and_spread_scales_it():
    X = DIGITS[:300]
    assert nearest_gap(umap(X, min_dist=0.8)) > 3 * nearest_gap(umap(X, min_dist=0))
    np.testing.assert_array_equal(umap(X, min_dist=0.4, spread=4), 4 * umap(X))


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize(
    ("n", "d", "k", "n_neighbors"),
    [(100, 1, 2, 15), (2, 3, 2, 2), (3, 5, 2, 3), (3, 5, 50, 2), (300, 64, 50, 15)],
)
def test_odd_shapes_give_finite_maps_of_distinct_points(n, d, k, n_neighbors, init):
    X = np.random.default_rng(0).normal(size=(n, d))
    Y = umap(X, k=k, n_neighbors=n_neighbors, init=init, epochs=50)
    assert Y.shape == (n, k) and abs(Y).max() < 100 and pdist(Y).min() > 0


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("rows", [np.arange(200) % 4, np.maximum(np.arange(300), 99)])
def test_copies_share_one_place_and_other_rows_do_not(rows, init):
    Y = umap(DIGITS[rows], init=init)
    assert abs(Y).max() < 100
    np.testing.assert_array_equal(pdist(Y) == 0, pdist(rows[:, None]) == 0)


def test_a_far_outlier_does_not_spoil_the_map():
    X = DIGITS[:400].copy()
    clean = neighbor_recall(X[1:], umap(X)[1:])
    X[0] = 1e20
    assert neighbor_recall(X[1:], umap(X)[1:]) > clean - 0.02


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_angular_metrics_ignore_the_length_of_a_row(metric):
    lengths = 2.0 ** np.random.default_rng(0).integers(-9, 9, (200, 1))
    np.testing.assert_array_equal(
        umap(DIGITS[:200] * lengths, metric=metric), umap(DIGITS[:200], metric=metric)
    )


def test_impossible_settings_are_refused_with_the_reason():
    with pytest.raises(Impossible, match="n_neighbors of at most 10"):
        umap(DIGITS[:10])
    with pytest.raises(Impossible, match="All rows are equal"):
        umap(np.ones((30, 4)), init="random")
    with pytest.raises(UserError, match="Lower min_dist or raise spread"):
        umap(DIGITS, min_dist=2)


def test_progress_counts_the_epochs():
    reports = []
    with listening(lambda *report: reports.append(report)):
        umap(DIGITS[:50], epochs=3)
    assert reports[-3:] == [("UMAP", epoch, 3) for epoch in (1, 2, 3)]


def test_new_rows_land_among_their_class(fit):
    classifier = KNeighborsClassifier().fit(fit.embedding, LABELS[:TRAINING])
    assert classifier.score(fit.model.transform(DIGITS[TRAINING:]), LABELS[TRAINING:]) > 0.94


def test_a_row_lands_in_one_place_whatever_its_batch_and_a_training_row_on_its_own(fit, tmp_path):
    save_record(tmp_path / "model.npz", fit.model)
    stored = load_record(tmp_path / "model.npz", Model)
    Y = fit.model.transform(DIGITS)
    np.testing.assert_array_equal(Y[:TRAINING], stored.embedding)
    np.testing.assert_array_equal(fit.model.embedding, stored.embedding)
    for row in (3, 1400, 1500, 1796):
        np.testing.assert_array_equal(stored.transform(DIGITS[[row]]), Y[[row]])


def test_a_row_with_neighbours_in_two_clusters_joins_the_larger_share():
    fitted = np.random.default_rng(0).normal(0, 0.1, (14, 2)) + 10 * (np.arange(14) > 7)[:, None]
    Y = place(np.arange(14)[None], np.ones((1, 14)), fitted)
    assert cdist(Y, fitted[:8]).max() < 0.5
