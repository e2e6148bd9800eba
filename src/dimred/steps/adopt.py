"""Take an embedding that was made elsewhere as a run."""

from pathlib import Path

from dimred.methods.base import Fit
from dimred.preprocessing.imported import read_embedding
from dimred.steps.job import Job
from dimred.steps.run_folder import record_run


def run(job: Job) -> None:
    record_run(
        job, lambda prepared: Fit(read_embedding(Path(job.spec["parameters"]["file"]), prepared), None)
    )
