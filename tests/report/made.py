"""Variations on the showcase's results, and ways to look at a report."""

import json
import re
import shutil
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageColor

from dimred.common.files import read_json
from dimred.report.page import build_report
from dimred.store.data import load_prepared, save_prepared
from dimred.store.results import Results

HOSTILE = "odd $(touch hacked) {x} '../name'"


def copy_of(showcase, folder):
    shutil.copytree(showcase, folder)
    return read_json(folder / "index.json")


def report_of(root, index):
    """The report of these runs, without the standard figures."""
    return build_report(Results(root, index), {})


def enlarged(showcase, root, n, runs):
    """The index of one data set of `n` samples in 100 classes, with at least `runs` runs."""
    index, rng = copy_of(showcase, root), np.random.default_rng(0)
    own = [run for run in index["runs"] if run["dataset"] == HOSTILE]
    model = next(run for run in own if run["method"] == "tsne")
    for seed in range(len(own), runs + 2):
        own.append(model | {"seed": seed, "path": f"runs/{seed}", "scores_path": f"scores/{seed}"})
        shutil.copytree(root / model["path"], root / own[-1]["path"])
        shutil.copy(root / f"{model['scores_path']}.json", root / f"scores/{seed}.json")
    index["runs"], folder = own, root / index["datasets"][HOSTILE]["data"]
    ids = np.array([f"cell {i}" for i in range(n)], object)
    kinds = np.array([f"type {i % 100}" for i in range(n)], object)
    larger = replace(load_prepared(folder), X=np.zeros((n, 5), "f4"), ids=ids, metadata={"kind": kinds})
    save_prepared(folder, larger)
    for run in Results(root, index).runs:
        if run.status == "ok":
            np.save(root / run.path / "embedding.npy", rng.random((n, run.k), "f4"))
            np.savez(root / f"{run.scores_path}.npz", local_trustworthiness=rng.random(n, "f4"))
    return index


def block(page, name):
    return json.loads(re.search(f'<script type="application/json" id="{name}">(.*?)</script>', page)[1])


def pixels_near(locator, color):
    """How many pixels on the screen have about this colour."""
    picture = np.asarray(Image.open(BytesIO(locator.screenshot())).convert("RGB"), int)
    return int((np.abs(picture - ImageColor.getrgb(color)).max(axis=2) < 45).sum())
