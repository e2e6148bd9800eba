"""Read and prepare one data set."""

from dimred.data.prepare import prepare
from dimred.data.prepared import save_prepared
from dimred.data.spec import DatasetSpec
from dimred.parameters import resolve
from dimred.steps.job import Job


def run(job: Job) -> None:
    spec = resolve(DatasetSpec, job.spec["dataset"], f"datasets.{job.spec['name']}")
    prepared = prepare(spec, job.inputs.get("download"))
    save_prepared(job.out, prepared)
    print(*prepared.summary, sep="\n")
