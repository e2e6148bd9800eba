"""Do the scoring work on a prepared data set that all its runs share."""

from dimred.common.parameters import resolve
from dimred.common.records import load_record, save_record
from dimred.metrics.reference import MIN_ROWS, Reference
from dimred.metrics.scorer import Scorer
from dimred.metrics.settings import ScoreSettings
from dimred.steps.job import Job
from dimred.store.data import load_prepared

FILE = "reference.npz"


def run(job: Job) -> None:
    scorer = load_scorer(job)
    save_record(job.out / FILE, scorer.reference if scorer.X.shape[0] >= MIN_ROWS else None)


def load_scorer(job: Job) -> Scorer:
    data, folder = load_prepared(job.inputs["data"]), job.inputs.get("reference")
    return Scorer(
        X=data.X,
        codes=data.classes.codes if data.classes else None,
        sources=data.sources,
        metric=job.spec["metric"],
        settings=resolve(ScoreSettings, job.spec["scores"], "scores"),
        stored=load_record(folder / FILE, Reference) if folder else None,
    )
