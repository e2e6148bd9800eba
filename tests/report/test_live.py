import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest
import yaml
from sklearn.datasets import load_wine
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer, scale

from dimred import load
from dimred.common.errors import UserError
from dimred.config.load import read_config
from dimred.explorer.live import try_setting
from dimred.preprocessing.settings import DatasetSpec
from tests.report.made import HOSTILE

WINE = DatasetSpec(builtin="wine")


@pytest.mark.parametrize("method", ["pca", "kernel_pca", "tsne", "umap"])
def test_explorer_gives_the_pipelines_bytes_and_scores(showcase, method):
    run = load(showcase).select(dataset=HOSTILE, method=method, k=2)[-1]
    spec = DatasetSpec(path=str(showcase.parent / "my {data} $(id).csv"), label="kind")
    trial = try_setting(HOSTILE, spec, method, run.parameters, run.seed or 0)
    assert trial.fit.embedding.tobytes() == run.embedding().tobytes()
    assert trial.scores == run.scores


def test_config_lines_ask_for_exactly_this_run():
    spec = DatasetSpec(builtin="wine", classes=("class_0", "class_1"), standardize=False)
    trial = try_setting(HOSTILE, spec, "tsne", {"k": 1, "perplexity": ["7", "20"], "pca": "null"}, 3)
    config = read_config(yaml.safe_load(trial.config))
    (run,) = config.runs
    assert config.datasets == {HOSTILE: spec}
    assert (run.method, run.seed) == ("tsne", 3)
    assert run.parameters.items() >= {"k": 1, "perplexity": (7, 20), "pca": None}.items()


def test_eigenvalues_and_kernel_corner_are_those_of_the_textbook():
    X = scale(load_wine().data)
    kernel = KernelCenterer().fit_transform(rbf_kernel(X, gamma=0.1))
    for method, values, matrix in [("pca", {}, np.cov(X.T)), ("kernel_pca", {"gamma": 0.1}, kernel)]:
        trial, truth = try_setting("wine", WINE, method, values, 0), np.linalg.eigvalsh(matrix)[::-1]
        np.testing.assert_allclose(trial.spectrum, np.c_[truth, truth / truth.sum()][:10], rtol=1e-5)
    corner = trial.fit.traces["kernel_corner"]
    np.testing.assert_allclose(corner, kernel[: len(corner), : len(corner)], atol=1e-9)


def test_fit_that_would_block_the_page_is_refused_with_its_estimate():
    with pytest.raises(UserError, match=r"about [\d,]+ minutes.*subsample"):
        try_setting("wine", WINE, "tsne", {"steps": 10**9}, 0)


def test_data_set_with_a_url_is_fetched(tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(size=(20, 3)))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.handle_request, daemon=True).start()
        sha256 = hashlib.sha256((tmp_path / "a.npy").read_bytes()).hexdigest()
        spec = DatasetSpec(url=f"http://127.0.0.1:{server.server_port}/a.npy", sha256=sha256)
        shapes = [try_setting("a", spec, "pca", {"k": k}, 0).fit.embedding.shape for k in (1, 2)]
    assert shapes == [(20, 1), (20, 2)]
