"""Write a fit's folder, whoever made the embedding."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dimred.common.errors import Impossible
from dimred.common.records import save_json, save_record
from dimred.methods.base import Fit
from dimred.numerics.arrays import Matrix
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.steps.job import Job
from dimred.steps.specs import FitSpec
from dimred.store.runs import RUN_FORMAT, Outcome

Fitted = tuple[Fit[Any], Matrix | None]
"""A fit with its model as it is to be stored, and the places of the held-out rows."""


def record_fit(job: Job[FitSpec], fit: Callable[[Prepared, Space], Fitted]) -> None:
    """Settings that the data cannot meet make a skipped run. Any other error fails the job."""
    data = job.spec.view.load_data(job.root)
    try:
        result, held_out = fit(data, job.spec.view.load_space(job.root))
    except Impossible as reason:
        print(f"Skipped: {reason}")
        (job.out / "embedding.npy").touch()  # the rule's output
        save_json(job.out / "fit.json", Outcome("skipped", str(reason)), RUN_FORMAT)
        return
    Y = _checked(result.embedding, data, job.spec.method)
    np.save(job.out / "embedding.npy", Y, allow_pickle=False)
    if held_out is not None and data.held_out:
        np.save(
            job.out / "holdout.npy", _checked(held_out, data.held_out, job.spec.method), allow_pickle=False
        )
    np.savez(job.out / "traces.npz", allow_pickle=False, **result.traces)
    if result.model is not None:
        save_record(job.out / "model.npz", result.model)
    save_json(job.out / "fit.json", Outcome("ok", None, Y.shape[1], dict(result.facts)), RUN_FORMAT)


def check_holdout(data: Prepared, method: str, places_new_rows: bool) -> None:
    if data.held_out and not places_new_rows:
        raise Impossible(f"The data set has a holdout, and {method} cannot place new rows.")


def _checked(embedding: Matrix, data: Prepared, method: str) -> Matrix:
    Y = np.ascontiguousarray(embedding)
    if Y.ndim != 2 or len(Y) != data.X.shape[0] or not Y.size or not np.isfinite(Y).all():
        raise ArithmeticError(f"{method} did not give a row of finite numbers for each sample")
    return Y
