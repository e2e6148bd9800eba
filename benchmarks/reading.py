"""Reading and preparing large files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.case import OURS, Bar, Case, Output, Program, at_most
from benchmarks.data import cached_file

CELLS, GENES, CELL_TYPES, MOLECULES = 100_000, 20_000, 20, 640
"""So many molecules a cell fill 3% of the matrix."""


def write_table(path: Path, n: int) -> None:
    """An id, a label and 100 numbers a row; 1,040,000 rows make 1 GB."""
    values = np.random.default_rng(0).normal(size=(10_007, 99))
    tails = [",".join(f"{value:.6f}" for value in row) for row in values]
    with path.open("w") as file:
        file.write(",".join(["id", "group", *(f"f{j}" for j in range(100))]) + "\n")
        file.writelines(f"s{i},g{i % 7},{i / n:.6f},{tails[i % len(tails)]}\n" for i in range(n))


def write_counts(path: Path, n: int) -> None:
    """Equal runs of cells of each type. A type shifts the expression of every gene a little."""
    from scipy import sparse

    rng, parts = np.random.default_rng(0), []
    base, cells = rng.normal(0, 0.9, GENES), n // CELL_TYPES
    for _ in range(CELL_TYPES):
        rates = np.exp(base + rng.normal(0, 0.6, GENES))
        genes = rng.choice(GENES, cells * MOLECULES, p=rates / rates.sum()).astype(np.int32)
        starts = np.arange(cells + 1, dtype=np.int32) * MOLECULES
        parts.append(sparse.csr_array((np.ones(len(genes), np.float32), genes, starts), (cells, GENES)))
        parts[-1].sum_duplicates()
    sparse.save_npz(path, sparse.vstack(parts), compressed=False)


def _file(name: str, n: int, write: Callable[[Path, int], None]) -> Callable[[float], tuple[Path]]:
    return lambda scale: (cached_file(f"{round(n * scale)}-{name}", partial(write, n=round(n * scale))),)


def our_table(path: Path) -> Output:
    from dimred.preprocessing.prepare import prepare
    from dimred.preprocessing.settings import DatasetSpec

    return {"array megabytes": prepare(DatasetSpec(path=str(path), label="group")).X.nbytes / 1e6}


def pyarrow_table(path: Path) -> Output:
    from pyarrow import csv

    csv.read_csv(path)
    return {}


def our_counts(path: Path) -> Output:
    from benchmarks.maps import ours
    from dimred.preprocessing.prepare import prepare
    from dimred.preprocessing.settings import DatasetSpec

    return ours(prepare(DatasetSpec(path=str(path), normalize=True, log1p=True)).X, "tsne")


def judge_counts(path: Path) -> Callable[[Output], dict[str, float]]:
    from benchmarks.quality import neighbors

    def judge(output: Output) -> dict[str, float]:
        cells = np.arange(len(output["embedding"]))
        types = cells * CELL_TYPES // len(cells)
        nearest = neighbors(output["embedding"], cells, 10)[0]
        return {"neighbours of the same type": np.mean(types[nearest] == types[:, None])}

    return judge


CASES = [
    Case(
        "csv",
        "Read and prepare a 1 GB CSV",
        _file("table.csv", 1_040_000, write_table),
        (Program(OURS, our_table), Program("pyarrow, reading only", pyarrow_table)),
        speedup=1 / 1.5,
        bars=(
            Bar("memory ≤ 3 × the array", lambda r: r[OURS]["megabytes"] <= 3 * r[OURS]["array megabytes"]),
        ),
    ),
    Case(
        "counts",
        "Sparse counts, 100,000 × 20,000, from file to t-SNE",
        _file("counts.npz", CELLS, write_counts),
        (Program(OURS, our_counts, warm_up=0),),
        judge=judge_counts,
        bars=(at_most("megabytes", 4000),),
    ),
]
