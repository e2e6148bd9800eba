import json

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import rankdata, spearmanr
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances, silhouette_score

from dimred.common.errors import UserError
from dimred.common.parameters import resolve
from dimred.metrics import neighborhoods, points, pointwise, ranks
from dimred.metrics.catalogue import find_score, score_columns
from dimred.metrics.labels import votes_right
from dimred.metrics.ranks import midranks
from dimred.metrics.scorer import Scorer
from dimred.metrics.settings import ScoreSettings
from dimred.numerics.parallel import threads

SAMPLED = ScoreSettings(sample=400)


def clusters(n, classes=6, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.sort(rng.integers(classes, size=n))
    X = rng.normal(size=(n, 6)) + 2 * rng.normal(size=(classes, 6))[codes]
    return X, codes, X[:, :2] + 0.1 * rng.normal(size=(n, 2))


def ranks_of(Z):
    return np.argsort(np.argsort(squareform(pdist(Z)) - np.eye(len(Z)), axis=1, kind="stable"), axis=1)


def radii(Z, k):
    return np.sort(squareform(pdist(Z, "sqeuclidean")), axis=1)[:, 1 : k + 1].mean(axis=1)


def recall(in_data, in_map, k):
    return ((np.maximum(in_data, in_map) <= k).sum() - len(in_data)) / (k * len(in_data))


def test_small_data_gets_the_scores_of_their_definitions():
    (X, codes, Y), n = clusters(160), 160
    scores = Scorer(X, codes, settings=ScoreSettings((9, 25))).score(Y)
    in_data, in_map, d, e = ranks_of(X), ranks_of(Y), pdist(X), pdist(Y)
    K = np.arange(1, n - 1)
    curve = ((n - 1) * np.array([recall(in_data, in_map, k) for k in K]) - K) / (n - 1 - K)
    means = [ranks_of(np.array([Z[codes == c].mean(axis=0) for c in range(6)])) for Z in (X, Y)]
    ballots = codes[np.argsort(in_map, axis=1)[:, 1:10]].tolist()
    expected = {
        "trustworthiness": trustworthiness(X, Y, n_neighbors=9),
        "trustworthiness_25": trustworthiness(X, Y, n_neighbors=25),
        "continuity": trustworthiness(Y, X, n_neighbors=9),
        "continuity_25": trustworthiness(Y, X, n_neighbors=25),
        "neighbor_recall": recall(in_data, in_map, 9),
        "rnx_auc": (curve / K).sum() / (1 / K).sum(),
        "distance_correlation": spearmanr(d, e).statistic,
        "stress": np.linalg.norm(d - (d @ e) / (e @ e) * e) / np.linalg.norm(d),
        "class_neighbors": recall(*means, 2),
        "knn_accuracy": np.mean([max(row, key=row.count) for row in ballots] == codes),
        "silhouette": silhouette_score(Y, codes),
        "density_correlation": spearmanr(*(radii(Z, 9) for Z in (X, Y))).statistic,
        "score_sample": n,
    }
    assert {name: scores.columns[name] for name in expected} == pytest.approx(expected, abs=1e-7)
    assert not any(name.endswith("_se") for name in scores.columns)
    assert scores.arrays["rnx"] == pytest.approx(curve[scores.arrays["rnx_sizes"] - 1])
    assert scores.arrays["local_trustworthiness"].mean() == pytest.approx(expected["trustworthiness"])
    assert scores.arrays["local_continuity"].mean() == pytest.approx(expected["continuity"])
    pair = np.abs(d - scores.arrays["shepard_data"][:20, None]).argmin(axis=1)
    assert scores.arrays["shepard_embedding"][:20] == pytest.approx(e[pair], rel=1e-5)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_scores_use_the_runs_distance(metric):
    X, _, Y = clusters(100)
    columns, d, e = Scorer(X, metric=metric).score(Y).columns, pdist(X, metric), pdist(Y)
    assert columns["score_distance"] == metric
    assert columns["trustworthiness"] == pytest.approx(trustworthiness(X, Y, n_neighbors=10, metric=metric))
    assert columns["stress"] == pytest.approx(np.sqrt(1 - (d @ e) ** 2 / (d @ d) / (e @ e)), abs=1e-6)


@pytest.fixture(scope="module")
def large():
    X, codes, Y = clusters(1500)
    return Scorer(X, codes).score(Y), Scorer(X, codes, settings=SAMPLED).score(Y)


def test_sampled_scores_lie_within_their_standard_errors(large):
    exact, sampled = (scores.columns for scores in large)
    estimated = [name.removesuffix("_se") for name in sampled if name.endswith("_se")]
    deviations = np.array([(sampled[name] - exact[name]) / sampled[f"{name}_se"] for name in estimated])
    assert (len(estimated), sampled["score_sample"]) == (9, 400)
    assert 0.3 < np.abs(deviations).max() < 3


@pytest.mark.parametrize("name", ["local_trustworthiness", "local_continuity"])
def test_the_ladder_and_the_landmarks_recover_every_points_local_scores(large, name):
    exact, sampled = (scores.arrays[name] for scores in large)
    queries = large[1].arrays["queries"]
    assert sampled[queries] == pytest.approx(exact[queries], abs=5e-4)
    assert np.abs(sampled - exact).mean() < 0.005
    assert np.corrcoef(sampled, exact)[0, 1] > 0.99


def test_estimating_far_ranks_from_a_share_of_the_points_hardly_moves_a_score(large, monkeypatch):
    monkeypatch.setattr(ranks, "NEAR_RANKS", 150)
    X, _, Y = clusters(1500)
    scorer = Scorer(X, settings=SAMPLED)
    thinned, same = scorer.score(Y).columns, scorer.score(X).columns
    for name in ("trustworthiness", "continuity", "neighbor_recall", "rnx_auc"):
        assert thinned[name] == pytest.approx(large[1].columns[name], abs=1e-3)
        assert same[name] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_slabs_give_the_ranks_that_all_distances_give(dimensions, monkeypatch):
    monkeypatch.setattr(ranks, "NEAR_RANKS", 150)
    X = np.random.default_rng(0).normal(size=(1500, 5))
    scorer, Y = Scorer(X, settings=ScoreSettings(sample=100)), X[:, :dimensions] * [1, 3, 2][:dimensions]
    found = scorer.score(Y)
    monkeypatch.setattr(neighborhoods, "SLAB_DIMENSIONS", 0)
    expected = scorer.score(Y)
    assert found.columns == pytest.approx(expected.columns, abs=1e-5)
    np.testing.assert_array_equal(found.arrays["neighbors"], expected.arrays["neighbors"])


def test_points_beyond_the_budget_have_no_local_score(monkeypatch):
    monkeypatch.setattr(pointwise, "MAX_WORK", 60 * 500)
    X, _, Y = clusters(800)
    assert np.isfinite(Scorer(X, settings=SAMPLED).score(Y).arrays["local_trustworthiness"]).sum() == 500


@pytest.mark.parametrize("sample", [2000, 200])
def test_points_misplaced_on_purpose_get_the_lowest_local_scores(sample):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(900, 2)) + np.repeat([[0, 0], [3, 0], [6, 0]], 300, axis=0)
    Y, moved = X.copy(), np.arange(0, 300, 30)
    Y[moved] += [6, 0]
    local = Scorer(X, settings=ScoreSettings(sample=sample)).score(Y).arrays["local_trustworthiness"]
    assert set(np.argsort(local)[:10]) == set(moved)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_sparse_data_scores_as_its_dense_copy(metric, monkeypatch):
    monkeypatch.setattr(points, "MAX_DENSIFIED", 0)
    X, codes, Y = clusters(500)
    X = np.maximum(X @ np.random.default_rng(1).normal(size=(6, 40)), 0)
    dense, sparse = (Scorer(Z, codes, None, metric, SAMPLED).score(Y) for Z in (X, csr_array(X)))
    assert sparse.columns == pytest.approx(dense.columns, abs=1e-4)
    for name in ("local_trustworthiness", "local_continuity", "shepard_data"):
        assert sparse.arrays[name] == pytest.approx(dense.arrays[name], abs=1e-3)


def test_the_thread_count_changes_no_byte():
    X, codes, Y = clusters(1000)

    def scored(count):
        with threads(count):
            scores = Scorer(X, codes, X[:, :2], settings=SAMPLED).score(Y)
        return scores.columns, [array.tobytes() for array in scores.arrays.values()]

    assert scored(1) == scored(3)


@pytest.mark.parametrize(("n", "shrunk"), [(3, 1), (4, 1), (8, 3), (20, 9), (21, 10)])
def test_with_few_samples_the_neighbourhood_shrinks_and_is_recorded(n, shrunk):
    X, codes, Y = clusters(n)
    columns = Scorer(X, codes).score(Y).columns
    assert columns["score_neighbors"] == shrunk
    assert columns["trustworthiness"] == pytest.approx(trustworthiness(X, Y, n_neighbors=shrunk))


def test_two_samples_have_no_scores():
    assert score_columns(Scorer(np.eye(2)).score(np.eye(2)).columns) == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sample", [2000, 100])
@pytest.mark.parametrize("data", ["clusters", "copies", "constant"])
def test_degenerate_data_and_embeddings_get_finite_scores_in_range(data, sample):
    X, codes, Y = clusters(240)
    X = {"clusters": X, "copies": X[:4].repeat(60, axis=0), "constant": 0 * X + 14.62}[data]
    scorer = Scorer(X, codes, X[:, :2], settings=ScoreSettings(sample=sample))
    for embedding in (X, Y[:, :1], 0 * Y + 1, Y * [1, 0], Y.round(), np.tile(Y, 100).astype("f4")):
        scores = scorer.score(embedding)
        json.dumps(scores.columns, allow_nan=False)
        assert np.isfinite(scores.arrays["local_trustworthiness"]).all()
        for name in score_columns(scores.columns):
            low, high = find_score(name).range
            assert low <= scores.columns[name] <= high, name


@pytest.mark.parametrize("sample", [2000, 100])
def test_a_copy_of_tied_data_is_perfect_and_a_collapsed_map_is_chance(sample):
    X = np.random.default_rng(0).integers(3, size=(400, 4)).astype(float)
    same = Scorer(X, settings=ScoreSettings(sample=sample)).score(X).columns
    collapsed = Scorer(clusters(400)[0], settings=ScoreSettings(sample=sample)).score(0 * X).columns
    for name in ("trustworthiness", "continuity", "neighbor_recall", "rnx_auc", "distance_correlation"):
        assert same[name] == pytest.approx(1, abs=1e-9)
        assert collapsed[name] < 0.6
    assert (same["stress"], collapsed["stress"]) == (0, 1)


def test_unlabelled_points_neither_vote_nor_count():
    X, codes, Y = clusters(120)
    codes[::3], codes[1] = -1, 9
    columns = Scorer(X, codes).score(Y).columns
    assert columns["silhouette"] == pytest.approx(silhouette_score(Y[codes >= 0], codes[codes >= 0]))
    neighbors = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [1, 2, 0]])
    assert votes_right(few := np.array([0, 0, -1, 0]), few, neighbors).tolist() == [1, 1, 1]
    assert "silhouette" not in Scorer(X, np.zeros(120, int)).score(Y).columns


def test_classes_smaller_than_the_neighbourhood_can_win_their_vote():
    codes = np.repeat(np.arange(5), [2, 3, 4, 1, 40])
    X = 100 * np.eye(5)[codes] + np.random.default_rng(0).normal(size=(50, 5))
    assert Scorer(X, codes).score(X).columns["knn_accuracy"] == 1


def test_batch_mixing_runs_from_separate_to_random_batches():
    X, _, Y = clusters(600)
    random = np.random.default_rng(0).choice(["a", "b", "c"], 600, p=[0.7, 0.2, 0.1])
    apart = Y + 100 * (random[:, None] == ["a", "b"])
    mixed, separate = (Scorer(X, batches=random).score(Z).columns["batch_mixing"] for Z in (Y, apart))
    assert (mixed, separate) == (pytest.approx(1, abs=0.05), 0)


def test_a_tear_lowers_local_continuity_but_not_local_trustworthiness():
    X = np.c_[np.arange(200) ** 1.01, np.zeros(200)]
    arrays = Scorer(X).score(X + [1000, 0] * (X[:, :1] > X[99, 0])).arrays
    assert set(np.argsort(arrays["local_continuity"])[:2]) == {99, 100}
    assert arrays["local_continuity"].min() < 0.8 < 0.98 < arrays["local_trustworthiness"].min()


@pytest.mark.parametrize(
    ("metric", "form"), [("euclidean", np.array), ("cosine", csr_array), ("manhattan", np.array)]
)
def test_held_out_rows_get_the_scores_of_their_definitions(metric, form):
    (X, codes, Y), new = clusters(240), np.arange(240) % 4 == 0
    scorer = Scorer(form(X[~new]), codes[~new], X[~new, :2], metric, ScoreSettings((9,)))
    columns = scorer.score_holdout(Y[~new], form(X[new]), Y[new], codes[new], X[new, :2]).columns
    nearest = np.argsort(cdist(Y[new], Y[~new]))[:, :9]
    in_data = rankdata(pairwise_distances(X[new], X[~new], metric), axis=1)
    found, ballots = np.take_along_axis(in_data, nearest, 1), codes[~new][nearest].tolist()
    worst = sum(range(180 - 8, 181)) - 9 * 9
    assert columns == pytest.approx(
        {
            "holdout_trustworthiness": 1 - np.maximum(found - 9, 0).sum(axis=1).mean() / worst,
            "holdout_neighbor_recall": np.mean(found <= 9),
            "holdout_knn_accuracy": np.mean([max(row, key=row.count) for row in ballots] == codes[new]),
            "holdout_source_recovery": np.mean([np.corrcoef(X[new, i], Y[new, i])[0, 1] for i in range(2)]),
        }
    )


def test_a_held_out_class_that_was_never_fitted_counts_as_wrong():
    X, codes, Y = clusters(60, classes=2)
    columns = Scorer(X, codes).score_holdout(Y, X[:2], Y[:2], np.array([7, -1])).columns
    assert columns["holdout_knn_accuracy"] == 0


USERS_SCORES = """
def width(X, Y): return Y.std() / X.std()
def classes(X, Y, labels): return len(set(labels))
def undefined(X, Y): return float("nan")
def several(X, Y): return Y[0]
def meddling(X, Y): X[:] = 0
"""


def test_users_scores_become_columns_and_their_faults_are_named(tmp_path, monkeypatch):
    (tmp_path / "own_scores.py").write_text(USERS_SCORES)
    monkeypatch.syspath_prepend(tmp_path)
    X, codes, Y = clusters(40, classes=3)

    def score(*names, codes=None):
        settings = ScoreSettings(custom=tuple(f"own_scores.{name}" for name in names))
        columns = Scorer(X, codes, settings=settings).score(Y).columns
        return {name: columns[name] for name in names if name in columns}

    assert score("width", "classes", "undefined", codes=codes) == {"width": Y.std() / X.std(), "classes": 3}
    assert score("classes") == {}
    with pytest.raises(UserError, match="several must return one number"):
        score("several")
    with pytest.raises(UserError, match=r"meddling failed with ValueError.*read-only"):
        score("meddling")
    with pytest.raises(UserError, match="already has a column stress"):
        score("stress")


def test_source_scores_name_each_match_and_the_amari_distance():
    S = np.random.default_rng(0).laplace(size=(300, 3)) * [1, 10, 100]
    P = np.array([[0.1, -1, 0], [0, 0.2, 1], [1, 0, 0.3]])
    Y = S / S.std(axis=0) @ P
    scores, scaled = Scorer(S, sources=S).score(Y), np.abs(P / Y.std(axis=0))
    rows, columns = ((scaled / scaled.max(axis, keepdims=True)).sum() - 3 for axis in (0, 1))
    assert scores.columns["amari_distance"] == pytest.approx((rows + columns) / 12)
    assert scores.columns["source_correlation_1"] == pytest.approx(-np.corrcoef(S[:, 0], Y[:, 1])[0, 1])
    assert scores.arrays["source_components"].tolist() == [1, 2, 0]
    assert "amari_distance" not in Scorer(S, sources=S).score(Y[:, :2]).columns


def test_midranks_equal_scipys():
    values = np.random.default_rng(0).integers(300, size=500).astype("f4")
    assert midranks(values).tolist() == (rankdata(values) - 250.5).tolist()


def test_an_embedding_of_other_samples_is_refused():
    with pytest.raises(UserError, match="a row for each of the 5 samples"):
        Scorer(np.eye(5)).score(np.eye(4))


def test_rank_by_is_checked_and_is_no_part_of_the_measuring():
    chosen = resolve(ScoreSettings, {"n_neighbors": [10, 50], "rank_by": "continuity_50"})
    assert chosen.measuring() == ScoreSettings((10, 50)).measuring()
    with pytest.raises(UserError, match="Did you mean 'silhouette'"):
        ScoreSettings(rank_by="silouette")
    with pytest.raises(UserError, match="no score 'continuity_50'"):
        ScoreSettings(rank_by="continuity_50")
