"""The field of a map: the potential Σ_j w(y, y_j) and the force Σ_j w(y, y_j)² (y - y_j).

The force is -½ the potential's gradient, and Z is the potential summed over the points, less n. The sum
is split at a cutoff between direct pairs and a mesh, wherever that is cheapest for the map at hand.
"""

import math
from dataclasses import dataclass

import numpy as np

from dimred.methods.tsne.mesh import Mesh, build_mesh, mesh_shape, potential_grid, read_grid
from dimred.methods.tsne.pairs import Cells, add_pairs, sort_into_cells
from dimred.numerics.arrays import Array, Matrix, Vector

FINE_SPACING = 0.5  # a mesh this fine resolves w without help from pairs; it sets the force error
LINE_SPACING = 0.25  # the same for a 1-D map, whose forces cancel more and whose mesh is cheap
CUTOFF_SPACINGS = 2.5  # the cutoff of a coarser mesh, which keeps its error below that
MIN_NODES = 16  # across a map that is still small
MAX_NODES = 1 << 22  # bounds the mesh's memory, at up to 120 bytes a node
HEADROOM = 1.08  # room for the map to grow: fewer new spectra, against larger transforms

# Nanoseconds per pair, sorted point and node (by dimension): fixed and not timed, so that results repeat.
PAIR_COST, POINT_COST, NODE_COST = 0.1, 20, {2: 10, 3: 18}
MESH_COST = 500_000  # of using a mesh at all: generous, so that small maps stay exact


@dataclass(frozen=True)
class Split:
    """Pairs within the cutoff are summed directly, and the rest on the mesh."""

    cutoff: float
    mesh: Mesh | None

    def suits(self, box: Matrix) -> bool:
        """Whether the map fits on the mesh, and has not shrunk to a corner of it."""
        return not self.mesh or 0.4 < ((box[1] - box[0]) / self.mesh.reach).max() <= 1


ALL_PAIRS = Split(math.inf, None)


def choose_split(Y: Matrix, box: Matrix) -> Split:
    """The cheapest for this map. `box` holds the lowest and the highest corner of the region to cover."""
    n, d = Y.shape
    all_pairs = PAIR_COST * n * n - MESH_COST
    if all_pairs < 0:
        return ALL_PAIRS
    extent = HEADROOM * (box[1] - box[0])
    fine = FINE_SPACING if extent.all() else LINE_SPACING
    finest = min(fine, 2.0 ** math.floor(math.log2(extent.max() / MIN_NODES)))
    spacings = np.append(finest, FINE_SPACING * 2 ** (np.arange(2, 120) / 4))
    cutoffs = np.append(0, CUTOFF_SPACINGS * spacings[1:])
    nodes = mesh_shape(extent, spacings[:, None]).prod(axis=1)
    costs = NODE_COST[d] * nodes + (cutoffs > 0) * POINT_COST * n
    if costs.argmin() or nodes[0] > MAX_NODES:  # else the plain mesh wins, however few the pairs
        costs += PAIR_COST * _pairs_within(Y, 1.5 * cutoffs)  # three strips, each a cutoff wide
    best = np.where(nodes <= MAX_NODES, costs, np.inf).argmin()
    if all_pairs < costs[best]:
        return ALL_PAIRS
    return Split(cutoffs[best], build_mesh(extent, spacings[best], cutoffs[best]))


def _pairs_within(Y: Matrix, reaches: Vector) -> Vector:
    """Estimates how many pairs are closer than each reach along every axis."""
    n = len(Y)
    some, others = Y.take(np.random.default_rng(0).integers(n, size=(2, 4000 + n // 4)), axis=0)
    distances = np.maximum.reduce(list(abs(some - others).T))
    return n * n * np.searchsorted(np.sort(distances), reaches) / len(distances)


@dataclass(frozen=True)
class Field:
    """The field of fixed sources, ready to be read anywhere in a box."""

    sources: Matrix
    box: Matrix
    split: Split
    cells: Cells | None
    grid: Array

    def at(self, Y: Matrix) -> tuple[Vector, Matrix]:
        """Potential and force at each point. A source's potential includes its own 1."""
        potential, force = np.zeros(len(Y), np.float32), np.zeros_like(Y)
        if mesh := self.split.mesh:
            read_grid(mesh, self.box[0], self.grid, Y, potential, force)
            potential += mesh.level * len(self.sources)
        if cells := self.cells:
            targets = cells if Y is self.sources else sort_into_cells(Y, self.box, self.split.cutoff)
            add_pairs(cells, targets, potential, force)
        return potential, force


def build_field(Y: Matrix, box: Matrix, split: Split) -> Field:
    cells = sort_into_cells(Y, box, split.cutoff) if split.cutoff else None
    grid = potential_grid(split.mesh, box[0], Y) if split.mesh else np.empty(0)
    return Field(Y, box, split, cells, grid)
