"""Download one data set."""

from dimred.io.download import fetch
from dimred.steps.job import Job
from dimred.steps.specs import Json


def run(job: Job[Json]) -> None:
    fetch(job.spec, job.out)
