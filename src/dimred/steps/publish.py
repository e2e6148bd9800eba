"""Write a run's folder: a fit's files, joined with the current ids and metadata."""

import shutil
from pathlib import Path

import numpy as np

from dimred.common.records import load_json, load_record, save_json, to_json
from dimred.methods import get_method
from dimred.methods.naming import has_trait
from dimred.steps.job import Job
from dimred.steps.specs import PublishSpec
from dimred.store.layout import folder_path
from dimred.store.manifest import checked
from dimred.store.outputs import write_embedding, write_loadings, write_sources
from dimred.store.runs import RUN_FORMAT, Outcome

_COPIED = ("embedding.npy", "holdout.npy", "traces.npz", "model.npz")


def run(job: Job[PublishSpec]) -> None:
    outcome, fit = Outcome("skipped", job.spec.skipped), job.spec.fit
    if fit:
        outcome = load_json(job.root / folder_path("reduce", fit) / "fit.json", Outcome, RUN_FORMAT)
        if outcome.status == "ok":
            for name in _COPIED:
                if (job.root / folder_path("reduce", fit) / name).exists():
                    shutil.copyfile(checked(job.root, "reduce", fit, name), job.out / name)
            _annotate(job, job.out)
    save_json(job.out / "run.json", job.spec.run | to_json(outcome), RUN_FORMAT)


def _annotate(job: Job[PublishSpec], folder: Path) -> None:
    data, method = job.spec.view.load_data(job.root), job.spec.run["method"]
    Y = np.load(folder / "embedding.npy")
    write_embedding(folder / "embedding.csv", data, Y)
    if has_trait(method, "has_loadings"):
        model = load_record(folder / "model.npz", get_method(method).model)
        write_loadings(folder / "loadings.csv", model, data.feature_names)
    if data.held_out:
        write_embedding(folder / "holdout.csv", data.held_out, np.load(folder / "holdout.npy"))
    if data.sample_rate and has_trait(method, "separates_sources"):
        write_sources(folder, Y, data.sample_rate)
