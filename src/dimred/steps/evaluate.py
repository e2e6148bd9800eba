"""Score a batch of fits in one space. A fit's scores never depend on the rest of its batch."""

from collections.abc import Callable

import numpy as np

from dimred.common.files import write_json
from dimred.common.progress import advance
from dimred.common.records import load_json
from dimred.metrics.scorer import Scorer, Scores
from dimred.numerics.arrays import Matrix
from dimred.preprocessing.dataset import NO_LABEL, Prepared, to_codes
from dimred.preprocessing.space import Space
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
    scorer, data, space = load_scorer(job.root, job.spec)
    score_holdout = _holdout_scorer(scorer, data, space)
    for done, fit in enumerate(finished, start=1):
        Y = np.asarray(np.load(checked(job.root, "reduce", fit, "embedding.npy"), mmap_mode="r"))
        scores = scorer.score(Y)
        if score_holdout:
            placed = score_holdout(Y, np.load(checked(job.root, "reduce", fit, "holdout.npy")))
            scores = Scores(scores.columns | placed.columns, scores.arrays | placed.arrays)
        write_json(job.out / f"{fit}.json", scores.columns | {"score_distance": space.distance})
        np.savez(job.out / f"{fit}.npz", allow_pickle=False, **scores.arrays)
        advance("runs scored", done, len(finished))


def _holdout_scorer(
    scorer: Scorer, data: Prepared, space: Space
) -> Callable[[Matrix, Matrix], Scores] | None:
    if (held := data.held_out) is None:
        return None
    X_new, codes = space.place(held.X), None
    if data.classes and data.label:
        cells = held.metadata[data.label].tolist()
        unseen = dict.fromkeys(cells, len(data.classes.names))
        seen = {name: code for code, name in enumerate(data.classes.names)}
        codes = to_codes(cells, unseen | seen | NO_LABEL)
    return lambda Y, Y_new: scorer.score_holdout(Y, X_new, Y_new, codes, held.sources)
