"""Make the column-shuffled copy of a data set that controls are fitted and scored on."""

from dimred.preprocessing.shuffle import shuffled
from dimred.steps.job import Job
from dimred.store.data import load_prepared, save_prepared


def run(job: Job) -> None:
    save_prepared(job.out, shuffled(load_prepared(job.inputs["data"]), seed=0))
