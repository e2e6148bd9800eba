"""What the page and the plots say about a small count experiment."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.stats import spearmanr

import dimred
from dimred.common.errors import UserError
from dimred.figures.views import coloring_of
from tests.browsers import chromium, settled
from tests.project import make_results
from tests.report.made import blocks, report_of, results_for_report, section, unpack


def config_for(path):
    steps = {"min_samples": 3, "highly_variable": 30, "vst": True, "standardize": False}
    return {
        "controls": False,
        "report": {"feature_values": True},
        "datasets": {"d": {"path": path, "label": "dose", **steps}},
        "experiments": [{"method": "pca"}],
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, rng, treated = tmp_path_factory.mktemp("counts"), np.random.default_rng(0), np.arange(8) % 2
    table = pd.DataFrame(rng.negative_binomial(10, 0.05, (8, 60))).add_prefix("gene")
    table = table.assign(rare=[1] + [0] * 7, flat=200, dose=np.array(["none", "treated"])[treated])
    table.to_csv(folder / "counts.csv", index=False)
    return results_for_report(folder / "results", config_for(str(folder / "counts.csv")))


def test_the_preparation_has_its_references(results):
    text = section(report_of(results), "methods")
    assert "Lause et al. 2021 [1]" in text and "Love et al. 2014 [2]" in text
    assert text.index("Analytic Pearson residuals") < text.index("Moderated estimation of fold change")


def test_a_feature_that_was_not_selected_colours_a_plot_and_is_in_the_page(results):
    data, run = results.data("d"), results.runs[0]
    left_out = next(f"gene{i}" for i in range(60) if f"gene{i}" not in data.feature_names)
    counts = pd.read_csv(results.config["datasets"]["d"]["path"])[left_out]
    values = coloring_of(results.all_features(run), run, left_out).values
    assert spearmanr(values, counts).statistic == pytest.approx(1)
    (block,) = blocks(report_of(results), "features")
    assert set(block["names"][:30]) == set(data.feature_names) and len(block["names"]) == 61
    held = unpack(block["chunks"][0])[block["names"].index(left_out)]
    np.testing.assert_allclose(np.sort(held), np.sort(values), atol=1e-3)


def test_a_plot_says_how_to_keep_a_dropped_feature(results, tmp_path, monkeypatch):
    with pytest.raises(UserError, match=r"preparation dropped 'rare'.*min_samples"):
        dimred.plot.embedding(results, color="rare")
    monkeypatch.setattr("dimred.steps.prepare._MOST_UNSELECTED", 100)
    config = config_for(results.config["datasets"]["d"]["path"])
    large = make_results(tmp_path, config)
    with pytest.raises(UserError, match=r"preparation dropped 'flat'.*store_all_features: true"):
        dimred.plot.embedding(large, color="flat")
    config["datasets"]["d"]["store_all_features"] = True
    config["report"]["feature_values"] = ["flat", "*"]
    stored = results_for_report(tmp_path, config)
    assert stored.runs[0].fit == large.runs[0].fit is not None
    assert blocks(report_of(stored), "features")[0]["names"][0] == "flat"


@pytest.mark.browser
def test_the_page_says_how_to_keep_a_dropped_feature_and_offers_no_untested_groups(results, tmp_path):
    (file := tmp_path / "report.html").write_text(report_of(results), "utf-8")
    with chromium() as visit, visit(file.as_uri()) as page:
        page.get_by_role("button", name="Explore this map").click()
        settled(page).get_by_label("Colour by feature").fill("RARE")
        expect(page.get_by_text("Preparation dropped rare.")).to_be_visible()
        expect(page.get_by_text("To keep it, lower min_samples")).to_be_visible()
        expect(page.locator("#map2")).to_be_hidden()  # there is only one run
        assert "Supported group" not in page.locator("option").all_text_contents()
