"""The example studies: each whole, as its README says, and its own code against independent results."""

import csv
import runpy
import shutil

import numpy as np
import pytest
import yaml
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.manifold import smacof, trustworthiness

import dimred
from dimred.advice.comparison.record import load_comparison
from dimred.advice.record import load_advice
from dimred.config.load import read_config
from tests.project import REPOSITORY, Project, make_results

EXAMPLES = REPOSITORY / "examples"
PUBLISHED = {
    "PCA": ((0.00, 1.00, 0.85), 0.03),
    "t-SNE from a PCA start": ((0.13, 0.70, 0.62), 0.1),
    "Multi-scale t-SNE": ((0.11, 0.82, 0.74), 0.1),
}
"""KNN, KNC and CPD in Kobak and Berens (2019), figure 1, and how far ours may be from them."""


def run_example(name, folder):
    project = Project(
        shutil.copytree(EXAMPLES / name, folder / name, ignore=shutil.ignore_patterns("results", ".*"))
    )
    project.dimred("run")
    results = dimred.load(project.results)
    assert {run.status for run in results.runs} == {"ok"}
    return results


def plotted(results, figure, panel):
    """A panel's y by its series and x."""
    with (results.root / "figures" / f"{figure}.csv").open(encoding="utf-8") as file:
        return {(r["series"], r["x"]): float(r["y"]) for r in csv.DictReader(file) if r["panel"] == panel}


@pytest.mark.parametrize("name", ["kobak_berens", "new_method", "source_recovery"])
def test_an_example_config_is_valid(name, monkeypatch):
    monkeypatch.chdir(EXAMPLES / name)
    monkeypatch.syspath_prepend(EXAMPLES / name)
    config = read_config(yaml.safe_load((EXAMPLES / name / "config.yaml").read_text(encoding="utf-8")))
    assert len(config.runs) == {"kobak_berens": 7, "new_method": 192, "source_recovery": 192}[name]


def test_the_toy_data_has_the_published_sizes_and_pca_keeps_its_class_means():
    toy = runpy.run_path(EXAMPLES / "kobak_berens" / "toy.py")
    cells = toy["cells"](np.random.default_rng(0))
    X, labels = cells["X"], np.array(cells["label"])
    assert np.unique(labels, return_counts=True)[1].tolist() == [2000] * 5 + [1000] * 5 + [100] * 5
    for label, shifts in {"A1": [4, 20], "B3": [10, 20], "C5": [10, 20]}.items():
        np.testing.assert_allclose(np.sort(X[labels == label].mean(axis=0)), [0] * 48 + shifts, atol=0.4)
    assert toy["knc"](X, PCA(2).fit_transform(X), labels) == 1
    assert toy["knc"](X, X[:, -2:], labels) < 0.5


def test_weighted_mds_without_weights_reaches_the_stress_of_scikit_learn():
    method = runpy.run_path(EXAMPLES / "new_method" / "weighted_mds.py")["WeightedMDS"]
    X = np.random.default_rng(0).normal(size=(40, 4)) * [3, 2, 1, 1]
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    ours = method(power=0, max_iter=500, tol=1e-9).fit_transform(X) * distances.mean()
    theirs = smacof(distances, init=PCA(2).fit_transform(X), n_init=1, eps=1e-9, max_iter=500)[0]
    stresses = [((pdist(X) - pdist(Y)) ** 2).sum() for Y in (ours, theirs)]
    assert stresses[0] == pytest.approx(stresses[1], rel=1e-3)


def test_a_users_method_has_its_default_setting_in_the_comparison(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "new_method")
    datasets = {name: {"generator": name, "n": 40} for name in ("s_curve", "swiss_roll")}
    experiments = [{"method": "weighted_mds.WeightedMDS", "name": "MDS", "power": [1, 2]}, {"method": "pca"}]
    results = make_results(tmp_path, {"datasets": datasets, "experiments": experiments})
    table = next(table for table in load_comparison(tmp_path).tables if table.selection == "defaults")
    expected = results.run(dataset=table.datasets[0], power=2).scores[table.score]
    assert table.cells[0][table.methods.index("MDS")].mean == pytest.approx(expected)


def test_the_shipped_config_shows_kernel_pca_on_the_rings_and_ica_on_the_voices(tmp_path):
    config = yaml.safe_load((REPOSITORY / "config.yaml").read_text(encoding="utf-8"))
    config["datasets"] = {name: config["datasets"][name] for name in ("rings", "party")}
    config["experiments"] = [
        each | {"datasets": own}
        for each in config["experiments"]
        if (own := [name for name in each["datasets"] if name in config["datasets"]])
    ]
    results = make_results(tmp_path, config | {"controls": False})
    advice = {each.dataset: each for each in load_advice(tmp_path).recommendations}
    assert (advice["rings"].best.method, advice["party"].best.method) == ("kernel_pca", "ica")
    assert not advice["rings"].no_choice and advice["party"].best.mean > 0.99
    first, ring = np.load(tmp_path / advice["rings"].best.path / "embedding.npy")[:, 0], results.data("rings")
    low, high = sorted((first[ring.classes.codes == code] for code in (0, 1)), key=np.mean)
    assert low.max() < high.min()


@pytest.mark.system
def test_ica_beats_pca_and_needs_samples_and_little_noise(tmp_path):
    results = run_example("source_recovery", tmp_path)
    by_noise, by_size = (plotted(results, "recovery", panel) for panel in "ab")
    for line in (f"FastICA (contrast {contrast})" for contrast in ("logcosh", "exp", "kurtosis")):
        noisy = [by_noise[line, noise] for noise in ("0.0", "0.2", "0.5", "1.0")]
        assert noisy == sorted(noisy, reverse=True) and noisy[0] > 0.995
        assert by_size[line, "100"] < by_size[line, "500"] < by_size[line, "2500"]
        assert all(y > by_noise["PCA", x] + 0.1 for (name, x), y in by_noise.items() if name == line)


@pytest.mark.system
def test_the_scores_of_kobak_and_berens_are_reproduced(tmp_path):
    results = run_example("kobak_berens", tmp_path)
    panels = [plotted(results, "figure_1", panel) for panel in "def"]
    for method, (published, tolerance) in PUBLISHED.items():
        np.testing.assert_allclose([panel["", method] for panel in panels], published, atol=tolerance)


@pytest.mark.system
def test_the_new_method_is_ranked_first_for_distances_and_tsne_for_neighbours(tmp_path):
    results = run_example("new_method", tmp_path)
    tables = {(table.score, table.selection): table for table in load_comparison(results.root).tables}
    for score, winner in (("rnx_auc", "t-SNE"), ("distance_correlation", "Weighted MDS")):
        for table in (tables[score, "defaults"], tables[score, "best_of_grid"]):
            assert (len(table.methods), table.test.datasets) == (5, 12) and table.test.p_value < 0.01
            assert table.methods[np.argmin(table.test.mean_ranks)] == winner
    quality = {name: y for (name, _), y in plotted(results, "quality_and_time", "a").items()}
    assert quality["PCA"] == pytest.approx(
        np.mean([r.scores["rnx_auc"] for r in results.select(method="pca")])
    )
    assert all(run.scores["iterations"] > 1 for run in results.select(name="Weighted MDS"))


@pytest.mark.system
def test_pacmap_and_opentsne_run_under_their_names_and_are_scored_like_ours(tmp_path):
    results = run_example("third_party", tmp_path)
    X = results.data("digits").X
    for name in ("PaCMAP", "openTSNE"):
        first, second = (results.run(name=name, seed=seed) for seed in (0, 1))
        assert not np.array_equal(first.embedding(), second.embedding())
        expected = trustworthiness(X, first.embedding(), n_neighbors=first.scores["score_neighbors"])
        assert first.scores["trustworthiness"] == pytest.approx(expected, abs=1e-3) and expected > 0.97
    ours, theirs = results.run(method="tsne", seed=0), results.run(name="openTSNE", seed=0)
    assert ours.scores["rnx_auc"] == pytest.approx(theirs.scores["rnx_auc"], abs=0.02)
