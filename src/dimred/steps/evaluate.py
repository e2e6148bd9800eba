"""Score a batch of fits in one space. A fit's scores never depend on the rest of its batch."""

import numpy as np

from dimred.common.files import write_json
from dimred.common.progress import advance
from dimred.common.records import load_json
from dimred.steps.job import Job
from dimred.steps.reference import load_scorer
from dimred.steps.specs import ScoreSpec
from dimred.store.layout import output_path
from dimred.store.manifest import checked
from dimred.store.runs import RUN_FORMAT, Outcome


def run(job: Job[ScoreSpec]) -> None:
    outcomes = {
        fit: load_json(job.root / output_path("reduce", fit), Outcome, RUN_FORMAT) for fit in job.spec.fits
    }
    finished = [fit for fit, outcome in outcomes.items() if outcome.status == "ok"]
    write_json(job.out / "scored.json", finished)
    if not finished:
        return
    scorer, _, space = load_scorer(job.root, job.spec)
    for done, fit in enumerate(finished, start=1):
        Y = np.asarray(np.load(checked(job.root, "reduce", fit, "embedding.npy"), mmap_mode="r"))
        scores = scorer.score(Y)
        write_json(job.out / f"{fit}.json", scores.columns | {"score_distance": space.distance})
        np.savez(job.out / f"{fit}.npz", allow_pickle=False, **scores.arrays)
        advance("runs scored", done, len(finished))
