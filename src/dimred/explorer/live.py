"""What the explorer computes: one setting at a time, with the pipeline's own code."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from dimred.common.errors import Impossible
from dimred.common.parameters import applicable, resolve
from dimred.io.download import fetch
from dimred.methods import get_method
from dimred.methods.base import Fit, GraphRequest
from dimred.methods.graph import Graph, build_graph
from dimred.metrics.scorer import Scorer
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec
from dimred.report.words import declarations

LONGEST_FIT_SECONDS = 300
"""A fit cannot be interrupted, and the page waits for it."""
_EIGENVALUES = 10


@dataclass(frozen=True)
class Trial:
    data: Prepared
    fit: Fit[Any]
    scores: dict[str, Any]
    config: str
    """The lines of `config.yaml` that give this embedding."""

    @property
    def spectrum(self) -> list[tuple[float, float]]:
        """The top eigenvalues with their shares of the variance, for the methods that have them."""
        traces = self.fit.traces
        if "variance_ratios" not in traces:
            return []
        shares = traces["variance_ratios"][:_EIGENVALUES]
        first = traces["eigenvalues"][0] if "eigenvalues" in traces else self.fit.model.variances[0]
        return list(zip(shares * first / shares[0], shares, strict=True))


def try_setting(dataset: str, spec: DatasetSpec, name: str, values: Mapping[str, Any], seed: int) -> Trial:
    """Fit and score the method `name`."""
    method, data = get_method(name), _prepared(spec)
    settings = resolve(method.settings, values)
    method.check(settings, *data.X.shape)
    method.check_origin(settings, data.uncentred)
    if (seconds := method.cost(settings, *data.X.shape).seconds) > LONGEST_FIT_SECONDS:
        raise Impossible(
            f"This fit would take about {seconds / 60:,.0f} minutes. "
            "Set subsample for the data set, or run it in the pipeline."
        )
    fit = method.run(data.X, settings, seed, _graph(spec, method.graph(settings)) if method.graph else None)
    scores = _scorer(spec, getattr(settings, "metric", "euclidean")).score(fit.embedding).columns

    known = declarations(name)
    chosen = {key: value for key, value in applicable(settings).items() if value != known[key].default}
    # In a config a list is a grid axis, so a value that is itself a list goes inside another.
    chosen = {key: [value] if isinstance(value, tuple) else value for key, value in chosen.items()}
    experiment = {"method": name, "datasets": [dataset], "k": settings.k} | chosen
    experiment |= {"seeds": [seed]} if method.random else {}
    config = f"datasets:\n  {_flow({dataset: spec.given()})[1:-1]}\nexperiments:\n  - {_flow(experiment)}\n"
    return Trial(data, fit, {**fit.facts, **scores}, config)


def _flow(entry: dict[str, Any]) -> str:
    """YAML on one line."""
    return yaml.safe_dump(
        entry, sort_keys=False, allow_unicode=True, default_flow_style=True, width=inf
    ).strip()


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
