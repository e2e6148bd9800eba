import hashlib
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest
import yaml
from sklearn.datasets import load_wine
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer, scale

from dimred.cli.init import init
from dimred.common.errors import UserError
from dimred.config.load import load_config
from dimred.explorer.fields import describe_methods, read_trial
from dimred.explorer.library import Library
from dimred.explorer.processes import run_apart
from dimred.explorer.snippets import config_snippets
from dimred.explorer.trial import fit_trial, spectrum, trial_events
from tests.project import append, make_results
from tests.report.made import samples_table


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Library(tmp_path / "config.yaml", tmp_path)


def fitted(library, dataset, method, **texts):
    return fit_trial(library.open(library.offer(dataset)), read_trial(method, texts))[0]


def test_offered_lines_make_the_pipeline_give_the_explorers_bytes(library, tmp_path):
    samples_table().to_csv("samples.csv", index=False)
    dataset = {"path": "samples.csv", "label": "kind", "missing": "drop", "batch": "batch", "denoise": [3]}
    config = {
        "datasets": {"mine": dataset | {"distance": "cosine"}},
        "experiments": [{"method": "pca", "k": 1}],
    }
    library.config.write_text(yaml.safe_dump(config))
    offer, embeddings = library.offer("mine-denoise_3"), {}
    for method, texts in {
        "pca": {"k": "3"},
        "kernel_pca": {"sigma": "1e0"},
        "tsne": {"perplexity": "[7, 20]", "pca": "null", "seed": "3"},
        "umap": {"metric": "euclidean"},
    }.items():
        (snippet,) = config_snippets(library.config, offer, read_trial(method, texts))
        append(library.config, snippet["lines"])
        embeddings[method] = fitted(library, offer.name, method, **texts).embedding
    results = make_results(tmp_path / "results", yaml.safe_load(library.config.read_text()))
    for method, Y in embeddings.items():
        assert results.run(method=method, k=Y.shape[1]).embedding().tobytes() == Y.tobytes()


def test_fit_does_not_wait_for_the_fork_server_and_gives_the_same_map(library):
    workspace, trial = library.open(library.offer("iris")), read_trial("pca", {})
    with closing(run_apart(workspace, trial)) as events:
        apart = next(event for event in events if {"map", "error"} & event.keys())
    assert apart == next(trial_events(workspace, trial))


def test_lines_can_be_pasted_into_the_config_that_init_wrote(library, tmp_path):
    samples_table().to_csv("samples.csv", index=False)
    init(tmp_path / "samples.csv")
    dataset, experiment = config_snippets(
        library.config, library.offer("rings"), read_trial("ica", {"k": "1"})
    )
    text = library.config.read_text().replace("\ndatasets:\n", f"\ndatasets:\n{dataset['lines']}")
    library.config.write_text(text + experiment["lines"])
    runs = [run for run in load_config(library.config).runs if run.method == "ica" and not run.control]
    assert [run.parameters["k"] for run in runs] == [1]
    assert library.offer("rings").spec.standardize is False


def test_without_a_config_the_lines_are_a_whole_one(library):
    offer = library.offer("iris")
    (snippet,) = config_snippets(library.config, offer, read_trial("pca", {}))
    library.config.write_text(snippet["lines"])
    assert load_config(library.config).datasets == {"iris": offer.spec}


def test_features_that_the_config_does_not_keep_can_still_be_shown(library):
    config = {
        "datasets": {"few": {"builtin": "wine", "most_variable": 3}},
        "experiments": [{"method": "pca"}],
    }
    library.config.write_text(yaml.safe_dump(config))
    workspace = library.open(library.offer("few"))
    assert workspace.data.X.shape == (178, 3)
    np.testing.assert_array_equal(workspace.features.X, load_wine().data)


def test_eigenvalues_and_kernel_corner_are_those_of_the_textbook(library):
    X = scale(load_wine().data)
    kernel = KernelCenterer().fit_transform(rbf_kernel(X, gamma=0.1))
    for method, texts, matrix in [("pca", {}, np.cov(X.T)), ("kernel_pca", {"gamma": "0.1"}, kernel)]:
        fit, truth = fitted(library, "wine", method, **texts), np.linalg.eigvalsh(matrix)[::-1]
        np.testing.assert_allclose(spectrum(fit), np.c_[truth, truth / truth.sum()][:10], rtol=1e-5)
    corner = fit.traces["kernel_corner"]
    np.testing.assert_allclose(corner, kernel[: len(corner), : len(corner)], atol=1e-9)


@pytest.mark.parametrize(
    ("method", "name", "text"),
    [
        ("kernel_pca", "sigma", "1e200"),
        ("kernel_pca", "gamma", "1e308"),
        ("tsne", "seed", "-1"),
        ("umap", "spread", "x"),
        ("umap", "spread", "1e300"),
    ],
)
def test_wrong_value_is_refused_under_the_name_of_its_field(library, method, name, text):
    with pytest.raises(UserError, match=f"^{name}"):
        fitted(library, "wine", method, **{name: text})


def test_very_long_fit_is_refused_with_its_estimate(library):
    with pytest.raises(UserError, match=r"about [\d,]+ minutes.*subsample"):
        fitted(library, "wine", "tsne", steps="1e9")


def test_perplexity_slider_is_logarithmic_and_ends_where_the_data_does():
    tsne = next(method for method in describe_methods((50, 4), "euclidean") if method["name"] == "tsne")
    slider = next(control["slider"] for control in tsne["controls"] if control["name"] == "perplexity")
    assert (slider["logarithmic"], slider["ends"]) == (True, [1, 48])


def test_data_set_with_a_url_is_fetched_once(library, tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(size=(20, 3)))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.handle_request, daemon=True).start()
        sha256 = hashlib.sha256((tmp_path / "a.npy").read_bytes()).hexdigest()
        dataset = {"url": f"http://127.0.0.1:{server.server_port}/a.npy", "sha256": sha256}
        library.config.write_text(
            yaml.safe_dump({"datasets": {"a": dataset}, "experiments": [{"method": "pca"}]})
        )
        assert [fitted(library, "a", "pca", k=k).embedding.shape for k in "12"] == [(20, 1), (20, 2)]
