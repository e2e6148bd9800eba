"""Make the column-shuffled values that controls are fitted and scored on."""

from dimred.preprocessing.shuffle import shuffled
from dimred.steps.job import Job
from dimred.store.data import move_values, save_prepared
from dimred.store.data_view import DataView


def run(job: Job[DataView]) -> None:
    whole = job.new_draft()
    save_prepared(whole, shuffled(job.spec.load_data(job.root), seed=0))
    move_values(whole, job.out)
