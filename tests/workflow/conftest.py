import shutil

import pytest

from tests.project import SMALL, Project


@pytest.fixture(scope="session")
def small(built_once):
    """The table of two small files under PCA and ICA."""

    def make(project):
        project.save("a.npy", seed=1)
        project.save("b.npy", seed=2)
        return project.configure(SMALL).table()

    return built_once("small", make)


@pytest.fixture
def finished(small, tmp_path):
    """That project as it was left, with Snakemake's records, to change freely."""
    return Project(shutil.copytree(small.folder, tmp_path / "finished"))


@pytest.fixture(params=["in place", "copied without .snakemake"])
def kept(request, small, tmp_path):
    return (
        request.getfixturevalue("finished") if request.param == "in place" else small.copy(tmp_path / "copy")
    )
