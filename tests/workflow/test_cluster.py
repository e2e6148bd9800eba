"""The shipped profiles, on a real one-node Slurm."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project import FRAGILE, SMALL, TABLE, Project
from tests.workflow.composed import check_composed, compose

pytestmark = pytest.mark.system

QUICKLY = ["--cores", "2", "--seconds-between-status-checks", "2"]
SLURM = [
    "--profile",
    "slurm",
    "--slurm-status-command",
    "squeue",
    "--slurm-init-seconds-before-status-checks",
    "2",
]


def on_cluster(project, *options):
    cluster = ["unshare", "--net", "--mount", sys.executable, Path(__file__).with_name("slurm.py")]
    command = [*cluster, sys.executable, "-m", "dimred", "run", *options, *QUICKLY]
    done = subprocess.run(
        command, cwd=project.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    return "".join(log.read_text() for log in project.folder.glob(".snakemake/log/*"))


def test_two_hundred_small_runs_take_few_submissions_and_equal_a_local_run(tmp_path):
    config = {
        "datasets": {"mine": {"path": "my data.npy"}, "roll": {"generator": "swiss_roll", "n": 4000}},
        "experiments": [
            {"method": "ica", "datasets": ["mine"], "k": [1, 2, 3, 4], "seeds": list(range(48))},
            {"method": ["pca", "kernel_pca", "tsne", "umap"]},
        ],
    }
    here, there = (Project(tmp_path / name).configure(config) for name in ("here", "there"))
    here.save("my data.npy"), there.save("my data.npy")
    here.dimred("run")
    submissions = on_cluster(there, *SLURM).count("submitted with SLURM jobid")
    assert len(there.rows(status="ok")) == 200
    assert 0 < submissions <= 20
    everything = ("metrics.csv", "summary.csv", "report.html", "runs/*/*/[!.]*", "figures/**/*.png")
    assert there.contents(*everything) == here.contents(*everything)
    with (there.results / "resources.csv").open() as file:
        assert max(int(row["threads"]) for row in csv.DictReader(file)) <= 2


def test_partial_finishes_the_group_mates_of_a_failing_run(project):
    project.save("a.npy")
    (project.folder / "fragile.py").write_text(FRAGILE)
    experiments = [{"method": "pca"}, {"method": "fragile.Fragile", "fate": ["fine", "killed"]}]
    project.configure({"datasets": {"a": {"path": "a.npy"}}, "experiments": experiments})
    on_cluster(project, TABLE, "--partial", "--retries", "0", *SLURM)
    assert {row["fate"]: row["status"] for row in project.rows()} == {
        "": "ok",
        "fine": "ok",
        "killed": "failed",
    }


def test_a_users_rules_run_before_and_after_ours(project):
    compose(project, "include")
    on_cluster(project, *SLURM)
    check_composed(project, scale=1)


def test_the_generic_profile_works_with_another_submit_command(project, small):
    for name in ("a.npy", "b.npy"):
        shutil.copy(small.folder / name, project.folder)
    submit = "sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}"
    on_cluster(
        project.configure(SMALL), TABLE, "--profile", "cluster", "--cluster-generic-submit-cmd", submit
    )
    assert project.contents() == small.contents()
