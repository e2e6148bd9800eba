"""A user's working directory, in which tests run real Snakemake."""

import csv
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from dimred.common.records import from_json
from dimred.config.load import read_config
from dimred.planning.commands import order
from dimred.planning.study import Study
from dimred.steps.runner import Order, execute
from dimred.store.manifest import is_there
from dimred.store.results import load

REPOSITORY = Path(__file__).parents[1]
TABLE = "results/metrics.csv"
SMALL = {
    "seeds": [0],
    "datasets": {"a": {"path": "a.npy"}, "b": {"path": "b.npy"}},
    "experiments": [{"method": "pca"}, {"method": "ica", "datasets": ["a"]}],
}
FRAGILE = """
import os, pathlib, signal

class Fragile:
    def __init__(self, n_components=2, fate="fine"):
        self.k, self.fate = n_components, fate

    def fit_transform(self, X):
        if self.fate == "crash" and not pathlib.Path("fixed").exists():
            raise RuntimeError("the solver blew up")
        if self.fate == "killed" and not pathlib.Path("fixed").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fate == "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        return X[:, : self.k] * (float("nan") if self.fate == "nan" else 1)
"""


@dataclass
class Outcome:
    code: int
    text: str
    log: str

    @property
    def jobs(self):
        """How many jobs of each rule finished."""
        rules = re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.log + self.text * (not self.log))
        return Counter(rule for rule in rules if rule != "all")

    @property
    def work(self):
        """The same, without the rules that only read, copy or gather."""
        rules = ("space", "neighbors", "reduce", "reference", "evaluate", "groups", "draw")
        return {rule: count for rule, count in self.jobs.items() if rule in rules}


class Project:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.results = folder / "results"
        self.environment = environment
        folder.mkdir(parents=True, exist_ok=True)

    def configure(self, config, name="config.yaml"):
        (self.folder / name).write_text(yaml.safe_dump(config, sort_keys=False))
        return self

    def save(self, name, seed=0, shape=(40, 4)):
        X = np.random.default_rng(seed).normal(size=shape) @ np.triu(np.ones((shape[1], shape[1])))
        np.save(self.folder / name, X)
        return X

    def start(self, *arguments, **options):
        environment = os.environ | self.environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [sys.executable, "-P", "-m", *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=environment, **pipes | options)

    def call(self, *arguments, ok=True):
        earlier = set(self.folder.glob(".snakemake/log/*"))
        process = self.start(*arguments)
        text = process.communicate(timeout=900)[0]
        assert (process.returncode == 0) == ok, text
        return Outcome(
            process.returncode,
            text,
            "".join(log.read_text() for log in set(self.folder.glob(".snakemake/log/*")) - earlier),
        )

    def snakemake(self, *arguments, cores=2, ok=True):
        return self.call("snakemake", *arguments, "-s", REPOSITORY / "Snakefile", "--cores", cores, ok=ok)

    def table(self, *arguments, **options):
        """Build the table alone."""
        return self.snakemake(TABLE, *arguments, **options)

    def dimred(self, *arguments, ok=True):
        return self.call("dimred", *arguments, ok=ok)

    def rows(self, results="results", **wanted):
        with (self.folder / results / "metrics.csv").open(newline="", encoding="utf-8") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    def embedding(self, **wanted):
        (row,) = self.rows(**wanted)
        return np.load(self.results / row["path"] / "embedding.npy")

    def contents(self, *patterns):
        """The bytes of the results that must be reproducible."""
        patterns = patterns or ("metrics.csv", "runs/*/*/[!.]*")
        files = (file for pattern in patterns for file in self.results.glob(pattern) if file.is_file())
        return {file.relative_to(self.results).as_posix(): file.read_bytes() for file in files}

    def copy(self, folder):
        """As `cp -r` without `.snakemake/`, in the worst order: what was made first is now the newest."""
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(".snakemake"))
        now = time.time()
        for age, path in enumerate(sorted(folder.rglob("*"), key=lambda path: path.stat().st_mtime)):
            os.utime(path, (now - age / 1000,) * 2)  # by the clock, many files would get the same date
        return Project(folder, **self.environment)

    def own_source(self):
        """Run on a copy of the package, which the test may edit. Compiled kernels come along."""
        package = self.folder.with_name(f"{self.folder.name}-source") / "dimred"
        shutil.copytree(REPOSITORY / "src" / "dimred", package)
        self.import_from(package.parent)
        return package

    def import_from(self, folder):
        folders = [str(folder), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.environment = self.environment | {"PYTHONPATH": os.pathsep.join(folders)}


def make_results(root, config, without=("draw", "figures", "report")):
    """Run a config's jobs in this process, without Snakemake. By default, all that come before drawing."""
    study = Study(read_config(config), root)

    def run(tasks):
        for task in tasks.values():
            is_due = task.name == task.step or not is_there(root, task.step, task.name)
            if task.spec is not None and task.step not in without and is_due:
                execute(from_json(Order, order(task, root)), 1, time.time())

    run(study.sources.tasks)
    run(study.plan.tasks)
    return load(root)


def append(path, text):
    path.write_text(path.read_text() + text)
