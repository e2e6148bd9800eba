"""The workflow as users call it: whole Snakemake processes, start-up included."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from benchmarks.case import CACHE, OURS, Bar, Case, Contestant, Output, at_most
from benchmarks.data import cached_file, fashion, fashion_labels, fashion_pixels

ROOT = Path(__file__).parent.parent
TABLE = "results/metrics.csv"
BUILT_IN = {name: {"builtin": name} for name in ("iris", "wine", "breast_cancer", "digits")}
METHODS = ["pca", "kernel_pca", "ica", "tsne", "umap"]
GRID = {
    "datasets": BUILT_IN,
    "experiments": [
        {"method": "pca", "k": [2, 3]},
        {"method": ["kernel_pca", "ica", "tsne"], "k": 2, "perplexity": [10, 30]},
    ],
}
EMPTY = """
rule all:
    input: expand("out/{{job}}", job=range({jobs}))

rule nothing:
    output: touch("out/{{job}}")
"""


def snakemake(folder: Path, *arguments: str, snakefile: Path = ROOT / "Snakefile") -> str:
    """Every contestant gets all cores and the quicker scheduler."""
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", str(snakefile), "--scheduler", "greedy"]
    done = subprocess.run(
        [*command, "--cores", "all"], cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stderr


def project(name: str, config: dict[str, Any], fresh: bool = True) -> Path:
    folder = CACHE / name
    if fresh:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


def _rows(folder: Path, header: int) -> Output:
    return {"runs": len((folder / TABLE).read_text().splitlines()) - header}


def our_grid() -> Output:
    snakemake(folder := project("grid", GRID), TABLE)
    return _rows(folder, header=1)


def plain_grid() -> Output:
    snakemake(folder := project("plain-grid", GRID), snakefile=ROOT / "benchmarks" / "plain" / "Snakefile")
    return _rows(folder, header=0)


def _thousand(runs: int) -> dict[str, Any]:
    experiment = {"method": "ica", "k": 2, "seeds": list(range(runs // len(BUILT_IN)))}
    return {"datasets": BUILT_IN, "experiments": [experiment]}


def our_idle(runs: int) -> Output:
    """The untimed first call does the work, and the timed ones find nothing to be done."""
    said = snakemake(project("idle", _thousand(runs), fresh=False))
    return {"jobs run": len(re.findall("Finished job", said))}


def empty_idle(runs: int) -> Output:
    folder = project("empty", {}, fresh=False)
    if not (snakefile := folder / f"Snakefile-{runs}").exists():
        from dimred.config.load import read_config
        from dimred.planning.plan import Plan

        snakefile.write_text(EMPTY.format(jobs=len(Plan(read_config(_thousand(runs))).tasks)))
    return {"jobs run": len(re.findall("Finished job", snakemake(folder, snakefile=snakefile)))}


def usage(folder: Path) -> Output:
    """What the jobs took, against what they would have asked of a cluster."""
    from dimred.config.load import load_config
    from dimred.planning.plan import Plan
    from dimred.planning.resources import request
    from dimred.store.manifest import read_manifest

    with chdir(folder):
        plan, root = Plan(load_config(Path("config.yaml"))), Path("results")
        jobs = [
            (task.step, manifest["usage"], request(task, plan, root))
            for task in plan.tasks.values()
            if (manifest := read_manifest(root, task.step, task.name))
        ]
    drawing = sum(used["seconds"] for step, used, _ in jobs if step in ("draw", "figures", "report"))
    return {
        "largest job, MB": max(used["peak_mb"] for _, used, _ in jobs),
        "most memory used / asked": max(used["peak_mb"] / asked.mem_mb for _, used, asked in jobs),
        "most time used / asked": max(used["seconds"] / 60 / asked.runtime for _, used, asked in jobs),
        "drawing's share of job time": drawing / sum(used["seconds"] for _, used, _ in jobs),
    }


def whole_run(config: dict[str, Any]) -> Output:
    snakemake(project("whole", config))
    return {}


def _pipeline(
    name: str, title: str, config: Callable[[float], dict[str, Any]], *bars: Bar, **rest: Any
) -> Case:
    fits = (at_most("most memory used / asked", 1), at_most("most time used / asked", 1))
    return Case(
        name,
        title,
        lambda scale: (config(scale),),
        (Contestant(OURS, whole_run, warm_up=0),),
        judge=lambda config: lambda output: usage(CACHE / "whole"),
        bars=(*bars, *fits),
        **rest,
    )


def _images(make: Callable[[int], Any], n: int) -> Callable[[float], dict[str, Any]]:
    def config(scale: float) -> dict[str, Any]:
        rows = round(n * scale)
        make(rows)  # writes its file
        labels = np.resize(fashion_labels(min(rows, 70_000)), rows)
        dataset = {
            "path": str(CACHE / f"{make.__name__}-{rows}.npy"),
            "metadata": str(cached_file(f"labels-{rows}.npy", partial(np.save, arr=labels))),
            "standardize": False,
        }
        return {"datasets": {"fashion": dataset}, "experiments": [{"method": METHODS, "k": 2}]}

    return config


CASES = [
    Case(
        "grid",
        "Snakemake: 24 runs on the built-in sets, to the table",
        lambda scale: (),
        (Contestant(OURS, our_grid), Contestant("plain rules with scikit-learn", plain_grid, warm_up=0)),
        speedup=3,
    ),
    Case(
        "idle",
        "Snakemake: 1,000 runs that are up to date",
        lambda scale: (round(1000 * scale),),
        (Contestant(OURS, our_idle), Contestant("an empty workflow of as many jobs", empty_idle)),
        speedup=1 / 1.5,
        bars=(at_most("jobs run", 0),),
    ),
    _pipeline(
        "example",
        "Snakemake: the example, to the report",
        lambda scale: yaml.safe_load((ROOT / "config.yaml").read_text()),
        at_most("seconds", 60),
        at_most("drawing's share of job time", 1 / 3),
    ),
    _pipeline(
        "pipeline-70000",
        "Snakemake: five methods on 70,000 × 784, to the report",
        _images(fashion_pixels, 70_000),
        at_most("largest job, MB", 3000),
    ),
    _pipeline(
        "pipeline-1000000",
        "Snakemake: five methods on 1,000,000 × 50, to the report",
        _images(fashion, 1_000_000),
        at_most("largest job, MB", 4000),
        huge=True,
    ),
]
