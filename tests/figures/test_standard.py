import numpy as np
import pytest
from PIL import Image

from dimred.advice.record import load_advice, load_groups
from dimred.common.files import read_json
from dimred.config.panels import read_panel
from dimred.figures import charts, palette
from dimred.figures.panels import make_charts
from dimred.figures.picture import save_pictures
from dimred.figures.standard import fidelity, groups, linear, maps, signals, sweeps
from dimred.figures.study import Study
from dimred.steps import draw
from tests.figures.made import make_results, record_views, texts

COMMON = {"embeddings", "scree", "loadings"}
SCORED = COMMON | {"recommended", "groups", "trade_off", "shepard"}


def words_of(figure, results, name, folder):
    (picture,) = figure(Study(results, name))
    picture.sheet.save(folder, "f", ["svg"])
    return texts(folder / "f.svg")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cells", SCORED | {"seeds", "scores", "kl"}),
        ("party", SCORED | {"sources"}),
        ("pair", COMMON),
    ],
)
def test_a_data_set_gets_the_figures_that_its_runs_allow(results, tmp_path, name, expected):
    save_pictures(tmp_path, (each for part in draw.PARTS for each in draw.pictures(results, name, part)))
    captions = read_json(tmp_path / "captions.json")
    assert {f"{each}.png" for each in expected} == set(captions) == {f.name for f in tmp_path.glob("*.png")}
    assert all(np.asarray(Image.open(tmp_path / file).convert("L")).min() < 50 for file in captions)


@pytest.mark.parametrize(("name", "k"), [("cells", 2), ("party", 3)])
def test_the_recommended_figure_shows_the_run_that_the_advice_names(results, monkeypatch, name, k):
    views = record_views(monkeypatch)
    list(maps.recommended(Study(results, name)))
    (advice,) = (r for r in load_advice(results.root).recommendations if (r.dataset, r.k) == (name, k))
    np.testing.assert_array_equal(views[0].points, np.load(results.root / advice.best.path / "embedding.npy"))


def test_the_groups_are_those_of_the_advice_in_colours_that_no_class_has(results, monkeypatch, tmp_path):
    views = record_views(monkeypatch)
    words = words_of(groups.supported_groups, results, "cells", tmp_path)
    (advice,) = (r for r in load_advice(results.root).recommendations if (r.dataset, r.k) == ("cells", 2))
    coloring = views[0].look.coloring
    np.testing.assert_array_equal(coloring.values, load_groups(results.root, advice)[0])
    assert not set(coloring.colors) & set(palette.DISTINCT) and set(coloring.names) <= set(words)
    assert len(advice.grouping.groups) > 1
    for number, group in enumerate(advice.grouping.groups):
        assert any(word.startswith(f"Group {number}: {group.size} samples") for word in words)
        assert group.description in words


def test_a_biplot_of_many_features_draws_the_longest_arrow_of_each_direction():
    angles = np.radians([0, 2, 4, 90, 92, 180, 183, 45, 270])
    weights = np.array([np.cos(angles), np.sin(angles)]) * [8, 9, 7, 6, 5, 4, 4.5, 1, 3.5]
    assert charts.components._arrows(weights, np.radians(15)) == [1, 3, 6, 8]


def test_seeds_are_turned_onto_the_first_and_not_distorted(results, monkeypatch):
    from scipy.linalg import orthogonal_procrustes

    views = record_views(monkeypatch)
    list(maps.seed_grid(Study(results, "cells")))
    assert len(views) == 2 * (3 + 1)
    seeds = [run.embedding() for run in results.select(method="tsne", perplexity=5)]
    first, *others = (Y - Y.mean(axis=0) for Y in seeds)
    for view, Y in zip(views[1:], others, strict=False):
        turned = Y @ orthogonal_procrustes(Y, first)[0]
        np.testing.assert_allclose(view.points - view.points.mean(axis=0), turned, atol=1e-2)


def test_a_grid_too_large_to_draw_is_paged_and_says_what_it_leaves_out(results, monkeypatch):
    monkeypatch.setattr(maps, "_PANELS_A_PAGE", 2)
    monkeypatch.setattr(maps, "_MOST_PAGES", 2)
    pictures = list(maps.single_runs(Study(results, "cells")))
    assert [picture.name for picture in pictures] == ["embeddings", "embeddings_2"]
    assert all("4 of the 5 settings" in picture.caption for picture in pictures)


def test_panels_give_the_variance_and_scores_but_no_folder(results, tmp_path):
    words = words_of(maps.single_runs, results, "cells", tmp_path)
    variances = np.linalg.eigvalsh(np.cov(results.data("cells").X.T))
    assert f"PC1 ({variances[-1] / variances.sum():.1%})" in words
    score = results.run(dataset="cells", method="pca", k=2).scores["rnx_auc"]
    assert f"R_NX AUC {score:.3f}" in words
    assert "elsewhere.npy" in words


def test_each_varied_parameter_is_a_sweep_without_its_skipped_points(results):
    found = sweeps.find_sweeps(Study(results, "cells").settings)
    assert [(name, sorted({run.parameters[name] for run in runs})) for name, runs in found] == [
        ("k", [1, 2, 3, 4]),
        ("perplexity", [5, 15]),
    ]


def test_among_many_settings_the_front_is_numbered(results, tmp_path, monkeypatch):
    monkeypatch.setattr(charts.fidelity, "MOST_NAMED", 3)
    (advice,) = (r for r in load_advice(results.root).recommendations if (r.dataset, r.k) == ("cells", 2))
    assert f"1: {advice.front[0].title}" in " ".join(words_of(fidelity.trade_off, results, "cells", tmp_path))


def test_loadings_are_listed_by_their_size(results, tmp_path):
    words = words_of(linear.loadings, results, "party", tmp_path)
    axes = np.linalg.eigh(np.cov(results.data("party").X.T))[1]
    expected = [f"x{i + 1}" for axis in (-1, -2) for i in np.argsort(-np.abs(axes[:, axis]))]
    assert [word for word in words if word in expected][-6:] == expected


def test_sources_show_their_correlations_and_the_one_that_two_components_miss(results, tmp_path):
    words = words_of(signals.sources, results, "party", tmp_path)
    r = np.corrcoef(results.data("party").sources.T, results.run(method="ica").embedding().T)[:3, 3:]
    assert {f"r = {value:.3f}" for value in np.abs(r).max(axis=1)} <= set(words)
    assert words.count("not found") == 1


def test_held_out_samples_are_drawn_where_the_fitted_model_places_them(tmp_path, monkeypatch):
    config = {"datasets": {"wine": {"builtin": "wine", "holdout": 0.2}}, "experiments": [{"method": "pca"}]}
    results, views = make_results(tmp_path, config), record_views(monkeypatch)
    data, run = results.data("wine"), results.run(method="pca")
    list(maps.held_out(Study(results, "wine")))
    make_charts(results, [read_panel({"highlight": {"holdout": "held out"}}), read_panel({})])
    for view in views[:2]:
        is_new = view.look.highlighted
        np.testing.assert_allclose(view.points[is_new], run.model().transform(data.held_out.X), atol=1e-5)
        assert view.look.coloring.cells[is_new].tolist() == data.held_out.metadata[data.label].tolist()
    assert len(views[2].points) == len(data.ids)
