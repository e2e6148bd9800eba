"""Read and prepare one data set."""

from dimred.common.parameters import resolve
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec
from dimred.steps.job import Job
from dimred.store.data import save_prepared


def run(job: Job) -> None:
    spec = resolve(DatasetSpec, job.spec["dataset"], f"datasets.{job.spec['name']}")
    prepared = prepare(spec, job.inputs.get("download"))
    save_prepared(job.out, prepared)
    print(*prepared.summary, sep="\n")
