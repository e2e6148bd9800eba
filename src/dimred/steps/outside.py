"""Fit somebody else's transformer. Its model is not stored, since that would take pickle."""

from numbers import Real
from typing import Any

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.common.imports import import_object
from dimred.methods.base import Fit
from dimred.metrics.catalogue import find_score
from dimred.metrics.settings import OTHER_COLUMNS
from dimred.numerics.arrays import Data, dense
from dimred.preprocessing.arguments import DISTANCES, Parameters, arguments_of
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.steps.fit_folder import Fitted, check_holdout, record_fit
from dimred.steps.job import Job
from dimred.steps.specs import FitSpec
from dimred.steps.usage import reset_peak

MAX_PAIRWISE_ROWS = 30_000
"""Their distance matrix takes 7 GB."""


def run(job: Job[FitSpec]) -> None:
    spec, make = job.spec, import_object(job.spec.method)
    reset_peak()  # the fit's memory is counted without its libraries, as in a warm worker

    def fit(data: Prepared, space: Space) -> Fitted:
        arguments, n = arguments_of(spec.parameters), data.X.shape[0]
        if (k := spec.parameters.get("k", 0)) > n:
            raise Impossible(f"k = {k} is more than the {n} samples.")
        if data.uncentred:
            print("The data is large and sparse, so it was scaled but not centred.")
        wants_distances = arguments.get("metric") == "precomputed"
        if arguments.get("metric") in DISTANCES and not wants_distances:
            arguments["metric"] = space.metric
        if spec.seed is not None:
            arguments["random_state"] = spec.seed
        # Some transformers draw from the global generator, whatever their arguments say.
        np.random.seed(spec.seed or 0)  # noqa: NPY002
        transformer = make(**arguments)
        check_holdout(data, spec.method, hasattr(transformer, "transform"))

        X = space.coordinates(data.X)
        if space.metric == "precomputed" and not wants_distances:
            raise Impossible(
                f"The data is a distance matrix, and {spec.method} has no `metric: precomputed`."
            )

        def handed(rows: Data) -> Data:
            if wants_distances and space.metric != "precomputed":
                return _distances(rows, X, space.metric)
            return rows.copy()  # the stored values are read-only, and transformers may work in place

        Y = dense(transformer.fit_transform(handed(X)))
        held_out = (
            dense(transformer.transform(handed(space.place(data.held_out.X)))) if data.held_out else None
        )
        return Fit(Y, None, _facts(transformer, spec.method, spec.parameters)), held_out

    record_fit(job, fit)


def _distances(rows: Data, X: Data, metric: str) -> Data:
    from scipy.spatial.distance import cdist

    n, d = X.shape
    if n == d:
        raise Impossible("If the data is a distance matrix, set `distance: precomputed` for the data set.")
    if n > MAX_PAIRWISE_ROWS:
        raise Impossible(f"`metric: precomputed` is limited to {MAX_PAIRWISE_ROWS:,} samples. Set subsample.")
    distances = cdist(dense(rows), dense(X), "cityblock" if metric == "manhattan" else metric)
    if rows is X:
        np.fill_diagonal(distances, 0)
    return distances


def _facts(transformer: Any, path: str, parameters: Parameters) -> dict[str, Any]:
    """What the transformer reports about its fit in `facts_`, as our estimators do."""
    facts = {}
    for name, value in getattr(transformer, "facts_", {}).items():
        score = find_score(str(name))
        is_taken = name in (*OTHER_COLUMNS, *parameters) or (score and score.needs != "method")
        column = f"method_{name}" if is_taken else str(name)
        facts[column] = plain = value.item() if isinstance(value, np.generic) else value
        if not isinstance(plain, Real | str):
            raise UserError(f"{path}: facts_[{name!r}] must be a number or text, not {type(value).__name__}.")
    return facts
