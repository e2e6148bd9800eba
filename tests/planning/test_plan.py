import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dimred.common import hashing
from dimred.config.code import our_code, users_code
from dimred.config.load import read_config
from dimred.planning import resources
from dimred.planning.plan import Plan
from dimred.planning.run_jobs import fit_code
from dimred.planning.task import step_code
from dimred.steps.specs import PreparedVariant
from tests.project import make_results


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_remembered_digest_is_dropped_when_a_large_file_changes_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "_SETTLED_SECONDS", 0)
    file = tmp_path / "big"
    for byte in b"ab":
        content = bytes([byte]) * 2**21
        file.write_bytes(content)
        os.utime(file, (1e9, 1e9))
        assert hashing.file_digest(file) == hashing.file_digest(file) == hashlib.sha256(content).hexdigest()


def test_code_identity_follows_imports_inside_functions_and_only_those():
    assert {"numba", "llvmlite", "numpy", "scipy"} <= our_code("dimred.methods.tsne").libraries.keys()
    config = read_config({"datasets": {"a": {"builtin": "iris"}}, "experiments": [{"method": "tsne"}]})
    for code in (fit_code(config, "tsne"), *map(step_code, ("space", "neighbors", "evaluate"))):
        assert code.libraries.keys() <= {"numba", "llvmlite", "numpy", "scipy"}


@pytest.mark.parametrize(
    ("statement", "folder"),
    [
        ("import os, {0}", "."),
        ("import os; import {0} as h", "."),
        ("def f():\n    from {0} import (\n x)", "."),
        ("import os, sys; sys.path.append(os.path.abspath('lib'))\ndef f(): import {0}", "lib"),
    ],
)
def test_a_users_code_counts_with_what_it_imports_and_without_comments(statement, folder, tmp_path):
    Path(folder).mkdir(exist_ok=True)
    mine, helper = f"mine_{tmp_path.name}", f"helper_{tmp_path.name}"
    Path(f"{mine}.py").write_text(statement.format(helper))
    keys = []
    for source in ("x = 1", '"""Words."""\nx  =  1  # a comment', "x = 1.0"):
        Path(folder, f"{helper}.py").write_text(source)
        keys.append(users_code(f"{mine}.Method").key)
    assert keys[0] == keys[1] != keys[2]


def test_an_installed_method_counts_with_what_its_package_requires():
    assert {"scikit-learn", "joblib"} <= users_code("sklearn.manifold.Isomap").libraries.keys()


def test_planning_imports_nothing_heavy():
    config = {
        "datasets": {"roll": {"generator": "swiss_roll", "n": 3100}},
        "experiments": [{"method": ["pca", "kernel_pca", "ica", "tsne", "umap", "pcoa"]}],
    }
    make_results(Path("results"), config | {"experiments": [{"method": "pca"}]})
    script = f"""
import pathlib, sys
from dimred.config.load import read_config
from dimred.planning import closing, commands, schedule, study
planned = study.Study(read_config({config}), pathlib.Path("results"))
assert planned.request() and planned.plan.runs
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "scipy", "pandas", "pyarrow", "sklearn", "matplotlib"} & set(loaded.split())


def test_requests_grow_with_the_data_and_on_retry():
    def fit(n):
        config = read_config({"datasets": {"a": {"builtin": "iris"}}, "experiments": [{"method": "tsne"}]})
        prepared = PreparedVariant("a", "v", n, 50, n * 4e-4, "", "", "")
        return Plan(config, {config.runs[0].data: prepared}, {}, {}).runs[0].fit

    small, large = fit(200), fit(1_000_000)
    assert resources.threads(small) == 1 < resources.threads(large)
    for request in (resources.mem_mb, resources.minutes):
        assert request(small) < request(large) == request(large, attempt=2) / 2
