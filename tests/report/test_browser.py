"""The report in Chromium, and in Firefox."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from dimred.advice.comparison.record import load_comparison
from dimred.figures.palette import DISTINCT
from tests.browsers import (
    DRAWN,
    PHONE,
    PLACES,
    box_around,
    chromium,
    drag,
    firefox,
    lasso,
    near,
    pixels,
    places,
    settled,
    start_over,
    until,
)
from tests.conftest import LABELS
from tests.report.made import FEATURES, FIRST, HOSTILE, SECOND, THIRD, report_of, samples_table

pytestmark = pytest.mark.browser

TABLE = samples_table().set_index("id").dropna()


@pytest.fixture(scope="module")
def visit():
    with chromium() as visit:
        yield visit


@pytest.fixture(scope="module")
def opened(visit, address):
    with visit(address, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


@pytest.fixture
def page(opened):
    """The maps as they first appear, but with PCA in the second."""
    start_over(opened).get_by_role("link", name="Maps").click()
    return pick(opened, 2, Method="PCA", k="2")


def pick(page, panel, **choices):
    for name, value in choices.items():
        settled(page).locator(f"#map{panel}").get_by_label(name, exact=True).select_option(value)
    return settled(page)


def color_by(page, name):
    page.get_by_label("Colour by", exact=True).select_option(label=name)
    return settled(page)


def find(page, text):
    page.get_by_label("Find samples").fill(text)
    page.keyboard.press("Enter")
    return settled(page)


def picture(page, panel=2):
    return pixels(settled(page).locator(f"#map{panel} .sheet").screenshot())


def selected_ids(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download ids").click()
    return download.value.path().read_text().split()


def cells(table):
    return [[cell.strip() for cell in row.split("\t")] for row in table.locator("tbody tr").all_inner_texts()]


def assert_shows(page, panel, ids, Y):
    """The places on the screen are a scaled, and in 3-D a turned, copy of the embedding."""
    found = places(page, panel)
    screen = np.array([found[name] for name in ids])[:, : Y.shape[1]]
    screen, Y = screen - screen.mean(axis=0), Y - Y.mean(axis=0)
    turn = np.linalg.lstsq(Y, screen)[0]
    np.testing.assert_allclose(Y @ turn, screen, atol=0.05)
    lengths = np.linalg.svd(turn, compute_uv=False)
    assert lengths[0] == pytest.approx(lengths[-1], rel=1e-3)


def test_opening_card_shows_the_map_with_its_key_and_labels_stay_text(page):
    card = page.locator(".card").first
    expect(card.locator(".key .entry span")).to_have_text(sorted(LABELS))
    assert near(pixels(card.locator(".sheet").screenshot()), DISTINCT[2]).sum() > 100
    assert HOSTILE in page.locator("h1").inner_text()


def test_menus_draw_the_chosen_run_in_one_two_and_three_dimensions(page, study):
    ids = study.data(HOSTILE).ids
    pick(page, 1, Method="t-SNE", perplexity="10", seed="1")
    assert_shows(page, 1, ids, study.run(method="tsne", perplexity=10, seed=1).embedding())
    for k in (1, 2, 3):
        assert_shows(
            pick(page, 2, k=str(k)), 2, ids, study.run(dataset=HOSTILE, method="pca", k=k).embedding()
        )
        assert near(picture(page), DISTINCT[1]).sum() > 100


def test_3d_map_turns_zooms_resets_and_can_be_selected_in(page):
    home, tools = places(pick(page, 2, k="3"), 2), page.locator("#map2 .tools")
    drag(page, home["s0"], np.add(home["s0"], 40))
    tools.get_by_label("Zoom in").click()
    page.wait_for_url(re.compile(r"view2=1\.5_"))
    assert places(page, 2) != home
    tools.get_by_text("Reset").click()
    page.wait_for_url(re.compile("view2=1_0_0"))
    assert places(page, 2) == home
    tools.get_by_text("Select").click()
    assert selected_ids(lasso(page, SECOND, 2)) == SECOND


def test_hover_names_the_point_whose_colour_is_under_the_pointer_with_all_digits(page):
    found, shown = places(color_by(page, "batch"), 2), pixels(page.screenshot())
    for name in FIRST[:12]:  # they overlap
        x, y = map(int, found[name])
        page.mouse.move(x, y)
        named = page.locator(".tooltip b").inner_text()
        assert np.hypot(*np.subtract(found[named], (x, y))) < 7.5
        assert np.abs(shown[y, x] - [[0, 114, 178], [230, 159, 0]]).sum(axis=1).argmin() == int(named[1:]) % 2
    expect(page.locator(".tooltip")).to_contain_text(f"weight{TABLE.weight[named]}")


def test_selection_is_compared_with_the_rest_and_with_a_second_one(page):
    def expected(here, there):
        a, b = TABLE.loc[here, FEATURES], TABLE.loc[there, FEATURES]
        difference, within = a.mean() - b.mean(), (a.var(ddof=0) + b.var(ddof=0)) / 2
        overall, freedom = within + difference**2 / 4, len(a) + len(b) - 2
        prior = overall * (within / overall).mean()
        effects = difference / np.sqrt((freedom * within + 20 * prior) / (freedom + 20))
        order = [*effects[effects > 0].nlargest(5).index, *effects[effects < 0].nsmallest(4).index]
        return [[name, f"{effects[name]:+.1f}".replace("-", "−")] for name in order]

    lasso(page, SECOND, 2)
    assert [row[::3] for row in cells(page.locator(".features"))] == expected(SECOND, FIRST + THIRD)
    assert page.locator(".make-up", has_text="kind").inner_text().split()[-2:] == ["100%", "0%"]
    in_first_map = picture(page, 1)
    assert near(in_first_map, DISTINCT[0]).sum() > 100 > near(in_first_map, DISTINCT[2]).sum()
    page.get_by_role("button", name="Compare with").click()
    lasso(page, THIRD, 2)
    assert [row[::3] for row in cells(page.locator(".features"))] == expected(THIRD, SECOND)


def test_selection_grows_with_shift_and_outlasts_clicks_and_other_data_sets(page):
    lasso(page, FIRST, 2)
    page.keyboard.down("Shift")
    lasso(page, THIRD, 2)
    page.keyboard.up("Shift")
    empty = np.mean(list(places(page, 2).values()), axis=0)
    page.mouse.dblclick(*empty)
    drag(page, *box_around([empty]))
    for name in ("party-noise_0", HOSTILE, HOSTILE):
        settled(page).get_by_label("Data set").select_option(name)
    assert selected_ids(settled(page)) == FIRST + THIRD


def test_class_comes_to_the_front_and_keeps_the_keyboard_focus(page):
    before = near(picture(color_by(page, "batch")), DISTINCT[1]).sum()
    page.locator(".viewer .key").get_by_role("button", name="b1").focus()
    page.keyboard.press("Enter")
    after = picture(page)
    assert near(after, DISTINCT[1]).sum() > before
    assert not near(after, DISTINCT[0]).any()
    expect(page.locator(":focus")).to_contain_text("b1")
    page.get_by_role("button", name="Clear").press("Enter")
    expect(page.locator(".viewer :focus")).to_have_count(1)
    page.locator("#map2").get_by_label("k", exact=True).press("ArrowDown")
    expect(settled(page).locator("#map2 select:focus")).to_have_value("3")


def test_copying_ids_says_whether_it_worked(page):
    page.locator(".viewer .key").get_by_role("button", name=LABELS[2]).click()
    page.get_by_role("button", name="Copy ids").click()
    expect(page.locator(".outcome")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").split() == THIRD
    page.evaluate("void (navigator.clipboard.writeText = () => Promise.reject(new Error()))")
    page.get_by_role("button", name="Copy ids").click()
    assert page.get_by_label("Text to copy").input_value().split() == THIRD
    page.evaluate("delete navigator.clipboard.writeText")


def test_cluster_numbers_are_classes_and_dates_features_and_scores_are_scales(page):
    key = page.locator(".viewer .key")
    assert color_by(page, "cluster") and key.locator("button span").all_inner_texts() == list(
        map(str, range(24))
    )
    expect(color_by(page, "day") and key).to_have_text("day2020-01-012020-04-05")
    expect(color_by(page, "Local continuity") and key).to_contain_text("true neighbours")
    page.get_by_label("Colour by feature").fill("A")
    page.keyboard.press("Enter")
    found, shown = places(page, 2), pixels(page.screenshot())
    green = {name: shown[int(y), int(x), 1] for name, (x, y) in found.items()}
    assert min(green[name] for name in SECOND) > max(green[name] for name in FIRST + THIRD)


def test_second_column_sets_the_shapes(page):
    before = picture(page)
    page.get_by_label("Shape by").select_option("batch")
    assert (picture(page) != before).any()
    shapes = page.locator(".viewer .key > div", has_text="batch").locator(".swatch")
    assert len(set(shapes.evaluate_all("all => all.map((each) => each.style.clipPath)"))) == 2


def test_find_opens_the_exact_match_with_its_true_neighbours_and_a_verdict(page):
    card = find(page, "s7").locator(".sample")
    expect(card.locator("h3")).to_have_text("Sample s7")
    expect(card).to_contain_text(f"kind{LABELS[0]}")
    nearest = NearestNeighbors(n_neighbors=10).fit(scale(TABLE[FEATURES])).kneighbors()[1][7]
    assert card.locator(".neighbors button").all_inner_texts() == [f"s{i}" for i in nearest]
    for verdict in card.locator(".verdict").all_inner_texts():
        least = min(map(float, re.findall(r"Local \w+ ([\d.]+)", verdict)))
        assert least == 0.95 or ("can be trusted" in verdict) == (least > 0.95)
    expect(find(page, "s96").locator(".sample")).to_contain_text("dropped (missing values)")


def test_find_selects_by_metadata(page):
    assert selected_ids(find(page, LABELS[1])) == SECOND
    assert selected_ids(find(page, "weight > 123549")) == ["s93", "s94", "s95"]
    assert selected_ids(find(page, "day < 2020-01-03")) == ["s0", "s1"]
    assert selected_ids(find(page, "weight > 123549 and batch != b0")) == ["s93", "s95"]
    assert selected_ids(find(page, "s5, s3 s99")) == ["s3", "s5"]


def test_find_selects_by_the_value_of_a_feature(page):
    expect(find(page, "B > 115").locator(".selection h3")).to_have_text("Selection: 32 samples")
    assert selected_ids(page) == THIRD
    expect(find(page, "b > 115 and batch = b0").locator(".selection h3")).to_have_text(
        "Selection: 16 samples"
    )


def test_supported_group_is_listed_with_its_markers_and_stays_chosen_under_other_colours(page):
    page.get_by_role("button", name="Show the groups").first.click()
    expect(page.locator(".groups button .swatch")).to_have_count(3)
    group = page.locator(".groups button", has_text=f"100% {LABELS[1]}")
    expect(group).to_contain_text("high a")
    group.press("Enter")
    expect(settled(page).locator("aside")).to_be_focused()
    settled(page).locator(".features").get_by_role("button", name="a", exact=True).click()
    expect(page.locator(".viewer .key b")).to_have_text("a")
    expect(page.get_by_label("Colour by feature")).to_have_value("a")
    assert selected_ids(settled(page)) == SECOND
    expect(color_by(page, "batch").get_by_label("Colour by feature")).to_have_value("")


def test_only_classes_with_a_place_of_their_own_are_named_on_the_map(page):
    def has_names():
        named = picture(page)
        page.get_by_label("Names").uncheck()
        plain = picture(page)
        page.get_by_label("Names").check()
        return (named != plain).any()

    assert has_names()
    color_by(page, "batch")
    assert not has_names()


def test_one_map_can_have_the_room_of_both(page):
    before = page.locator("#map1").bounding_box()["width"]
    page.get_by_label("Two maps").uncheck()
    expect(page.locator("#map2")).to_be_hidden()
    assert page.locator("#map1").bounding_box()["width"] > 2 * before
    assert selected_ids(lasso(page, THIRD)) == THIRD


def test_comparison_shows_the_chosen_table(page, study):
    table = load_comparison(study.root).tables[-1]
    page.locator(".choose-table").select_option(table.name)
    expect(page.locator("#comparison [data-table]:visible")).to_contain_text(table.caption)
    shown = cells(page.locator(".comparison:visible"))
    assert [row[0] for row in shown] == list(table.datasets)
    means = [[f"{cell.mean:.3f}" if cell else "–" for cell in row] for row in table.cells]
    assert [[text.split()[0] for text in row[1:]] for row in shown] == means


def test_reload_and_back_restore_the_view(page):
    lasso(color_by(pick(page, 1, Method="Kernel PCA"), "batch"), SECOND, 2)
    page.locator("#map1").get_by_label("Zoom out").click()
    page.wait_for_url(re.compile("view1="))
    before = np.array(list(places(page).values()))
    page.reload()
    np.testing.assert_allclose(np.ptp(list(places(page).values()), axis=0), np.ptp(before, axis=0), atol=0.1)
    assert selected_ids(page) == SECOND
    page.go_back()
    expect(page.locator(".selection")).to_be_empty()
    expect(page.get_by_label("Colour by", exact=True)).to_have_value("column:batch")


def test_saved_picture_is_named_after_its_run_and_has_the_whole_key(page):
    color_by(page, "cluster")
    with page.expect_download() as download:
        page.locator("#map2").get_by_text("Save picture").click()
    assert "PCA_k_2" in download.value.suggested_filename
    saved = pixels(download.value.path().read_bytes())
    title, key = saved[:110], saved[-250:]
    assert near(title, "#1c2430").any()
    colors = page.locator(".viewer .swatch").evaluate_all(
        "all => all.map((each) => getComputedStyle(each).backgroundColor)"
    )
    assert len(colors) == 24
    assert all(near(key, color).sum() > 300 for color in colors)


def test_table_is_filtered_and_sorted_and_opens_a_run(page, study):
    runs, table = page.locator("#runs > div:visible"), page.locator(".runs:visible")
    runs.get_by_label("Method").select_option("t-SNE")
    runs.get_by_label("exaggeration").select_option("1")
    kept = sorted(study.select(method="tsne", exaggeration=1), key=lambda run: run.scores["trustworthiness"])
    truth = [f"{run.scores['trustworthiness']:.3f}" for run in kept]
    for order in (truth[::-1], truth):
        table.get_by_role("button", name="Trustworthiness").click()
        assert [row[5] for row in cells(table)] == order
    table.locator("tbody button").first.click()
    assert_shows(page, 1, study.data(HOSTILE).ids, kept[0].embedding())


def test_variant_changes_in_all_sections_and_each_replicate_has_its_own_samples(page, study):
    page.get_by_label("Data set").select_option("party-noise_0.5")
    run = study.run(method="ica", data_noise=0.5, data_seed=1)
    pick(page, 1, Method="Our ICA", data_seed="1")
    assert_shows(page, 1, study.data(run).ids, run.embedding())
    page.locator("#runs > div:visible").get_by_label("data_noise").select_option("0")
    assert len(cells(page.locator(".runs:visible"))) == 4
    page.get_by_role("button", name="Copy with references").click()
    assert "party with noise = 0.5" in page.evaluate("navigator.clipboard.readText()")


def test_on_a_phone_a_swipe_scrolls_and_a_finger_selects_only_with_the_tool(visit, address):
    with visit(address, color_scheme="dark", **PHONE) as page:
        screen = page.context.new_cdp_session(page)

        def touch(first, *path):
            page.screenshot()  # only a frame that was shown tells the browser where a finger may scroll
            for kind, (x, y) in [("touchStart", first), *(("touchMove", place) for place in path)]:
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        assert settled(page).evaluate("document.documentElement.scrollWidth") == 360
        tool = pick(page, 1, Method="PCA").locator("#map1").get_by_text("Select", exact=True)
        page.touchscreen.tap(*places(page)["s40"])
        expect(page.locator(".sample")).to_contain_text(LABELS[1])
        tool.tap()
        found = places(page)
        touch(*box_around([found[name] for name in THIRD]))
        expect(page.locator(".selection h3")).to_have_text("Selection: 32 samples")
        tool.click()  # a tap so soon after a stroke would only stop its momentum
        (x, y), before = places(page)["s0"], page.evaluate("scrollY")
        touch(*((x + step % 2 * 9, y - 20 * step) for step in range(6)))
        until(lambda: page.evaluate("scrollY") > before)
        expect(page.locator(".selection h3")).to_have_text("Selection: 32 samples")


def test_print_is_light_legible_unfolded_and_no_wider_than_the_paper(visit, address):
    with visit(address, color_scheme="dark", viewport={"width": 688, "height": 1000}) as page:
        assert picture(page, 1).mean() < 80
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert picture(page, 1).mean() > 200
        assert page.evaluate("document.documentElement.scrollWidth") == 688
        assert (
            page.locator("#recommendation li:visible").count() == page.locator("#recommendation li").count()
        )
        assert page.locator(".runs:visible").count() == 2
        styles = page.locator("body *:visible").evaluate_all(
            "all => all.map((each) => getComputedStyle(each))"
            ".map((style) => [parseFloat(style.fontSize) * style.zoom, style.position])"
        )
        assert min(size for size, _ in styles) * 72 / 96 > 6.99
        assert not {"sticky", "fixed"} & {position for _, position in styles}


def test_maps_of_a_wide_screen_are_drawn_again_at_their_size_on_paper(page):
    half_a_page = 90 / 25.4 * 96
    on_paper, afterwards = page.locator("dimred-map").evaluate_all(
        """all => ["beforeprint", "afterprint"].map((moment) => {
            dispatchEvent(new Event(moment));
            return Math.max(...all.map((map) => map.drawn.frame.width));
        })"""
    )
    assert on_paper < half_a_page < afterwards


def test_page_reads_without_scripts(visit, address):
    with visit(address, java_script_enabled=False, **PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert (page.locator(".runs:visible").count(), page.locator(".paste:visible").count()) == (2, 3)


def test_sampled_points_and_features_are_owned_up_to(visit, study, tmp_path, monkeypatch):
    monkeypatch.setattr("dimred.report.payload.MOST_POINTS", 50)
    monkeypatch.setitem(study.config, "report", {"feature_values": ["a", "b"]})
    (tmp_path / "report.html").write_text(report_of(study), "utf-8")
    with visit((tmp_path / "report.html").as_uri()) as page:
        shown = places(page)
        assert len(shown) == 50
        expect(page.locator(".coverage")).to_contain_text("A random sample of 50 of the 96 points.")
        expect(find(page, "b0").locator(".selection")).to_contain_text(
            "Only 2 of the 5 features were ranked."
        )
        page.get_by_label("Find samples").fill(next(name for name in THIRD if name not in shown))
        expect(page.get_by_role("listbox")).to_contain_text("46 rows of the data are not in this page.")


def test_firefox_draws_selects_and_keeps_the_view_over_a_reload(address, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(f"{address}#at=maps")
        browser.wait_for_text(".viewer[aria-busy=false] .key", LABELS[0])
        browser.evaluate(DRAWN)
        found = browser.evaluate(f"({PLACES})(document.querySelector('#map1 dimred-map'))")
        browser.drag(*box_around([found[name] for name in SECOND]))
        browser.wait_for_text(".selection h3", "32 samples")
        browser.send("browsingContext.reload", context=browser.tab, wait="complete")
        browser.wait_for_text(".selection", f"{LABELS[1]}")
        browser.wait_for_text(".features tbody th", "a")
