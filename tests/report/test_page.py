import re
from base64 import b64decode
from copy import deepcopy
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from dimred import load
from dimred.advice.comparison.record import Comparison
from dimred.advice.record import load_advice
from dimred.common.files import read_json
from dimred.common.records import from_json
from dimred.figures.coloring import by_label
from dimred.report.payload import LEAST_POINTS, point_limit
from dimred.store.index import Index
from dimred.store.results import Results
from tests.report.made import (
    FEATURES,
    HOSTILE,
    blocks,
    report_of,
    results_for_report,
    samples_table,
    section,
    unpack,
)


@pytest.fixture(scope="module")
def page(study):
    return (study.root / "report.html").read_text("utf-8")


def edited(results, change):
    index = read_json(results.root / "index.json")
    change(index)
    return Results(results.root, from_json(Index, index))


def with_features(results, wanted):
    return report_of(edited(results, lambda index: index["config"].update(report={"feature_values": wanted})))


def held_features(page, total=5):
    (held,) = [each for each in blocks(page, "features") if each["total"] == total]
    values = [feature for chunk in held["chunks"] for feature in unpack(chunk)]
    return dict(zip(held["names"], values, strict=True)), held["note"]


def test_report_opens_with_a_card_per_data_set_that_has_all_its_advice(study, page):
    assert re.findall(r'<section id="(\w+)">', page)[0] == "recommendation"
    assert page.count('<article class="card">') == 2
    text, recommendations = section(page, "recommendation"), load_advice(study.root).recommendations
    assert len(recommendations) == 5
    for each in recommendations:
        assert all(sentence in text for sentence in (each.headline, each.why, *each.reasons, *each.warnings))


def test_table_has_every_run_with_its_name_its_axes_and_why_one_was_skipped(study, page):
    assert len(re.findall("<tr[^>]* data-method", page)) == len(study.runs)
    skipped = next(run for run in study.runs if run.status == "skipped")
    for text in (skipped.outcome.reason, "Our ICA", "data_noise", "data_seed"):
        assert text in section(page, "runs")


def test_report_says_what_was_done_to_the_data_and_shows_the_scores_that_follow_from_it(tmp_path):
    table = samples_table().dropna()
    table.to_csv(tmp_path / "samples.csv", index=False)
    np.save(tmp_path / "distances.npy", squareform(pdist(table[FEATURES])))
    samples = {"path": str(tmp_path / "samples.csv"), "label": "kind", "features": FEATURES}
    datasets = {
        "corrected": samples | {"batch": "batch", "denoise": 3, "distance": "cosine"},
        "split": samples | {"holdout": 0.25},
        "matrix": {"path": str(tmp_path / "distances.npy"), "distance": "precomputed"},
    }
    config = {"datasets": datasets, "experiments": [{"method": ["pca", "pcoa"]}]}
    results = results_for_report(tmp_path / "results", config | {"report": {"feature_values": True}})
    page = report_of(results)
    for facts in (
        "5 features · denoised to 3 principal components · corrected for batch · cosine distance",
        "72 samples · 24 more held out · 5 features",
        "96 samples · a distance matrix",
    ):
        assert facts in section(page, "recommendation")
    space = results.space("corrected")
    assert len(space.steps) == 3
    assert all(line in section(page, "data") for line in space.summary)
    assert all(line in section(page, "methods") for line in space.steps)
    leading = re.findall('data-column="(\\w+)" class="number score"', page)
    assert ("knn_accuracy", "batch_mixing") in pairwise(leading)
    assert ("knn_accuracy", "holdout_knn_accuracy") in pairwise(leading)
    assert sorted(len(each["names"]) for each in blocks(page, "features")) == [0, 5, 5]
    assert (
        page.count('alt="Critical-difference diagram"')
        == len(list(results.root.glob("comparison/*.png")))
        > 0
    )


def test_every_figure_is_embedded_with_its_caption(showcase):
    page = (showcase / "report.html").read_text("utf-8")
    embedded = {b64decode(text) for text in re.findall('<img src="data:image/png;base64,([^"]*)"', page)}
    assert embedded >= {path.read_bytes() for path in showcase.glob("figures/**/*.png")} != set()
    for words in read_json(showcase / "figures/party/captions.json").values():
        assert words["caption"] in section(page, "figures")


def test_samples_keep_their_ids_places_scores_colours_and_true_neighbours(study, page):
    data, advice = study.data(HOSTILE), load_advice(study.root).recommendations
    run = next(run for run in study.runs if run.path == next(a for a in advice if a.k == 2).best.path)
    samples = unpack(blocks(page, "samples")[0])
    rows = [data.ids.tolist().index(name) for name in samples["ids"]]
    assert sorted(rows) == list(range(96)) != rows
    (points,) = map(unpack, blocks(page, "run-" + blocks(page, "catalogue")[0]["parts"][0]["opening"][0]))
    np.testing.assert_allclose(points["axes"], run.embedding()[rows].T, atol=1e-5 * np.ptp(run.embedding()))
    for name in ("local_trustworthiness", "local_continuity"):
        np.testing.assert_allclose(points["scores"][name], run.score_arrays()[name][rows], atol=0.002)
    label, in_figures = next(c for c in samples["columns"] if c["name"] == "kind"), by_label(data)
    assert [label["classes"][code] for code in label["codes"]] == data.metadata["kind"][rows].tolist()
    assert (tuple(label["classes"]), tuple(label["colors"])) == (in_figures.names, in_figures.colors)
    X = scale(samples_table()[FEATURES].dropna())[rows]
    assert (
        samples["graph"].tolist() == NearestNeighbors(n_neighbors=10).fit(X).kneighbors()[1].ravel().tolist()
    )


def test_features_are_held_in_their_own_units(page):
    held, note = held_features(page)
    table = samples_table().set_index("id").loc[unpack(blocks(page, "samples")[0])["ids"]]
    np.testing.assert_allclose([held[name] for name in FEATURES], table[FEATURES].T, atol=1e-3)
    assert "all 5 features" in note


def test_config_without_the_key_gives_a_report_without_feature_values(study):
    page = report_of(edited(study, lambda index: index["config"].pop("report")))
    assert page == with_features(study, False)
    assert {(len(each["names"]), len(each["chunks"])) for each in blocks(page, "features")} == {(0, 0)}


def test_list_of_features_lets_in_only_those_and_names_what_matches_nothing(study):
    held, note = held_features(with_features(study, ["a", "*e", "CD4"]))
    assert held.keys() == {"a", "<i>e"}
    assert "2 of the 5 features" in note
    assert "No prepared feature matches CD4" in note


def test_report_is_the_same_in_any_folder(study, page, tmp_path):
    (tmp_path / "moved").symlink_to(study.root)
    assert report_of(load(tmp_path / "moved")) == page


def test_report_names_no_folder_of_this_machine_and_no_token(study):
    def change(index):
        index["config"]["datasets"][HOSTILE]["path"] = "/home/ann/top secret/table.csv"
        index["config"]["datasets"]["party"]["url"] = (
            "https://ann:secret@example.org/secret/mix.npy?key=secret"
        )
        imported = next(run for run in index["runs"] if run["method"] == "kernel_pca")
        imported |= {"method": "file", "parameters": {"file": "/home/ann/top secret/made.npy"}}
        failure = "OSError: cannot load '/opt/secret/lib/solver.so'"
        index["runs"].append(
            deepcopy(imported) | {"path": "runs/file_home_ann_top_secret", "failure": failure}
        )

    page = report_of(edited(study, change))
    assert not re.search(f"secret|/home/|{re.escape(str(study.root.parent))}", page)
    assert "mix.npy from example.org" in section(page, "data")
    assert all(text in section(page, "runs") for text in ("made.npy", "cannot load 'solver.so'"))
    assert "1 further run failed" in section(page, "methods")


def test_data_set_whose_runs_all_failed_is_reported_as_such(study, monkeypatch):
    monkeypatch.setattr("dimred.report.page.load_comparison", lambda root: Comparison(()))

    def fail(index):
        for run in index["runs"]:
            run |= {"failure": "Killed.", "scores_path": None}
        index["datasets"] = {}

    page = report_of(edited(study, fail))
    assert f"{HOSTILE}: there is no scored run" in section(page, "recommendation")
    assert section(page, "runs").count("Killed.") == len(study.runs)


def test_page_keeps_its_size_by_sampling_points_and_choosing_telling_features(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 60)).astype("f4")
    X[:, 50:] += 3 * rng.normal(size=(4000, 1))
    np.save(tmp_path / "wide.npy", X)
    config = {
        "datasets": {"wide": {"path": str(tmp_path / "wide.npy"), "denoise": False}},
        "experiments": [{"method": "pca", "k": [1, 2, 3]}],
        "scores": {"sample": 100},
        "report": {"feature_values": True},
    }
    results = results_for_report(tmp_path / "results", config)
    monkeypatch.setattr("dimred.report.page.PAGE_BYTES", 290_000)
    monkeypatch.setattr("dimred.report.payload.FEATURE_BYTES", 60_000)
    page = report_of(results)
    assert 270_000 < len(page.encode()) <= 290_000
    samples, (held, note) = unpack(blocks(page, "samples")[0]), held_features(page, 60)
    assert LEAST_POINTS < len(samples["ids"]) < samples["total"] == 4000
    assert set(results.data("wide").feature_names[50:]) <= held.keys()
    assert f"{len(held)} of the 60 features: as many as fit" in note


def test_small_data_sets_stay_whole_and_large_ones_share_the_rest():
    assert point_limit([1000, 50_000, 90_000], [10, 10, 20], 310_000) == 10_000
    assert point_limit([1000, 50_000], [10, 10], 1e9) == 50_000
    assert point_limit([50_000], [10], -5) == LEAST_POINTS
