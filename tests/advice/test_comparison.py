"""The comparison across data sets, against SciPy, published values and staged scores."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare, rankdata

from dimred.advice.comparison.escaping import latex_text, markdown_text
from dimred.advice.comparison.formats import save_table
from dimred.advice.comparison.record import Cell, Table, load_comparison
from dimred.advice.comparison.representatives import best_setting
from dimred.advice.comparison.significance import rank_test, ranks_of
from dimred.advice.comparison.tables import compare
from dimred.advice.setting import group_runs
from dimred.common.files import read_json
from dimred.common.records import from_json
from dimred.store.index import Index
from dimred.store.results import Results
from tests.project import make_results

NAMES = (
    r"a_b & 5% #1 {x} $y$ ~^\relax",
    '[1] <b>|</b> *new*\nline -- "q" !`',
    "=Müller ñ β-VAE Ω ø 細胞 Ж 🙂 ą \x07",
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    shapes = {"n": 40, "noise_features": 1}
    config = {
        "seeds": [0, 1, 2, 3],
        "controls": False,
        "datasets": {
            "roll": {"generator": "swiss_roll", **shapes},
            "curve": {"generator": "s_curve", "noise": [0, 1], "seed": [0, 1], **shapes},
        },
        "experiments": [
            {"method": "pca"},
            {"method": "kernel_pca", "sigma": [0.5, 5], "name": "Ours"},
            {"method": "ica", "k": 2, "max_iter": [7, 400], "tol": 0.01},
        ],
    }
    return make_results(tmp_path_factory.mktemp("results"), config, ("advise", "draw", "figures", "report"))


def cell_of(comparison, selection, dataset, method):
    table = next(each for each in comparison.tables if each.name == f"rnx_auc_k2_{selection}")
    return table.cells[table.datasets.index(dataset)][table.methods.index(method)]


def test_failed_runs_are_counted_and_equal_cells_are_both_best(results):
    index = read_json(results.root / "index.json")
    entries = [each for each in index["runs"] if each["dataset"] == "roll"]
    next(each for each in entries if each["method"] == "ica")["failure"] = "it diverged"
    pca = next(each for each in entries if each["method"] == "pca")
    for each in entries:
        each["scores_path"] = pca["scores_path"]
    table = compare(Results(results.root, from_json(Index, index))).tables[0]
    assert "Failed runs are left out of the means: 1 of 8 runs of FastICA on roll." in table.caption
    assert [cell.mark for cell in table.cells[0]] == ["best", "best"]


def test_cells_average_over_both_kinds_of_seed_and_variants_are_one_data_set(results):
    table, rows = load_comparison(results.root).tables[0], results.table()
    assert (table.name, table.methods, len(table.datasets)) == ("rnx_auc_k2_defaults", ("FastICA", "PCA"), 3)
    assert "no finished run at the defaults: Ours." in table.caption
    assert "The variants of a data set count once" in table.caption
    values = rows.query("method == 'ica' and max_iter == 400 and dataset == 'curve' and data_noise == 1")[
        "rnx_auc"
    ]
    cell = table.cells[2][0]
    assert (cell.mean, cell.sd, cell.runs, cell.grid_size) == pytest.approx(
        (values.mean(), values.std(), 8, 2)
    )
    assert table.test.datasets == 2 and "too few" in table.test.summary
    written = pd.read_csv(results.root / "comparison" / f"{table.name}.csv")
    assert written["mean"].tolist() == pytest.approx([cell.mean for cells in table.cells for cell in cells])
    assert (results.root / "comparison" / f"{table.name}_critical_difference.pdf").exists()


def test_the_best_of_a_grid_is_chosen_on_other_seeds_than_it_is_reported_on(results, monkeypatch):
    for max_iter, values in {7: (0.9, 0.9, 0.1, 0.2), 400: (0.8, 0.8, 0.99, 0.99)}.items():
        for seed, value in enumerate(values):
            monkeypatch.setitem(
                results.run(dataset="roll", max_iter=max_iter, seed=seed).scores, "rnx_auc", value
            )
    for sigma, values in {0.5: (0.9, 0.3), 5: (0.1, 0.95)}.items():
        for seed, value in enumerate(values):
            monkeypatch.setitem(
                results.run(data_noise=0, data_seed=seed, sigma=sigma).scores, "rnx_auc", value
            )
    comparison = compare(results)
    lucky = cell_of(comparison, "best_of_grid", "roll", "FastICA")
    assert (lucky.mean, lucky.runs, lucky.mark) == (pytest.approx(0.15), 2, None)
    assert "max_iter 7" in lucky.setting
    assert cell_of(comparison, "defaults", "roll", "FastICA").mark == "best"
    by_data_seed = cell_of(comparison, "best_of_grid", "curve (noise 0)", "Ours")
    assert (by_data_seed.mean, by_data_seed.setting) == (0.3, "Ours (sigma 0.5)")


def test_a_held_out_score_does_not_choose_the_setting_that_it_is_reported_for(results, monkeypatch):
    for sigma, fitted, held_out in ((0.5, 0.9, 0.3), (5, 0.8, 0.7)):
        scores = results.run(dataset="roll", sigma=sigma).scores
        monkeypatch.setitem(scores, "knn_accuracy", fitted)
        monkeypatch.setitem(scores, "holdout_knn_accuracy", held_out)
    grid = [each for each in group_runs(results, "roll") if each.first.name == "Ours"]
    assert best_setting(grid, "holdout_knn_accuracy").mean("holdout_knn_accuracy") == 0.3


def test_a_random_grid_with_one_seed_is_not_chosen_on_the_reported_run(results, monkeypatch):
    kept = [run for run in results.runs if not run.seed and not run.variant.get("seed")]
    monkeypatch.setattr(results, "runs", kept)
    table = compare(results).tables[1]
    assert (
        table.methods == ("Ours", "PCA")
        and "no second seed to choose the setting on: FastICA" in table.caption
    )


def test_ranks_and_friedman_test_equal_scipys_with_ties():
    merits = np.random.default_rng(0).integers(4, size=(14, 4)) + np.arange(4)
    ranks = np.array([*map(ranks_of, merits)])
    assert ranks.tolist() == rankdata(-merits, axis=1).tolist()
    test = rank_test(ranks)
    assert (test.statistic, test.p_value) == pytest.approx(tuple(friedmanchisquare(*merits.T)))
    assert test.critical_difference == pytest.approx(
        1.25, abs=0.005
    )  # Demšar (2006), 4 methods on 14 data sets


def test_nemenyi_groups_join_the_methods_within_the_critical_difference():
    test = rank_test(np.tile([2.0, 1, 4, 3], (14, 1)))
    assert test.indistinguishable == ((1, 0), (0, 3), (3, 2))
    assert test.marks == ["tied", "best", None, None]


@pytest.mark.parametrize(("datasets", "significant"), [(5, False), (6, True)])
def test_two_methods_need_six_data_sets_as_in_the_sign_test(datasets, significant):
    test = rank_test(np.tile([1.0, 2], (datasets, 1)))
    assert (not test.indistinguishable, "too few" not in test.summary) == (significant, significant)


def test_methods_that_always_tie_do_not_differ():
    test = rank_test(np.full((9, 3), 2.0))
    assert (test.p_value, test.indistinguishable) == (1, ((0, 1, 2),))


@pytest.fixture
def awkward(tmp_path):
    row = (
        Cell(0.9, 0.01, 3, "", 1, "best"),
        Cell(0.89, None, 1, "", 4, "tied"),
        Cell(0.5, None, 1, "", 1, None),
    )
    test = rank_test(np.tile([1.0, 2, 3], (3, 1)))
    cells = (row, row, (*row[:2], None))
    save_table(Table("t", "rnx_auc", 2, "defaults", NAMES, NAMES, cells, test, " ".join(NAMES)), tmp_path)
    return tmp_path


def test_names_stay_text_in_every_format(awkward):
    assert latex_text(r"a_b & 5% \x é β") == r"a\_b \& 5\% \textbackslash{}x \'{e} \ensuremath{\beta}"
    assert latex_text("t-SNE, -1 to 1") == r"t-SNE, \ensuremath{-}1 to 1"
    assert markdown_text("a_b _c_ <i>|") == r"a_b \_c\_ \<i\>\|"
    lines = [line for line in (awkward / "t.md").read_text("utf-8").splitlines() if line.startswith("|")]
    assert [len(re.findall(r"(?<!\\)\|", line)) for line in lines] == [5] * 7
    assert lines[2].endswith("| **0.900 ± 0.010** | *0.890* | 0.500 |")
    assert lines[-1] == "| Settings in the grid | 1 | 4 | 1 |"
    assert pd.read_csv(awkward / "t.csv")["method"][2].startswith("'=")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_with_any_names(awkward):
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}"
    (awkward / "paper.tex").write_text(document)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=awkward, capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout[-2000:]
