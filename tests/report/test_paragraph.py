import re
from itertools import product

import numpy as np
import pytest

from dimred.advice.record import load_advice
from dimred.report.grids import exact_grids
from tests.report.made import HOSTILE, section


@pytest.fixture(scope="module")
def text(study):
    return section((study.root / "report.html").read_text("utf-8"), "methods")


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9, 1])
def test_grids_hold_each_setting_once_and_no_other(share):
    rng = np.random.default_rng(0)
    settings = [dict(zip("abc", values, strict=True)) for values in product("123", "45", "678")]
    settings = [each for each in [*settings, {"a": "1", "b": "4"}] if rng.random() < share]
    grids = exact_grids(settings)
    listed = [dict(zip(grid, values, strict=True)) for grid in grids for values in product(*grid.values())]
    assert sorted(map(str, listed)) == sorted(map(str, settings))
    assert share < 1 or len(grids) == 2


def test_separate_experiments_are_not_merged_into_a_grid_that_never_ran(text):
    assert "[perplexity = 5, 10; exaggeration = 1; seed = 0, 1]" in text
    assert "[perplexity = 20; exaggeration = 4; seed = 0]" in text
    assert re.search(r"PCA \[\d\] \(k = 1, 2, 3\)", text)
    assert "We skipped 1 further run" in text


def test_winning_setting_is_stated_in_full(study, text):
    best = next(each for each in load_advice(study.root).recommendations if each.k == 2).best
    perplexity, exaggeration = best.parameters["perplexity"], best.parameters["exaggeration"]
    assert f"t-SNE (perplexity {perplexity:g}, exaggeration {exaggeration:g}) ranked first" in text
    assert f"we report seed {best.seed}" in text


def test_preparation_chosen_values_versions_and_citations_are_stated(study, text):
    steps = study.data(HOSTILE).steps
    assert len(steps) == 2
    assert all(step in text for step in steps)
    assert "96 samples with 5 features" in text
    assert f"sigma = {study.run(method='kernel_pca').scores['fitted_sigma']:.4g}" in text
    number = re.search(r"t-SNE \[(\d)\]", text)[1]
    assert f"[{number}] van der Maaten" in text
    assert f"NumPy {np.__version__}" in text


def test_variants_replicates_and_display_names_are_stated(text):
    assert "2 replicates of the data set party with noise = 0.5, from the data seeds 0 and 1" in text
    assert re.search(r'FastICA \[\d\] as "Our ICA"', text)


def test_generated_data_is_named_with_its_generator(text):
    assert re.search(r"It was made by the generator \w+ with .*seed = 0", text)
