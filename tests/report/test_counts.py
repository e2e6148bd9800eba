"""What the page and the plots say about a small count experiment."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from dimred.common.errors import UserError
from dimred.figures.views import coloring_of
from tests.browsers import chromium, settled
from tests.report.made import report_of, results_for_report, section


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, rng, treated = tmp_path_factory.mktemp("counts"), np.random.default_rng(0), np.arange(8) % 2
    table = pd.DataFrame(rng.negative_binomial(10, 0.05, (8, 60))).add_prefix("gene")
    table = table.assign(rare=[1] + [0] * 7, flat=200, dose=np.array(["none", "treated"])[treated])
    table.to_csv(folder / "counts.csv", index=False)
    steps = {"min_samples": 3, "highly_variable": 30, "vst": True, "standardize": False}
    config = {
        "controls": False,
        "report": {"feature_values": True},
        "datasets": {"d": {"path": str(folder / "counts.csv"), "label": "dose", **steps}},
        "experiments": [{"method": "pca"}],
    }
    return results_for_report(folder / "results", config)


def test_the_preparation_has_its_references(results):
    text = section(report_of(results), "methods")
    assert "Lause et al. 2021 [1]" in text and "Love et al. 2014 [2]" in text
    assert text.index("Analytic Pearson residuals") < text.index("Moderated estimation of fold change")


@pytest.mark.parametrize(("name", "key"), [("rare", "min_samples"), ("flat", "highly_variable")])
def test_a_plot_says_how_to_keep_a_dropped_feature(results, name, key):
    with pytest.raises(UserError, match=f"preparation dropped '{name}'.*{key}"):
        coloring_of(results.data("d"), results.runs[0], name)


@pytest.mark.browser
def test_the_page_says_how_to_keep_a_dropped_feature_and_offers_no_untested_groups(results, tmp_path):
    (file := tmp_path / "report.html").write_text(report_of(results), "utf-8")
    with chromium() as visit, visit(file.as_uri()) as page:
        page.get_by_role("button", name="Explore this map").click()
        settled(page).get_by_label("Colour by feature").fill("RARE")
        expect(page.get_by_text("Preparation dropped rare.")).to_be_visible()
        expect(page.get_by_text("To keep it, lower min_samples")).to_be_visible()
        assert "Supported group" not in page.locator("option").all_text_contents()
