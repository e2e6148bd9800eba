"""The field of a map: the potential Σ_j w(y, y_j) and the force Σ_j w(y, y_j)² (y - y_j).

The force is -½ the potential's gradient, and Z is the potential summed over the points, less n. The sum
is split at a cutoff between direct pairs and a mesh, wherever that is cheapest for the map at hand.
"""

import math
from dataclasses import dataclass

import numpy as np

from dimred.arrays import Array, Matrix
from dimred.methods.tsne import mesh
from dimred.methods.tsne.pairs import Cells, add_pairs, sort_into_cells
from dimred.parallel import map_blocks

FINE_SPACING = 0.5
"""A mesh this fine resolves w without help from pairs. It sets the force error."""
CUTOFF_SPACINGS = 3.5
"""The cutoff of a coarser mesh, in spacings: it gives about the same force error."""
MIN_NODES = 16
"""Across a map that is still small."""
MAX_NODES = 1 << 22
"""Bounds the mesh's memory, at about 100 bytes a node."""
ALL_PAIRS_ROWS = 1000

# Nanoseconds, of which only the ratios matter. They are fixed, not timed, so that results repeat.
PAIR_COST, SORT_COST, NODE_COST, MESH_COST = 0.1, 25, {2: 20, 3: 40}, 80_000


@dataclass(frozen=True)
class Split:
    """Pairs within `cutoff` are summed directly, and the rest on `grid`."""

    cutoff: float
    grid: mesh.Mesh | None


ALL_PAIRS = Split(math.inf, None)


def choose(Y: Matrix, box: Matrix) -> tuple[float, float]:
    """The cheapest spacing and cutoff for this map."""
    n, d = Y.shape
    if n <= ALL_PAIRS_ROWS:
        return math.inf, math.inf
    extent = box[1] - box[0]
    finest = min(FINE_SPACING, 2.0 ** math.floor(math.log2(extent.max() / MIN_NODES + 1e-30)))
    spacings = np.r_[finest, FINE_SPACING * 2 ** (np.arange(2, 80) / 3)]
    cutoffs = np.r_[0, CUTOFF_SPACINGS * spacings[1:]]
    nodes = (extent / spacings[:, None] + mesh.MARGIN + 2).prod(axis=1)
    some, others = Y[:: n // 61], Y[1 :: n // 499]
    gaps = np.sort(np.maximum.reduce([abs(some[:, None, a] - others[:, a]) for a in range(d)]), axis=None)
    pairs = n * n * np.searchsorted(gaps, 1.5 * cutoffs) / len(gaps)
    costs = NODE_COST[d] * nodes + (cutoffs > 0) * SORT_COST * n + PAIR_COST * pairs
    best = np.where(nodes <= MAX_NODES, costs, np.inf).argmin()
    if (PAIR_COST * n + SORT_COST) * n < costs[best] + MESH_COST:
        return math.inf, math.inf
    return float(spacings[best]), float(cutoffs[best])


class Repulsion:
    """Keeps the split and the mesh's spectrum from one step to the next."""

    def __init__(self) -> None:
        self.spacing = self.cutoff = math.inf
        self.mesh: mesh.Mesh | None = None
        self.size = math.nan
        self.age = 0

    def field(self, Y: Matrix, box: Matrix) -> "Field":
        extent = box[1] - box[0]
        self.age += 1
        if self.age > 25 or not 0.8 < extent.max() / self.size < 1.15:
            split = choose(Y, box)
            if split != (self.spacing, self.cutoff):
                (self.spacing, self.cutoff), self.mesh = split, None
            self.size, self.age = extent.max(), 0
        cells = sort_into_cells(Y, box, self.cutoff) if self.cutoff else None
        if self.cutoff == math.inf:
            return Field(Y, box, cells, None, None)
        shape = mesh.mesh_shape(extent, self.spacing)
        if self.mesh is None or self.mesh.shape != shape:
            self.mesh = mesh.build_mesh(shape, self.spacing, self.cutoff)
        return Field(Y, box, cells, self.mesh, mesh.potential_grid(self.mesh, box[0], Y))


@dataclass(frozen=True)
class Field:
    sources: Matrix
    box: Matrix
    cells: Cells | None
    mesh: mesh.Mesh | None
    grid: Array | None

    def at(self, Y: Matrix) -> Matrix:
        n, d = Y.shape
        field = np.zeros((n, 1 + d), np.float32)
        if self.mesh:
            map_blocks(lambda r: mesh.read_field(self.mesh, self.box[0], self.grid, Y[r], field[r]), n, 16384)
            field[:, 0] += self.mesh.level * len(self.sources)
        if cells := self.cells:
            targets = cells if Y is self.sources else sort_into_cells(Y, self.box, cells.cutoff)
            map_blocks(lambda r: add_pairs(cells, targets, field, r), n, 4096 if self.mesh else 512)
        return field
