"""Write runs' folders: each fit's files, joined with the current ids and metadata."""

import shutil
from functools import lru_cache
from pathlib import Path

import numpy as np

from dimred.common.files import write_json
from dimred.common.records import load_json, load_record, save_json, to_json
from dimred.methods import get_method
from dimred.methods.naming import has_trait
from dimred.preprocessing.dataset import Prepared
from dimred.steps.job import Job
from dimred.steps.specs import PublishSpec
from dimred.store.layout import folder_path, output_path
from dimred.store.manifest import checked
from dimred.store.outputs import write_embedding, write_loadings, write_sources
from dimred.store.runs import RUN_FORMAT, Outcome

_COPIED = ("embedding.npy", "holdout.npy", "traces.npz", "model.npz")


def run(job: Job[dict[str, PublishSpec]]) -> None:
    load_data = lru_cache(1)(lambda view: view.load_data(job.root))
    for name, spec in job.spec.items():
        job.further["run", name] = folder = job.new_draft()
        outcome = outcome_of(job.root, spec)
        if spec.run.fit and outcome.status == "ok":
            for file in _COPIED:
                if (job.root / folder_path("reduce", spec.run.fit) / file).exists():
                    shutil.copyfile(checked(job.root, "reduce", spec.run.fit, file), folder / file)
            _annotate(folder, load_data(spec.view), spec.run.method)
        save_json(folder / "run.json", to_json(spec.run) | to_json(outcome), RUN_FORMAT)
    write_json(job.out / "published.json", [folder_path("run", name) for name in job.spec])


def outcome_of(root: Path, spec: PublishSpec) -> Outcome:
    if spec.run.fit is None:
        return Outcome("skipped", spec.skipped)
    return load_json(root / output_path("reduce", spec.run.fit), Outcome, RUN_FORMAT)


def _annotate(folder: Path, data: Prepared, method: str) -> None:
    Y = np.load(folder / "embedding.npy")
    write_embedding(folder / "embedding.csv", data, Y)
    if has_trait(method, "has_loadings"):
        model = load_record(folder / "model.npz", get_method(method).model)
        write_loadings(folder / "loadings.csv", model, data.feature_names)
    if data.held_out:
        write_embedding(folder / "holdout.csv", data.held_out, np.load(folder / "holdout.npy"))
    if data.sample_rate and has_trait(method, "separates_sources"):
        write_sources(folder, Y, data.sample_rate)
