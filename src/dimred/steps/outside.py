"""Fit somebody else's transformer. Its model is not stored, since that would take pickle."""

from dimred.common.errors import Impossible
from dimred.methods.base import Fit
from dimred.methods.outside import embed
from dimred.preprocessing.dataset import Prepared
from dimred.steps.job import Job
from dimred.steps.run_folder import record_run


def run(job: Job) -> None:
    def fit(prepared: Prepared) -> Fit[object]:
        if prepared.uncentred:
            print("The data is large and sparse, so it was scaled but not centred.")
        if (k := job.spec["parameters"].get("k", 0)) > prepared.X.shape[0]:
            raise Impossible(f"k = {k} is more than the {prepared.X.shape[0]} samples.")
        return Fit(embed(job.spec["method"], prepared.X, job.spec["parameters"], job.spec["seed"]), None)

    record_run(job, fit)
