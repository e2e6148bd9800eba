"""Count the components of a prepared data set."""

from dimred.advice.record import save
from dimred.preprocessing.dimensionality import Components, count_components
from dimred.steps.job import Job
from dimred.store.data_view import DataView


def run(job: Job[DataView]) -> None:
    space = job.spec.load_space(job.root)
    if space.metric == "precomputed":
        found = Components((), {}, 0, (), (), 0, 0)
    else:
        found = count_components(space.values(job.spec.load_data(job.root).X), space.analysis)
    save(job.out / "components.json", found)
