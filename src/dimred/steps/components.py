"""Count the components of a prepared data set."""

from dimred.advice.record import save
from dimred.numerics.parallel import threads
from dimred.preprocessing.dimensionality import count_components
from dimred.steps.job import Job
from dimred.store.data import load_prepared


def run(job: Job) -> None:
    with threads():
        save(job.out / "components.json", count_components(load_prepared(job.inputs["data"]).X))
