"""`dimred explore`, as a process and in a browser."""

import re
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psutil
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import scale

from dimred.cli.explore import explore
from dimred.common.errors import UserError
from dimred.figures.palette import DISTINCT
from tests.conftest import LABELS
from tests.project import Project
from tests.report.made import pixels_near

TRACE = "() => document.querySelector('#map .plot')?.data?.[1]"


@pytest.fixture(scope="module")
def server(showcase_project):
    """The process and its address. The environment asks Gradio to listen elsewhere, in vain."""
    project = Project(showcase_project.folder, GRADIO_SERVER_NAME="127.0.0.2")
    with project.start("dimred", "explore", "--no-browser") as process:
        try:
            yield process, next(found[0] for line in process.stdout if (found := re.search(r"http\S+", line)))
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def page(visit, server):
    with visit(server[1]) as page:
        yield page


def choose(page, dataset, method, k):
    page.get_by_label("Data set").click()
    page.get_by_role("option", name=dataset).click()
    page.get_by_label(method, exact=True).check()
    page.get_by_label(str(k), exact=True).check()


def drawn(page, kind, points):
    page.wait_for_function(f"({TRACE})()?.type === '{kind}' && ({TRACE})().x.length === {points}")
    return page.locator("#map .plot")


@pytest.mark.browser
def test_configs_data_is_drawn_by_class_with_labels_as_text(page):
    choose(page, "touch hacked", "PCA", 2)
    plot = drawn(page, "scattergl", 90)
    assert page.locator("#map .legend button").all_text_contents() == sorted(LABELS)
    assert pixels_near(plot, DISTINCT[2]) > 300


@pytest.mark.browser
def test_only_the_parameters_that_apply_show_and_they_take_effect(page):
    choose(page, "iris", "Kernel PCA", 3)
    gamma, degree = (page.get_by_role("textbox", name=re.compile(f"^{name}")) for name in ("gamma", "degree"))
    gamma.fill("0.5")
    expect(page.locator("#config")).to_contain_text(
        "{method: kernel_pca, datasets: [iris], k: 3, gamma: 0.5}"
    )
    expect(degree).to_be_hidden()
    assert pixels_near(drawn(page, "scatter3d", 150), DISTINCT[2]) > 100
    page.get_by_label("poly", exact=True).check()
    degree.fill("2")
    expect(page.locator("#config")).to_contain_text("k: 3, kernel: poly, degree: 2}")
    expect(gamma).to_be_hidden()

    page.get_by_role("tab", name="Metrics").click()
    truth = KernelPCA(1, kernel="poly", degree=2, gamma=1).fit(scale(load_iris().data)).eigenvalues_[0]
    expect(page.locator("#spectrum")).to_contain_text(f"{truth:.4g}")
    expect(page.locator("#scores")).to_contain_text("Explained variance")
    expect(page.locator("#corner td").first).to_be_visible()
    page.get_by_role("tab", name="Projection").click()


@pytest.mark.browser
def test_impossible_setting_is_explained_and_leaves_no_stale_picture(page):
    choose(page, "wine", "t-SNE", 1)
    perplexity = page.get_by_role("textbox", name=re.compile("^perplexity"))
    perplexity.fill("500")
    expect(page.locator(".problem")).to_contain_text("178 sample")
    expect(page.locator("#map .plot")).to_be_hidden()
    perplexity.fill("[10, 40]")
    expect(page.locator("#config")).to_contain_text("perplexity: [[10.0, 40.0]]")
    drawn(page, "scattergl", 178)
    expect(page.locator(".problem")).to_be_hidden()


@pytest.mark.browser
def test_server_listens_on_loopback_only_and_sends_no_telemetry(server):
    process, address = server
    sockets = psutil.Process(process.pid).net_connections()
    assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}
    assert b'"analytics_enabled":false' in urlopen(f"{address}config").read()
    with pytest.raises(HTTPError, match="400"):
        urlopen(Request(address, headers={"Host": "another.example"}))


@pytest.mark.browser
def test_port_in_use_is_said_in_one_line(server, project):
    said = project.dimred("explore", "--no-browser", "--port", urlsplit(server[1]).port, ok=False).text
    assert "Choose a free one with --port" in said
    assert "Traceback" not in said


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    with pytest.raises(UserError, match=r"\[explore\]"):
        explore({}, None, False)
