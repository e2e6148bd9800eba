"""Make the column-shuffled copy of a data set that controls are fitted and scored on."""

from dimred.data.control import shuffled
from dimred.data.prepared import load_prepared, save_prepared
from dimred.steps.job import Job


def run(job: Job) -> None:
    save_prepared(job.out, shuffled(load_prepared(job.inputs["data"]), seed=0))
