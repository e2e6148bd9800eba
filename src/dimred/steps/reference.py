"""Do the scoring work on a space that all its runs share."""

from pathlib import Path

from dimred.common.errors import Impossible
from dimred.common.records import load_record, save_record
from dimred.metrics.reference import MIN_ROWS, Reference
from dimred.metrics.scorer import Scorer
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.steps.job import Job
from dimred.steps.specs import ScoreSpec


def run(job: Job[ScoreSpec]) -> None:
    try:
        scorer = load_scorer(job.root, job.spec)[0]
        reference = scorer.reference if scorer.X.shape[0] >= MIN_ROWS else None
    except Impossible:  # so all its runs are skipped
        reference = None
    save_record(job.out / "reference.npz", reference)


def load_scorer(root: Path, spec: ScoreSpec) -> tuple[Scorer, Prepared, Space]:
    data, space = spec.view.load_data(root), spec.view.load_space(root)
    scorer = Scorer(
        X=space.coordinates(data.X),
        codes=data.classes.codes if data.classes else None,
        sources=data.sources,
        metric=space.metric,
        settings=spec.settings,
        stored=load_record(root / spec.reference, Reference) if spec.reference else None,
        batches=spec.batches.load_data(root).batches if spec.batches else None,
        labels=data.metadata[data.label] if data.label else None,
    )
    return scorer, data, space
