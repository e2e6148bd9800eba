"""The scoring and advising steps together, on data whose answer is known, without Snakemake."""

import csv
from itertools import count

import numpy as np
import pytest

from dimred.advice.record import load_advice
from dimred.common.errors import UserError
from dimred.common.files import read_json, write_json
from dimred.steps import advise, components, evaluate, reduce, reference, shuffle, standardize
from dimred.steps.job import Job
from dimred.store.results import Results


class Study:
    def __init__(self, root):
        self.root, self.numbers = root, count()
        self.index = {"config": {"scores": {}}, "datasets": {}, "runs": []}

    def step(self, step, spec=None, **inputs):
        path = f"job{next(self.numbers)}"
        (self.root / path).mkdir()
        step.run(Job(self.root, {k: self.root / v for k, v in inputs.items()}, spec or {}, self.root / path))
        return path

    def data(self, X=None, name="d", **spec):
        if X is not None:
            np.save(self.root / "X.npy", X)
            spec["path"] = str(self.root / "X.npy")
        self.name, self.prepared = name, self.step(standardize, {"name": name, "dataset": spec})
        self.index["datasets"][name] = {
            "data": self.prepared,
            "components": self.step(components, data=self.prepared),
        }
        return self

    def fit(self, method, seed=None, control=None, metric="euclidean", scores=None, **parameters):
        """`scores` overwrite measured ones, to stage a ranking."""
        data = self.step(shuffle, data=self.prepared) if control == "shuffled" else self.prepared
        spec = {
            "dataset": self.name,
            "method": method,
            "parameters": parameters,
            "seed": seed,
            "control": control,
        }
        path = self.step(reduce, spec, data=data)
        scored = f"{self.step(evaluate, {'scores': {}, 'metric': metric, 'runs': [path]}, data=data)}/{path}"
        if scores:
            file = self.root / f"{scored}.json"
            write_json(file, read_json(file) | scores)
        self.index["runs"].append(spec | {"path": path, "data_path": data, "scores_path": scored})
        return path

    def advise(self, **scores):
        self.index["config"]["scores"] = scores
        self.out = self.root / self.step(advise, {"index": self.index})
        self.advice = load_advice(self.out)
        return self.advice.recommendations

    def table(self, name):
        with (self.out / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


def noise(n=200, d=10, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


@pytest.mark.parametrize("score", ["silhouette", "knn_accuracy"])
def test_the_rings_recommended_sigma_separates_them(study, score):
    study.data(generator="rings", standardize=False, n=300).fit("pca")
    for sigma in (0.02, 0.1, 0.4, 1, 5):
        study.fit("kernel_pca", sigma=sigma)
    (found,) = study.advise(rank_by=score)
    rows = study.table("recommended/d_k2.csv")
    inner, outer = (
        [float(row["dim1"]) for row in rows if row["ring"] == ring] for ring in ("inner", "outer")
    )
    assert max(inner) < min(outer) or max(outer) < min(inner)
    assert found.headline == "d in 2 dimensions: use Kernel PCA (sigma 0.4)."
    assert (found.best_local.method, found.best_global.method) == ("pca", "pca")
    assert "rank_by: silhouette" in " ".join(study.advise()[0].warnings)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("planted", "verdict"), [(0, "no_better"), (3, "better")])
def test_pure_noise_is_no_better_than_its_shuffled_control_and_clusters_are(study, planted, verdict, seed):
    study.data(noise(seed=seed) + planted * noise(4, seed=9).repeat(50, axis=0))
    for control in (None, "shuffled"):
        study.fit("pca", control=control)
        study.fit("tsne", 0, control, perplexity=15)
    (found,) = study.advise()
    assert found.verdict == verdict
    assert ("no better than its shuffled control" in found.headline) == (not planted)
    assert [row["versus_shuffled"] for row in study.table("summary.csv")] == [verdict, verdict, "", ""]
    notes = " ".join(study.advice.datasets[0].notes)
    assert ("drops sharply only after component 3" if planted else "no component above chance") in notes


def test_a_control_that_embeds_perfectly_proves_nothing(study):
    study.data(generator="rings", n=100).fit("pca")
    study.fit("pca", control="shuffled")
    assert study.advise()[0].verdict == "inconclusive"


def test_a_share_of_the_variance_is_named_and_not_judged_by_a_control_of_another_dimension(study):
    study.data(noise(d=2) @ noise(2) + 0.01 * noise(seed=1)).fit("pca", k=0.95)
    study.fit("pca", k=0.95, control="shuffled")
    (found,) = study.advise()
    assert (found.headline, found.verdict) == ("d in 2 dimensions: use PCA (k 0.95).", None)
    assert "not tested against chance" in found.warnings[0]


def test_controls_are_never_recommended_even_if_they_score_best(study):
    real = study.data(noise()).fit("pca")
    perfect = {"rnx_auc": 1, "trustworthiness": 0.98, "distance_correlation": 1}
    study.fit("random_projection", 0, "random_projection", scores=perfect)
    study.fit("pca", control="shuffled", scores=perfect)
    (found,) = study.advise()
    assert {choice.path for choice in (found.best, found.best_local, found.best_global, *found.front)} == {
        real
    }
    assert [check.verdict for check in found.checks] == ["no_better", "no_better"]


def test_the_typical_seed_is_named_and_a_lead_within_the_spread_is_a_tie(study):
    study.data(noise(60))
    for perplexity, values in {5: (0.9, 0.5, 0.55), 6: (0.6, 0.61, 0.62), 7: (0.1, 0.11, 0.12)}.items():
        for seed, value in enumerate(values):
            study.fit("tsne", seed, perplexity=perplexity, scores={"rnx_auc": value})
    (found,) = study.advise()
    assert (found.best.title, found.best.seed) == ("t-SNE (perplexity 5)", 2)
    assert found.best.ties == ("t-SNE (perplexity 6)",)
    assert "within the seeds' spread" in " ".join(found.reasons)
    first = study.table("summary.csv")[0]
    assert (first["runs"], first["rank"], float(first["rnx_auc_mean"])) == ("3", "1", pytest.approx(0.65))
    assert float(first["rnx_auc_sd"]) == pytest.approx(np.std([0.9, 0.5, 0.55], ddof=1))
    assert 0 < float(first["seed_neighbor_overlap"]) < 1 and 0 < float(first["seed_procrustes"]) < 1


def test_the_front_holds_the_unbeaten_settings_and_stress_ranks_upwards(study):
    study.data(noise(40))
    staged = [(0.9, 0.3), (0.8, 0.5), (0.7, 0.4), (0.6, 0.9), (0.9, 0.2)]
    paths = [
        study.fit(
            "kernel_pca", sigma=i + 1, scores={"trustworthiness": a, "distance_correlation": b, "stress": b}
        )
        for i, (a, b) in enumerate(staged)
    ]
    (found,) = study.advise(rank_by="stress")
    assert [point.path for point in found.front] == [paths[0], paths[1], paths[3]]
    assert (found.best.path, found.best_local.path, found.best_global.path) == (paths[4], paths[0], paths[3])


def test_dimensions_distances_and_awkward_names_get_files_of_their_own(study):
    for name in ("../A b", "a_b"):
        study.data(noise(40), name).fit("pca", k=1)
    study.fit("tsne", 0, metric="cosine", perplexity=5)
    study.fit("pca", k=2)
    files = [found.file.removeprefix("recommended/") for found in study.advise(rank_by="silhouette")]
    assert files == ["A_b_k1.csv", "a_b_2_k1.csv", "a_b_2_k2.csv", "a_b_2_k2_cosine.csv"]
    assert sorted(path.name for path in (study.out / "recommended").iterdir()) == sorted(files)
    assert "ranked apart" in " ".join(study.advice.datasets[1].notes)
    assert "needs a label" in study.advice.recommendations[0].warnings[0]


def test_skipped_and_failed_runs_leave_tables_with_headers(study):
    study.data(noise(4, 2)).fit("pca", k=3)
    study.index["runs"].append(study.index["runs"][0] | {"dataset": "lost", "failure": "crashed"})
    assert study.advise() == []
    assert all("nothing to recommend" in dataset.notes[0] for dataset in study.advice.datasets)
    for name in ("summary.csv", "associations.csv", "ica_stability.csv"):
        assert (study.out / name).read_text().startswith("dataset,method,k,") and not study.table(name)
    study.fit("pca", k=1)
    assert "With 4 samples" in study.advise()[0].warnings[0]


def test_a_batch_effect_is_exposed(study):
    X = noise(80, 5) + 4 * (np.arange(80) % 2)[:, None]
    lines = [f"s{i},b{i % 2},c{i // 40}," + ",".join(map(str, row)) for i, row in enumerate(X)]
    (study.root / "t.csv").write_text("\n".join(["id,batch,kind,a,b,c,d,e", *lines]))
    path = study.data(path=str(study.root / "t.csv"), label="kind").fit("pca")
    (found,) = study.advise()
    strong = [
        (row["column"], row["component"])
        for row in study.table("associations.csv")
        if float(row["explained"]) > 0.2
    ]
    assert strong == [("batch", "1")]
    assert "batch explains 9" in found.warnings[0]
    rows, run = study.table(found.file), Results(study.root, study.index).run(path=path)
    assert list(rows[0]) == [
        "id",
        "dim1",
        "dim2",
        "local_trustworthiness",
        "local_continuity",
        "batch",
        "kind",
    ]
    assert [float(row["dim2"]) for row in rows] == run.embedding()[:, 1].tolist()


def test_true_sources_decide_for_ica_and_gaussian_ones_are_flagged(study):
    study.data(name="party", generator="mixed_signals", n=600).fit("pca", k=3)
    for seed in range(2):
        study.fit("ica", seed)
    study.data(noise(600, 3), "gaussian").fit("ica", 0)
    party, gaussian = study.advise()
    assert (party.best.method, party.best.score) == ("ica", "source_recovery")
    assert [row["stable"] for row in study.table("ica_stability.csv")] == ["True"] * 3 + ["False"] * 3
    assert "Unstable components: 1, 2, 3" in " ".join(gaussian.warnings)


def test_scores_depend_on_neither_the_batch_nor_where_the_reference_is_built(study):
    runs = [study.data(noise(300)).fit("pca", k=k) for k in (1, 99, 2)]
    spec, data = {"scores": {"sample": 100}, "metric": "euclidean"}, study.prepared
    shared = study.step(reference, spec, data=data)
    batch = study.root / study.step(evaluate, spec | {"runs": runs}, data=data)
    alone = study.root / study.step(evaluate, spec | {"runs": runs[2:]}, data=data, reference=shared)
    assert {path.stem for path in batch.iterdir()} == {runs[0], runs[2]}
    assert [path.read_bytes() == (batch / path.name).read_bytes() for path in alone.iterdir()] == [True, True]


def test_advice_of_a_newer_format_is_refused(tmp_path):
    write_json(tmp_path / "advice.json", {"format": 2})
    with pytest.raises(UserError, match="newer dimred"):
        load_advice(tmp_path)
