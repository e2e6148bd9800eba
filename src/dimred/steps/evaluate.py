"""Score a batch of runs on one data set. A run's scores never depend on the rest of its batch."""

import numpy as np

from dimred.common.files import read_json, write_json
from dimred.common.progress import advance
from dimred.steps.job import Job
from dimred.steps.reference import load_scorer


def run(job: Job) -> None:
    scorer, folders = load_scorer(job), [job.root / path for path in job.spec["runs"]]
    for done, folder in enumerate(folders, start=1):
        if read_json(folder / "run.json")["status"] == "ok":
            scores = scorer.score(np.asarray(np.load(folder / "embedding.npy", mmap_mode="r")))
            write_json(job.out / f"{folder.name}.json", scores.columns)
            np.savez(job.out / f"{folder.name}.npz", allow_pickle=False, **scores.arrays)
        advance("runs scored", done, len(folders))
