"""Gather the runs into the table, and record how they were made."""

import platform
from dataclasses import dataclass
from importlib.metadata import version

from dimred.common.errors import UserError
from dimred.common.files import write_rows
from dimred.common.records import save_json
from dimred.metrics.catalogue import score_columns
from dimred.steps.job import Job
from dimred.steps.specs import CollectSpec, Json
from dimred.store.index import INDEX_FORMAT
from dimred.store.manifest import read_manifest
from dimred.store.runs import Run

PROVENANCE_FORMAT = 2
"""In format 1, a data set without `denoise` was not denoised."""
_ALWAYS = ("explained_variance", "trustworthiness", "source_recovery")


@dataclass(frozen=True)
class Provenance:
    config: Json
    seeds: list[int]
    inputs: dict[str, str | None]
    code: dict[str, str]
    libraries: dict[str, str]
    python: str
    system: str
    cpu: list[str]
    format: int = PROVENANCE_FORMAT


def run(job: Job[CollectSpec]) -> None:
    spec, runs = job.spec, job.results.runs
    for where, positions in spec.experiments.items():
        _check_experiment(where, [runs[position] for position in positions])
    rows = [each.row for each in runs]
    write_rows(job.out / "metrics.csv", rows, _columns(runs, {name for row in rows for name in row}))
    save_json(job.out / "index.json", spec.index, INDEX_FORMAT)

    manifests = ((step, name, read_manifest(job.root, step, name)) for step, name in spec.jobs)
    usage = [{"step": step, "name": name} | vars(found.usage) for step, name, found in manifests if found]
    write_rows(job.out / "resources.csv", usage, ["step", "name"])
    libraries = spec.libraries | {name: version(name) for name in ("dimred-pipeline", "snakemake")}
    provenance = Provenance(
        config=job.results.config,
        seeds=sorted({each.seed for each in runs if each.seed is not None}),
        inputs=spec.inputs,
        code=spec.code,
        libraries=dict(sorted(libraries.items())),
        python=platform.python_version(),
        system=platform.system(),
        cpu=sorted({row["cpu"] for row in usage}),
    )
    save_json(job.out / "provenance.json", provenance, PROVENANCE_FORMAT)


def _columns(runs: list[Run], present: set[str]) -> list[str]:
    data = [name for each in runs for name in each.data_columns]
    named = ["name"] if "name" in present else []
    parameters = [name for each in sorted(runs, key=lambda run: run.method) for name in each.parameters]
    first = [*data, "method", *named, "k", "seed", *parameters, "control", "status", "reason", "path"]
    return [*first, *score_columns([*_ALWAYS, *present]), *sorted(present)]


def _check_experiment(where: str, runs: list[Run]) -> None:
    if all(each.status == "skipped" for each in runs):
        reason = f"{runs[0].dataset}, {runs[0].method}: {runs[0].outcome.reason}"
        raise UserError(f"{where}: none of its runs is possible. {reason}")
