"""Bad input, crashes and kills lose nothing, and leave nothing that passes for a result."""

import fcntl
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import dimred
from dimred.store.manifest import is_there
from tests.project import FRAGILE, SMALL, TABLE, Project, append


def test_a_mistake_in_the_config_is_one_line_before_any_job(project):
    config = {"datasets": {"iris": {"builtin": "iris"}}, "experiments": [{"method": "tsne", "perplexty": 5}]}
    text = project.configure(config).snakemake(ok=False).text
    assert "experiments[0].perplexty: unknown key for tsne. Did you mean 'perplexity'?" in text
    assert "Traceback" not in text
    assert not project.results.exists()


def test_an_experiment_with_no_possible_point_is_an_error_and_withdraws_the_old_table(finished):
    finished.configure(SMALL | {"experiments": [{"method": "pca", "datasets": ["a"], "k": 9}]})
    assert "experiments[0]: none of its runs is possible" in finished.table(ok=False).text
    assert not (finished.folder / TABLE).exists()


def test_trouble_in_a_file_is_said_at_the_end_on_the_terminal(project):
    (project.folder / "t.csv").write_text("a,b\n1,2\n3,\n5,6\n")
    project.configure({"datasets": {"t": {"path": "t.csv"}}, "experiments": [{"method": "pca"}]})
    text = project.table(ok=False).text
    assert "line 3, column b" in text.partition("The run failed.")[2]
    assert "Traceback" not in text


def test_failing_runs_fail_the_workflow_and_partial_reports_the_rest(finished):
    (finished.folder / "fragile.py").write_text(FRAGILE)
    fragile = {"method": "fragile.Fragile", "datasets": ["b"], "fate": ["fine", "crash", "killed", "nan"]}
    finished.configure(SMALL | {"experiments": [*SMALL["experiments"], fragile]})
    text = finished.table("--keep-going", ok=False).text
    assert "the solver blew up" in text and "dimred run --partial" in text
    assert not (finished.folder / TABLE).exists()

    finished.dimred("run", "--partial")
    rows = {row["fate"]: row for row in finished.rows(method="fragile.Fragile")}
    assert [rows[fate]["status"] for fate in fragile["fate"]] == ["ok", "failed", "failed", "failed"]
    assert "blew up" in rows["crash"]["reason"] and "memory" in rows["killed"]["reason"]
    assert rows["crash"]["trustworthiness"] == "" and float(rows["fine"]["trustworthiness"]) > 0.5
    assert "blew up" in (finished.results / "report.html").read_text()

    finished.dimred("clean", "--remove")
    assert len(dimred.load(finished.results).select()) == 4
    assert "4 identical, 0 equal in scores, 0 different" in finished.dimred("verify").text

    (finished.folder / "fixed").touch()
    fragile["fate"].remove("nan")
    finished.configure(SMALL | {"experiments": [*SMALL["experiments"], fragile]})
    assert finished.table().jobs["reduce"] == 2
    assert not finished.rows(status="failed")


def test_a_full_disk_leaves_no_result_behind(project):
    project.save("a.npy", shape=(3000, 3))
    project.configure({"datasets": {"a": {"path": "a.npy"}}, "experiments": [{"method": "pca"}]})

    def small_files():  # room for the prepared data and embedding.npy, but not for embedding.csv
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    process = project.start("dimred", "run", TABLE, preexec_fn=small_files)
    assert "File too large" in process.communicate()[0]
    assert process.returncode == 1
    assert not list(project.results.glob("runs/**/embedding.*"))
    project.dimred("run", TABLE)
    assert project.embedding().shape == (3000, 2)


def test_a_file_that_a_run_would_replace_is_refused(project):
    project.save("a.npy"), project.save("b.npy")
    project.results.mkdir()
    (theirs := project.results / "summary.csv").write_text("mine")
    assert "no record of making: results/summary.csv" in project.configure(SMALL).snakemake(ok=False).text
    assert theirs.read_text() == "mine"


def test_results_in_the_working_directory_leave_its_files_alone(project):
    project.save("a.npy"), project.save("b.npy")
    mine = [project.folder / name for name in ("logs/collect.log", "data/notes.txt", "runs/a/notes.txt")]
    for file in mine:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    project.configure(SMALL | {"results": "."}).snakemake("metrics.csv")
    assert len(project.rows(".")) == 3
    assert all(file.read_text() == "mine" for file in mine)


def test_a_missing_file_is_named_with_its_key_before_any_job(project):
    text = project.configure(SMALL).table(ok=False).text
    assert "datasets.a.path: there is no file 'a.npy'" in text and "Traceback" not in text
    assert not list(project.results.rglob("*.log"))


def test_a_file_that_goes_missing_later_stops_the_run_before_any_job(finished):
    (finished.folder / "a.npy").unlink()
    outcome = finished.table(ok=False)
    assert "there is no file 'a.npy'" in outcome.text and not outcome.jobs


def test_the_lock_of_another_workflow_is_left_alone(finished):
    (lock := finished.folder / ".snakemake" / "locks" / "7.output.lock").parent.mkdir(exist_ok=True)
    lock.write_text("theirs.txt\n")
    assert "killed" not in finished.dimred("run", TABLE).text


def test_a_failing_score_of_the_users_fails_only_its_own_run(project):
    (project.folder / "mine.py").write_text("def second(X, Y):\n    return Y[:, 1].std()\n")
    config = {"datasets": {"iris": {"builtin": "iris"}}, "experiments": [{"method": "pca", "k": [1, 2]}]}
    project.configure(config | {"scores": {"custom": ["mine.second"]}}).dimred("run", TABLE, "--partial")
    assert [row["status"] for row in project.rows()] == ["failed", "ok"]


def test_a_folder_name_that_looks_like_a_number_stays_as_written(finished):
    text = finished.snakemake("--dry-run", "--config", "results=2023023902_2").text
    assert "2023023902_2/metrics.csv" in text
    append(finished.folder / "config.yaml", "results: 010\n")
    assert "010/metrics.csv" in finished.snakemake("--dry-run").text


def test_a_second_working_folder_waits_for_the_results_folder(finished, tmp_path):
    other = Project(shutil.copytree(finished.folder, tmp_path / "other"))
    other.configure(SMALL | {"seeds": [7], "results": str(finished.results)})
    before = finished.contents()
    with (finished.results / "manifests" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = other.start("dimred", "run", finished.folder / TABLE)
        assert any("Waiting for it to end" in line for line in process.stdout)
        assert finished.contents() == before
    assert "Results are in" in process.communicate()[0]
    assert finished.rows(seed="7")


def test_code_that_is_edited_during_a_run_makes_no_result(project):
    project.save("a.npy")
    editing = "return pathlib.Path(__file__).touch() or X[:, : self.k] *"
    (project.folder / "fragile.py").write_text(FRAGILE.replace("return X[:, : self.k] *", editing))
    project.configure({"datasets": {"a": {"path": "a.npy"}}, "experiments": [{"method": "fragile.Fragile"}]})
    assert "fragile.py changed while the workflow was running" in project.table(ok=False).text
    assert not list(project.results.rglob("embedding.npy"))


def kill_and_resume(project, moments, target):
    """Kill the whole process group at each moment, and check that no finished run is fitted again."""
    finished = {}
    for moment in moments:
        process = project.start("dimred", "run", *target, "--verbose", start_new_session=True)
        # Count from the first job, however slowly the machine starts. The last kill follows a fit.
        sign = "(Rule: reduce)" if moment == moments[-1] else "Execute"
        for line in process.stdout:
            if sign in line:
                break
        time.sleep(moment)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        said = process.communicate()[0]
        assert "Error" not in said, said
        for manifest in project.results.glob("manifests/reduce/[!.]*.json"):
            if is_there(project.results, "reduce", manifest.stem):
                fit = project.results / "fits" / manifest.stem / "fit.json"
                finished.setdefault(fit, fit.stat().st_mtime_ns)
    project.dimred("run", *target)
    assert finished
    assert {run: run.stat().st_mtime_ns for run in finished} == finished


def test_killed_runs_resume_to_the_same_results(project, small):
    project.save("a.npy", seed=1), project.save("b.npy", seed=2)
    kill_and_resume(project.configure(SMALL), [0.1, 0.5, 0.7, 1.5, 3], [TABLE])
    assert project.contents() == small.contents()


@pytest.mark.system
def test_twenty_kills_at_random_moments(tmp_path):
    config = {
        "seeds": [0, 1, 2],
        "controls": True,
        "datasets": {"wine": {"builtin": "wine"}, "roll": {"generator": "swiss_roll", "n": 4000}},
        "experiments": [{"method": ["pca", "ica", "kernel_pca", "tsne", "umap"], "k": 2}],
    }
    calm, stormy = (Project(tmp_path / name).configure(config) for name in ("calm", "stormy"))
    started = time.monotonic()
    calm.dimred("run")
    rng, span = random.Random(0), time.monotonic() - started
    kill_and_resume(stormy, [rng.uniform(0, span / 7) for _ in range(20)], [])
    everything = ("metrics.csv", "summary.csv", "report.html", "runs/*/*/[!.]*", "figures/**/*.png")
    assert stormy.contents(*everything) == calm.contents(*everything)
    assert not list(stormy.results.glob("cache/unfinished/*"))


@pytest.mark.system
def test_a_second_user_continues_in_a_group_writable_folder(project, tmp_path):
    os.chown(project.folder, -1, 4000)
    project.folder.chmod(0o2775)
    project.save("a.npy", seed=1)
    project.save("b.npy", seed=2)
    for user, seeds in ((4001, [0]), (4002, [0, 1]), (4001, [0])):
        project.configure(SMALL | {"seeds": seeds})
        (home := tmp_path / f"home{user}").mkdir(exist_ok=True)
        os.chown(home, user, 4000)
        may_read = ["--inh-caps", "+dac_read_search", "--ambient-caps", "+dac_read_search"]  # root's Python
        become = ["setpriv", f"--reuid={user}", "--regid=4000", "--clear-groups", *may_read]
        done = subprocess.run(
            [*become, sys.executable, "-m", "dimred", "run"],
            cwd=project.folder,
            env=os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home), "USER": f"user{user}"},
            umask=0o002,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert len(project.rows(method="ica")) == len(seeds)
    assert {fit.stat().st_uid for fit in project.results.glob("fits/*/embedding.npy")} == {4001, 4002}
