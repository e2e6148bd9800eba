import csv
import subprocess
import sys

import numpy as np
import pytest

from dimred.advice.record import load_advice
from dimred.common.errors import UserError
from dimred.common.files import as_text, read_json
from dimred.common.records import from_json
from dimred.figures.palette import DISTINCT
from dimred.steps import figures
from dimred.steps.job import Job
from dimred.steps.specs import ShowSpec
from dimred.store.index import Index
from tests.conftest import LABELS
from tests.figures.made import places_of, record_views, texts

PCA = {"dataset": "cells", "method": "pca"}
SCORES = {"plot": "scores", "dataset": "cells", "x": "perplexity"}


@pytest.fixture
def declare(results, tmp_path):
    def run(named, failed=None):
        index = read_json(results.root / "index.json")
        index["config"]["figures"] = {
            name: {"formats": ["svg"], "dpi": 72} | keys for name, keys in named.items()
        }
        for entry in index["runs"]:
            entry["failure"] = "it crashed" if entry["method"] == failed else None
        figures.run(Job(results.root, ShowSpec(from_json(Index, index)), tmp_path))
        return tmp_path / "figures"

    return run


def source_data(path, panel, *columns):
    with path.open(encoding="utf-8", newline="") as file:
        return np.array([[row[c] for c in columns] for row in csv.DictReader(file) if row["panel"] == panel])


def test_source_data_holds_what_each_panel_shows(results, declare):
    panels = [PCA, PCA | {"k": 4, "components": [3, 1], "color": "a"}, PCA | {"k": 1, "color": "year"}]
    table = declare({"f": {"panels": panels}}) / "f.csv"
    Y = results.run(**PCA, k=4).embedding()
    np.testing.assert_allclose(source_data(table, "a", "x", "y").astype(float), Y[:, :2])
    assert source_data(table, "a", "id", "color").tolist() == [
        [f"s{i}", as_text(LABELS[i // 20])] for i in range(60)
    ]
    np.testing.assert_array_equal(source_data(table, "b", "x", "y").astype(float), Y[:, [2, 0]])
    original = np.loadtxt(results.root.parent / "cells.csv", delimiter=",", skiprows=1, usecols=3)
    np.testing.assert_array_equal(source_data(table, "b", "color").astype(float).ravel(), original)
    assert source_data(table, "c", "y", "color")[:2].tolist() == [["", "2007"], ["", "2008"]]
    assert {*LABELS, "2007", "2008"} <= set(texts(table.with_suffix(".svg")))


def test_plots_and_maps_share_one_lettered_figure_and_its_source_data(results, declare):
    others = [{"plot": plot, "dataset": "cells"} for plot in ("scree", "loadings", "shepard", "rnx")]
    panels = [PCA | {"shape": "year", "highlight": {"year": 2008}}, SCORES | {"y": "stress"}, *others]
    table = declare({"f": {"panels": panels}}) / "f.csv"
    assert {*"abcdef", "Stress", "perplexity", "Distance in the data"} <= set(
        texts(table.with_suffix(".svg"))
    )
    assert source_data(table, "a", "shape", "highlighted")[:2].tolist() == [
        ["2007", "False"],
        ["2008", "True"],
    ]
    stress = [[run.scores["stress"] for run in results.select(perplexity=p)] for p in (5, 15)]
    expected = np.c_[[5, 15], np.mean(stress, axis=1), np.std(stress, axis=1, ddof=1), [3, 3]]
    np.testing.assert_allclose(source_data(table, "b", "x", "y", "y_sd", "runs").astype(float), expected)
    variances, axes = np.linalg.eigh(np.cov(results.data("cells").X.T))
    shares = 100 * variances[::-1] / variances.sum()
    np.testing.assert_allclose(source_data(table, "c", "y").astype(float).ravel(), shares, atol=1e-3)
    loadings = {name: abs(float(x)) for name, x in source_data(table, "d", "id", "x")}
    assert loadings == pytest.approx(dict(zip("abcd", np.abs(axes[:, -1]), strict=True)))


@pytest.mark.parametrize(("other", "title"), [(PCA, "c"), (PCA | {"k": 3}, "c on PCA")])
def test_a_map_coloured_by_a_feature_is_titled_by_it(declare, monkeypatch, other, title):
    views = record_views(monkeypatch)
    declare({"f": {"panels": [PCA | {"color": "c"}, other]}})
    assert views[0].title == title


def test_panels_show_the_recommended_runs_and_the_middle_seed(results, declare, monkeypatch):
    views = record_views(monkeypatch)
    panels = [{"dataset": "cells", "recommended": which} for which in (True, "local", "global")]
    tsne = {"dataset": "cells", "method": "tsne", "perplexity": 5}
    declare({"f": {"panels": [*panels, tsne], "color": "local_trustworthiness"}})
    (advice,) = (r for r in load_advice(results.root).recommendations if (r.dataset, r.k) == ("cells", 2))
    middle = sorted(results.select(**tsne), key=lambda run: run.scores[advice.best.score])[1]
    for view, run in zip(views, [advice.best, advice.best_local, advice.best_global, middle], strict=True):
        np.testing.assert_array_equal(view.points, np.load(results.root / run.path / "embedding.npy"))
    np.testing.assert_array_equal(
        views[3].look.coloring.values, middle.score_arrays()["local_trustworthiness"]
    )
    assert len({view.look.coloring for view in views}) == 1


def test_a_class_keeps_its_colour_across_data_sets_and_may_be_given_one(declare, monkeypatch):
    views = record_views(monkeypatch)
    keys = {"panels": [PCA, PCA | {"dataset": "some"}], "palette": {LABELS[0]: "#ff00ff"}, "formats": ["png"]}
    folder = declare({"f": keys})
    whole, part = (view.look.coloring.rgba(np.arange(len(view.points))) for view in views)
    np.testing.assert_array_equal(part, whole[np.r_[:20, 40:60]])
    assert len(places_of("#ff00ff", folder / "f.png")) and not len(places_of(DISTINCT[1], folder / "f.png"))
    assert "(b) some: PCA, 40 samples" in read_json(folder / "captions.json")["f.png"]["caption"]


def test_figure_names_become_distinct_files_inside_the_folder(declare):
    folder = declare({name: {"panels": [PCA], "width": 40} for name in ("Fig 1.2", "../fig 1.2", "图")})
    assert sorted(file.stem for file in folder.glob("*.svg")) == ["Fig_1.2", "fig_1.2_2", "x"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"panels": [PCA | {"color": "knd"}]}, r"figures.f.panels\[0\]: color: .*Did you mean 'kind'"),
        ({"panels": [PCA | {"k": 9}]}, "its run is skipped: k = 9"),
        ({"panels": [PCA | {"shape": "a"}]}, "shape: there is no metadata column 'a'"),
        ({"panels": [PCA | {"highlight": "s600"}]}, "no class or sample 's600'. Did you mean 's"),
        ({"panels": [PCA | {"highlight": {"year": 2009}}]}, "the column year has no value '2009'"),
        ({"panels": [SCORES | {"y": "source_recovery"}]}, "none of these runs has a number for 'source_rec"),
        ({"panels": [{"dataset": "cells", "recommended": True, "k": 7}]}, "Choose from: 1, 2, 3, 4"),
        ({"panels": [{"dataset": "pair", "recommended": True}]}, "none is recommended"),
        ({"panels": [PCA], "palette": {"=1+2": "#000000"}}, r"no class or line '=1\+2'. Did you mean"),
    ],
)
def test_what_only_the_results_can_tell_is_said_plainly(declare, keys, message):
    with pytest.raises(UserError, match=message):
        declare({"f": keys})


def test_partial_results_leave_out_only_the_figure_of_the_failed_run(declare):
    folder = declare({"f": {"panels": [PCA | {"method": "file"}]}, "g": {"panels": [PCA]}}, failed="file")
    assert sorted(file.name for file in folder.iterdir()) == ["captions.json", "g.csv", "g.svg"]


def test_gathering_alone_needs_no_matplotlib():
    script = "import sys, dimred.steps.figures; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_axes_take_the_users_labels_and_long_categories_are_wrapped(declare):
    panel = SCORES | {"x": "method", "method": "tsne", "x_label": "", "y_label": "Kept $"}
    words = texts(declare({"f": {"panels": [panel], "width": 53}}) / "f.svg")
    assert {"Kept $", "t-SNE", "(perplexity 15)"} <= set(words) and "Method" not in words


def test_a_mean_over_data_sets_says_which_it_has_and_a_single_run_has_no_spread(declare):
    panel = {"plot": "scores", "x": "method", "method": "pca", "y": "knn_accuracy"}
    folder = declare({"f": {"panels": [panel]}})
    assert "Mean of 2 data sets" in texts(folder / "f.svg")
    assert source_data(folder / "f.csv", "a", "dataset", "y_sd").tolist() == [["cells, some", ""]]
