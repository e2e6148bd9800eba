"""The package as users get it: in a clean environment, outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from sklearn.datasets import load_wine

from tests.project import REPOSITORY

pytestmark = pytest.mark.system

UV = shutil.which("uv") or REPOSITORY / ".tools" / "bin" / "uv"


def call(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout


def install(source, folder):
    call(UV, "venv", "--python", sys.executable, folder)
    call(UV, "pip", "install", "--compile-bytecode", "--python", folder / "bin" / "python", source)
    return folder / "bin" / "dimred"


def init_and_run(dimred, project, *wrapper, **environment):
    load_wine(as_frame=True).frame.to_csv(project.folder / "data.csv", index=False)
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "XDG", "VIRTUAL"))
    }
    for command in (["init", "data.csv"], ["run", "--cores", "8"]):
        call(*wrapper, dimred, *command, cwd=project.folder, env=inherited | environment)
    assert {row["method"] for row in project.rows(status="ok")} >= {"pca", "tsne", "umap"}
    assert "Recommend" in (project.results / "report.html").read_text()


def test_from_a_source_zip_with_many_jobs_on_a_cold_numba_cache(project, tmp_path):
    call("git", "archive", "--prefix=dimred-main/", "--output", tmp_path / "main.zip", "HEAD", cwd=REPOSITORY)
    init_and_run(install(tmp_path / "main.zip", tmp_path / "env"), project)


def test_from_a_wheel_in_a_read_only_install_with_no_writable_home(project, tmp_path):
    call(UV, "build", "--out-dir", tmp_path / "dist", REPOSITORY)
    dimred = install(*(tmp_path / "dist").glob("*.whl"), tmp_path / "env")
    # Permissions do not bind root, but a read-only mount does.
    read_only = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    wrapper = ["unshare", "--mount", "sh", "-c", read_only, tmp_path / "env"]
    init_and_run(dimred, project, *wrapper, HOME=str(tmp_path / "env"))
    assert not list((tmp_path / "env").rglob("*.nbc"))
