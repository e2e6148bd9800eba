"""Data axes, held-out rows and batches, from the config to the table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from dimred.common.errors import UserError
from dimred.steps import prepare
from tests.project import make_results

WINE, CLASSES = load_wine(return_X_y=True)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(dataset, *experiments, **sections):
        config = {"datasets": {"d": dataset}, "experiments": list(experiments or [{"method": "pca"}])}
        return make_results(tmp_path / "results", config | sections)

    return run


def test_each_variant_has_its_own_data_and_columns_and_the_file_is_read_once(run, monkeypatch):
    np.save("wine.npy", WINE)
    readings, read = [], prepare.read_dataset
    monkeypatch.setattr(prepare, "read_dataset", lambda *given: readings.append(given) or read(*given))
    results = run({"path": "wine.npy", "standardize": [True, False], "subsample": [50, 100]})
    assert len(readings) == 1
    points = results.table()[["dataset", "data_standardize", "data_subsample"]].to_numpy().tolist()
    assert sorted(points) == [["d", False, 50], ["d", False, 100], ["d", True, 50], ["d", True, 100]]
    chosen = results.run(dataset="d", data_standardize=False, data_subsample=50)
    X = results.data(chosen).X
    assert X.shape == (50, 13) and X.max() > 1000
    np.testing.assert_allclose(abs(chosen.embedding()), abs(PCA(2).fit_transform(X)), rtol=1e-3, atol=1e-2)


def test_another_value_on_an_axis_fits_only_the_new_point(run):
    before = run({"generator": "rings", "n": [60, 80]})
    made = {fit: fit.stat().st_mtime_ns for fit in before.root.glob("fits/*/embedding.npy")}
    run({"generator": "rings", "n": [60, 70, 80]})
    now = {fit: fit.stat().st_mtime_ns for fit in before.root.glob("fits/*/embedding.npy")}
    assert len(now) == 3 and made.items() < now.items()


def test_a_data_seed_is_a_replicate_in_the_summary(run):
    results = run({"generator": "swiss_roll", "n": 80, "seed": [0, 1, 2]})
    scores = results.table()["rnx_auc"]
    (row,) = pd.read_csv(results.root / "summary.csv").to_dict("records")
    assert scores.nunique() == 3
    assert (row["rnx_auc_mean"], row["rnx_auc_sd"]) == pytest.approx((scores.mean(), scores.std()), abs=1e-4)


def test_score_in_scores_every_variant_in_the_named_space(run):
    results = run({"builtin": "wine", "standardize": [True, False], "score_in": {"standardize": True}})
    raw, scaled = results.run(data_standardize=False), StandardScaler().fit_transform(WINE)
    expected = trustworthiness(scaled, raw.embedding(), n_neighbors=raw.scores["score_neighbors"])
    assert raw.scores["trustworthiness"] == pytest.approx(expected, abs=1e-4)
    assert expected < 0.9


def test_nothing_learned_sees_the_held_out_rows(run):
    experiments = [{"method": ["pca", "umap", "sklearn.manifold.SpectralEmbedding"]}]
    results = run({"builtin": "wine", "holdout": 0.25}, *experiments, controls=True)
    fitted = results.run(method="pca")
    data, placed = results.data(fitted), np.load(results.root / fitted.path / "holdout.npy")
    first = min(map(int, [*data.ids, *data.held_out.ids]))
    train, test = (part.ids.astype(int) - first for part in (data, data.held_out))
    assert sorted([*train, *test]) == list(range(178)) and len(test) in (44, 45)
    scaler = StandardScaler().fit(WINE[train])
    pca = PCA(2).fit(scaler.transform(WINE[train]))
    np.testing.assert_allclose(abs(placed), abs(pca.transform(scaler.transform(WINE[test]))), atol=0.03)
    voters = KNeighborsClassifier(fitted.scores["score_neighbors"]).fit(fitted.embedding(), CLASSES[train])
    assert fitted.scores["holdout_knn_accuracy"] == pytest.approx(
        voters.score(placed, CLASSES[test]), abs=0.03
    )
    assert results.run(method="umap").scores["holdout_knn_accuracy"] > 0.85
    skipped = results.run(method="sklearn.manifold.SpectralEmbedding", status="skipped")
    assert "cannot place new rows" in skipped.outcome.reason


def test_batch_mixing_is_scored_before_and_after_the_correction(run):
    rng, batch = np.random.default_rng(0), np.arange(60) % 2
    table = pd.DataFrame(rng.normal(size=(60, 4)) + 20 * batch[:, None]).add_prefix("x")
    table.assign(site=np.array(["north", "south"])[batch]).to_csv("t.csv", index=False)
    results = run({"path": "t.csv", "batch": [None, "site"]})
    before, after = (results.run(data_batch=value).scores["batch_mixing"] for value in (None, "site"))
    assert before < 0.05 and after > 0.8


def test_an_empty_axis_is_an_error_of_the_config(run):
    with pytest.raises(UserError, match=r"datasets\.d\.noise: the list is empty"):
        run({"generator": "rings", "noise": []})
