"""`dimred explore`, as a process and in browsers."""

import re
import socket
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import scale

from dimred.cli.explore import explore
from dimred.common.errors import UserError
from dimred.figures.palette import DISTINCT
from tests.browsers import PHONE, chromium, firefox, lasso, near, pixels, places, settled, start_over, until
from tests.conftest import LABELS
from tests.project import Project
from tests.report.made import SECOND, samples_table

pytestmark = pytest.mark.browser

ENDLESS = "20000000"
"""Epochs that take minutes, so that the fit cannot end before a test stops it."""
MINE = {
    "path": "samples.csv",
    "id": "id",
    "label": "kind",
    "missing": "drop",
    "exclude": ["cluster", "weight"],
}


def configure(project, **keys):
    project.configure({"datasets": {"mine": MINE | keys}, "experiments": [{"method": "pca"}]})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A project with its running explorer. Its `http_proxy` never answers."""
    folder, scratch = tmp_path_factory.mktemp("explored"), tmp_path_factory.mktemp("scratch")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        project = Project(
            folder, http_proxy=f"http://127.0.0.1:{proxy.getsockname()[1]}", TMPDIR=str(scratch)
        )
        samples_table().to_csv(folder / "samples.csv", index=False)
        configure(project)
        with project.start("dimred", "explore", "--no-browser", "--port", 0) as process:
            try:
                project.address = next(
                    found[0] for line in process.stdout if (found := re.search(r"http\S+", line))
                )
                project.process = psutil.Process(process.pid)
                yield project
            finally:
                process.terminate()
    assert not list(scratch.glob("dimred-explore-*"))


@pytest.fixture(scope="module")
def visit():
    with chromium() as visit:
        yield visit


@pytest.fixture(scope="module")
def opened(visit, served):
    with visit(served.address) as page:
        yield page


@pytest.fixture
def page(opened):
    return showing(start_over(opened), "method: pca, datasets: [mine], k: 2}")


def showing(page, config):
    expect(page.locator("#config")).to_contain_text(config)
    expect(page.locator(".stage")).to_have_text("Up to date")
    return settled(page)


def enter(page, name, text):
    page.get_by_label(name, exact=True).fill(text)
    page.keyboard.press("Enter")


def fits(served):
    """The processes of fits: forked by the fork server, or spawned while that is still loading."""
    found = set()
    for process in served.process.children(recursive=True):
        with suppress(psutil.Error):  # it has just ended
            if process.ppid() != served.process.pid or "--multiprocessing-fork" in process.cmdline():
                found.add(process.pid)
    return found


def test_map_is_coloured_searched_and_selected_as_in_the_report(page):
    assert page.locator(".key button span").all_text_contents() == sorted(LABELS)
    assert near(pixels(page.locator(".sheet").screenshot()), DISTINCT[2]).sum() > 300
    top = lasso(page, SECOND).locator(".features tbody tr").first
    here, there = samples_table().a[32:64], samples_table().a.drop(range(32, 64)).dropna()
    assert top.inner_text().split()[:3] == ["a", f"{here.mean():.0f}", f"{there.mean():.3g}"]
    top.get_by_role("button").click()
    expect(page.locator(".key b")).to_have_text("a")
    enter(page, "Find samples", "s40")
    expect(page.locator(".neighbors button")).to_have_count(10)
    assert set(page.locator(".neighbors button").all_inner_texts()) < set(SECOND)
    expect(page.locator(".sample")).to_contain_text(f"a{samples_table().a[40]}")


def test_second_fresh_browser_on_a_phone_gets_a_map_that_stays_in_view(page, visit, served):
    with visit(served.address, **PHONE) as second:
        showing(second, "method: pca").locator("#scores").scroll_into_view_if_needed()
        expect(second.locator(".sheet")).to_be_in_viewport(ratio=1)
        assert len(places(second)) == 96
        assert second.evaluate("document.documentElement.scrollWidth") == 360


def test_firefox_gets_a_map_and_scores(page, served, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(f"{served.address}#method=umap")
        browser.wait_for_text("#scores", "Trustworthiness")
        browser.wait_for_text(".key", LABELS[0])


def test_only_the_parameters_that_apply_show_and_they_take_effect(page):
    page.get_by_label("Data set").select_option("iris")
    page.get_by_label("Method").select_option("Kernel PCA")
    sigma, degree = (page.get_by_label(name, exact=True) for name in ("sigma", "degree"))
    expect(degree).to_be_hidden()
    page.get_by_label("kernel", exact=True).select_option("poly")
    enter(page, "degree", "2")
    showing(page, "k: 2, kernel: poly, degree: 2}")
    expect(sigma).to_be_hidden()
    truth = KernelPCA(1, kernel="poly", degree=2, gamma=1).fit(scale(load_iris().data)).eigenvalues_[0]
    expect(page.locator("#spectrum")).to_contain_text(f"{truth:.4g}")
    expect(page.locator("#corner td").first).to_be_visible()


def test_sigma_shows_its_default_slides_by_factors_and_stays_with_its_data_set(page):
    page.get_by_label("Data set").select_option("iris")
    page.get_by_label("Method").select_option("Kernel PCA")
    sigma = showing(page, "kernel_pca, datasets: [iris]").get_by_label("sigma", exact=True)
    median = sorted(pdist(scale(load_iris().data)))[150 * 149 // 4]
    assert float(sigma.get_attribute("placeholder").split()[0]) == pytest.approx(median, rel=0.01)
    page.get_by_label("Slider for sigma").fill("150")
    assert float(sigma.input_value()) == pytest.approx(median * 30**0.5, rel=0.01)
    showing(page, "sigma:").get_by_label("Data set").select_option("wine")
    showing(page, "datasets: [wine], k: 2}")
    expect(sigma).to_have_value("")


def test_error_stands_at_its_field_and_nothing_old_stays(page):
    page.get_by_label("Method").select_option("t-SNE")
    enter(showing(page, "tsne"), "perplexity", "500")
    error = page.locator("[data-field=perplexity] .error")
    expect(error).to_contain_text("96 sample")
    expect(error).to_be_in_viewport()
    expect(page.locator("#scores, pre, .scores")).to_have_count(0)
    assert not near(pixels(page.locator(".sheet").screenshot()), DISTINCT[2]).any()
    enter(page, "perplexity", "[10, 20]")
    showing(page, "perplexity: [[10.0, 20.0]]")
    expect(error).to_be_hidden()


def test_extreme_value_gives_an_error_at_its_field_and_no_map(page):
    page.get_by_label("Method").select_option("Kernel PCA")
    for name, text in [("sigma", "1e200"), ("gamma", "1e308")]:
        enter(showing(page, "kernel_pca, datasets: [mine], k: 2}"), name, text)
        expect(page.locator(f"[data-field={name}] .error")).to_contain_text(f"{name} = 1e+")
        expect(page.locator(".cover")).to_contain_text("makes the kernel too")
        enter(page, name, "")


def test_slow_fit_shows_progress_and_no_old_results_and_ends_when_the_setting_changes(page, served):
    page.get_by_label("Method").select_option("UMAP")
    showing(page, "umap").get_by_text("More parameters").click()
    enter(page, "epochs", ENDLESS)
    expect(page.locator(".stage")).to_contain_text("Computing UMAP")
    expect(page.locator("#metrics")).to_contain_text("Computing UMAP")
    expect(page.locator("#scores, pre, .scores")).to_have_count(0)
    slow = fits(served)
    assert slow
    enter(page, "epochs", "200")
    showing(page, "epochs: 200,")
    until(lambda: not slow & fits(served))
    enter(page, "epochs", ENDLESS)
    expect(page.locator(".stage")).to_contain_text("Computing UMAP")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".cover")).to_have_text("The fit was cancelled.")
    until(lambda: not fits(served))


def test_edits_to_the_data_and_the_config_show_without_a_reload(page, served):
    samples_table()[:50].to_csv(served.folder / "samples.csv", index=False)
    expect(page.locator(".coverage")).to_contain_text("All 50 points.")
    (served.folder / "config.yaml").write_text("datasets: [")
    expect(page.locator("[data-field=dataset] .error")).to_contain_text("not valid YAML")
    samples_table().to_csv(served.folder / "samples.csv", index=False)
    configure(served, label="batch")
    expect(page.locator(".key")).to_have_text("batchb048b148")
    configure(served)
    expect(page.locator(".key b")).to_have_text("kind")


def test_server_keeps_to_loopback_and_answers_only_its_own_page(page, served):
    def status(method, path, **headers):
        connection = HTTPConnection(urlsplit(served.address).netloc)
        connection.request(method, path, "{}" if method == "POST" else None, headers)
        return connection.getresponse().status

    sockets = served.process.net_connections()
    assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}
    assert status("GET", "/", Host="localhost:1234") == 200
    assert status("GET", "/", Host="another.example") == 400
    assert status("POST", "/datasets", **{"Content-Type": "text/plain"}) == 415
    assert status("GET", "/samples.csv") == 404


def test_port_in_use_is_said_in_one_line(served, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    with pytest.raises(UserError, match="Choose a free one with --port"):
        explore(None, urlsplit(served.address).port, False)
