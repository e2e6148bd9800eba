from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.spatial.distance import cdist, pdist

import dimred
from dimred.figures import paper
from dimred.figures.method_table import as_latex, as_markdown, method_table
from dimred.figures.plot import Plot
from tests.figures.made import make_results, record_views
from tests.project import SMALL


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Those of the paper, on fewer samples."""
    config = yaml.safe_load(Path(dimred.WORKFLOW).with_name("paper.yaml").read_text(encoding="utf-8"))
    for name, dataset in config["datasets"].items():
        dataset["subsample"] = 400 if name in ("rings", "uniform_sources") else 140
    return make_results(tmp_path_factory.mktemp("paper"), config | {"seeds": [0, 1]})


@pytest.fixture
def points(runs, monkeypatch):
    def of(figure):
        views = record_views(monkeypatch)
        figure(runs)
        return [view.points for view in views], views[0].look.coloring.values

    return of


def test_pca_centres_draws_three_deviations_rotates_and_drops(points, monkeypatch):
    tips = []
    monkeypatch.setattr(Plot, "arrow", lambda self, x, y, *look: tips.append((x, y)))
    (cloud, centred, rotated, line), _ = points(paper.pca_steps)
    variances, axes = (each[..., ::-1] for each in np.linalg.eigh(np.cov(cloud.T)))
    np.testing.assert_allclose(centred, cloud - cloud.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(np.abs(tips[:2] @ axes), np.diag(3 * np.sqrt(variances)), atol=1e-9)
    np.testing.assert_allclose(np.cov(rotated.T), np.diag(variances), atol=1e-9)
    np.testing.assert_array_equal(line, rotated * [1, 0])


def test_only_the_kernel_separates_the_rings_on_the_first_component(points):
    panels, ring = points(paper.rings)
    ranges = [(Y[ring == 0, 0], Y[ring == 1, 0]) for Y in panels]
    assert [a.min() > b.max() or b.min() > a.max() for a, b in ranges] == [False, False, True]


def test_tsne_goes_from_the_textbook_start_to_spread_clusters(points):
    frames, digit = points(paper.tsne_steps)
    np.testing.assert_allclose(frames[0], np.random.default_rng(0).normal(0, 0.01, (140, 2)), atol=1e-8)
    nearest = np.argsort(cdist(frames[-1], frames[-1]), axis=1)[:, 1]
    assert (digit[nearest] == digit).mean() > 0.95


def test_ica_whitens_and_then_only_turns_back_to_the_sources(points):
    (sources, mixed, white, recovered), _ = points(paper.ica_steps)
    assert abs(np.corrcoef(mixed.T)[0, 1]) > 0.5
    np.testing.assert_allclose(np.cov(white.T, bias=True), np.eye(2), atol=1e-6)
    np.testing.assert_allclose(pdist(recovered), pdist(white), atol=1e-6)
    assert np.corrcoef(sources.T, recovered.T)[:2, 2:].diagonal().min() > 0.99


def test_the_linear_kernel_repeats_pca_on_each_of_four_data_sets(points):
    panels, _ = points(paper.kernels)
    assert len(panels) == 16
    for pca, linear in zip(panels[::4], panels[1::4], strict=True):
        np.testing.assert_allclose(linear, pca, atol=1e-6)


def test_the_table_has_measured_scores(runs):
    from sklearn.manifold import trustworthiness

    (head, *rows), _ = method_table(runs)
    by_method = {row[0]: dict(zip(head, row, strict=True)) for row in rows}
    assert list(by_method) == ["PCA", "Kernel PCA", "FastICA", "t-SNE", "UMAP"]
    Y = runs.run(dataset="digits", method="pca").embedding()
    expected = trustworthiness(runs.data("digits").X, Y, n_neighbors=10)
    assert float(by_method["PCA"]["Trustworthiness"]) == pytest.approx(expected, abs=1e-3)


def test_cells_stay_text_in_latex_and_markdown():
    rows = [["name", r"$5_a 100% \x"], ["a|b", "</script>"]]
    assert r"\$5\_a 100\% \textbackslash{}x & \ensuremath{<}/script\ensuremath{>} \\" in as_latex(rows, "")
    assert r"| a\|b | \</script\> |" in as_markdown(rows, "")


@pytest.mark.system
def test_snakemake_paper_makes_every_file_from_nothing_and_then_nothing(project):
    project.configure(SMALL | {"datasets": {"a": {"builtin": "iris"}}}).snakemake("paper")
    names = ["1_pca", "2_kernel_pca", "3_tsne", "4_ica", "5_kernels"]
    expected = {f"{name}.{ending}" for name in names for ending in ("pdf", "svg", "png")}
    expected |= {"6_methods.md", "6_methods.tex", "captions.json"}
    assert {file.name for file in (project.results / "paper").glob("[!.]*")} == expected
    assert not project.snakemake("paper").jobs
