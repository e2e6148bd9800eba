"""Hand a run's embedding to a rule of the user's."""

import shutil

from dimred.common.errors import UserError
from dimred.common.files import write_columns
from dimred.steps.job import Job
from dimred.steps.publish import outcome_of
from dimred.steps.specs import PublishSpec
from dimred.store.manifest import checked


def run(job: Job[PublishSpec]) -> None:
    outcome = outcome_of(job.root, job.spec)
    if job.spec.run.fit is None or outcome.status != "ok":
        raise UserError(f"pipeline.embedding: the run of {job.spec.run.method} is skipped. {outcome.reason}")
    shutil.copyfile(checked(job.root, "reduce", job.spec.run.fit, "embedding.npy"), job.out / "embedding.npy")
    data = job.spec.view.load_data(job.root)
    write_columns(job.out / "ids.csv", {data.id_name: data.ids})
