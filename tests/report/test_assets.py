"""The report in a browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from dimred import load
from dimred.figures.palette import DISTINCT
from tests.conftest import LABELS
from tests.report.made import HOSTILE, enlarged, pixels_near, report_of

pytestmark = pytest.mark.browser

PLACES = """plot => {
    const {xaxis, yaxis} = plot._fullLayout, {x, y, rows} = plot.data[1];
    const {left, top} = plot.getBoundingClientRect();
    const at = (i) => [left + xaxis._offset + xaxis.l2p(x[i]), top + yaxis._offset + yaxis.l2p(y[i])];
    return Object.fromEntries(rows.map((row, i) => [viewer.samples.ids[row], at(i)]));
}"""
DRAWN = """plot => {
    const {x, y, z, rows} = plot.data[1], at = (i) => [x[i], y[i], z?.[i]];
    return Object.fromEntries(rows.map((row, i) => [viewer.samples.ids[row], at(i)]));
}"""


@pytest.fixture(scope="module")
def opened(visit, showcase):
    with visit(
        (showcase / "report.html").as_uri(), permissions=["clipboard-read", "clipboard-write"]
    ) as page:
        yield page


@pytest.fixture
def page(opened):
    """The maps of the hostile data set as they first appear."""
    opened.evaluate("choose(1); choose(0); location.hash = ''; location.hash = 'maps'")
    return settled(opened)


def settled(page):
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false")
    return page


def pick(page, side, **choices):
    for name, value in choices.items():
        page.locator(side).get_by_label(name, exact=True).select_option(value)
    return settled(page).locator(f"{side} .plot")


def assert_shows(plot, results, run, axes):
    drawn, Y = plot.evaluate(DRAWN), run.embedding()[:, :axes]
    found = np.array([drawn[name][:axes] for name in results.data(run).ids])
    np.testing.assert_allclose(found, Y, atol=1e-4 * np.ptp(Y))


def test_menus_draw_the_chosen_run_in_one_two_and_three_dimensions(page, showcase):
    results = load(showcase)
    assert_shows(
        pick(page, "#left", Method="t-SNE", seed="1"), results, results.run(method="tsne", seed=1), 2
    )
    for k in (3, 1, 2):
        plot = pick(page, "#right", Method="PCA", k=str(k))
        assert_shows(plot, results, results.run(dataset=HOSTILE, method="pca", k=k), k)
        assert plot.evaluate("plot => plot.data[1].type") == ("scatter3d" if k == 3 else "scattergl")
        assert pixels_near(plot, DISTINCT[1]) > 100


def test_lasso_in_one_map_selects_the_same_samples_in_the_other(page):
    left, right = pick(page, "#left", Method="PCA", k="2"), pick(page, "#right", Method="UMAP")
    places = left.evaluate(PLACES)
    group = {f"s{i}" for i in range(30)}
    points = np.array([places[name] for name in group])
    (x0, y0), (x1, y1) = points.min(axis=0) - 6, points.max(axis=0) + 6
    page.mouse.move(x0, y0)
    page.mouse.down()
    for corner in [(x1, y0), (x1, y1), (x0, y1), (x0, y0)]:
        page.mouse.move(*corner, steps=2)
    page.mouse.up()
    expect(page.locator(".status")).to_have_text("All 90 points; 30 selected.")
    settled(page)
    assert right.evaluate(DRAWN).keys() == group
    assert pixels_near(right, DISTINCT[1]) > 100  # the second class in natural order
    assert pixels_near(right, DISTINCT[2]) == 0
    assert left.evaluate("plot => plot._fullLayout.selections") == []
    page.get_by_role("button", name="Clear").click()
    assert len(settled(page).locator("#right .plot").evaluate(DRAWN)) == 90


def test_hostile_labels_are_text_in_legend_and_tooltip(page):
    assert page.locator(".legend button").all_text_contents() == sorted(LABELS)
    assert HOSTILE in page.locator("h1").inner_text()
    page.get_by_label("Find by id").fill("s7")
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_contain_text("1 selected")
    places = pick(page, "#left", Method="PCA", k="2").evaluate(PLACES)
    assert list(places) == ["s7"]
    page.mouse.move(*places["s7"])
    expect(page.locator(".tooltip:visible b")).to_have_text("s7")
    expect(page.locator(".tooltip:visible")).to_contain_text(f"kind {LABELS[0]}")


def test_class_is_selected_from_the_legend_and_its_ids_are_copied(page):
    page.get_by_role("button", name=LABELS[2]).click()
    page.get_by_role("button", name="Copy ids").click()
    assert page.evaluate("navigator.clipboard.readText()").split() == [f"s{i}" for i in range(60, 90)]


def test_colours_follow_metadata_and_point_scores(page, showcase):
    plot = pick(page, "#left", Method="PCA", k="1")

    def colors(by):
        page.get_by_label("Colour by").select_option(by)
        shown = settled(page).evaluate("viewer.samples.ids")
        return dict(zip(shown, plot.evaluate("plot => plot.data[1].marker.color"), strict=True))

    assert colors("batch") == {f"s{i}": DISTINCT[i % 2] for i in range(90)}
    scores = load(showcase).run(dataset=HOSTILE, method="pca", k=1).score_arrays()["local_trustworthiness"]
    shades, ramp = colors("Local trustworthiness"), page.evaluate("ramp")
    assert np.corrcoef(scores, [ramp.index(shades[f"s{i}"]) for i in range(90)])[0, 1] > 0.99


def test_table_sorts_by_score_and_opens_a_run(page, showcase):
    results, table = load(showcase), page.locator("table:visible")
    runs = [run for run in results.runs if run.dataset == HOSTILE and run.status == "ok"]
    runs.sort(key=lambda run: run.scores["trustworthiness"])
    truth = [f"{run.scores['trustworthiness']:.3f}" for run in runs]
    for order in (truth[::-1], truth):
        table.get_by_role("button", name="Trustworthiness").click()
        cells = table.locator("td:nth-child(5)").all_inner_texts()
        assert cells[: len(runs)] == order
        assert "k = 9" in cells[-1]
    table.locator("tbody button").first.click()
    assert_shows(settled(page).locator("#left .plot"), results, runs[0], runs[0].k)


def test_data_set_changes_in_all_sections_and_its_paragraph_is_copied(page):
    page.locator("#methods").get_by_role("button", name="party").click()
    expect(page.locator(".status")).to_have_text("All 1,000 points.")
    expect(page.locator("table:visible")).to_contain_text("FastICA")
    page.get_by_role("button", name="Copy with references").click()
    assert "1,000 samples with 3 features" in page.evaluate("navigator.clipboard.readText()")


def test_page_fits_a_phone_and_reads_without_scripts(visit, showcase):
    with visit((showcase / "report.html").as_uri(), java_script_enabled=False) as page:
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("table:visible").count() == page.locator(".paste:visible").count() == 2


def test_sampled_maps_say_so(visit, showcase, tmp_path, monkeypatch):
    monkeypatch.setattr("dimred.report.payload.MOST_POINTS", 3000)
    root, report = tmp_path / "large", tmp_path / "report.html"
    report.write_text(report_of(root, enlarged(showcase, root, 10_000, 0)), "utf-8")
    with visit(report.as_uri()) as page:
        expect(page.locator(".status")).to_have_text("A random sample of 3,000 of the 10,000 points.")
        assert len(settled(page).locator("#left .plot").evaluate(DRAWN)) == 3000
        assert page.locator(".legend button").count() == 100
