import csv
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

import dimred
from dimred.advice.record import Advice
from dimred.cli.main import main
from dimred.store.outputs import write_loadings
from tests.project import make_results

X = np.random.default_rng(0).normal(size=(90, 5)) + 12 * np.eye(5)[np.arange(90) % 3]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    obs = pd.DataFrame({"type": pd.Categorical(["T", "B", "=1+1"] * 30)}, [f"c{row}" for row in range(90)])
    cells = anndata.AnnData(X, obs, obsm={"X_dimred_pca": X[:, :2]}, uns={"mine": "kept"})
    cells.write_h5ad(folder / "cells.h5ad")
    cells[:50].write_h5ad(folder / "fewer.h5ad")
    dataset = {"path": str(folder / "cells.h5ad"), "label": "type", "subsample": 75, "standardize": False}
    make_results(
        folder / "results", {"datasets": {"cells": dataset}, "experiments": [{"method": "pca", "k": [2, 3]}]}
    )
    return folder


@pytest.fixture
def export(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: main(["export", *arguments, "--results", str(folder / "results")])


def test_maps_go_into_a_copy_of_the_h5ad_file_cell_by_cell(folder, export):
    before = (folder / "cells.h5ad").read_bytes()
    assert export("method=pca,k=2") == 0
    cells, results = anndata.read_h5ad("cells_dimred.h5ad"), dimred.load(folder / "results")
    run, drawn = results.run(k=2), cells[results.data("cells").ids]
    assert_array_equal(drawn.obsm["X_dimred_pca_2"], run.embedding())
    assert_allclose(abs(drawn.obsm["X_dimred_pca_2"]), abs(PCA(2).fit_transform(drawn.X)), atol=1e-8)
    assert_array_equal(
        drawn.obs["dimred_pca_2_local_trustworthiness"], run.score_arrays()["local_trustworthiness"]
    )
    assert np.isnan(cells.obsm["X_dimred_pca_2"]).all(axis=1).sum() == 15
    assert_array_equal(cells.obsm["X_dimred_pca"], X[:, :2])
    assert (cells.uns["mine"], (folder / "cells.h5ad").read_bytes()) == ("kept", before)


def test_any_map_has_its_groups_and_settings(folder, export, monkeypatch):
    monkeypatch.setattr("dimred.cli.export.load_advice", lambda root: Advice(()))  # none is recommended
    assert export("method=pca,k=2") == 0
    cells = anndata.read_h5ad("cells_dimred.h5ad")
    pairs = cells.obs[["type", "dimred_pca_2_supported_group"]].dropna().drop_duplicates()
    assert len(pairs) == pairs["dimred_pca_2_supported_group"].nunique() == 3
    about = cells.uns["dimred_pca_2"]
    assert (about["method"], about["k"]) == ("pca", 2)
    assert list(about["preparation"]) == ["75 of 90 samples were drawn at random (seed 0)."]


def test_a_table_holds_the_recommended_maps_and_the_metadata(folder, export):
    assert export("-o", "maps.parquet") == export("-o", "maps.csv") == 0
    table, text = pd.read_parquet("maps.parquet"), pd.read_csv("maps.csv")
    run = dimred.load(folder / "results").run(k=3)
    assert_array_equal(table[["pca_k3_dim1", "pca_k3_dim2", "pca_k3_dim3"]], run.embedding())
    assert list(text) == list(table)
    assert_allclose(text["pca_k2_dim1"], table["pca_k2_dim1"])
    assert (set(table["type"]), set(text["type"])) == ({"T", "B", "=1+1"}, {"T", "B", "'=1+1"})


def test_a_refused_export_writes_nothing(folder, export, capsys):
    Path("mine.csv").write_text("mine")
    assert (
        export("-o", "mine.csv")
        == export("-o", "maps.txt")
        == export("--into", str(folder / "fewer.h5ad"))
        == 1
    )
    said = capsys.readouterr().err
    assert all(part in said for part in ("left as it is", "must end in", "fewer.h5ad lacks"))
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("mine.csv", "mine")]


def test_loadings_are_written_with_feature_names(folder, tmp_path):
    results = dimred.load(folder / "results")
    write_loadings(tmp_path / "loadings.csv", results.run(k=2).model(), list("abcde"))
    header, *rows = csv.reader((tmp_path / "loadings.csv").read_text().splitlines())
    assert (header, [row[0] for row in rows]) == (["feature", "dim1", "dim2"], list("abcde"))
    expected = PCA(2).fit(results.data("cells").X).components_.T
    assert_allclose(abs(np.array(rows)[:, 1:].astype(float)), abs(expected), atol=1e-8)
