"""The public functions, on a user's Axes."""

import io

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

import dimred
from dimred.advice.comparison.record import RankTest, Table
from dimred.common.errors import UserError
from dimred.figures.axes import draw_on
from dimred.figures.charts.critical_difference import diagram
from dimred.figures.charts.map import View
from dimred.figures.charts.scatter import Look
from dimred.figures.coloring import by_columns
from dimred.figures.palette import DISTINCT, drawing_order
from tests.conftest import LABELS
from tests.figures.made import places_of


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_map_holds_the_embedding_in_data_coordinates_with_shapes_and_a_legend(results, ax):
    run = results.run(dataset="cells", method="tsne", perplexity=5, seed=1)
    assert dimred.plot.embedding(results, run, shape="year", palette={LABELS[0]: "red"}, ax=ax) is ax
    (dots,), rows = ax.collections, drawing_order(60)
    np.testing.assert_allclose(dots.get_offsets(), run.embedding()[rows], atol=1e-9)
    assert [to_hex(color) == "#ff0000" for color in dots.get_facecolors()] == (rows < 20).tolist()
    assert [len(path) == 4 for path in dots.get_paths()] == (rows % 2 == 1).tolist()  # triangles
    assert {*LABELS, "2007", "2008"} <= {text.get_text() for text in ax.get_legend().get_texts()}
    assert ax.get_aspect() == pytest.approx(1)
    ax.figure.savefig(io.BytesIO(), format="svg")  # the labels would break as mathematics


def test_many_points_are_an_image_that_lies_where_the_axes_say(ax):
    points = np.random.default_rng(0).normal(size=(90_000, 2)) * 0.02
    points[:45_000] += (1, 2)
    (coloring,) = by_columns("kind", [np.array(["a", "b"], object).repeat(45_000)])
    ax.figure.set_size_inches(2, 2)
    draw_on(ax, View(points, Look(coloring)).chart(), legend=False).figure.savefig(png := io.BytesIO())
    x, y = places_of(DISTINCT[0], png).mean(axis=0)
    assert not ax.collections
    np.testing.assert_allclose(ax.transData.inverted().transform((x, 200 - y)), (1, 2), atol=0.05)


def test_highlighted_samples_are_named(results, ax):
    dimred.plot.embedding(results, dataset="cells", method="pca", color="a", highlight=["s3", "s41"], ax=ax)
    Y = results.run(dataset="cells", method="pca", k=2).embedding()
    assert [text.get_text() for text in ax.texts] == ["s3", "s41"]
    np.testing.assert_allclose(np.sort(ax.collections[1].get_offsets(), axis=0), np.sort(Y[[3, 41]], axis=0))


def test_scores_are_a_line_of_means_in_a_band_beside_a_method_without_the_parameter(results, ax):
    dimred.plot.scores(results, "perplexity", "stress", dataset="cells", method=["tsne", "pca"], ax=ax)
    values = np.array([[run.scores["stress"] for run in results.select(perplexity=p)] for p in (5, 15)])
    means, sds, lines = values.mean(axis=1), values.std(axis=1, ddof=1), {x.get_label(): x for x in ax.lines}
    np.testing.assert_allclose(lines["t-SNE"].get_xydata(), np.c_[[5, 15], means])
    band = ax.collections[0].get_paths()[0].vertices[:4, 1]
    np.testing.assert_allclose(band, [*(means - sds), *(means + sds)[::-1]])
    pca = results.run(dataset="cells", method="pca", k=2)
    np.testing.assert_allclose(lines["PCA"].get_ydata(), pca.scores["stress"])


def test_a_shepard_diagram_of_all_components_lies_on_the_diagonal(results, ax):
    dimred.plot.shepard(results, dataset="cells", method="pca", k=4, ax=ax)
    x, y = np.asarray(ax.collections[0].get_offsets()).T
    np.testing.assert_allclose(np.sort(x), np.sort(pdist(results.data("cells").X)), rtol=1e-4)
    np.testing.assert_allclose(x, y, rtol=1e-4)


def test_rnx_is_on_a_logarithmic_axis_and_perfect_for_a_rotation(results, ax):
    (line,) = dimred.plot.rnx(results, dataset="cells", method="pca", k=4, ax=ax).lines
    assert ax.get_xscale() == "log" and line.get_xdata()[0] == pytest.approx(1)
    np.testing.assert_allclose(line.get_ydata(), 1)


def test_scree_and_loadings_have_grey_bars_of_the_right_size(results):
    left, right = Figure().subplots(1, 2)
    variances, axes = np.linalg.eigh(np.cov(results.data("cells").X.T))
    (bars,) = dimred.plot.scree(results, "cells", ax=left).collections
    heights = [path.vertices[1, 1] for path in bars.get_paths()]
    np.testing.assert_allclose(heights, 100 * variances[::-1] / variances.sum(), atol=1e-3)
    (bars,) = dimred.plot.loadings(results, dataset="cells", component=2, top=3, ax=right).collections
    largest = np.argsort(-np.abs(axes[:, -2]))[:3]
    assert [label.get_text() for label in right.get_yticklabels()] == ["abcd"[i] for i in largest]
    np.testing.assert_allclose([abs(p.vertices[1, 0]) for p in bars.get_paths()], np.abs(axes[largest, -2]))
    assert not np.ptp(bars.get_facecolors()[:, :3], axis=1).any()


def test_the_rank_diagram_joins_the_methods_that_do_not_differ(ax):
    test = RankTest(12, (3.9, 1.2, 2.9, 2.0), 20.0, 0.001, 0.05, 1.35, ((1, 3), (3, 2), (2, 0)), "")
    table = Table("t", "stress", 2, "defaults", ("d", "a", "c", "b"), (), (), test, "")
    draw_on(ax, diagram(table, "Stress"))
    bars = [line.get_xdata() for line in ax.lines]
    np.testing.assert_allclose(bars, [(1.2, 2), (2, 2.9), (2.9, 3.9)], atol=0.06)
    words = [text.get_text() for text in ax.texts]
    assert words[-8:] == ["a", "rank 1.20", "b", "rank 2.00", "c", "rank 2.90", "d", "rank 3.90"]
    assert "Critical difference 1.35" in words


def test_mistakes_are_named_as_in_the_config(results, ax):
    with pytest.raises(UserError, match=r"several data sets fit\. Choose by dataset: cells, pair"):
        dimred.plot.embedding(results, ax=ax)
    with pytest.raises(UserError, match=r"must come from dimred\.load\(\), but is a Run"):
        dimred.plot.shepard(results.runs[0], ax=ax)
