"""What a whole run leaves behind, against independent truth."""

import csv
import functools
import hashlib
import http.server
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap, trustworthiness
from sklearn.preprocessing import scale

import dimred
from tests.project import SMALL


def test_a_run_ends_with_what_was_skipped_and_where_the_results_are(showcase_project):
    ending = showcase_project.said.partition("Runs: ")[2]
    assert "skipped" in ending and "k = 9" in ending
    assert "results/report.html" in ending


def test_a_skipped_run_has_its_reason_no_scores_and_only_a_record(showcase_project):
    (row,) = showcase_project.rows(status="skipped", control="")
    assert (row["k"], row["seed"], row["trustworthiness"], row["stress"]) == ("9", "", "", "")
    assert [file.name for file in (showcase_project.results / row["path"]).glob("[!.]*")] == ["run.json"]


def test_hostile_names_stay_text_and_inside_the_results(showcase_project):
    assert {path.name for path in showcase_project.folder.iterdir()} == {
        ".snakemake",
        "config.yaml",
        "my {data} $(id).csv",
        "results",
    }
    row = showcase_project.rows(method="tsne", control="")[0]
    assert row["dataset"] == "odd $(touch hacked) {x} '../name'"
    with (showcase_project.results / row["path"] / "embedding.csv").open() as file:
        assert {line["kind"] for line in csv.DictReader(file)} == {"</script><b>x", "$5_a 100%", "'=1+1"}


def test_ica_recovers_the_sources_where_pca_cannot(showcase):
    results = dimred.load(showcase)
    assert results.run(dataset="party", method="ica", seed=0).scores["source_recovery"] > 0.99
    assert results.run(dataset="party", method="pca").scores["source_recovery"] < 0.9


@pytest.mark.parametrize("method", ["pca", "kernel_pca", "ica", "tsne", "umap"])
def test_a_stored_model_puts_the_training_rows_where_they_were(showcase, method):
    results = dimred.load(showcase)
    run = results.select(method=method)[-1]
    np.testing.assert_allclose(run.model().transform(results.data(run).X), run.embedding(), atol=1e-5)
    assert run.path in set(results.table()["path"])


def test_values_match_scikit_learn_for_our_method_an_outside_one_and_files(project):
    X = scale(load_wine().data)
    theirs = PCA(3).fit_transform(X)
    np.save(project.folder / "theirs.npy", theirs)
    lines = [f"{row + 1},{x!r},{y!r}" for row, (x, y) in enumerate(theirs[:, :2].tolist())]
    (project.folder / "reversed.csv").write_text("\n".join(["id,x,y", *lines[::-1]]))
    experiments = [
        {"method": "pca", "k": [3, 0.95]},
        {"method": "sklearn.manifold.Isomap", "n_neighbors": 12, "eigen_solver": "dense"},
        {"method": "file", "file": ["theirs.npy", "reversed.csv"]},
    ]
    project.configure({"datasets": {"wine": {"builtin": "wine"}}, "experiments": experiments}).table()

    assert [row["k"] for row in project.rows(method="pca")] == [str(PCA(0.95).fit(X).n_components_), "3"]
    (ours,) = project.rows(method="pca", k="3")
    assert float(ours["explained_variance"]) == pytest.approx(0.6652996889)
    assert ours["source_recovery"] == ""
    np.testing.assert_allclose(abs(project.embedding(method="pca", k="3")), abs(theirs), atol=1e-9)
    np.testing.assert_allclose(project.embedding(file="reversed.csv"), theirs[:, :2])
    isomap = Isomap(n_neighbors=12, eigen_solver="dense").fit_transform(X)
    np.testing.assert_allclose(abs(project.embedding(n_neighbors="12")), abs(isomap), atol=1e-6)
    for row in project.rows():
        expected = trustworthiness(X, project.embedding(path=row["path"]), n_neighbors=10)
        assert float(row["trustworthiness"]) == pytest.approx(expected)


def test_a_url_is_fetched_once(project, small):
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=small.folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        digest = hashlib.sha256((small.folder / "a.npy").read_bytes()).hexdigest()
        source = {"url": f"http://127.0.0.1:{server.server_port}/a.npy", "sha256": digest}
        for datasets in ({"a": source}, {"a": source, "raw": source | {"standardize": False}}):
            project.configure({"datasets": datasets, "experiments": [{"method": "pca"}]}).table()
        server.shutdown()
    assert requests == ["/a.npy"]
    np.testing.assert_array_equal(project.embedding(dataset="a"), small.embedding(dataset="a", method="pca"))


def test_snakemakes_own_report_has_our_captions(showcase_project, tmp_path):
    showcase_project.copy(tmp_path / "copy").snakemake("--report", tmp_path / "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as report:
        assert any(name.endswith(".png") for name in report.namelist())
        assert b"A row per run" in report.read("report/report.html")


def test_lint_advises_only_about_conda_environments(small):
    text = small.snakemake("--lint", ok=False).text
    assert {line.strip() for line in text.splitlines() if line.startswith("    * ")} == {
        "* Specify a conda environment or container for each rule.:"
    }


def test_another_workflow_can_use_ours_as_a_module_twice(project, small):
    project.save("a.npy", seed=1), project.save("b.npy", seed=2)
    other = {"datasets": {"b": {"path": "b.npy"}}, "experiments": [{"method": "pca", "k": 1}]}
    (project.folder / "Snakefile").write_text(f"""
import dimred

module first:
    snakefile: dimred.WORKFLOW
    config: {SMALL | {"results": "out/first"}}

module second:
    snakefile: dimred.WORKFLOW
    config: {other}
    pathvars: results="out/second"

use rule * from first as first_*
use rule * from second as second_*

rule both:
    default_target: True
    input: "out/first/metrics.csv", "out/second/metrics.csv"
""")
    project.call("snakemake", "--cores", 2)
    assert project.rows("out/first") == small.rows()
    assert [row["k"] for row in project.rows("out/second")] == ["1"]
    assert not project.results.exists()


def test_the_command_line_places_rows_in_the_recommended_run(showcase_project, tmp_path):
    name = "odd $(touch hacked) {x} '../name'"
    choice = f"dataset={name},recommended=true,k=2"
    showcase_project.dimred("transform", choice, "my {data} $(id).csv", "-o", tmp_path / "placed.csv")
    (recommended,) = showcase_project.results.glob("recommended/odd*_k2.csv")
    placed, fitted = (
        pd.read_csv(file, index_col="id")[["dim1", "dim2"]] for file in (tmp_path / "placed.csv", recommended)
    )
    pd.testing.assert_frame_equal(placed, fitted, atol=1e-5)
