"""From a file of single-cell counts to a map and to the report, beside brisc."""

from functools import partial
from pathlib import Path

import numpy as np
import yaml

from benchmarks.case import CACHE, OURS, Case, Output, Program, at_most, at_most_times, not_below
from benchmarks.cells import write_cells
from benchmarks.commands import peak_of_all_processes, project, python
from benchmarks.data import cached_file
from benchmarks.workflow import FITS_REQUESTS, usage

MEMORY, TENTH = "all processes, MB", "dimred on a tenth of the cells"
BRISC = """
import sys, numpy, brisc
cells = brisc.SingleCell(sys.argv[1]).skip_qc().hvg().normalize().pca().neighbors().pacmap()
numpy.save("map.npy", cells.obsm["pacmap"])
"""
ONE_MAP = """
import dimred
configfile: "config.yaml"
include: dimred.WORKFLOW
rule one_map:
    default_target: True
    input: pipeline.embedding(method="umap")
"""
GRID = [
    {"method": "pca", "k": [2, 3]},
    {"method": "kernel_pca", "kernel": "rbf"},
    {"method": "tsne", "perplexity": [30, 100]},
    {"method": "umap", "n_neighbors": [15, 50]},
]


def counts(n: int, scale: float) -> tuple[Path, Path]:
    """The file, and the config that `dimred init` writes for it."""
    n = round(n * scale)
    file = cached_file(f"cells-{n}.h5ad", partial(write_cells, n=n))
    if not (config := project(f"init-{n}", fresh=False) / "config.yaml").exists():
        python(config.parent, "-m", "dimred", "init", file)
    return file, config


def _configured(config: Path, **sections: object) -> Path:
    return project("cells", yaml.safe_load(config.read_text()) | {"controls": False} | sections)


def our_map(file: Path, config: Path) -> Output:
    folder = _configured(config, seeds=[0], experiments=[{"method": "umap"}])
    (folder / "Snakefile").write_text(ONE_MAP)
    peak = peak_of_all_processes(folder, "-m", "dimred", "run")
    return {MEMORY: peak, "map": str(next(folder.glob("results/cache/embeddings/*/embedding.npy")))}


def _to_report(folder: Path) -> dict[str, float]:
    return {MEMORY: peak_of_all_processes(folder, "-m", "dimred", "run")}


def our_grid(file: Path, config: Path) -> Output:
    return _to_report(_configured(config, seeds=[0, 1, 2], experiments=GRID)) | {"judge_jobs": True}


def as_init_wrote_it(file: Path, config: Path) -> Output:
    return _to_report(_configured(config)) | {"judge_jobs": True}


def on_a_tenth(file: Path, config: Path) -> Output:
    """The same experiments, to show how the time grows."""
    sections = {key: yaml.safe_load(config.read_text())[key] for key in ("seeds", "experiments")}
    smaller = counts(int(file.stem.rpartition("-")[2]), 0.1)[1]
    return _to_report(_configured(smaller, **sections))


def brisc_map(file: Path, config: Path) -> Output:
    folder = project("brisc")
    return {MEMORY: peak_of_all_processes(folder, "-c", BRISC, file), "map": str(folder / "map.npy")}


def label_accuracy(file: Path, config: Path, output: Output) -> Output:
    import anndata
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier

    Y, types = np.load(str(output["map"])), anndata.read_h5ad(file, backed="r").obs["cell_type"]
    if (ids := Path(str(output["map"])).with_name("ids.csv")).exists():  # ours drops cells of low quality
        types = types[ids.read_text().splitlines()[1:]]
    accuracy = cross_val_score(KNeighborsClassifier(10), Y, types.to_numpy(str)).mean()
    return {"kNN accuracy": accuracy, "cells": len(Y), MEMORY: output[MEMORY]}


def _judge_grid(file: Path, config: Path, output: Output) -> Output:
    return {MEMORY: output[MEMORY]} | (dict(usage(CACHE / "cells")) if "judge_jobs" in output else {})


CASES = [
    Case(
        "cells-map",
        "100,000 cells, from .h5ad to one map",
        partial(counts, 100_000),
        (Program(OURS, our_map), Program("brisc", brisc_map)),
        speedup=2.5,
        judge=lambda *data: partial(label_accuracy, *data),
        bars=(not_below("kNN accuracy", "brisc"), at_most_times(MEMORY, 1, "brisc")),
    ),
    Case(
        "cells-grid",
        "100,000 cells, 15 runs to the report, against one map",
        partial(counts, 100_000),
        (Program(OURS, our_grid, warm_up=0), Program("brisc", brisc_map, warm_up=0)),
        speedup=1 / 6,
        judge=lambda *data: partial(_judge_grid, *data),
        bars=FITS_REQUESTS,
    ),
    Case(
        "cells-1000000",
        "1,000,000 cells, the grid of `dimred init` to the report",
        partial(counts, 1_000_000),
        (Program(TENTH, on_a_tenth, warm_up=0, compared=False), Program(OURS, as_init_wrote_it, warm_up=0)),
        judge=lambda *data: partial(_judge_grid, *data),
        bars=(at_most(MEMORY, 16_000), *FITS_REQUESTS),
        huge=True,
    ),
]
