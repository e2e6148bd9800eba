"""Fit one of our methods."""

from dataclasses import replace
from importlib import import_module
from typing import Any

from dimred.common.records import load_record
from dimred.methods import get_method
from dimred.preprocessing.arguments import settings_of
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.method_input import method_input
from dimred.preprocessing.space import Space
from dimred.steps.fit_folder import Fitted, check_holdout, record_fit
from dimred.steps.job import Job
from dimred.steps.specs import FitSpec


def run(job: Job[FitSpec]) -> None:
    method = get_method(job.spec.method)

    def fit(data: Prepared, space: Space) -> Fitted:
        check_holdout(data, method.title, method.places_new_rows)
        X, settings = method_input(method, settings_of(method, job.spec.parameters), data, space)
        result = method.run(X, settings, job.spec.seed or 0, _shared_graph(job))
        held_out = (
            result.model.transform(space.place(data.held_out.X, method.linear)) if data.held_out else None
        )
        return replace(result, model=method.without_data(result.model)), held_out

    record_fit(job, fit)


def _shared_graph(job: Job[FitSpec]) -> Any:
    if job.spec.graph is None:
        return None
    # Imported by name, so that the neighbour search enters the cache keys of only the methods that use it.
    return load_record(job.root / job.spec.graph, import_module("dimred.methods.graph").Graph)
