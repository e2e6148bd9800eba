"""Our rules among a user's own, and under Snakemake's other commands."""

import os
import shutil
import subprocess
import tarfile

import numpy as np
import pytest
from PIL import Image

import dimred
from tests.project import REPOSITORY, SMALL, TABLE, append
from tests.workflow.composed import CONFIG, check_composed, compose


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


def test_a_users_rule_follows_its_run_and_no_other(project):
    compose(project, "include")

    def rerun(config, **keys):
        datasets = {"made": CONFIG["datasets"]["made"] | keys}
        jobs = project.configure(config | {"datasets": datasets}).call("snakemake", "mine.npy", "-c2").jobs
        return jobs["use_embedding"], np.load(project.folder / "mine.npy")

    assert rerun(CONFIG)[0] == 1
    assert rerun(CONFIG | {"experiments": [{"method": "pca", "k": [2, 3]}]})[0] == 0
    assert rerun(CONFIG, subsample=30)[1].shape == (30, 2)
    (project.folder / "scale.txt").write_text("1000")
    assert abs(rerun(CONFIG, subsample=30)[1]).max() > 1000
    shutil.rmtree(project.folder / ".snakemake")
    assert rerun(CONFIG)[1].shape == (40, 2)
    (copy,) = project.results.glob("cache/embeddings/*/embedding.npy")
    assert len(copy.with_name("ids.csv").read_text().split()) == 41
    whole = np.load(copy)
    os.truncate(copy, 200)
    np.testing.assert_array_equal(rerun(CONFIG)[1], whole)
    np.testing.assert_array_equal(np.load(copy), whole)


def test_a_users_rule_makes_a_folder_whose_subfolders_are_the_classes(project):
    for number, picture in enumerate(np.random.default_rng(0).integers(0, 255, (12, 4, 4), np.uint8)):
        (folder := project.folder / "raw" / "ab"[number // 6]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / f"{number}.png")
    copying = 'rule copy:\n input: "raw"\n output: directory("pics")\n shell: "cp -r raw pics"\n'
    (project.folder / "Snakefile").write_text((REPOSITORY / "Snakefile").read_text() + copying)
    project.configure({"datasets": {"pics": {"path": "pics"}}, "experiments": [{"method": "pca"}]})
    project.call("snakemake", TABLE, "-c2")
    assert dimred.load(project.results).data("pics").classes.names == ("a", "b")
    (project.folder / "raw" / "b").rename(project.folder / "raw" / "c")
    assert "reduce" not in project.call("snakemake", TABLE, "-c2").work
    assert dimred.load(project.results).data("pics").classes.names == ("a", "c")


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


SLOW_TO_END = """
_execute = execute
def execute(order, *rest):
    usage = _execute(order, *rest)
    deadline = time.time() + 30
    while order.step == "evaluate" and not Path("second").exists() and time.time() < deadline:
        time.sleep(0.05)
    return usage
"""
CHECKPOINT = """
checkpoint first:
    output: touch("first")
    shell: "until ls results/scores/*/scored.json results/runs/*/*/run.json; do sleep 0.1; done; sleep 1"

rule second:
    input: lambda wildcards: checkpoints.first.get().output
    output: touch("second")
"""


def test_a_users_checkpoint_that_ends_just_before_a_job_of_ours_does_not_hide_the_table(project):
    append(project.own_source() / "steps" / "runner.py", SLOW_TO_END)
    (project.folder / "Snakefile").write_text((REPOSITORY / "Snakefile").read_text() + CHECKPOINT)
    append(project.folder / "Snakefile", f'rule both:\n    input: "{TABLE}", "second"\n')
    project.configure({"datasets": {"iris": {"builtin": "iris"}}, "experiments": [{"method": "pca"}]})
    project.call("snakemake", "both", "--cores", 3)
    assert len(project.rows()) == 1
