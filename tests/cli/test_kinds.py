"""`dimred init` recognizes each kind of data, and the config that it writes prepares it."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from benchmarks.cells import write_cells
from dimred.cli.kinds import configure
from dimred.cli.kinds.answers import answer_columns
from dimred.cli.kinds.grid import first_grid
from dimred.cli.main import main
from dimred.config.load import load_config
from dimred.io.raw import Raw, text
from dimred.preprocessing.prepare import prepare

RNG = np.random.default_rng(0)
AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


@pytest.fixture
def init(tmp_path, monkeypatch, capsys):
    """Run init, check the kind that it reports, and give the keys, the prepared data and the methods."""
    monkeypatch.chdir(tmp_path)

    def init(kind, *arguments):
        assert main(["init", *arguments]) == 0
        assert capsys.readouterr().out.startswith(f"Kind: {kind}.")
        config = load_config(Path("config.yaml"))
        (spec,) = config.datasets.values()
        return spec, prepare(spec), {run.method for run in config.runs if not run.control}

    return init


@pytest.mark.parametrize("tried", [0, 10**7], ids=["large", "small"])
def test_single_cells(init, monkeypatch, tried):
    monkeypatch.setattr(configure, "_TRIED_VALUES", tried)
    write_cells(Path("cells.h5ad"), 100)
    spec, data, methods = init("single-cell", "cells.h5ad", "--label", "cell_type")
    assert (spec.min_features, spec.max_mitochondrial, spec.normalize, spec.log1p) == (200, 0.2, True, True)
    assert data.X.shape == (100, 2000) and methods == {"pca", "tsne", "umap"}
    assert ("100 samples x 2,000 features" in Path("config.yaml").read_text()) == bool(tried)


@pytest.mark.parametrize(
    ("X", "raw", "genes", "counted", "layer", "normalize"),
    [
        ("scaled", "logged", 300, True, "counts", True),
        ("logged", None, 300, True, "counts", True),
        ("scaled", "counts", 150, False, "raw", True),
        ("scaled", "logged", 300, False, "raw", False),
        ("scaled", "logged", 150, True, None, False),
        ("logged", None, 300, False, None, False),
    ],
)
def test_a_processed_file_is_read_from_the_counts_of_all_genes(
    init, X, raw, genes, counted, layer, normalize
):
    counts = np.random.default_rng(0).poisson(0.3, (60, 300)).astype(np.float32)
    logged = np.log1p(100 * counts / counts.sum(axis=1, keepdims=True))
    forms = {"counts": counts, "logged": logged, "scaled": logged - logged.mean(axis=0)}
    cells = anndata.AnnData(forms[X][:, :genes], layers={"counts": counts[:, :genes]} if counted else None)
    cells.raw = raw and anndata.AnnData(forms[raw])
    cells.write_h5ad("cells.h5ad")
    spec, _, _ = init("single-cell", "cells.h5ad")
    assert (spec.layer, spec.normalize, spec.log1p) == (layer, normalize, normalize)


def test_eight_bulk_samples_get_no_neighbour_maps_and_no_batch_as_label(init):
    samples = list("ABCDEFGH")
    counts = RNG.poisson(RNG.gamma(10, np.geomspace(0.01, 500, 300)[:, None], (300, 8)))
    pd.DataFrame(counts, [f"ENSG{j:011}" for j in range(300)], samples).to_csv("counts.csv")
    sheet = {"id": samples, "seq_batch": list("uvuvuvuv"), "drug": list("aaaabbbb")}
    pd.DataFrame(sheet).to_csv("sheet.csv", index=False)
    spec, data, methods = init("bulk-rna", "counts.csv", "--metadata", "sheet.csv")
    assert (spec.size_factors, spec.vst, spec.standardize, spec.label) == (True, True, False, "drug")
    assert data.ids.tolist() == samples and methods == {"pca"}
    assert data.X.shape[1] == np.count_nonzero((counts >= 10).sum(axis=1) >= 3)
    assert "    # batch: seq_batch" in Path("config.yaml").read_text()


def test_taxa_become_proportions_under_bray_curtis(init):
    counts = RNG.poisson(2, (12, 30))
    pd.DataFrame(counts, columns=[f"ASV{j}" for j in range(30)]).to_csv("gut.csv", index=False)
    spec, data, methods = init("microbiome", "gut.csv")
    assert (spec.distance, methods) == ("braycurtis", {"pcoa"})
    assert_allclose(data.X, counts / counts.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(("width", "unit"), [(32, True), (384, False)])
def test_embeddings_are_compared_by_cosine_as_they_are(init, width, unit):
    X = RNG.normal(size=(50, width))
    np.save("vectors.npy", X := X / np.linalg.norm(X, axis=1, keepdims=True) if unit else X)
    spec, data, _ = init("embeddings", "vectors.npy")
    assert spec.distance == "cosine" and (data.X == X).all()


@pytest.mark.parametrize(
    ("channels", "cofactor"),
    [
        (["Time", "FSC-A", "SSC-A", "CD3", "CD4"], 150),
        (["Time", "Event_length", "Er170Di", "Nd145Di", "Sm147Di"], 5),
    ],
)
def test_cytometry_keeps_only_markers_on_the_arcsinh_scale(init, channels, cofactor):
    events = pd.DataFrame(RNG.lognormal(8, 1, (200, 5)), columns=channels)
    events.to_csv("events.csv", index=False)
    _, data, _ = init("cytometry", "events.csv")
    markers = [name for name in channels if name.startswith("CD") or name.endswith("Di")]
    assert_allclose(data.X, np.arcsinh(events[markers] / cofactor))


def test_smooth_curves_are_spectra_without_the_columns_beside_them(init):
    curves = np.exp(-(((np.arange(120) - RNG.uniform(40, 80, (20, 1))) / 20) ** 2))
    table = pd.DataFrame(curves, columns=[f"x_{j:03}" for j in range(120)]).assign(fat=RNG.random(20))
    table.to_csv("meat.csv", index=False)
    spec, data, _ = init("spectra", "meat.csv")
    assert (spec.snv, data.X.shape, data.label) == (True, (20, 120), "fat")


def test_answers_and_booleans_are_features_and_the_respondent_is_not(init):
    ranks, owns = RNG.integers(0, 5, (40, 4)), RNG.random(40) < 0.5
    table = pd.DataFrame(np.array(AGREEMENT, object)[ranks], columns=["Q1: a #b", "Q2", "Q3", "Q4"])
    table = table.assign(owns=owns, region=["north", "south"] * 20)
    table.insert(0, "respondent", range(1, 41))
    table.loc[0, "Q2"], table.loc[1, "Q3"] = "Don't know", None
    table.to_csv("poll.csv", index=False)
    spec, data, methods = init("survey", "poll.csv")
    assert (spec.distance, spec.label, methods) == ("gower", "region", {"pcoa", "pca", "tsne", "umap"})
    expected = np.column_stack([ranks, owns]).astype(float)
    expected[0, 1], expected[1, 2] = np.median(ranks[1:, 1]), np.median(np.delete(ranks[:, 2], 1))
    assert_allclose(data.X, (expected - expected.mean(axis=0)) / expected.std(axis=0))


def test_a_table_of_categories_alone_is_encoded(init):
    columns = {name: RNG.choice(["red", "green", "blue"], 30) for name in ("class", "cap", "stem")}
    pd.DataFrame(columns).to_csv("fungi.csv", index=False)
    spec, data, _ = init("survey", "fungi.csv")
    assert (spec.label, spec.categorical, data.X.shape) == ("class", ("cap", "stem"), (30, 6))


@pytest.mark.parametrize(
    "levels",
    [
        ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Satisfied", "Extremely satisfied"],
        ["Not at all important", "Slightly important", "Very important"],
        ["never", "RARELY", "Very_often"],
        ["1 - nie", "2", "10 - immer"],
    ],
)
def test_levels_are_put_in_order(levels):
    columns = {"q": text(sorted(levels)), "city": text(["Rome", "Oslo"])}
    raw = Raw(np.empty((0, 0)), metadata=columns, not_features=dict.fromkeys(columns, "text"))
    assert answer_columns(raw) == {"q": tuple(levels)}


def test_a_distance_matrix_gets_no_method_or_control_that_needs_features(init):
    names = [f"s{i}" for i in range(40)]
    pd.DataFrame(squareform(pdist(RNG.normal(size=(40, 3)))), names, names).to_csv("d.csv")
    spec, _, methods = init("distances", "d.csv")
    assert (spec.distance, methods) == ("precomputed", {"pcoa", "tsne", "umap"})
    assert not load_config(Path("config.yaml")).controls


def test_a_given_kind_overrides_the_evidence(init):
    np.save("a.npy", RNG.normal(size=(10, 200)))
    spec, *_ = init("table", "a.npy", "--kind", "table")
    assert (spec.distance, spec.standardize) == ("euclidean", True)


def test_numeric_ratings_are_a_survey_without_the_columns_about_respondents(init):
    table = pd.DataFrame(RNG.integers(1, 7, (80, 8)), columns=[f"q{j}" for j in range(8)])
    table.assign(age=RNG.integers(18, 80, 80), gender=RNG.integers(1, 3, 80)).to_csv("q.csv", index=False)
    spec, data, _ = init("survey", "q.csv")
    assert data.feature_names == tuple(table) and {"age", "gender"} <= data.metadata.keys()
    assert spec.distance == "gower"


def test_columns_of_genera_are_a_microbiome_and_a_shallow_sample_is_pointed_out(init):
    genera = ["Prevotella", "Streptococcus", "Lactobacillus", "Faecalibacterium", "Pseudomonas", "Dorea"]
    counts = np.vstack([[1, 0, 2, 0, 0, 0], RNG.poisson(400, (11, 6))])
    pd.DataFrame(counts, list("abcdefghijkl"), genera).to_csv("gut.csv")
    assert init("microbiome", "gut.csv")[0].distance == "braycurtis"
    assert "as few as 3 reads" in Path("config.yaml").read_text()


def test_cells_in_fpkm_are_not_treated_as_counts(init):
    values = RNG.lognormal(2, 2, (100, 2100)).round(2) * (RNG.random((100, 2100)) < 0.2)
    pd.DataFrame(values, columns=[f"ENSG{j:011}" for j in range(2100)]).to_csv("fpkm.csv")
    spec = init("single-cell", "fpkm.csv")[0]
    assert (spec.log1p, spec.most_variable, spec.highly_variable) == (True, 2000, None)


def test_cytometry_leaves_out_pulse_shapes_and_gating_channels(init):
    names = ["FSC-A", "SSC-A", "CD3-A", "CD3-H", "CD3-W", "CD4-H", "CD8-A", "Live/Dead", "Time (10 sec.)"]
    pd.DataFrame(RNG.lognormal(6, 2, (60, 9)), columns=names).to_csv("events.csv", index=False)
    assert init("cytometry", "events.csv")[1].feature_names == ("CD3-A", "CD4-H", "CD8-A")


def test_intensities_are_logged_where_every_sample_has_one(init):
    values = RNG.lognormal(17, 2, (300, 6)).round() * (RNG.random((300, 6)) < 0.95)
    pd.DataFrame(values, [f"ENSP{j:011}" for j in range(300)], list("abcdef")).to_csv("proteins.csv")
    spec, data, _ = init("bulk-rna", "proteins.csv")
    assert (spec.log1p, spec.vst) == (True, False) and data.X.shape == (6, values.all(axis=1).sum())


def test_one_number_among_many_categories_is_not_embedded_alone(init):
    table = pd.DataFrame(RNG.choice(["green", "black", "herbal"], (60, 8)), columns=list("abcdefgh"))
    table.assign(cups=RNG.normal(5, 1, 60)).to_csv("tea.csv", index=False)
    assert {"cups", "h=green"} <= set(init("survey", "tea.csv")[1].feature_names)


def test_species_at_sites_are_compared_by_bray_curtis(init):
    counts = np.random.default_rng(1).negative_binomial(0.4, 0.1, (20, 12))
    pd.DataFrame(counts, columns=[f"Carex_{name}" for name in "abcdefghijkl"]).to_csv("bog.csv", index=False)
    assert init("microbiome", "bog.csv")[0].distance == "braycurtis"


@pytest.mark.parametrize("spread", [0.1, 1.5])
def test_only_strongly_skewed_measurements_are_logged(init, spread):
    values = np.random.default_rng(1).lognormal(5, spread, (80, 6))
    pd.DataFrame(values, columns=list("abcdef")).to_csv("urine.csv", index=False)
    spec = init("table", "urine.csv")[0]
    assert (spec.log1p, spec.standardize) == (spread > 1, True)


def test_a_few_cells_are_known_by_the_families_of_their_genes(init):
    genes = ["CD79B", "MS4A1", "S100A9", "CCL5", *(f"g{j}" for j in range(150))]
    pd.DataFrame(RNG.poisson(0.2, (154, 40)), genes).add_prefix("cell").to_csv("cells.csv")
    assert len(init("single-cell", "cells.csv")[1].X) == 40


@pytest.mark.parametrize(
    "values",
    [RNG.binomial(2, 0.1, (100, 1001)), RNG.normal(size=(20, 1001))],
    ids=["genotypes", "log ratios"],
)
def test_wide_tables_are_neither_cells_nor_embeddings(init, values):
    pd.DataFrame(values).add_prefix("V").to_csv("wide.csv", index=False)
    assert init("table", "wide.csv")[1].X.shape == values.shape


def test_two_flags_do_not_make_a_survey(init):
    table = pd.DataFrame(RNG.normal(size=(40, 6)), columns=list("abcdef"))
    table.assign(urban=["No", "Yes"] * 20, abroad=["Yes", "No"] * 20).to_csv("shops.csv", index=False)
    assert init("table", "shops.csv")[1].X.shape == (40, 6)


@pytest.mark.parametrize(("n", "perplexities"), [(50, [5, 16]), (101, [5, 30]), (200, [5, 30, 66])])
def test_a_capped_perplexity_is_not_tried_beside_a_similar_one(n, perplexities):
    assert first_grid("table", "euclidean", n, 5, False)[-2]["perplexity"] == perplexities


def test_zeros_are_filled_in_where_few_proteins_have_none(init):
    rng = np.random.default_rng(0)
    values = np.exp(rng.normal(17, 2, (150, 1)) + rng.normal(0, 0.3, (150, 20))) * (
        rng.random((150, 20)) < 0.8
    )
    pd.DataFrame(values, [f"P{10000 + j}" for j in range(150)]).add_prefix("s").to_csv("plasma.csv")
    data = init("bulk-rna", "plasma.csv")[1]
    assert data.X.shape == (20, 150) and data.X.std(axis=0).max() < 0.5


def test_taxa_that_go_by_sorted_numbers_are_no_spectrum(init):
    rng = np.random.default_rng(0)
    numbers = np.sort(rng.choice(np.arange(200, 9000), 60, replace=False))
    pd.DataFrame(rng.negative_binomial(0.05, 0.01, (20, 60)), columns=numbers).rename("s{}".format).to_csv(
        "t.csv"
    )
    assert init("microbiome", "t.csv")[1].X.shape == (20, 60)


def test_counts_that_all_rise_together_are_no_species(init):
    rng = np.random.default_rng(1)
    counts = rng.poisson(rng.lognormal(0, 2, (60, 1)) * rng.uniform(0.2, 3, 12))
    pd.DataFrame(counts, columns=list("ABCDEFGHIJKL")).to_csv("players.csv", index=False)
    assert init("table", "players.csv")[0].distance == "euclidean"


@pytest.mark.parametrize(("levels", "standardize"), [(17, False), (3, True)], ids=["pixels", "genotypes"])
def test_pixels_of_any_range_keep_their_scale(init, levels, standardize):
    np.save("a.npy", np.random.default_rng(1).integers(0, levels, (80, 64)) / (levels - 1))
    assert (init("table", "a.npy")[0].standardize is not False) == standardize


def measurements():
    return pd.DataFrame(np.random.default_rng(1).normal(size=(60, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("values", "is_feature"),
    [
        (np.tile([1, 2, 3, 4], 15), False),
        (np.repeat(np.arange(1, 21), 3), False),
        (np.repeat([4, 6, 8], 20), True),
        (np.repeat([0, 1, 2, 3], [35, 15, 8, 2]), True),
        (np.random.default_rng(1).permutation(np.tile([1, 2, 3, 4], 15)), True),
    ],
    ids=["cycle", "blocks", "cylinders", "sorted counts", "ratings"],
)
def test_design_codes_are_known_by_their_order(init, values, is_feature):
    measurements().assign(code=values, e=np.sin(np.arange(60))).to_csv("a.csv", index=False)
    assert ("code" in init("table", "a.csv")[1].feature_names) == is_feature


@pytest.mark.parametrize("noise", [0, 1])
def test_a_score_is_no_feature_if_it_follows_from_the_others(init, noise):
    table = measurements()
    table.assign(points=table @ [1, 2, 3, -1] + noise * np.sin(np.arange(60))).to_csv("a.csv", index=False)
    assert ("points" in init("table", "a.csv")[1].feature_names) == bool(noise)


def test_a_rare_class_is_not_dropped_for_its_missing_values(init):
    table = measurements().assign(group=["rare"] * 4 + ["usual"] * 56)
    table.loc[:3, "a"] = np.nan
    table.to_csv("a.csv", index=False)
    assert len(init("table", "a.csv")[1].X) == 60


def test_an_outcome_after_yes_and_no_answers_is_the_label(init):
    answers = np.random.default_rng(1).choice(["Yes", "No"], (40, 5))
    pd.DataFrame(answers, columns=[*"abcd", "Heart disease"]).to_csv("a.csv", index=False)
    _, data, _ = init("survey", "a.csv")
    assert (data.label, list(data.feature_names)) == ("Heart disease", list("abcd"))


def test_ratings_that_are_stored_as_factors_keep_their_order(init):
    ratings = pd.DataFrame(np.random.default_rng(1).integers(1, 11, (99, 3)), columns=list("abc"))
    ratings.astype(str).astype("category").to_parquet("a.parquet")
    assert init("survey", "a.parquet")[0].ordered["a"] == tuple(map(str, range(1, 11)))


def test_text_under_the_ending_of_a_workbook_keeps_only_its_counts(init):
    counts = pd.DataFrame(np.random.default_rng(1).poisson(50, (30, 4)), columns=list("wxyz"))
    tests = counts.set_axis(["lfcSE", "t", "P.Value", "adj.P.Val"], axis=1) / 99
    table = pd.concat([counts.add_suffix("_count"), counts.add_suffix("_FPKM") / 7, tests], axis=1)
    table.set_axis([f"g{j}" for j in range(30)]).to_csv("a.xls", sep="\t", index_label="gene_id")
    assert init("bulk-rna", "a.xls")[1].ids.tolist() == [f"{name}_count" for name in "wxyz"]


@pytest.mark.parametrize("tool", ["DADA2", "QIIME 2"])
def test_taxa_in_columns_stay_there_without_the_metadata(init, tool):
    rng = np.random.default_rng(1)
    taxa = ["".join(rng.choice(list("ACGT"), 60)) if tool == "DADA2" else f"k__B;p__{j}" for j in range(9)]
    table = pd.DataFrame(rng.poisson(50, (6, 9)), list("uvwxyz"), taxa)
    (table if tool == "DADA2" else table.assign(ph=rng.uniform(5, 8, 6))).to_csv("a.csv")
    assert list(init("microbiome", "a.csv")[1].feature_names) == taxa


def test_codes_beside_numbered_items_are_no_items(init):
    items = [f"E{j}" for j in range(1, 11)]
    pd.DataFrame(np.random.default_rng(1).integers(1, 6, (40, 11)), columns=["hand", *items]).to_csv("a.csv")
    assert list(init("survey", "a.csv")[1].feature_names) == items


def test_the_constant_that_mothur_calls_label_is_no_label(init):
    Path("a.shared").write_text(
        "label\tGroup\tnumOtus\tO1\tO2\n0.03\tu\t2\t5\t1\n0.03\tv\t2\t3\t8\n0.03\tw\t2\t1\t1\n"
    )
    assert init("microbiome", "a.shared")[0].label is None


def test_two_classes_before_many_categories_are_the_label(init):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({j: rng.choice(list("pexbs"[: 2 + j]), 60) for j in range(4)})
    table.to_csv("a.data", header=False, index=False)
    assert init("survey", "a.data")[0].label == "x1"


def test_the_one_name_before_many_numbered_columns_is_the_label(init):
    names = ["yield", *(f"sensor_{j}" for j in range(25))]
    pd.DataFrame(np.random.default_rng(1).normal(size=(40, 26)), columns=names).to_csv("a.csv", index=False)
    _, data, _ = init("table", "a.csv")
    assert (data.label, list(data.feature_names)) == ("yield", names[1:])
