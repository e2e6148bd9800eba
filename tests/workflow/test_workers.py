"""Warm workers keep jobs as far apart as processes of their own would."""

import csv
import os
import signal
import time
from contextlib import suppress

import psutil
import pytest

from tests.project import SMALL, TABLE, append

MISBEHAVING = """
_fit = fit
def fit(X, settings, seed):
    import os, pathlib, signal, time
    print("seed", seed, "in process", os.getpid())
    if seed == 1:
        np.ones(50_000_000)
    if seed == 3:
        os.kill(os.getpid(), signal.SIGSEGV)
    if seed == 9:
        pathlib.Path("pid").write_text(str(os.getpid()))
        time.sleep(600)
    return _fit(X, settings, seed)
METHOD = Method("Misbehaving", Settings, Model, fit, cost, random=True, linear=True)
"""


@pytest.fixture
def misbehaving(finished):
    append(finished.own_source() / "methods" / "random_projection.py", MISBEHAVING)

    def configure(*seeds):
        experiment = {"method": "random_projection", "datasets": ["a"], "seeds": list(seeds)}
        return finished.configure(SMALL | {"experiments": [experiment]})

    return configure


def test_a_crash_fails_only_its_job_and_logs_and_peak_memory_are_per_job(misbehaving):
    project = misbehaving(0, 1, 2, 3, 4, 5)
    project.dimred("run", TABLE, "--partial", "--cores", 1)
    assert [row["status"] for row in project.rows()] == ["ok"] * 3 + ["failed"] + ["ok"] * 2
    logs = {log.stem: log.read_text() for log in project.results.glob("logs/dimred/reduce/random*")}
    said = {name: text.split() for name, text in logs.items() if "Done" in text}
    assert all(words.count("seed") == 1 for words in said.values())
    assert len({words[4] for words in said.values()}) <= 2  # one worker, and its successor after the crash
    with (project.results / "resources.csv").open() as file:
        peaks = {
            said[row["name"]][1]: int(row["peak_mb"]) for row in csv.DictReader(file) if row["name"] in said
        }
    assert peaks.pop("1") > 300 + max(peaks.values())


@pytest.mark.parametrize("ending", ["Ctrl-C", "Snakemake is killed"])
def test_a_fit_ends_with_the_run(misbehaving, ending):
    project = misbehaving(9)
    process, file = project.start("dimred", "run", TABLE, start_new_session=True), project.folder / "pid"
    while not (file.exists() and file.read_text()):
        assert process.poll() is None
        time.sleep(0.05)
    worker = psutil.Process(int(file.read_text()))
    os.killpg(process.pid, signal.SIGINT) if ending == "Ctrl-C" else process.kill()
    process.communicate(timeout=60)
    deadline = time.monotonic() + 30  # a process closes its files a moment before it is gone
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert not list(project.results.glob("fits/random*/*"))


def test_a_folder_made_by_init_is_quiet_under_plain_snakemake(project):
    project.save("a.npy"), project.save("b.npy", seed=1)
    project.dimred("init", "a.npy")
    outcome = project.configure(SMALL).call("snakemake", TABLE, "--cores", 2)
    assert len(outcome.text.splitlines()) < 15 and "Results are in" in outcome.text
    assert outcome.jobs["reduce"] == 3  # from the log
