"""Data sets with axes, denoised data, a distance matrix and a few named samples."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

import dimred
from dimred.common.errors import UserError
from dimred.config.load import read_config
from dimred.figures.palette import drawing_order
from dimred.steps import draw
from tests.figures.made import make_results, texts

NAMES = [f"mouse {letter}" for letter in "ABCDEFGH"]
PARTY = {"generator": "mixed_signals", "noise": [0, 0.5], "n": [40, 60], "seed": [0, 1]}
ICA = {"method": "ica", "k": 3, "name": "Unmixing", "datasets": ["party"]}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    folder, X = tmp_path_factory.mktemp("kinds"), np.random.default_rng(0).normal(size=(8, 5))
    rows = [",".join([name, *map(str, row)]) for name, row in zip(NAMES, cdist(X, X), strict=True)]
    (folder / "d.csv").write_text("\n".join([",".join(["id", *NAMES]), *rows]))
    datasets = {
        "party": PARTY,
        "mice": {"path": str(folder / "d.csv"), "distance": "precomputed"},
        "noisy": {"generator": "gaussian_mixture", "n": 60, "denoise": 4},
    }
    experiments = [ICA, {"method": "pcoa", "datasets": ["mice"]}, {"method": "pca", "datasets": ["noisy"]}]
    return make_results(folder / "results", {"datasets": datasets, "experiments": experiments}), X


def pictures(results, dataset):
    return {picture.name: picture for part in draw.PARTS for picture in draw.pictures(results, dataset, part)}


def words(picture, folder):
    picture.sheet.save(folder, "f", ["svg"])
    return texts(folder / "f.svg")


def test_two_figures_compare_the_variants_and_the_others_show_the_largest(kinds, tmp_path):
    found = pictures(kinds[0], "party")
    assert "seeds" not in found  # replicates of the data are other samples
    assert found["recommended"].caption.endswith("the variant with n 60, noise 0.")
    assert {"n 40, noise 0", "n 60, noise 0.5"} <= set(words(found["variants"], tmp_path))
    assert {"n", "noise", "n 60", "noise 0", "Source recovery"} <= set(words(found["data_axes"], tmp_path))


def test_data_keys_choose_a_variant_and_its_seeds_are_averaged(kinds):
    results, (left, right) = kinds[0], Figure().subplots(1, 2)
    dimred.plot.scores(results, "data_noise", dataset="party", data_n=40, ax=left)
    runs = [results.select(dataset="party", data_n=40, data_noise=noise) for noise in (0, 0.5)]
    means = [np.mean([run.scores["source_recovery"] for run in pair]) for pair in runs]
    np.testing.assert_allclose(left.lines[0].get_xydata(), np.c_[[0, 0.5], means], atol=1e-12)
    assert left.get_title() == "Unmixing"
    where = {"dataset": "party", "data_n": 40, "data_noise": 0.5, "data_seed": 1}
    dimred.plot.embedding(results, method="Unmixing", ax=right, **where)
    expected = results.run(**where).embedding()[drawing_order(40), :2]
    np.testing.assert_allclose(right.collections[0].get_offsets(), expected, atol=1e-9)


def test_a_panel_that_leaves_the_variant_open_is_refused_with_the_config():
    figures = {"f": {"panels": [{"method": "ica", "data_n": 40}]}}
    with pytest.raises(UserError, match=r"Choose by data_noise: 0, 0\.5"):
        read_config({"datasets": {"party": PARTY}, "experiments": [ICA], "figures": figures})


def test_a_distance_matrix_has_named_samples_and_the_scree_plot_of_its_pcoa(kinds, tmp_path):
    results, X = kinds
    found = pictures(results, "mice")
    assert "scree" in found and "loadings" not in found
    assert set(NAMES) <= set(words(found["recommended"], tmp_path))
    variances = np.linalg.eigvalsh(np.cov(X.T))[::-1]
    heights = dimred.plot.scree(results, "mice", ax=Figure().add_subplot()).collections[0]
    shares = [path.vertices[1, 1] for path in heights.get_paths()][:5]
    np.testing.assert_allclose(shares, 100 * variances / variances.sum(), atol=1e-3)


def test_the_scree_plot_marks_the_components_that_denoising_keeps(kinds, tmp_path):
    assert "4 kept by denoising" in words(pictures(kinds[0], "noisy")["scree"], tmp_path)
