"""Gather the runs into the table, and record how they were made."""

import platform
from importlib.metadata import version
from typing import Any

from dimred.common.errors import UserError
from dimred.common.files import write_json, write_rows
from dimred.metrics.catalogue import score_columns
from dimred.steps.job import Job
from dimred.store.manifest import read_manifest
from dimred.store.results import INDEX_FORMAT, Results

PROVENANCE_FORMAT = 1
_ALWAYS = ("explained_variance", "trustworthiness", "source_recovery")


def run(job: Job) -> None:
    results = job.results
    _check_experiments(results, job.spec["experiments"])
    rows = [each.row for each in results.runs]
    parameters = [
        name for each in sorted(results.runs, key=lambda run: run.method) for name in each.parameters
    ]
    columns = {name for row in rows for name in row}
    first = ["dataset", "method", "k", "seed", *parameters, "control", "status", "reason", "path"]
    write_rows(
        job.out / "metrics.csv", rows, [*first, *score_columns([*_ALWAYS, *columns]), *sorted(columns)]
    )
    write_json(job.out / "index.json", {"format": INDEX_FORMAT} | job.spec["index"])

    manifests = ((step, name, read_manifest(job.root, step, name)) for step, name in job.spec["tasks"])
    usage = [
        {"step": step, "name": name} | manifest["usage"] for step, name, manifest in manifests if manifest
    ]
    write_rows(job.out / "resources.csv", usage, ["step", "name"])
    write_json(job.out / "provenance.json", _provenance(job.spec, results, usage))


def _check_experiments(results: Results, experiments: dict[str, list[str]]) -> None:
    by_path = {each.path: each for each in results.runs}
    for where, paths in experiments.items():
        runs = [by_path[path] for path in paths]
        if all(each.status == "skipped" for each in runs):
            reason = f"{runs[0].dataset}, {runs[0].method}: {runs[0].record['reason']}"
            raise UserError(f"{where}: none of its runs is possible. {reason}")


def _provenance(spec: dict[str, Any], results: Results, usage: list[dict[str, Any]]) -> dict[str, Any]:
    libraries = spec["libraries"] | {name: version(name) for name in ("dimred-pipeline", "snakemake")}
    return {
        "format": PROVENANCE_FORMAT,
        "config": results.config,
        "seeds": sorted({each.seed for each in results.runs if each.seed is not None}),
        "inputs": spec["inputs"],
        "code": spec["code"],
        "libraries": dict(sorted(libraries.items())),
        "python": platform.python_version(),
        "system": platform.system(),
        "cpu": sorted({task["cpu"] for task in usage}),
    }
