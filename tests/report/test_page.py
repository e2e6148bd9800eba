import re
from base64 import b64decode
from html import unescape

import numpy as np
import pytest

from dimred import load
from dimred.advice.record import load_advice
from dimred.common.files import read_json
from dimred.figures.coloring import by_label
from dimred.report.page import LEAST_POINTS, PAGE_BYTES, point_limit
from tests.report.made import HOSTILE, block, copy_of, enlarged, report_of


@pytest.fixture(scope="module")
def page(showcase):
    return (showcase / "report.html").read_text("utf-8")


def section(page, name):
    markup = re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]
    return unescape(re.sub("<[^>]*>", "", markup))


def test_report_opens_with_every_recommendation_and_its_reasons(showcase, page):
    order = ["recommendation", "data", "runs", "maps", "figures", "methods"]
    assert re.findall(r'<section id="(\w+)">', page) == order
    recommendations, text = load_advice(showcase).recommendations, section(page, "recommendation")
    assert len(recommendations) == 4
    for each in recommendations:
        assert all(sentence in text for sentence in (each.headline, *each.reasons, *each.warnings))


def test_table_has_every_run_and_why_one_was_skipped(showcase, page):
    runs = load(showcase).runs
    assert len(re.findall("<tr[^>]*><td>", page)) == len(runs)
    assert next(run for run in runs if run.status == "skipped").record["reason"] in section(page, "runs")


def test_every_figure_is_embedded_with_its_caption(showcase, page):
    embedded = {b64decode(text) for text in re.findall('<img src="data:image/png;base64,([^"]*)"', page)}
    assert embedded == {path.read_bytes() for path in showcase.glob("figures/**/*.png")} != set()
    for words in read_json(showcase / "figures/party/captions.json").values():
        assert words["caption"] in section(page, "figures")


def test_methods_paragraph_has_the_real_parameters_versions_and_citations(page):
    text = section(page, "methods")
    assert "90 samples with 5 features" in text
    assert re.search(r"PCA \[\d\] \(k = 1, 2, 3\)", text)  # k = 9 did not happen
    number = re.search(r"t-SNE \[(\d)\] \(k = 2; perplexity = 10;[^)]* seed = 0, 1\)", text)[1]
    assert f"[{number}] van der Maaten" in text
    assert re.search(r"sigma = \d\.\d+", text)  # the width that the method chose
    assert f"NumPy {np.__version__}" in text


def test_points_keep_their_ids_places_scores_and_colours(showcase, page):
    results = load(showcase)
    data, run = results.data(HOSTILE), results.run(method="umap", seed=1)
    samples, points = block(page, "samples-0"), block(page, f"run-{results.runs.index(run)}")
    rows = [data.ids.tolist().index(name) for name in samples["ids"]]
    assert sorted(rows) == list(range(90)) != rows
    for axis, truth in zip(points["axes"], run.embedding()[rows].T, strict=True):
        found = axis["low"] + axis["step"] * np.frombuffer(b64decode(axis["codes"]), "<u2")
        np.testing.assert_allclose(found, truth, atol=1e-5 * np.ptp(truth))
    scores = np.frombuffer(b64decode(points["scores"]), "u1") / 254
    np.testing.assert_allclose(scores, run.score_arrays()["local_trustworthiness"][rows], atol=0.002)
    label, in_figures = samples["columns"][samples["label"]], by_label(data)
    codes = np.frombuffer(b64decode(label["codes"]), "<u4")
    assert [label["classes"][code] for code in codes] == data.metadata["kind"][rows].tolist()
    assert (tuple(label["classes"]), tuple(label["colors"])) == (in_figures.names, in_figures.colors)


def test_report_is_the_same_in_any_folder(showcase, tmp_path):
    index = copy_of(showcase, tmp_path / "moved")
    assert report_of(tmp_path / "moved", index) == report_of(showcase, index)


def test_report_names_no_folder_of_this_machine_and_no_token(showcase):
    index = read_json(showcase / "index.json")
    index["config"]["datasets"][HOSTILE]["path"] = "/home/ann/top secret/table.csv"
    index["config"]["datasets"]["party"]["url"] = "https://ann:secret@example.org/secret/mix.npy?key=secret"
    imported = next(run for run in index["runs"] if run["method"] == "umap")
    imported |= {"method": "file", "parameters": {"file": "/home/ann/top secret/made.npy"}}
    failure = "OSError: cannot load '/opt/secret/lib/solver.so'"
    index["runs"].append(imported | {"path": "runs/file_home_ann_top_secret", "failure": failure})
    page = report_of(showcase, index)
    assert not re.search(f"secret|/home/|{re.escape(str(showcase))}", page.rpartition("<script>")[0])
    assert "mix.npy from example.org" in section(page, "data")
    assert all(text in section(page, "runs") for text in ("made.npy", "cannot load 'solver.so'", "1 failed"))


def test_data_set_whose_runs_all_failed_is_reported_as_such(showcase, tmp_path):
    root = tmp_path / "results"
    index = copy_of(showcase, root)
    for run in index["runs"]:
        run |= {"failure": "Killed.", "scores_path": None}
    index["datasets"] = {}
    (root / "advice.json").write_text('{"format": 1, "datasets": []}')
    page = report_of(root, index)
    assert "party: there is no scored run" in section(page, "recommendation")
    assert section(page, "runs").count("Killed.") == len(index["runs"])


def test_fifty_runs_of_70000_points_fit_in_a_mail(showcase, tmp_path):
    page = report_of(tmp_path / "large", enlarged(showcase, tmp_path / "large", 70_000, 50))
    assert 0.95 * PAGE_BYTES < len(page.encode()) <= PAGE_BYTES < 30e6
    assert len(block(page, "catalogue")["datasets"][0]["runs"]) >= 50
    assert len(set(block(page, "samples-0")["ids"])) > 40_000


def test_small_data_sets_stay_whole_and_large_ones_share_the_rest():
    assert point_limit([1000, 50_000, 90_000], [10, 10, 20], 310_000) == 10_000
    assert point_limit([1000, 50_000], [10, 10], 1e9) == 50_000
    assert point_limit([50_000], [10], -5) == LEAST_POINTS
