"""Made-up droplet counts of the size and sparsity of real blood cells: `python -m benchmarks.cells N FILE`.

Each molecule of a cell comes from its type's expression profile or from one of a few programs, such as
the cell cycle, that vary continuously. Types within a lineage differ little, and the last is rare.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

GENES, MITOCHONDRIAL = 16_791, 13
LINEAGES = (0, 0, 0, 0, 0, 1, 1, 2, 3, 3, 4)
SHARES = np.array([20, 16, 12, 10, 8, 10, 6, 9, 5, 3.7, 0.3]) / 100
PROGRAMS = 8
MOLECULES = 1500
"""Of the median cell, which then has about 700 detected genes."""
TABLE = 2**18
"""A profile is drawn from through a table of this many genes, in which each has its share of the places."""
BLOCK = 32


def cells(n: int, seed: int = 0) -> tuple[csr_array, np.ndarray]:
    """The counts, as float32, and each cell's type."""
    rng = np.random.default_rng(seed)
    tables, types = _tables(rng), rng.choice(len(SHARES), n, p=SHARES)
    weights = np.column_stack([np.ones(n), rng.gamma(0.5, 0.05, (n, PROGRAMS))])
    depths = MOLECULES * rng.lognormal(0, 0.45, (n, 1))
    molecules = rng.poisson(depths * weights / weights.sum(axis=1, keepdims=True))
    profiles = np.column_stack([types, np.tile(len(SHARES) + np.arange(PROGRAMS), (n, 1))])

    # Room for a count per molecule. The pages that stay unused are never touched, so they cost nothing.
    values, genes = np.empty(molecules.sum(), np.float32), np.empty(molecules.sum(), np.int32)
    starts = np.zeros(n + 1, np.int64)
    for first in range(0, n, BLOCK):
        block = molecules[first : first + BLOCK]
        source = np.repeat(profiles[first : first + BLOCK].ravel(), block.ravel())
        cell = np.repeat(np.arange(len(block), dtype=np.int32), block.sum(axis=1))
        drawn = tables[source, rng.integers(0, TABLE, len(source))]
        entries, counts = np.unique(cell * GENES + drawn, return_counts=True)
        ends = starts[first] + np.searchsorted(entries, GENES * np.arange(1, len(block) + 1))
        starts[first + 1 : first + 1 + len(block)] = ends
        values[starts[first] : ends[-1]], genes[starts[first] : ends[-1]] = counts, entries % GENES
    matrix = csr_array((n, GENES), dtype=np.float32)  # the constructor would copy the parts
    matrix.data, matrix.indices = values[: starts[-1]], genes[: starts[-1]]
    matrix.indptr = starts.astype(np.int32)
    return matrix, types


def _tables(rng: np.random.Generator) -> np.ndarray:
    def changes(share: float, size: float, number: int) -> np.ndarray:
        return (rng.random((number, GENES)) < share) * rng.normal(0, size, (number, GENES))

    base = rng.normal(0, 1.9, GENES)
    base[-100:] = rng.normal(6.9, 0.4, 100)  # ribosomal and mitochondrial genes
    base[:-100] = np.minimum(base[:-100], 4.5)
    lineages = changes(0.08, 1.2, max(LINEAGES) + 1)[list(LINEAGES)]
    logs = base + np.vstack([lineages + changes(0.03, 0.8, len(SHARES)), changes(0.03, 2, PROGRAMS)])
    logs[:, -100:] = base[-100:] + 0.2 * (logs[:, -100:] - base[-100:])
    cumulative = np.cumsum(np.exp(np.minimum(logs, 7.5)), axis=1)
    places = (np.arange(TABLE) + 0.5) / TABLE
    return np.array([np.searchsorted(row / row[-1], places) for row in cumulative], np.int16)


def write_cells(path: Path, n: int) -> None:
    """An uncompressed `.h5ad` file with the column `cell_type`."""
    import anndata
    import pandas as pd

    counts, types = cells(n)
    names = [f"GENE{j}" for j in range(GENES - MITOCHONDRIAL)] + [f"MT-{j}" for j in range(MITOCHONDRIAL)]
    labels = pd.Categorical.from_codes(types, [f"type{number + 1}" for number in range(len(SHARES))])
    obs = pd.DataFrame({"cell_type": labels}, [f"cell{row}" for row in range(n)])
    anndata.AnnData(counts, obs, pd.DataFrame(index=names)).write_h5ad(path)


if __name__ == "__main__":
    write_cells(Path(sys.argv[2]), int(sys.argv[1]))
