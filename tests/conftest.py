import fcntl
import os

import numpy as np
import pytest

from dimred.common.parameters import resolve
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec
from tests.project import Project

LABELS = ["</script><b>x", "$5_a 100%", "=1+1"]
SHOWCASE = {
    "seeds": [0, 1],
    "controls": True,
    "datasets": {
        "odd $(touch hacked) {x} '../name'": {"path": "my {data} $(id).csv", "label": "kind"},
        "party": {"generator": "mixed_signals", "n": 1000},
    },
    "experiments": [
        {"method": "pca", "datasets": ["odd $(touch hacked) {x} '../name'"], "k": [1, 2, 3, 9]},
        {
            "method": ["kernel_pca", "tsne", "umap"],
            "datasets": ["odd $(touch hacked) {x} '../name'"],
            "perplexity": 10,
        },
        {"method": ["pca", "ica"], "datasets": ["party"], "k": 3},
    ],
}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Makes a project that all test processes share, and that no test may change."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name, make):
        with (base / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            shared, said = Project(base / name), base / f"{name}.said"
            if not said.exists():
                said.write_text(make(shared).text)
            shared.said = said.read_text()
            return shared

    return build


@pytest.fixture(scope="session")
def showcase_project(built_once):
    """One whole run with every method, controls, a skipped run and hostile text."""

    def make(project):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(90, 5)) + 6 * rng.normal(size=(3, 5)).repeat(30, axis=0)
        lines = [f"s{i},{LABELS[i // 30]},b{i % 2}," + ",".join(map(str, row)) for i, row in enumerate(X)]
        (project.folder / "my {data} $(id).csv").write_text("\n".join(["id,kind,batch,a,b,c,d,e", *lines]))
        return project.configure(SHOWCASE).snakemake()

    return built_once("showcase", make)


@pytest.fixture(scope="session")
def showcase(showcase_project):
    return showcase_project.results


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Prepare a file in an empty working directory, as it is unless asked otherwise."""
    monkeypatch.chdir(tmp_path)

    def load(path, content=None, **keys):
        if content is not None:
            (tmp_path / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return prepare(resolve(DatasetSpec, {"path": path, "standardize": False} | keys))

    return load
