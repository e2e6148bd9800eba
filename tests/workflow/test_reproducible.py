"""The same bytes on any number of cores, and the commands that check and tidy a results folder."""

import shutil

import numpy as np
import pytest

import dimred
from dimred.cli.verdicts import Comparison
from dimred.common.files import write_rows
from dimred.store.outputs import write_embedding
from tests.project import SMALL, Project


@pytest.mark.system
def test_the_same_bytes_for_any_cores_and_folder_on_the_approximate_paths(tmp_path):
    config = {
        "datasets": {"blobs": {"path": "blobs.npy"}},
        "experiments": [
            {"method": ["pca", "kernel_pca", "ica", "tsne", "umap"], "k": 2},
            {"method": "tsne", "k": 3},
        ],
    }
    rng = np.random.default_rng(0)
    X = rng.laplace(size=(30_000, 12)) + 4 * rng.normal(size=(30, 12)).repeat(1000, axis=0)
    found = []
    for cores in (1, 2, 8):
        project = Project(tmp_path / f"{cores} cores").configure(config)
        np.save(project.folder / "blobs.npy", X)
        steps = ("prepare", "space", "neighbors", "reduce", "reference", "evaluate", "components", "groups")
        steps += ("advise", "report")
        project.snakemake("--set-threads", *(f"{step}={cores}" for step in steps), cores=cores)
        found.append(
            project.contents(
                "metrics.csv", "summary.csv", "report.html", "runs/*/*/[!.]*", "figures/**/*.png"
            )
        )
    assert project.rows(method="kernel_pca")[0]["solver"] == "nystroem"
    assert found[0] == found[1] == found[2]


def test_the_same_bytes_on_one_core_in_another_folder(project, small):
    project.save("a.npy", seed=1), project.save("b.npy", seed=2)
    project.configure(SMALL).table(cores=1)
    assert project.contents() == small.contents()


def test_verify_tells_identical_from_equal_from_different(finished):
    def replace(row, change):
        folder = finished.results / row["path"]
        np.save(folder / "embedding.npy", Y := change(np.load(folder / "embedding.npy")))
        write_embedding(folder / "embedding.csv", dimred.load(finished.results).data(row["dataset"]), Y)

    untouched, mirrored, forged = finished.rows()
    replace(mirrored, np.negative)
    replace(forged, np.flipud)
    before = finished.contents("**/*")
    lines = finished.dimred("verify", ok=False).text.splitlines()
    for verdict, row in {"identical": untouched, "equal in scores": mirrored, "different": forged}.items():
        assert any(line.startswith(verdict) and row["path"] in line for line in lines)
    assert finished.contents("**/*") == before
    assert not list(finished.folder.glob("dimred-verify*"))


@pytest.mark.parametrize("change", [{"method": "tsne"}, {"k": "3"}, {"stress": ""}, {"stress": "0.9"}])
def test_an_altered_table_is_different(finished, small, change):
    write_rows(finished.results / "metrics.csv", [row | change for row in finished.rows()])
    altered = dimred.load(finished.results)
    comparison = Comparison(altered, dimred.load(small.results), tolerance=0.02)
    assert {comparison.judge(run)[0] for run in altered.runs} == {"different"}


def test_verify_refuses_other_inputs(finished):
    finished.save("a.npy", seed=9)
    assert "a.npy is not the file" in finished.dimred("verify", ok=False).text


def test_clean_removes_the_unused_runs_on_request_and_nothing_else(finished):
    (unused,) = (finished.results / row["path"] for row in finished.rows(method="ica"))
    shutil.copytree(unused, mine := unused.with_name("my-copy"))
    finished.configure(SMALL | {"experiments": [{"method": "pca"}]}).table()
    (notes := unused / "notes.txt").write_text("mine")
    before = finished.contents("**/*")
    assert unused.name in finished.dimred("clean").text
    assert finished.contents("**/*") == before
    finished.dimred("clean", "--remove")
    assert list(unused.iterdir()) == [notes] and (mine / "run.json").exists()
    assert not list(finished.results.glob("fits/ica*"))
    assert "Nothing to be done" in finished.table().text
