"""Take an embedding that was made elsewhere as a run."""

from dimred.io.source import local
from dimred.methods.base import Fit
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.imported import read_embedding
from dimred.preprocessing.space import Space
from dimred.steps.fit_folder import Fitted, check_holdout, record_fit
from dimred.steps.job import Job
from dimred.steps.specs import FitSpec


def run(job: Job[FitSpec]) -> None:
    def fit(data: Prepared, space: Space) -> Fitted:
        check_holdout(data, "an embedding from a file", places_new_rows=False)
        return Fit(read_embedding(local(job.spec.parameters["file"]), data), None), None

    record_fit(job, fit)
