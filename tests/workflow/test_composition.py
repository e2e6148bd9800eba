"""Our rules among a user's own, and under Snakemake's other commands."""

import subprocess
import tarfile

import pytest

from tests.project import SMALL, TABLE
from tests.workflow.composed import check_composed, compose


@pytest.mark.parametrize("way", ["include", "module"])
def test_a_users_rules_run_before_and_after_ours_in_one_call(project, way):
    compose(project, way)
    project.call("snakemake", "--cores", 2)
    check_composed(project, scale=1)
    (project.folder / "scale.txt").write_text("3")
    project.call("snakemake", "--cores", 2)
    check_composed(project, scale=3)
    assert "Nothing to be done" in project.call("snakemake", "--cores", 2).text


def test_an_embedding_that_names_several_runs_says_how_to_choose(project):
    compose(project, "include")
    snakefile = project.folder / "Snakefile"
    snakefile.write_text(snakefile.read_text().replace(", k=2", ""))
    assert "Choose further by k: 1, 2" in project.call("snakemake", "--cores", 2, ok=False).text


def test_touch_and_until_keep_the_table_and_the_next_run_is_right(finished):
    before = finished.contents()
    finished.configure(SMALL | {"seeds": [0, 1]}).table("--touch")
    assert finished.table("--until", "reduce").jobs == {"reduce": 1}
    assert finished.contents() == before
    finished.configure(SMALL | {"datasets": {"a": {"path": "b.npy", "subsample": 30}}}).table("--touch")
    assert finished.contents() == before
    finished.table()
    assert finished.embedding(method="pca").shape == (30, 2)


def test_summary_lists_the_fits_and_the_archive_holds_the_data(finished):
    rows = [line.split("\t") for line in finished.table("--summary").text.splitlines() if "\t" in line]
    assert sum(row[2] == "reduce" and row[-1] == "no update" for row in rows) == 2 * 3
    subprocess.run(["git", "init", "--quiet"], cwd=finished.folder, check=True)
    finished.table("--archive", "all.tar")
    with tarfile.open(finished.folder / "all.tar") as archive:
        assert {"a.npy", "b.npy"} <= set(archive.getnames())


def test_delete_all_output_leaves_only_the_users_files(finished, small):
    (mine := next(finished.results.glob("runs/a/*")) / "notes.txt").write_text("mine")
    finished.table("--delete-all-output")
    left = [file for file in finished.results.rglob("*.*") if file.suffix not in (".log", ".json")]
    assert left == [mine]
    assert not (finished.folder / TABLE).exists()
    mine.unlink()
    assert finished.table().jobs["reduce"] == 3
    assert finished.contents() == small.contents()
