"""A user's own methods and scores."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

from dimred.advice.comparison.record import load_comparison
from dimred.advice.record import load_advice
from dimred.common.errors import UserError
from tests.project import make_results

MINE = """
import numpy as np

class Columns:
    def __init__(self, n_components=2, scale=1.0):
        self.k, self.scale = n_components, scale

    def fit_transform(self, X):
        self.facts_ = {"loss": np.float32(0.5), "iterations": 7, "stress": 123, "gap": np.nan}
        return X[:, : self.k] * self.scale

class OwnK:
    def __init__(self, k=5):
        self.k = k

    def fit_transform(self, X):
        return X[:, :2] * self.k

class Distances:
    def __init__(self, metric="euclidean"):
        pass

    def fit_transform(self, D):
        return D[:, :2]

def spread(X, Y):
    return Y.std()

def tiny(X, Y):
    return 1e-8 * Y.std()
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_parts.py").write_text(MINE)

    def run(*experiments, **sections):
        config = {"datasets": {"wine": {"builtin": "wine"}}, "experiments": list(experiments)}
        return make_results(tmp_path / "results", config | sections)

    yield run
    sys.modules.pop("my_parts", None)


def test_a_default_written_out_is_the_same_run_and_facts_names_and_own_scores_are_columns(run):
    results = run(
        {"method": "my_parts.Columns", "name": "Mine"},
        {"method": "my_parts.Columns", "scale": [1, 2], "name": "Mine"},
        scores={"custom": ["my_parts.spread"]},
    )
    table = results.table()
    assert table[["name", "scale", "loss", "iterations"]].to_numpy().tolist() == [
        ["Mine", 1, 0.5, 7],
        ["Mine", 2, 0.5, 7],
    ]
    assert (table["method_stress"] == 123).all() and (table["stress"] < 1).all()
    assert table["spread"].tolist() == pytest.approx([1, 2], abs=0.01)
    assert (table["fit_seconds"] > 0).all() and (table["fit_peak_mb"] > 0).all()
    assert set(pd.read_csv(results.root / "summary.csv")["name"]) == {"Mine"}


def test_a_tiny_score_of_the_users_ranks_without_false_ties(run):
    scores = {"custom": ["my_parts.tiny"], "rank_by": "tiny"}
    results = run({"method": "my_parts.Columns", "scale": [1, 2]}, scores=scores)
    (found,) = load_advice(results.root).recommendations
    assert (found.best.parameters["scale"], found.best.ties) == (2, ())


def test_a_plotted_fact_ranks_nothing_since_its_direction_is_unknown(run):
    results = run(
        {"method": "my_parts.Columns"},
        datasets={name: {"builtin": name, "subsample": 50, "seed": [0, 1]} for name in ("iris", "wine")},
        figures={"f": {"panels": [{"plot": "scores", "x": "stress", "y": "loss"}]}},
    )
    compared = {table.score for table in load_comparison(results.root).tables}
    assert "stress" in compared and "loss" not in compared


def test_a_methods_own_k_is_not_the_dimension(run):
    results = run({"method": "my_parts.OwnK", "k": 300})
    (only,) = results.select()
    np.testing.assert_allclose(only.embedding(), results.data(only).X[:, :2] * 300)
    assert only.k == 2


def test_metric_precomputed_gets_distances_and_is_scored_against_the_data(run):
    results = run({"method": "my_parts.Distances", "metric": "precomputed"})
    (only,) = results.select()
    X = results.data(only).X
    np.testing.assert_allclose(only.embedding(), cdist(X, X[:2]), atol=1e-5)
    expected = trustworthiness(X, only.embedding(), n_neighbors=only.scores["score_neighbors"])
    assert only.scores["trustworthiness"] == pytest.approx(expected, abs=1e-4)


def test_a_misspelt_score_is_an_error_before_any_job(run, tmp_path):
    with pytest.raises(UserError, match="spraed"):
        run({"method": "pca"}, scores={"custom": ["my_parts.spraed"]})
    assert not (tmp_path / "results").exists()
