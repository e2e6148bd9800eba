"""Each field's preparation against that field's library, and replayed on new samples."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

from dimred.common.errors import UserError
from dimred.common.parameters import resolve
from dimred.io.raw import Raw
from dimred.numerics.arrays import dense
from dimred.preprocessing import blocks
from dimred.preprocessing.blocks import Rows
from dimred.preprocessing.fitting import residual_variances
from dimred.preprocessing.new_samples import prepare_like
from dimred.preprocessing.prepare import prepare_raw
from dimred.preprocessing.recipe import Preparation
from dimred.preprocessing.settings import DatasetSpec
from dimred.store.data import load_prepared, save_prepared

RNG = np.random.default_rng(0)
GENES = [f"MT-{j}" if j >= 295 else f"g{j}" for j in range(300)]
MARKERS = [f"g{j}" for j in range(100, 120)]


def counts(means, dispersion):
    return RNG.poisson(RNG.gamma(1 / dispersion, means * dispersion))


def cells(dispersion):
    """Weakly expressed markers of a fifth of the cells, among genes that only follow each cell's depth."""
    means = np.tile(np.geomspace(0.002, 20, 300), (400, 1))
    means[:80, 100:120] *= 30
    return counts(means * RNG.lognormal(0, 0.5, (400, 1)), dispersion)


CELLS = cells(1e-6)
LEVELS = np.geomspace(2, 5000, 300)
BULK = counts(LEVELS * RNG.lognormal(0, 0.4, (8, 1)), 0.05 + 3 / LEVELS)
SINGLE_CELL = {
    "min_features": 85,
    "max_mitochondrial": 0.17,
    "min_samples": 3,
    "normalize": True,
    "log1p": True,
}


def prepared(X, **keys):
    spec = DatasetSpec(path="made.npy", **{"standardize": False} | keys)
    return prepare_raw(Raw(X, GENES), spec)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_single_cells_are_filtered_and_scaled_as_by_scanpy(form):
    import scanpy

    theirs = scanpy.AnnData(CELLS.astype(float), var=pd.DataFrame(index=GENES))
    theirs = theirs[CELLS[:, 295:].sum(axis=1) <= 0.17 * CELLS.sum(axis=1)].copy()
    scanpy.pp.filter_cells(theirs, min_genes=85)
    scanpy.pp.filter_genes(theirs, min_cells=3)
    scanpy.pp.normalize_total(theirs)
    scanpy.pp.log1p(theirs)
    ours = prepared(form(CELLS), **SINGLE_CELL)
    assert ours.feature_names == tuple(theirs.var_names) and len(ours.feature_names) < 300
    assert_array_equal(ours.ids.astype(int) - 1, theirs.obs_names.astype(int))
    assert_allclose(dense(ours.X), theirs.X, rtol=1e-6)
    assert set(ours.dropped.values()) == {
        "fewer than 85 detected features",
        "more than 17% mitochondrial counts",
    }
    assert sorted([*ours.ids, *ours.dropped], key=int) == [str(row) for row in range(1, 401)]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_residual_variances_equal_scanpys(form):
    import scanpy

    X = CELLS[:, CELLS.any(axis=0)]
    X[0, 5] = 40  # a residual to clip
    theirs = scanpy.experimental.pp.normalize_pearson_residuals(
        scanpy.AnnData(X * 1.0), theta=np.inf, inplace=False
    )
    _, ours = residual_variances(Preparation(tuple(GENES[: X.shape[1]])), Rows.all(form(X)))
    assert_allclose(ours, theirs["X"].var(axis=0), rtol=1e-9)


@pytest.mark.parametrize("dispersion", [1e-6, 0.3])
def test_highly_variable_genes_are_the_markers_and_not_the_most_expressed(dispersion):
    X = sparse.csr_array(cells(dispersion))
    assert len({*prepared(X, min_samples=10, highly_variable=25).feature_names} & {*MARKERS}) >= 18
    assert not {*prepared(X, most_variable=25).feature_names} & {*MARKERS}


def test_size_factors_and_the_stabilized_counts_equal_pydeseq2s():
    from pydeseq2.dds import DeseqDataSet

    samples = pd.DataFrame(index=list("abcdefgh"))
    theirs = DeseqDataSet(counts=pd.DataFrame(BULK, samples.index), metadata=samples, design="~1", n_cpus=1)
    theirs.vst()
    assert_allclose(prepared(BULK, size_factors=True).X, theirs.layers["normed_counts"])
    ours = prepared(BULK, size_factors=True, vst=True)
    assert_allclose(ours.preparation.dispersion, theirs.uns["vst_trend_coeffs"], rtol=0.06)
    expected = theirs.layers["vst_counts"]
    assert_allclose(ours.X - ours.X.mean(axis=0), expected - expected.mean(axis=0), atol=0.05)
    with_their_trend = replace(ours.preparation, dispersion=tuple(theirs.uns["vst_trend_coeffs"]))
    assert_allclose(with_their_trend.apply(BULK), expected)


def test_centred_log_ratios_equal_scikit_bios_and_are_taken_before_features_are_chosen():
    from skbio.stats.composition import clr

    common = np.count_nonzero(CELLS >= 2, axis=0) >= 10
    expected = clr(CELLS[:, common] + 0.5)
    ours = prepared(sparse.csr_array(CELLS), min_samples=10, min_count=2, clr=0.5, most_variable=20)
    assert_allclose(ours.X, expected[:, np.sort(np.argsort(-expected.var(axis=0))[:20])], atol=1e-12)


def test_arcsinh_and_the_standard_normal_variate():
    assert_allclose(prepared(BULK - 50, arcsinh=5).X, np.arcsinh((BULK - 50) / 5))
    assert_allclose(prepared(BULK, snv=True).X, stats.zscore(BULK, axis=1))


@pytest.mark.parametrize(
    ("X", "keys"),
    [
        (CELLS, SINGLE_CELL | {"highly_variable": 50, "standardize": True, "clip": 3}),
        (BULK, {"min_samples": 3, "min_count": 10, "size_factors": True, "vst": True, "most_variable": 50}),
        (CELLS, {"min_total": 400, "min_samples": 20, "clr": True}),
        (BULK, {"arcsinh": 150, "snv": True}),
    ],
)
def test_new_samples_get_the_same_filters_and_steps(load, X, keys):
    table = pd.DataFrame(X, [f"s{i}" for i in range(len(X))], GENES)
    save_prepared(Path("out"), load("all.csv", table.to_csv(), **keys))
    training = load_prepared(Path("out"))
    table.iloc[: len(X) // 2, ::-1].to_csv("new.csv")
    new = prepare_like(training, Path("new.csv"))
    assert_array_equal(new.X, training.X[: len(new.ids)])
    assert new.dropped == {id: why for id, why in training.dropped.items() if int(id[1:]) < len(X) // 2}


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_nothing_learned_sees_the_held_out_rows(form, tmp_path):
    keys = {"holdout": 0.25, "seed": 3, "missing": "mean", "min_samples": 3, "size_factors": True}
    keys |= {"highly_variable": 50, "vst": True, "standardize": True}
    X = CELLS[:100] + (np.arange(300) > 280) * 1.0
    X[::7, 200] = np.nan
    save_prepared(tmp_path, prepared(form(X), **keys))
    data = load_prepared(tmp_path)
    held = data.held_out.ids.astype(int) - 1
    assert len(held) == 25 and sorted([*data.ids, *data.held_out.ids], key=int) == [
        str(i + 1) for i in range(100)
    ]
    alone = prepared(form(np.delete(X, held, axis=0)), **keys | {"holdout": None, "seed": 0})
    assert_allclose(data.X, alone.X, atol=1e-9)
    assert_allclose(data.held_out.X, alone.preparation.apply(X[held]), atol=1e-9)


def test_one_reading_can_feed_several_preparations():
    X = BULK.astype(float)
    prepared(X, standardize=True)
    assert_array_equal(X, BULK)


SURVEY = "id,age,often,pet,site,code\n"
SURVEY += "a,30,Never,cat,x,1\nb,41,always ,dog,y,2\nc,17,,fish,y,1\nd,52,Often,cat,z,2\n"
ANSWERS = {
    "ordered": {"often": ["never", "often", "always"]},
    "categorical": ["pet", "code"],
    "missing": "median",
}


def test_answers_become_features_also_in_new_samples(load):
    save_prepared(Path("out"), load("t.csv", SURVEY, **ANSWERS))
    data = load_prepared(Path("out"))
    assert data.feature_names == ("age", "often", "pet=cat", "pet=dog", "pet=fish", "code=2")
    assert data.X.tolist() == [
        [30, 1, 1, 0, 0, 0],
        [41, 3, 0, 1, 0, 1],
        [17, 2, 0, 0, 1, 0],
        [52, 2, 1, 0, 0, 1],
    ]
    assert list(data.metadata) == ["site"]
    Path("new.csv").write_text("code,pet,often,age,id\n2,dog,NEVER,9,x\n1,owl,,8,y\n")
    assert prepare_like(data, Path("new.csv")).X.tolist() == [[9, 1, 0, 1, 0, 1], [8, 2, 0, 0, 0, 0]]
    with pytest.raises(UserError, match="column often has the answer 'Rarely' \\(first in row 4\\)"):
        load("u.csv", SURVEY.replace("Often", "Rarely"), **ANSWERS)


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        (["age >= 18", "site != z"], "ab"),
        (["pet == Cat | fish"], "acd"),
        (["code==2"], "bd"),
        (["id != a"], "bcd"),
    ],
)
def test_samples_are_filtered_by_their_metadata(load, conditions, kept):
    assert "".join(load("t.csv", SURVEY, filter=conditions, exclude="code").ids) == kept


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"log1p": True, "vst": True}, "log1p and vst are alternatives"),
        ({"min_count": 5}, "only with min_samples"),
        ({"distance": "precomputed", "log1p": True}, "log1p needs features"),
        ({"distance": "braycurtis", "batch": "run"}, "does not work with distance: braycurtis"),
        ({"filter": "age = 3"}, "is no condition"),
        ({"categorical": "pet", "label": "pet"}, "in only one of"),
    ],
)
def test_keys_that_contradict_each_other_are_refused(keys, message):
    with pytest.raises(UserError, match=message):
        resolve(DatasetSpec, {"path": "t.csv"} | keys)


def test_max_missing_drops_new_samples_but_none_of_the_runs_features(load):
    training = load("t.csv", "a,b,c\n1,2,3\n4,,6\n7,8,2\n", missing="mean", max_missing=0.5)
    Path("new.csv").write_text("a,b,c\n2,,1\n3,,\n")
    assert_array_equal(prepare_like(training, Path("new.csv")).X, [[2, 5, 1]])


def test_rare_genes_do_not_displace_weak_markers_by_chance():
    rng = np.random.default_rng(0)
    means = np.tile(np.repeat([0.002, 0.5, 10], [1500, 30, 20]), (2000, 1))
    means[:1000, 1500:1530] *= 2.5
    data = prepare_raw(Raw(sparse.csr_array(rng.poisson(means))), DatasetSpec(path="x", highly_variable=40))
    assert np.isin(np.arange(1500, 1530), data.preparation.kept).sum() >= 28


def test_sparse_values_can_take_the_place_of_those_that_were_read(monkeypatch):
    monkeypatch.setattr(blocks, "SPARSE_BLOCK", 500)
    spec = DatasetSpec(
        path="x", min_total=900, highly_variable=250, log1p=True, standardize=False, holdout=0.1
    )
    raw = Raw(sparse.csr_array(CELLS.astype(np.float32)))
    expected, reused = prepare_raw(raw, spec), prepare_raw(raw, spec, overwrite=True)
    assert np.shares_memory(reused.X.data, raw.X.data) and 50 < len(reused.ids) < 360
    assert_array_equal(reused.X.toarray(), expected.X.toarray())
    assert_array_equal(reused.held_out.X.toarray(), expected.held_out.X.toarray())
