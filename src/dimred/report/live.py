"""What the explorer computes: one setting at a time, with the pipeline's own code."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from dimred.data.download import fetch
from dimred.data.prepare import prepare
from dimred.data.prepared import Prepared
from dimred.data.spec import DatasetSpec
from dimred.errors import Impossible
from dimred.methods import get_method
from dimred.methods.base import Fit, GraphRequest
from dimred.methods.graph import Graph, build_graph
from dimred.metrics.scorer import Scorer
from dimred.parameters import applicable, declared, resolve
from dimred.results import show

LONGEST_FIT_SECONDS = 300
"""A fit cannot be interrupted, and the page waits for it."""


@dataclass(frozen=True)
class Outcome:
    data: Prepared
    fit: Fit[Any]
    scores: dict[str, Any]
    config: str
    """The lines of `config.yaml` that give this embedding."""


def compute(name: str, spec: DatasetSpec, method_name: str, values: Mapping[str, Any], seed: int) -> Outcome:
    method, data = get_method(method_name), _prepared(spec)
    settings = resolve(method.settings, values)
    method.check(settings, *data.X.shape)
    if data.uncentred and method.needs_origin(settings):
        raise Impossible("This setting needs centred data. Set most_variable or subsample for the data set.")
    if (seconds := method.cost(settings, *data.X.shape).seconds) > LONGEST_FIT_SECONDS:
        raise Impossible(
            f"This fit would take about {seconds / 60:,.0f} minutes. "
            "Set subsample for the data set, or run it in the pipeline."
        )
    fit = method.run(data.X, settings, seed, _graph(spec, method.graph(settings)) if method.graph else None)
    scores = _scorer(spec, getattr(settings, "metric", "euclidean")).score(fit.embedding).columns

    defaults = {key: parameter.default for key, parameter in declared(method.settings).items()}
    chosen = {key: show(value) for key, value in applicable(settings).items() if value != defaults[key]}
    experiment = {"method": method_name, "datasets": [name], "k": settings.k} | chosen
    config = {
        "datasets": {name: spec.given()},
        "experiments": [experiment | ({"seeds": [seed]} if method.random else {})],
    }
    return Outcome(
        data,
        fit,
        dict(fit.facts) | scores,
        yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )


@lru_cache(maxsize=4)
def _prepared(spec: DatasetSpec) -> Prepared:
    if not spec.download:
        return prepare(spec)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        fetch(spec.download, Path(folder))
        return prepare(spec, Path(folder))


@lru_cache(maxsize=4)
def _graph(spec: DatasetSpec, request: GraphRequest) -> Graph:
    return build_graph(_prepared(spec).X, request)


@lru_cache(maxsize=4)
def _scorer(spec: DatasetSpec, metric: str) -> Scorer:
    data = _prepared(spec)
    return Scorer(data.X, data.classes.codes if data.classes else None, data.sources, metric)
