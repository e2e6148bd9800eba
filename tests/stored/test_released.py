"""What released versions stored must keep opening. Each archive here is a results folder of one of them.

An archive also has `new.csv`, and in `placed/` what `dimred transform` made of it for each method.
"""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dimred
from dimred.advice.record import load_advice
from dimred.cli.transform import transform
from dimred.store.runs import open_run
from tests.project import Project


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def folder(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def test_runs_scores_and_advice_open(folder):
    results = dimred.load(folder / "results")
    table = results.table().set_index("path")
    assert len(results.select()) == (table["status"] == "ok").sum() > 0
    for run in results.select():
        written = pd.read_csv(results.root / run.path / "embedding.csv")
        np.testing.assert_allclose(run.embedding(), written.filter(like="dim"), rtol=1e-6)
        assert list(results.data(run).ids) == list(written["id"])
        assert run.scores["trustworthiness"] == pytest.approx(table.loc[run.path, "trustworthiness"])
        assert len(run.score_arrays()["local_trustworthiness"]) == len(written)
    assert all(each.best.path in table.index for each in load_advice(results.root).recommendations)


def test_models_place_new_rows_as_they_did(folder):
    for run in dimred.load(folder / "results").select():
        transform(open_run(run.root / run.path), folder / "new.csv", placed := folder / "placed.csv")
        expected = pd.read_csv(folder / "placed" / f"{Path(run.path).name}.csv")
        pd.testing.assert_frame_equal(pd.read_csv(placed), expected, atol=1e-2)
        placed.unlink()


def test_a_folder_verifies_survives_clean_and_can_be_run_again(folder):
    project, before = Project(folder), dimred.load(folder / "results")
    said = project.start("dimred", "verify").communicate()[0]
    verdicts = re.findall(r"^(identical|equal in scores|different) +runs/data/(\w+)", said, re.MULTILINE)
    assert len(verdicts) == len(before.runs), said
    assert {method for verdict, method in verdicts if verdict == "different"} <= {
        "tsne",
        "umap",
    }  # they evolve
    project.dimred("clean", "--remove")
    pca = before.run(method="pca").embedding()
    assert all(run.model().transform(before.data(run).X[:2]).shape == (2, 2) for run in before.select())
    project.table()
    project.dimred("clean", "--remove")
    after = dimred.load(folder / "results")
    np.testing.assert_allclose(after.run(method="pca").embedding(), pca, atol=1e-6)
    assert len(list(after.root.glob("runs/*/*"))) == len(after.runs)
