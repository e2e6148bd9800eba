"""The advice on data whose answer is known, from the real steps but without Snakemake."""

import csv
from itertools import count

import numpy as np
import pandas as pd
import pytest

from dimred.advice.record import ADVICE_FORMAT, load_advice, load_groups
from dimred.advice.terminal import closing_lines
from dimred.common.errors import UserError
from dimred.common.files import read_json, write_json
from dimred.common.records import from_json
from dimred.steps import advise
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec
from dimred.store.index import Index
from dimred.store.results import load
from tests.project import make_results

PCA = {"method": "pca"}


class Study:
    def __init__(self, folder):
        self.folder, self.numbers = folder, count()

    def data(self, X, **keys):
        """A data set from an array or a table."""
        path = self.folder / f"{next(self.numbers)}.{'npy' if isinstance(X, np.ndarray) else 'csv'}"
        np.save(path, X) if isinstance(X, np.ndarray) else X.to_csv(path, index=False)
        return {"path": str(path), "standardize": False} | keys

    def fit(self, dataset, *experiments, **config):
        config = {"seeds": [0], "controls": False, "datasets": {"d": dataset}} | config
        later = ("advise", "compare", "draw", "figures", "report")
        self.results = make_results(self.folder / "results", config | {"experiments": [*experiments]}, later)
        return self

    def stage(self, scores, **wanted):
        """Overwrite measured scores, to stage a ranking."""
        for run in self.results.select(**wanted):
            file = run.root / f"{run.scores_path}.json"
            write_json(file, read_json(file) | scores)
        self.results = load(self.results.root)

    def advise(self, index=None):
        (out := self.folder / f"out{next(self.numbers)}").mkdir()
        advise.run(Job(self.results.root, ShowSpec(index and from_json(Index, index)), out))
        self.out, self.advice = out, load_advice(out)
        return self.advice.recommendations

    def table(self, name):
        with (self.out / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def noise(n=200, d=10, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def table(X, **metadata):
    return pd.DataFrame(X).add_prefix("x").assign(**metadata)


def test_rank_by_of_a_data_set_finds_the_sigma_that_separates_the_rings(study):
    rings = {"generator": "rings", "standardize": False, "n": 300}
    datasets = {"d": rings | {"rank_by": "silhouette"}, "plain": rings}
    study.fit(None, PCA, {"method": "kernel_pca", "sigma": [0.02, 0.4, 5]}, datasets=datasets, controls=True)
    found, plain = study.advise()
    assert [check.control for check in found.checks] == ["shuffled"]
    rows = study.table(found.file)
    inner, outer = ([float(r["dim1"]) for r in rows if r["ring"] == ring] for ring in ("inner", "outer"))
    assert max(inner) < min(outer) or max(outer) < min(inner)
    assert found.headline == "d in 2 dimensions: use Kernel PCA (sigma 0.4)."
    assert (found.best_local.method, found.best_global.method) == ("pca", "pca")
    assert not found.warnings
    assert plain.no_choice and "nothing to choose. Set rank_by: silhouette" in plain.headline


def test_a_single_setting_is_not_recommended(study):
    (found,) = study.fit(study.data(noise()), PCA).advise()
    assert found.no_choice and "use" not in found.headline.split()
    assert "best_for" not in study.table("summary.csv")[0]


def test_the_winner_is_named_with_every_parameter_that_is_not_the_default(study):
    study.fit(study.data(noise(60)), PCA, {"method": "tsne", "perplexity": 7, "init": "random"})
    study.stage({"rnx_auc": 0.9}, method="tsne")
    assert study.advise()[0].headline == "d in 2 dimensions: use t-SNE (perplexity 7, init random), seed 0."


@pytest.mark.parametrize(("rank_by", "perplexity"), [(None, 15), ("rnx_auc", 3)])
def test_a_setting_that_is_worse_locally_and_globally_is_passed_over_by_default(study, rank_by, perplexity):
    study.fit(study.data(noise(60), rank_by=rank_by), {"method": "tsne", "perplexity": [3, 7, 15]})
    for each, scores in {3: (0.7, 0.90, 0.5), 7: (0.5, 0.99, 0.4), 15: (0.6, 0.95, 0.7)}.items():
        names = ("rnx_auc", "trustworthiness", "distance_correlation")
        study.stage(dict(zip(names, scores, strict=True)), perplexity=each)
    (found,) = study.advise()
    assert found.best.parameters["perplexity"] == perplexity and not found.best.ties
    assert found.best.passed_over == ("t-SNE (perplexity 3)",) * (rank_by is None)
    (first,) = (row for row in study.table("summary.csv") if row["rank"] == "1")
    assert first["perplexity"] == str(perplexity) and "recommended" in first["best_for"]


def test_a_display_name_replaces_the_methods(study):
    study.fit(study.data(noise(60)), PCA, {"method": "kernel_pca", "sigma": 3, "name": "Ours"})
    study.stage({"rnx_auc": 0.9, "trustworthiness": 0.99}, method="kernel_pca")
    assert study.advise()[0].headline == "d in 2 dimensions: use Ours."
    assert {row["setting"] for row in study.table("summary.csv")} == {"PCA", "Ours"}


@pytest.mark.parametrize(("planted", "verdict"), [(0, "no_better"), (3, "better")])
def test_pure_noise_is_no_better_than_its_shuffled_control_and_clusters_are(study, planted, verdict):
    X = noise() + planted * noise(4, seed=9).repeat(50, axis=0)
    dataset = study.data(X, standardize=True)
    (found,) = study.fit(dataset, PCA, {"method": "tsne", "perplexity": 15}, controls=True).advise()
    assert (found.verdict, len(found.grouping.groups)) == (verdict, 4 if planted else 1)
    assert ("no better than its shuffled control" in found.headline) == (not planted)
    assert [row["versus_shuffled"] for row in study.table("summary.csv") if not row["control"]] == [
        verdict
    ] * 2
    notes = " ".join(study.advice.datasets[0].notes)
    assert ("drops sharply only after component 3" if planted else "no component above chance") in notes


def test_four_clusters_on_a_grid_are_supported_although_their_features_are_independent(study):
    truth = np.arange(400) % 4
    X = noise(400, 5) + 10 * np.c_[truth % 2, truth // 2, np.zeros((400, 3))]
    dataset = study.data(table(X, kind=np.array([*"abcd"])[truth]), label="kind")
    (found,) = study.fit(dataset, PCA, {"method": "tsne"}, controls=True).advise()
    assert found.verdict != "no_better" and found.headline.startswith("d in 2 dimensions: use")
    assert found.grouping.summary == "4 groups are supported by the data."
    assert len(set(zip(load_groups(study.out, found)[0], truth, strict=True))) == 4
    described = {group.label: set(group.description.split(", ")) for group in found.grouping.groups}
    assert described["a"] == {"low x0", "low x1"} and described["b"] == {"high x0", "low x1"}
    assert "4 groups are supported" in next(closing_lines(study.advice))


@pytest.mark.parametrize("seed", range(3))
def test_the_clumps_in_a_map_of_one_gaussian_are_not_endorsed(study, seed):
    covariance = 0.8 ** np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
    X = np.random.default_rng(seed).multivariate_normal(np.zeros(10), covariance, 600)
    (found,) = study.fit(study.data(X), {"method": "tsne", "perplexity": 5}, controls=True).advise()
    assert (found.verdict, len(found.grouping.groups)) == ("inconclusive", 1)
    assert "that its clumps are clusters" in found.caution
    assert "not read" in " ".join(found.warnings)


def test_a_control_that_embeds_perfectly_proves_nothing(study):
    (found,) = study.fit(study.data(noise(d=2)), PCA, controls=True).advise()
    assert (found.verdict, found.checks[0].cause) == ("inconclusive", "saturated")


def test_a_share_of_the_variance_is_named_and_not_judged_by_a_control_of_another_dimension(study):
    X = noise(d=2) @ noise(2) + 0.01 * noise(seed=1)
    (found,) = study.fit(study.data(X), PCA | {"k": 0.95}, controls=True).advise()
    assert (found.k, found.best.title, found.verdict) == (2, "PCA (k 0.95)", None)
    assert "not tested against chance" in " ".join(found.warnings)


def test_controls_are_never_recommended_even_if_they_score_best(study):
    study.fit(study.data(noise()), PCA, controls=True)
    for control in ("shuffled", "random_projection"):
        study.stage({"rnx_auc": 1, "trustworthiness": 0.98, "distance_correlation": 1}, control=control)
    (found,) = study.advise()
    chosen = {choice.path for choice in (found.best, found.best_local, found.best_global, *found.front)}
    assert chosen == {study.results.run(method="pca").path}
    assert [check.verdict for check in found.checks] == ["no_better", "no_better"]


def test_the_typical_seed_is_named_and_a_lead_within_the_spread_is_a_tie(study):
    study.fit(study.data(noise(60)), {"method": "tsne", "perplexity": [5, 6, 7]}, seeds=[0, 1, 2])
    for perplexity, values in {5: (0.9, 0.5, 0.55), 6: (0.6, 0.61, 0.62), 7: (0.1, 0.11, 0.12)}.items():
        for seed, value in enumerate(values):
            study.stage({"rnx_auc": value}, perplexity=perplexity, seed=seed)
    (found,) = study.advise()
    assert (found.best.title, found.best.seed) == ("t-SNE (perplexity 5)", 2)
    assert found.best.ties == ("t-SNE (perplexity 6)",)
    assert "within the seeds' spread" in " ".join(found.reasons)
    first = study.table("summary.csv")[0]
    assert (first["runs"], first["rank"], float(first["rnx_auc_mean"])) == ("3", "1", pytest.approx(0.65))
    assert float(first["rnx_auc_sd"]) == pytest.approx(np.std([0.9, 0.5, 0.55], ddof=1))
    assert 0 < float(first["seed_neighbor_overlap"]) < 1 and 0 < float(first["seed_procrustes"]) < 1


@pytest.mark.parametrize(("dimensions", "warned"), [(2, False), (60, True)])
def test_seeds_that_disagree_are_warned_of(study, dimensions, warned):
    dataset = study.data(noise(400, dimensions), denoise=False)
    (found,) = study.fit(dataset, {"method": "umap", "init": "random"}, seeds=[0, 1]).advise()
    assert any("nearest neighbours in the map" in warning for warning in found.warnings) == warned
    lines = "\n".join(closing_lines(study.advice))
    assert all(warning in lines for warning in found.warnings) and len(found.warnings) >= 2 * warned


def test_the_summary_leads_with_the_ranking_and_has_no_empty_column(study):
    datasets = {"d": {"builtin": "iris"}, "party": {"generator": "mixed_signals", "n": 200}}
    study.fit(None, PCA, {"method": "kernel_pca"}, datasets=datasets, controls=True).advise()
    summary = pd.read_csv(study.out / "summary.csv")
    first = ["dataset", "method", "k", "setting", "control", "rank", "ranked_by", "score_mean"]
    assert list(summary)[: len(first)] == first
    assert summary.notna().any().all() and summary.columns.get_loc("kernel") > summary.columns.get_loc("path")


def test_seeds_of_the_data_are_replicates(study):
    study.fit({"generator": "mixed_signals", "n": 100, "seed": [0, 1, 2]}, PCA).advise()
    (row,) = study.table("summary.csv")
    values = [run.scores["source_recovery"] for run in study.results.runs]
    assert row["runs"] == "3" and "data_seed" not in row
    assert [float(row["score_mean"]), float(row["score_sd"])] == pytest.approx(
        [np.mean(values), np.std(values, ddof=1)]
    )


def test_the_front_holds_the_unbeaten_settings_and_stress_ranks_upwards(study):
    grid = {"method": "kernel_pca", "sigma": [1, 2, 3, 4, 5]}
    study.fit(study.data(noise(40)), grid, scores={"rank_by": "stress"})
    for sigma, (a, b) in enumerate([(0.9, 0.3), (0.8, 0.5), (0.7, 0.4), (0.6, 0.9), (0.9, 0.2)], start=1):
        study.stage({"trustworthiness": a, "distance_correlation": b, "stress": b}, sigma=sigma)
    (found,), paths = study.advise(), [run.path for run in study.results.runs]
    assert [point.path for point in found.front] == [paths[0], paths[1], paths[3]]
    assert (found.best.path, found.best_local.path, found.best_global.path) == (paths[4], paths[0], paths[3])


def test_dimensions_distances_and_awkward_names_get_files_of_their_own(study):
    datasets = {name: study.data(noise(40)) for name in ("../A b", "a_b")}
    further = [
        each | {"datasets": ["a_b"]}
        for each in ({"method": "tsne", "metric": "cosine", "perplexity": 5}, PCA)
    ]
    study.fit(None, PCA | {"k": 1}, *further, datasets=datasets, scores={"rank_by": "silhouette"})
    files = [found.file.removeprefix("recommended/") for found in study.advise()]
    assert files == ["A_b_k1.csv", "a_b_2_k1.csv", "a_b_2_k2.csv", "a_b_2_k2_cosine.csv"]
    assert sorted(path.name for path in (study.out / "recommended").iterdir()) == sorted(files)
    assert "ranked apart" in " ".join(study.advice.datasets[1].notes)
    assert "needs a label" in study.advice.recommendations[0].warnings[0]


def test_a_distance_matrix_gets_groups_without_features(study):
    X = noise(90, 3) + 12 * np.eye(3).repeat(30, axis=0)
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    dataset = study.data(distances, distance="precomputed")
    (found,) = study.fit(dataset, {"method": "pcoa"}, controls=True).advise()
    assert [(group.size, group.markers) for group in found.grouping.groups] == [(30, ())] * 3
    assert found.best.title == "PCoA"
    assert not found.warnings


def test_failed_runs_leave_tables_with_headers(study):
    assert "With 4 samples" in study.fit(study.data(noise(4, 2)), PCA).advise()[0].warnings[0]
    index = read_json(study.results.root / "index.json")
    index["runs"][0]["failure"] = "crashed"
    assert study.advise(index) == []
    assert "nothing to recommend" in study.advice.datasets[0].notes[0]
    for name in ("summary.csv", "associations.csv", "ica_stability.csv"):
        assert (study.out / name).read_text().startswith("dataset,method,k,") and not study.table(name)


@pytest.mark.parametrize("label", ["kind", "batch"])
def test_a_batch_effect_is_exposed_also_if_the_batch_is_the_label(study, label):
    rows = np.arange(80)
    frame = table(noise(80, 5) + 4 * (rows % 2)[:, None], batch=[*"ab"] * 40, kind=np.repeat([*"uv"], 40))
    (found,) = study.fit(study.data(frame, label=label), PCA).advise()
    strong = [
        (r["column"], r["component"]) for r in study.table("associations.csv") if float(r["explained"]) > 0.2
    ]
    assert strong == [("batch", "1")]
    (warning,) = found.warnings
    assert "batch explains 9" in warning and ("another label" in warning) == (label == "batch")
    written = pd.read_csv(study.out / found.file, float_precision="round_trip")
    per_point = ["local_trustworthiness", "local_continuity", "supported_group", "map_island"]
    assert list(written)[1:] == ["dim1", "dim2", *per_point, "batch", "kind"]
    assert written["dim2"].tolist() == study.results.run().embedding()[:, 1].tolist()


def test_a_finer_version_of_the_label_is_no_batch_effect_but_an_unrelated_column_may_be(study):
    fine = np.arange(120) % 4
    X = noise(120, 5) + 6 * np.eye(5)[fine]
    frame = table(
        X, detail=np.array([*"abcd"])[fine], coarse=np.array([*"uuvv"])[fine], other=np.repeat([*"xy"], 60)
    )
    assert not study.fit(study.data(frame, label="coarse"), PCA).advise()[0].warnings
    (warning,) = study.fit(study.data(frame, label="other"), PCA).advise()[0].warnings
    assert "detail explains" in warning


def test_a_body_site_and_an_excluded_measurement_are_no_batch_effects(study):
    side = np.arange(80) % 2
    X = noise(80, 3) * [1, 3, 1] + np.outer(side, [12, 0, 0])
    frame = table(X, BodySite=np.array(["gut", "tongue"])[side], width=X[:, 1])
    (found,) = study.fit(study.data(frame, label="BodySite", exclude="width"), PCA).advise()
    assert "BodySite explains" in found.associations and "width explains" in found.associations
    assert not found.warnings


def test_a_column_that_only_goes_with_the_label_is_no_batch_effect(study):
    species = np.arange(200) % 2
    island = np.where(np.arange(200) < 40, 1 - species, species)
    X = noise(d=3) + 9 * species[:, None]
    frame = table(X, kind=np.array([*"ab"])[species], island=np.array([*"uv"])[island])
    (found,) = study.fit(study.data(frame, label="kind"), PCA).advise()
    assert (
        max(float(r["explained"]) for r in study.table("associations.csv") if r["column"] == "island") > 0.3
    )
    assert not found.warnings


def test_true_sources_decide_for_ica_and_gaussian_ones_are_flagged(study):
    datasets = {"party": {"generator": "mixed_signals", "n": 600}, "gaussian": study.data(noise(600, 3))}
    experiments = PCA | {"k": 3, "datasets": ["party"]}, {"method": "ica"}
    gaussian, party = study.fit(None, *experiments, datasets=datasets, seeds=[0, 1]).advise()
    assert (party.best.method, party.best.score) == ("ica", "source_recovery")
    assert [row["stable"] for row in study.table("ica_stability.csv")] == ["False"] * 3 + ["True"] * 3
    assert "Unstable components: 1, 2, 3" in " ".join(gaussian.warnings)


def test_scores_do_not_depend_on_the_other_runs_of_the_grid(tmp_path):
    found = []
    for name, ks in {"alone": [2], "among": [1, 2, 3]}.items():
        (tmp_path / name).mkdir()
        study = Study(tmp_path / name)
        run = study.fit(study.data(noise(300)), PCA | {"k": ks}, scores={"sample": 100}).results.run(k=2)
        found.append([(run.root / f"{run.scores_path}.{end}").read_bytes() for end in ("json", "npz")])
    assert found[0] == found[1]


def test_advice_of_a_newer_format_is_refused(tmp_path):
    write_json(tmp_path / "advice.json", {"format": ADVICE_FORMAT + 1})
    with pytest.raises(UserError, match="newer dimred"):
        load_advice(tmp_path)


def test_a_small_experiment_is_told_what_its_components_follow_and_gets_no_groups(study):
    dose, line = np.arange(8) % 2, np.arange(8) // 4
    X = 0.01 * noise(8, 5) + np.c_[5 * dose, 2 * line, np.zeros((8, 3))]
    metadata = {"dose": np.array([*"ab"])[dose], "line": np.array([*"cd"])[line]}
    (found,) = study.fit(study.data(table(X, **metadata), label="dose"), PCA).advise()
    assert "dose explains 100% of PC1, line explains 100% of PC2" in found.associations
    (line,) = (line for line in closing_lines(study.advice) if found.associations in line)
    assert (study.results.root / line.split()[-1].rstrip(".")).is_file()
    assert "clumps" not in found.caution
    assert found.grouping is None and "8 samples are too few to test for groups." in found.reasons
    assert {row["supported_group"] + row["map_island"] for row in study.table(found.file)} == {""}


def test_a_slight_but_steady_difference_is_no_top_marker_among_few_samples(study):
    side = np.arange(40) % 2
    X = np.c_[noise(40, 1)[:, 0] + 20 * side, 0.01 * side, noise(40, 2, seed=1)]
    (found,) = study.fit(study.data(table(X)), PCA).advise()
    assert {tuple(marker.feature for marker in group.markers) for group in found.grouping.groups} == {("x0",)}


def test_no_groups_among_few_samples_comes_with_the_weakness_of_the_test(study):
    (found,) = study.fit(study.data(noise(100)), PCA).advise()
    assert "With 100 samples the test is weak" in found.grouping.summary
