"""Fit one of our methods."""

from importlib import import_module
from typing import Any

from dimred.common.parameters import resolve
from dimred.common.records import load_record
from dimred.methods import get_method
from dimred.methods.base import Fit
from dimred.preprocessing.dataset import Prepared
from dimred.steps.job import Job
from dimred.steps.run_folder import record_run
from dimred.store.outputs import write_sources


def run(job: Job) -> None:
    method = get_method(job.spec["method"])
    settings = resolve(method.settings, job.spec["parameters"])

    def fit(prepared: Prepared) -> Fit[Any]:
        method.check_origin(settings, prepared.uncentred)
        result = method.run(prepared.X, settings, job.spec["seed"] or 0, _shared_graph(job))
        if prepared.sample_rate and method.separates_sources:
            write_sources(job.out, result.embedding, prepared.sample_rate)
        return result

    record_run(job, fit)


def _shared_graph(job: Job) -> Any:
    if "graph" not in job.inputs or not (path := job.inputs["graph"] / "graph.npz").exists():
        return None
    # Imported by name, so that the neighbour search enters the cache keys of only the methods that use it.
    return load_record(path, import_module("dimred.methods.graph").Graph)
