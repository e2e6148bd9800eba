"""The long-range part of the repulsion, as in smooth particle-mesh Ewald summation.

Points are spread on a grid with cubic B-splines, one FFT convolution turns that into the potential, and
the same splines and their derivatives read its value and gradient back.
"""

from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from dimred.methods.tsne.pairs import short_range
from dimred.numerics.arrays import Array, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks
from dimred.numerics.simd import LANES, load, load_patch, splat, store_patch, total

MARGIN = 6
"""Nodes beyond the map's extent: three for the splines, the rest keep the wrap-around kink away."""
BLOCK_ROWS = 1 << 14
"""Points read at a time: some 0.2 ms of work."""
BLOCK_NODES = 1 << 16
"""Complex numbers transformed at a time, so that forward, product and inverse stay in cache."""

_CUBIC = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]], np.float32) / 6
"""Row p holds the coefficients of t^p in the weights of a point's four nodes."""
_SPLINES = np.stack([_CUBIC.repeat(4, axis=1), np.tile(_CUBIC, 4)])
"""The same for the rows and the columns of a 4 × 4 patch."""


@dataclass(frozen=True)
class Mesh:
    spacing: float
    shape: tuple[int, ...]
    spectrum: Matrix
    """Of the long-range potential on a grid twice as large, with the splines' blur divided out."""
    level: float
    """The potential's mean, left out of the spectrum: in float32 it would drown a small map's forces."""

    @property
    def reach(self) -> Vector:
        """The largest extent that fits, along each axis."""
        return self.spacing * (np.array(self.shape) - MARGIN)


def build_mesh(extent: Vector, spacing: float, cutoff: float) -> Mesh:
    from scipy import fft

    shape = tuple(4 * fft.next_fast_len(int((side / spacing + MARGIN) / 4 + 1), real=True) for side in extent)
    return _mesh(shape, float(spacing), float(cutoff))


@lru_cache(maxsize=1)
def _mesh(shape: tuple[int, ...], spacing: float, cutoff: float) -> Mesh:
    from scipy import fft

    squares = reduce(np.add.outer, [(spacing * np.arange(m + 1)) ** 2 for m in shape])
    potential = 1 / (1 + squares)
    near = (slice(int(cutoff / spacing) + 1),) * len(shape)
    potential[near] -= short_range(squares[near], cutoff)
    spectrum = fft.dctn(potential, type=1, overwrite_x=True)  # the Fourier transform of an even function
    level, spectrum.flat[0] = spectrum.flat[0] / np.prod(2 * np.array(shape)), 0
    spectrum /= reduce(np.multiply.outer, [np.sinc(np.arange(m + 1) / (2 * m)) ** 8 for m in shape])
    mirrored = np.pad(spectrum.astype(np.float32), [(0, m - 1) for m in shape[:-1]] + [(0, 0)], "reflect")
    return Mesh(spacing, shape, mirrored, float(level))


def potential_grid(mesh: Mesh, corner: Vector, Y: Matrix) -> Array:
    """Spline coefficients of the potential of the points, none of which is below `corner`."""
    grid = np.zeros(mesh.shape, np.float32)
    _spread(Y, corner, 1 / mesh.spacing, _SPLINES, _as_volume(grid))
    _convolve(grid, mesh.spectrum)
    return grid


def read_grid(mesh: Mesh, corner: Vector, grid: Array, Y: Matrix, potential: Vector, force: Matrix) -> None:
    """Write the potential at the points, less the mesh's level, and -½ its gradient."""

    def read(rows: slice) -> None:
        _interpolate(
            Y[rows], corner, 1 / mesh.spacing, _SPLINES, _as_volume(grid), potential[rows], force[rows]
        )

    map_blocks(read, len(Y), BLOCK_ROWS)


def _as_volume(grid: Array) -> Array:
    return grid.reshape(-1, *grid.shape[-2:])


def _convolve(grid: Array, spectrum: Matrix) -> None:
    """In place and axis by axis, so that no transform is spent on the zero padding."""
    from scipy import fft

    *leading, m = grid.shape
    lines = grid.reshape(-1, m)
    waves = np.empty((*leading, m + 1), np.complex64)
    wave_lines = waves.reshape(-1, m + 1)

    def forward(rows: slice) -> None:
        wave_lines[rows] = fft.rfft(lines[rows], 2 * m)

    def filter_columns(columns: slice) -> None:
        part = waves[..., columns]
        for axis, size in enumerate(leading):
            part = fft.fft(part, 2 * size, axis)
        part *= spectrum[..., columns]
        for axis, size in reversed(list(enumerate(leading))):
            part = fft.ifft(part, axis=axis, overwrite_x=True)[(slice(None),) * axis + (slice(size),)]
        waves[..., columns] = part

    def inverse(rows: slice) -> None:
        lines[rows] = fft.irfft(wave_lines[rows])[:, :m]

    map_blocks(forward, len(lines), max(8, BLOCK_NODES // m))
    map_blocks(filter_columns, m + 1, max(8, BLOCK_NODES // spectrum[..., 0].size))
    map_blocks(inverse, len(lines), max(8, BLOCK_NODES // m))


@kernel(forceinline=True, no_cpython_wrapper=True)
def _spline(splines: Array, side: int, position: float) -> Any:
    """The first node, and the weights and their slopes over a patch's rows (side 0) or columns (side 1)."""
    node, at = int(position), 4 * LANES * side
    t = splat(position - node)
    c1, c2, c3 = load(splines, at + LANES), load(splines, at + 2 * LANES), load(splines, at + 3 * LANES)
    return node, load(splines, at) + t * (c1 + t * (c2 + t * c3)), c1 + t * (2 * c2 + t * (3 * c3))


@kernel(forceinline=True, no_cpython_wrapper=True)
def _layer(splines: Array, layer: int, t: float) -> Any:
    """The weight of one of the four patches that a point in 3-D touches, and its slope."""
    c0, c1, c2, c3 = splines[1, 0, layer], splines[1, 1, layer], splines[1, 2, layer], splines[1, 3, layer]
    return c0 + t * (c1 + t * (c2 + t * c3)), c1 + t * (2 * c2 + t * (3 * c3))


@kernel()
def _spread(Y: Matrix, corner: Vector, scale: float, splines: Array, grid: Array) -> None:
    (n, d), (_, height, width) = Y.shape, grid.shape
    for i in range(n):
        row, row_weights, _ = _spline(splines, 0, (Y[i, d - 2] - corner[d - 2]) * scale)
        column, column_weights, _ = _spline(splines, 1, (Y[i, d - 1] - corner[d - 1]) * scale)
        at, weights = row * width + column, row_weights * column_weights
        if d == 2:
            store_patch(grid, at, width, load_patch(grid, at, width) + weights)
            continue
        depth = (Y[i, 0] - corner[0]) * scale
        for layer in range(4):
            weight, _ = _layer(splines, layer, depth - int(depth))
            patch = at + (int(depth) + layer) * height * width
            store_patch(grid, patch, width, load_patch(grid, patch, width) + weight * weights)


@kernel()
def _interpolate(
    Y: Matrix, corner: Vector, scale: float, splines: Array, grid: Array, potential: Vector, force: Matrix
) -> None:
    (n, d), (_, height, width) = Y.shape, grid.shape
    for i in range(n):
        row, row_weights, row_slopes = _spline(splines, 0, (Y[i, d - 2] - corner[d - 2]) * scale)
        column, column_weights, column_slopes = _spline(splines, 1, (Y[i, d - 1] - corner[d - 1]) * scale)
        at, weights = row * width + column, row_weights * column_weights
        if d == 2:
            values = load_patch(grid, at, width)
        else:
            depth = (Y[i, 0] - corner[0]) * scale
            values = rises = splat(0)
            for layer in range(4):
                weight, slope = _layer(splines, layer, depth - int(depth))
                patch = load_patch(grid, at + (int(depth) + layer) * height * width, width)
                values, rises = values + weight * patch, rises + slope * patch
            force[i, 0] = -0.5 * scale * total(rises * weights)
        potential[i] = total(values * weights)
        force[i, d - 2] = -0.5 * scale * total(values * row_slopes * column_weights)
        force[i, d - 1] = -0.5 * scale * total(values * row_weights * column_slopes)
