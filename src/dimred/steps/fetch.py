"""Download one data set."""

from dimred.io.download import fetch
from dimred.steps.job import Job


def run(job: Job) -> None:
    fetch(job.spec, job.out)
