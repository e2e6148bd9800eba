import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist, pdist

from dimred.figures.canvas import Canvas, tag_size
from dimred.figures.charts.map import View
from dimred.figures.charts.scatter import Look
from dimred.figures.coloring import by_columns, plain
from dimred.figures.lettered import draw_charts
from dimred.figures.palette import DISTINCT, MISSING
from dimred.figures.plot import Axis
from dimred.figures.sheet import Sheet
from tests.figures.made import places_of, texts

FORMATS = ("pdf", "svg", "png")
DOTS_AND_PIXELS = pytest.mark.parametrize("n", [3000, 60_000])


def classes(names, each, /, **look):
    return Look(by_columns("kind", [np.array(names, object).repeat(each)])[0], **look)


def draw(folder, views, formats=("png",), width=60):
    sheet = Sheet(width, 100)
    plots = draw_charts(sheet, [view.chart() for view in views], len(views))
    sheet.save(folder, "f", formats)
    return plots


def inside(plot, color, png):
    """The pixels of a colour within the panel, in millimetres."""
    places = (places_of(color, png) + 0.5) * 25.4 / 100
    return places[plot.box.holds(places)]


@DOTS_AND_PIXELS
def test_points_lie_where_the_axes_say_at_equal_aspect(tmp_path, n):
    centres = np.array([[0, 0], [30, 0], [0, 10]])
    points = centres.repeat(n // 3, axis=0) + np.random.default_rng(0).normal(0, 0.5, (n, 2))
    (plot,) = draw(tmp_path, [View(points, classes(["a", "b", "c"], n // 3))])
    a, b, c = found = np.array([inside(plot, color, tmp_path / "f.png").mean(0) for color in DISTINCT[:3]])
    np.testing.assert_allclose(found, plot.at(*centres.T), atol=0.4)
    assert (b[0] - a[0]) / (a[1] - c[1]) == pytest.approx(3, rel=0.03)


@DOTS_AND_PIXELS
def test_the_last_class_of_sorted_rows_does_not_cover_the_first(tmp_path, n):
    points = np.random.default_rng(0).normal(size=(n, 2))
    points[0] = 20  # an outlier, so that the rest pile up
    (plot,) = draw(tmp_path, [View(points, classes(["a", "b"], n // 2))])
    first, last = (len(inside(plot, color, tmp_path / "f.png")) for color in DISTINCT[:2])
    assert 0.5 < first / last < 2


@DOTS_AND_PIXELS
def test_a_highlighted_class_covers_the_rest_which_fades(tmp_path, n):
    points = np.random.default_rng(0).normal(size=(n, 2))
    look = classes(["a", "b"], [30, n - 30], highlighted=np.arange(n) < 30)
    (plot,) = draw(tmp_path, [View(points, look)])
    strong = inside(plot, DISTINCT[0], tmp_path / "f.png")
    assert cdist(plot.at(*points[:30].T), strong).min(axis=1).max() < 0.4
    assert not len(inside(plot, DISTINCT[1], tmp_path / "f.png"))


def test_a_few_samples_are_all_named_without_overlap_even_where_they_coincide(tmp_path, monkeypatch):
    tags, names = [], np.array([f"SRR10395{i:02}" for i in range(8)], object)
    monkeypatch.setattr(Sheet, "tag", lambda self, x, y, text: tags.append((text, x, y)))
    points = np.array([[0, 0], [5, 5.0]]).repeat(4, axis=0)
    (plot,) = draw(tmp_path, [View(points, classes(["a", "b"], 4, names=names))])
    assert [text for text, _, _ in tags] == names.tolist()
    centres = np.array([place for _, *place in tags])
    assert pdist(centres / tag_size(names[0]), "chebyshev").min() >= 1
    assert cdist(centres, plot.at(*points[[0, 4]].T)).argmin(axis=1).tolist() == [0] * 4 + [1] * 4


def test_one_dimension_gets_no_pattern_from_data_of_the_same_seed():
    points = np.random.default_rng(0).uniform(size=(500, 1))
    assert abs(np.corrcoef(View(points, Look(plain(500))).flat().T)[0, 1]) < 0.15


def test_a_hundred_classes_are_all_in_the_key_and_named_on_the_map(tmp_path):
    names = [f"c{i}" for i in range(100)]
    points = np.array([divmod(i, 10) for i in range(100)], float).repeat(3, axis=0)
    draw(tmp_path, [View(points, classes(names, 3))], ["svg"], width=120)
    assert sorted(text for text in texts(tmp_path / "f.svg") if text in names) == sorted(names * 2)


def test_vector_files_keep_text_as_text_over_a_raster_of_points(tmp_path):
    names = ["$a_b$ 5%", "</script>", r"$\broken{$", "=1+1", "Привет", "tab\tand\0", ""]
    points = np.random.default_rng(0).normal(size=(700, 2))
    draw(tmp_path, [View(points, classes(names, 100), "$1 & $2")] * 2, FORMATS, width=120)
    assert {*names[:5], "tab and ", "missing", "$1 & $2", "a", "b"} <= set(texts(tmp_path / "f.svg"))
    assert (tmp_path / "f.svg").read_text().count("<image") == 2
    pdf = (tmp_path / "f.pdf").read_bytes()
    assert b"/CIDFontType2" in pdf and b"/Type3" not in pdf and b"/Subtype /Image" in pdf
    assert Image.open(tmp_path / "f.png").width == int(120 / 25.4 * 100)


@pytest.mark.parametrize("text", ["Neighbours −0.25 σ Привет", "مرحبا"])
def test_a_png_shows_its_text_where_matplotlib_would(tmp_path, monkeypatch, text):
    def ink():
        sheet = Sheet(50, 300)
        sheet.row(45)
        sheet.text(25, 5, text, align="center")
        sheet.text(5, 10, text, align="right", upright=True, bold=True)
        sheet.save(tmp_path, "f")
        return 255.0 - np.asarray(Image.open(tmp_path / "f.png").convert("L"))

    ours = ink()
    monkeypatch.setattr(Sheet, "write", Canvas.write)
    assert np.corrcoef(ours.ravel(), ink().ravel())[0, 1] > 0.8
    assert Image.open(tmp_path / "f.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_the_bytes_depend_on_neither_process_nor_date_nor_matplotlibrc(tmp_path, monkeypatch):
    script = f"""
import numpy as np, pathlib
from dimred.figures import coloring, lettered, sheet
from dimred.figures.charts.map import Look, View
page, points = sheet.Sheet(60, 72), np.random.default_rng(0).normal(size=(50, 2))
(colors,) = coloring.by_columns("x", [points[:, 0]])
lettered.draw_charts(page, [View(points, Look(colors), "Title", "xy", True).chart()], 1)
page.save(pathlib.Path(), "f", {FORMATS})
"""
    (tmp_path / "matplotlibrc").write_text("font.family: serif\nsavefig.bbox: tight\nimage.origin: lower")
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    before = dict(matplotlib.rcParams.find_all("^(font|text|svg)"))
    exec(script, {})
    assert all((here / f"f.{end}").read_bytes() == (tmp_path / f"f.{end}").read_bytes() for end in FORMATS)
    assert dict(matplotlib.rcParams.find_all("^(font|text|svg)")) == before


@pytest.mark.parametrize("points", [np.zeros((8, 2)), np.full((8, 3), 1e20), np.ones((1, 1))])
def test_coinciding_points_and_missing_values_are_drawn(tmp_path, points):
    (coloring,) = by_columns("depth", [np.full(len(points), np.nan)])
    (plot,) = draw(tmp_path, [View(points, Look(coloring), ticks=True)])
    middle = np.hypot(*(inside(plot, MISSING, tmp_path / "f.png") - plot.box.centre).T) < 1
    assert middle.sum() > 10


@pytest.mark.parametrize(
    ("low", "high"), [(-1, 1), (0.9991, 0.9999), (-3e-9, 8e-9), (1e6, 1e6 + 7), (0, 4e12)]
)
def test_ticks_read_as_their_values(low, high):
    ticks = Axis(low, high).ticks(40)
    assert len(ticks) >= 3
    for value, text in ticks:
        assert abs(float(text.replace("−", "-")) - value) < 1e-6 * (high - low)


def test_classes_that_share_a_place_are_not_named_there(tmp_path):
    names = [f"c{i:02}" for i in range(12)]
    centres = np.array([(0, 0)] * 4 + [(10 * i, 40) for i in range(8)]).repeat(50, axis=0)
    points = centres + np.random.default_rng(0).normal(size=centres.shape)
    draw(tmp_path, [View(points, classes(names, 50))], ["svg"], width=120)
    assert [texts(tmp_path / "f.svg").count(name) for name in names] == [1] * 4 + [2] * 8


def test_a_cluster_within_one_pixel_is_drawn_larger(tmp_path):
    points = np.r_[np.random.default_rng(0).uniform(size=(60_000, 2)), np.full((500, 2), 1.5)]
    draw(tmp_path, [View(points, classes(["many", "tight"], [60_000, 500]))])
    upper = places_of(DISTINCT[1], tmp_path / "f.png")[:, 1] < 60
    assert upper.sum() >= 5
