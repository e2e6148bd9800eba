"""Write a run's folder, whoever made the embedding."""

from collections.abc import Callable

import numpy as np

from dimred.common.errors import Impossible
from dimred.common.files import write_json
from dimred.common.records import RUN_FORMAT, save_record
from dimred.methods.base import Fit
from dimred.preprocessing.dataset import Prepared
from dimred.steps.job import Job
from dimred.store.data import load_prepared
from dimred.store.outputs import write_embedding


def record_run(job: Job, fit: Callable[[Prepared], Fit[object]]) -> None:
    """Settings that the data cannot meet make a skipped run. Any other error fails the job."""
    prepared = load_prepared(job.inputs["data"])
    record = {
        "format": RUN_FORMAT,
        **job.spec,
        "data_path": job.inputs["data"].relative_to(job.root).as_posix(),
    }
    try:
        result = fit(prepared)
    except Impossible as reason:
        print(f"Skipped: {reason}")
        write_json(
            job.out / "run.json",
            record | {"status": "skipped", "reason": str(reason), "k": None, "facts": {}},
        )
        return
    Y = np.ascontiguousarray(result.embedding)
    if Y.ndim != 2 or len(Y) != prepared.X.shape[0] or not Y.size or not np.isfinite(Y).all():
        raise ArithmeticError(f"{job.spec['method']} did not give a row of finite numbers for each sample")
    np.save(job.out / "embedding.npy", Y, allow_pickle=False)
    write_embedding(job.out / "embedding.csv", prepared, Y)
    np.savez(job.out / "traces.npz", allow_pickle=False, **result.traces)
    if result.model is not None:
        save_record(job.out / "model.npz", result.model)
    write_json(
        job.out / "run.json",
        record | {"status": "ok", "reason": None, "k": Y.shape[1], "facts": dict(result.facts)},
    )
