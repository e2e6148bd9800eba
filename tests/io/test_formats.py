"""Binary formats, each written by the library that users write it with."""

import gzip
import io
import json
import pickle
import sqlite3
import zipfile
from pathlib import Path
from types import SimpleNamespace

import flowio
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import sparse

from dimred.common.errors import UserError
from dimred.io.reading import read_dataset
from dimred.io.source import Source
from dimred.numerics.arrays import dense

RNG = np.random.default_rng(0)
COUNTS, X = RNG.poisson(1.5, (6, 4)), RNG.normal(size=(6, 4))
NAMES = list("uvwxyz")
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(plate=pd.Categorical([1, 2, 3] * 2))
KINDS = ["Gene Expression"] * 3 + ["Antibody Capture"]


@pytest.mark.parametrize("version", [2, 3])
def test_cell_ranger_h5(load, version):
    matrix = sparse.csc_array(COUNTS.T)
    about = (
        {"features/name": list("ABAC"), "features/feature_type": KINDS}
        if version == 3
        else {"gene_names": list("ABAC")}
    )
    with h5py.File("a.h5", "w") as file:
        group = file.create_group("matrix" if version == 3 else "GRCh38")
        for name in ("data", "indices", "indptr", "shape"):
            group[name] = np.asarray(getattr(matrix, name), np.int64)
        for name, words in (about | {"barcodes": NAMES}).items():
            group[name] = np.array(words, "S")
    data = load("a.h5")
    assert_array_equal(dense(data.X), COUNTS[:, : 3 if version == 3 else 4])
    assert (data.ids.tolist(), data.feature_names[:3]) == (NAMES, ("A", "B", "A_2"))


@pytest.mark.parametrize("genes", ["{}_genes.tsv", "GSE9_features.tsv"])
def test_a_geo_folder_holds_several_samples(load, genes):
    Path("geo").mkdir()
    for name, counts in (("GSM1_a", COUNTS), ("GSM2_b", 2 * COUNTS)):
        scipy.io.mmwrite(matrix := io.BytesIO(), sparse.coo_array(counts.T))
        Path("geo", f"{name}_matrix.mtx.gz").write_bytes(gzip.compress(matrix.getvalue()))
        Path("geo", f"{name}_barcodes.tsv").write_text("\n".join(NAMES))
        Path("geo", genes.format(name)).write_text("".join(f"E{gene}\t{gene}\n" for gene in "ABCD"))
    both = load("geo")
    assert_array_equal(dense(both.X), [*COUNTS, *(2 * COUNTS)])
    assert (both.ids[6], both.metadata["sample"].tolist()) == ("GSM2_b_u", ["GSM1_a"] * 6 + ["GSM2_b"] * 6)
    assert set(Source(path="geo").files()["path"]) == set(Path("geo").iterdir())
    assert_array_equal(dense(load("geo/GSM2_b_matrix.mtx.gz").X), 2 * COUNTS)
    assert len(Source(path="geo/GSM2_b_matrix.mtx.gz").files()["path"]) == 3


def test_h5ad_representations_feature_types_and_nullable_columns(load):
    import anndata

    obs = pd.DataFrame({"n": pd.array([1, None] * 3, "Int64"), "ok": [True, False] * 3}, NAMES)
    obs = obs.assign(cluster=pd.Categorical([3, 5, None] * 2)).rename_axis("barcode")
    var = pd.DataFrame({"feature_types": KINDS}, list("ABCD"))
    obsm = {"X_scvi": X[:, :2], "table": pd.DataFrame(X, obs.index, list("abcd"))}
    cells = anndata.AnnData(sparse.csc_matrix(COUNTS), obs, var, obsm=obsm)
    cells.raw = cells
    cells[:, 1:].copy().write_h5ad("a.h5ad", compression="gzip")
    data = load("a.h5ad")
    assert_array_equal(dense(data.X), COUNTS[:, 1:3])
    assert (data.id_name, data.ids.tolist(), data.feature_names) == ("barcode", NAMES, ("B", "C"))
    assert_array_equal(data.metadata["n"], [1, np.nan] * 3)
    assert (data.metadata["ok"][1], data.metadata["cluster"][:3].tolist()) == ("False", ["3", "5", ""])
    assert_array_equal(dense(load("a.h5ad", layer="raw").X), COUNTS[:, :3])
    assert_array_equal(load("a.h5ad", obsm="X_scvi").X, X[:, :2])
    assert_array_equal(load("a.h5ad", obsm="table").X, X)
    with pytest.raises(UserError, match="Did you mean 'X_scvi'"):
        load("a.h5ad", obsm="X_scVI")


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (pd.RangeIndex(6), list("123456")),
        (pd.RangeIndex(10, 22, 2), ["10", "12", "14", "16", "18", "20"]),
        (pd.RangeIndex(6, name="patient"), list("012345")),
        (pd.Index(NAMES), NAMES),
        (pd.Index(NAMES, dtype="string", name="tube"), NAMES),
        (
            pd.MultiIndex.from_product([["p", "q"], [7, 8, 9]], names=["donor", "visit"]),
            ["p_7", "p_8", "p_9", "q_7", "q_8", "q_9"],
        ),
    ],
)
def test_pandas_indexes_are_ids_and_coded_categories_are_metadata(load, index, ids):
    FRAME.set_axis(index).to_parquet("a.parquet")
    FRAME.set_axis(index).to_feather("a.feather")
    for data in (load("a.parquet"), load("a.feather")):
        assert_array_equal(data.X, X)
        assert (data.ids.tolist(), data.metadata["plate"].tolist()) == (ids, list("123123"))


def test_partitioned_parquet(load):
    FRAME.assign(name=NAMES, plate=[1, 1, 2, 2, 10, 10]).to_parquet("parts", partition_cols=["plate"])
    Path("parts/_SUCCESS").touch()
    data = load("parts")
    assert_array_equal(data.X, X)
    assert (data.ids.tolist(), data.metadata["plate"][-1]) == (NAMES, "10")
    assert len(Source(path="parts").files()["path"]) == 3


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.json", "a.csv"])
def test_a_column_of_vectors_holds_the_features(load, name):
    frame = pd.DataFrame({"text": NAMES, "stars": [1, 5] * 3, "embedding": X.tolist()})
    frame["tokens"] = [[7] * (3 + row) for row in range(6)]
    frame.to_parquet("a.parquet")
    frame.to_csv("a.csv", index=False)
    Path("a.jsonl").write_text("\n".join(map(json.dumps, frame.to_dict("records"))))
    Path("a.json").write_text(json.dumps(frame.to_dict("records"), indent=1))
    data = load(name)
    assert_array_equal(data.X, X)
    assert (data.ids.tolist(), data.metadata["stars"].tolist()) == (NAMES, [1, 5] * 3)
    assert load(name, features=["stars", "embedding"]).X.shape == (6, 5)


def test_matlab_files(load):
    scipy.io.savemat(
        "a.mat", {"fea": sparse.csc_array(COUNTS * 1.0), "gnd": np.array([[1, 2] * 3]).T, "k": 2}
    )
    data = load("a.mat", label="gnd")
    assert_array_equal(dense(data.X), COUNTS)
    assert data.classes.names == ("1", "2")
    scipy.io.savemat("s.mat", {"study": {"values": X, "y": [1, 2] * 3, "site": "Oslo"}})
    data = load("s.mat", label="study.y")
    assert (data.X.tolist(), data.classes.names) == (X.tolist(), ("1", "2"))
    with h5py.File("b.mat", "w", userblock_size=512) as file:
        file["train"], file["test"] = X.T, X[:3].T
    with Path("b.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    with pytest.raises(UserError, match=r"set layer .* test, train"):
        load("b.mat")
    assert_array_equal(load("b.mat", layer="train").X, X)


def test_r_data_frames_and_matrices(load):
    import rdata

    frame = FRAME.assign(plate=pd.Categorical(list("123123"))).set_axis(pd.Index(NAMES, object))
    rdata.write_rds("a.rds", frame)
    rdata.write_rda(
        "a.RData", {"study": frame.drop(columns="plate"), "plate": frame.plate.array, "values": X}
    )
    for data in (load("a.rds"), load("a.RData", layer="study")):
        assert_array_equal(data.X, X)
        assert (data.ids.tolist(), list(data.metadata)) == (NAMES, ["plate"])
    assert_array_equal(load("a.RData", layer="values", transpose=True).X, X.T)


def test_fcs_is_compensated_and_named_by_marker(load):
    measured = np.column_stack([X[:, :2], X[:, 2:] @ [[1, 0.2], [0.1, 1]]])
    with Path("a.fcs").open("wb") as file:
        spill = {"spillover": "2,FL1-A,FL2-A,1,0.2,0.1,1"}
        flowio.create_fcs(
            file, measured.ravel(), ["Time", "FSC-A", "FL1-A", "FL2-A"], ["", "", "CD3", "CD4"], spill
        )
    data = load("a.fcs", exclude=["Time"])
    assert_allclose(data.X, X[:, 1:], atol=1e-6)
    assert data.feature_names == ("FSC-A", "CD3", "CD4")


def test_a_folder_of_fcs_files_is_joined(load):
    Path("plate").mkdir()
    for name, rows in {"a": X[:2], "b": X[2:]}.items():
        with Path("plate", f"{name}.fcs").open("wb") as file:
            flowio.create_fcs(file, rows.ravel(), list("pqrs"))
    data = load("plate")
    assert_allclose(data.X, X, atol=1e-6)
    assert data.metadata["file"].tolist() == list("aabbbb")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_labelled_codes_are_categories_unless_they_share_a_scale(load, ending):
    import pyreadstat

    ratings = pd.DataFrame(COUNTS[:, :3] % 3 + 1, columns=list("pqr"))
    labels = {name: {1: "low", 2: "mid", 3: "high"} for name in ratings} | {"town": {1: "Oslo", 2: "Rome"}}
    write = getattr(pyreadstat, f"write_{ending}")
    write(ratings.assign(town=[1, 2, np.nan] * 2), f"a.{ending}", variable_value_labels=labels)
    data = load(f"a.{ending}")
    assert_array_equal(data.X, ratings)
    assert data.metadata["town"].tolist() == ["Oslo", "Rome", ""] * 2


def test_biom_inside_a_qiime_archive_and_loom(load):
    counts, features = sparse.csr_array(COUNTS), [f"f{j}" for j in range(COUNTS.shape[1])]
    with h5py.File("table.biom", "w") as biom, h5py.File("a.loom", "w") as loom:
        biom["sample/ids"], biom["observation/ids"] = NAMES, features
        for part in ("data", "indices", "indptr"):
            biom[f"sample/matrix/{part}"] = getattr(counts, part)
        loom["matrix"], loom["col_attrs/CellID"], loom["row_attrs/Gene"] = COUNTS.T, NAMES, features
        biom["sample/metadata/site"] = loom["col_attrs/site"] = list("uuuvvv")
    with zipfile.ZipFile("a.qza", "w") as archive:
        archive.writestr("uuid/VERSION", "QIIME 2")
        archive.write("table.biom", "uuid/data/feature-table.biom")
    for data in (load("a.qza", format="h5"), load("a.loom")):
        assert_array_equal(dense(data.X), COUNTS)
        assert (data.ids.tolist(), list(data.feature_names)) == (NAMES, features)
        assert data.metadata["site"].tolist() == list("uuuvvv")


def test_an_assay_inside_an_r_object_has_its_samples_in_columns(load, monkeypatch):
    import rdata
    import xarray

    from dimred.io.readers.rdata import _Frame

    genes = [f"g{j}" for j in range(COUNTS.shape[1])]
    counts = xarray.DataArray(COUNTS.T, {"dim_0": genes, "dim_1": NAMES})
    samples = _Frame({"diet": pd.Categorical(list("uuuvvv"))}, {"row.names": np.array(NAMES)})
    study = SimpleNamespace(assays={"scaled": -counts, "counts": counts}, samples=samples, cache=np.eye(9))
    rdata.write_rds("a.rds", X)
    monkeypatch.setattr(
        rdata.conversion.SimpleConverter, "convert", lambda *_: study
    )  # it writes no S4 objects
    data = load("a.rds")
    assert_array_equal(data.X, COUNTS)
    assert (data.ids.tolist(), data.metadata["diet"].tolist()) == (NAMES, list("uuuvvv"))


@pytest.mark.parametrize("kind", ["DGEList", "ExpressionSet", "SummarizedExperiment"])
def test_bioconductor_counts_come_with_their_samples(load, monkeypatch, kind):
    import rdata
    import xarray

    counts = xarray.DataArray(COUNTS.T, {"dim_0": [f"g{j}" for j in range(COUNTS.shape[1])], "dim_1": NAMES})
    slots = SimpleNamespace(listData={"diet": pd.Categorical(list("uuuvvv"))}, rownames=np.array(NAMES))

    def convert(converter, _):
        classes = converter.constructor_dict
        samples = classes["DFrame"](slots, {})
        if kind == "ExpressionSet":
            assays = rdata.conversion.REnvironment({}, object(), frame={"exprs": counts})
            return SimpleNamespace(assayData=assays, phenoData=SimpleNamespace(data=samples))
        if kind == "DGEList":
            return classes[kind]({"counts": counts, "samples": samples}, {})
        return SimpleNamespace(
            assays=SimpleNamespace(data=SimpleNamespace(listData=[counts])), colData=samples
        )

    rdata.write_rds("a.rds", X)
    monkeypatch.setattr(rdata.conversion.SimpleConverter, "convert", convert)
    data = load("a.rds")
    assert_array_equal(data.X, COUNTS)
    assert (data.ids.tolist(), data.metadata["diet"].tolist()) == (NAMES, list("uuuvvv"))


def test_images_in_a_subfolder_per_class(load):
    pixels = RNG.integers(0, 256, (6, 2, 3, 3), np.uint8)
    for number, image in enumerate(pixels):
        Path("pets", kind := "cat" if number < 3 else "dog").mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(f"pets/{kind}/{number + 8}.png")
    Image.new("L", (9, 9), 7).save("pets/dog/large.png")
    data = load("pets")
    assert_array_equal(data.X, [*pixels.reshape(6, -1), [7] * 18])
    assert (data.ids[2], data.classes.codes.tolist()) == ("cat/10.png", [0, 0, 0, 1, 1, 1, 1])


def test_a_hidden_sheet_is_not_chosen(load):
    with pd.ExcelWriter("t.xlsx") as book:
        (-FRAME[["a", "b"]]).to_excel(book, sheet_name="Old", index=False)
        FRAME[["a", "b"]].to_excel(book, sheet_name="Data", index=False)
        book.sheets["Old"].sheet_state, book.book.active = "hidden", 1
    assert_allclose(load("t.xlsx").X, X[:, :2])
    assert_allclose(load("t.xlsx", sheet="Old").X, -X[:, :2])


def test_rf64_audio(load):
    soundfile.write("a.wav", X / 8, 8000, "DOUBLE", format="RF64")
    assert_array_equal(load("a.wav").X, X / 8)
    with pytest.raises(UserError, match="cut short"):
        load("a.wav", Path("a.wav").read_bytes()[:-40])


def test_other_binary_files_are_named(load):
    Path("a.pkl").write_bytes(pickle.dumps(X))
    Path("a.pdf").write_bytes(b"%PDF-1.7")
    FRAME.to_parquet("download")
    sqlite3.connect("a.db").execute("create table t (a)").connection.close()
    Path("a.bin").write_bytes(X.tobytes() + bytes(9))
    named = {
        "a.pkl": "pickle",
        "a.pdf": "PDF",
        "download": "format: parquet",
        "a.db": "SQLite",
        "a.bin": "not text, and no",
    }
    for name, what in named.items():
        with pytest.raises(UserError, match=what):
            load(name)


@pytest.mark.parametrize("name", ["made", "made.csv", "made/matrix.mtx.gz"])
@pytest.mark.parametrize("kind", [None, "10x", "images"])
def test_a_path_that_does_not_exist_yet_stands_for_itself(load, name, kind):
    spec = Source(path=name, format=kind)
    assert spec.files() == {"path": [Path(name)]}
    with pytest.raises(UserError, match="does not exist"):
        read_dataset(spec)
