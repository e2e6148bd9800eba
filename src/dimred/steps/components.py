"""Count the components of a prepared data set."""

from dimred.advice.components import count_components
from dimred.advice.record import save
from dimred.data.prepared import load_prepared
from dimred.parallel import threads
from dimred.steps.job import Job


def run(job: Job) -> None:
    with threads():
        save(job.out / "components.json", count_components(load_prepared(job.inputs["data"]).X))
