import hashlib
import os
import subprocess
import sys

import pytest

from dimred.common import hashing as identity
from dimred.config.load import read_config
from dimred.planning.plan import Plan
from dimred.planning.resources import request


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_remembered_digest_is_dropped_when_a_large_file_changes_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "_SETTLED_SECONDS", 0)
    file = tmp_path / "big"
    for byte in b"ab":
        content = bytes([byte]) * 2**21
        file.write_bytes(content)
        os.utime(file, (1e9, 1e9))
        assert identity.file_digest(file) == identity.file_digest(file) == hashlib.sha256(content).hexdigest()


def test_code_identity_follows_imports_inside_functions():
    assert {"numba", "llvmlite", "numpy", "scipy"} <= identity.code_identity("dimred.methods.tsne")[
        "libraries"
    ].keys()
    for step in ("reduce", "neighbors", "evaluate"):
        assert (
            not {"matplotlib", "plotly", "scikit-learn"}
            & identity.code_identity(f"dimred.steps.{step}")["libraries"].keys()
        )


def test_planning_imports_nothing_heavy():
    config = {
        "datasets": {"digits": {"builtin": "digits"}, "roll": {"generator": "swiss_roll", "n": 9000}},
        "experiments": [{"method": ["pca", "kernel_pca", "ica", "tsne", "umap"]}],
    }
    script = f"""
import pathlib, sys
from dimred.planning import closing
from dimred.config import load as config
from dimred.planning import plan
from dimred.planning import resources
planned = plan.Plan(config.read_config({config}))
[resources.request(task, planned, pathlib.Path()) for task in planned.tasks.values()]
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "scipy", "pandas", "pyarrow", "sklearn", "matplotlib"} & set(loaded.split())


def test_requests_grow_with_the_data_and_on_retry(tmp_path):
    def asked(n, attempt=1):
        datasets = {"roll": {"generator": "swiss_roll", "n": n}}
        plan = Plan(read_config({"datasets": datasets, "experiments": [{"method": "tsne"}]}))
        return request(plan.fits[0], plan, tmp_path, attempt)

    small, large, retried = asked(200), asked(1_000_000), asked(1_000_000, attempt=2)
    assert small.threads == 1 < large.threads
    assert small.mem_mb < large.mem_mb == retried.mem_mb / 2
    assert small.runtime < large.runtime == retried.runtime / 2
