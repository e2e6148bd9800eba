"""Hand a run's embedding to a rule of the user's."""

import numpy as np

from dimred.steps.job import Job
from dimred.store.runs import open_run


def run(job: Job[str]) -> None:
    """A skipped run has no embedding, so that is an error which gives the reason."""
    np.save(job.out / "embedding.npy", open_run(job.root / job.spec).embedding())
