"""The long-range part of the repulsion, as in smooth particle-mesh Ewald summation.

Points are spread on a grid with cubic B-splines, one convolution turns that into the potential, and
the same splines and their derivatives read its value and gradient back.
"""

from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from dimred.methods.tsne.hartley import hartley, quick_shape
from dimred.methods.tsne.pairs import short_range
from dimred.numerics.arrays import Array, Indices, Matrix, Vector
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks
from dimred.numerics.simd import (
    LANES,
    add_quads,
    clip,
    first,
    floor,
    from_bits,
    gather_pairs,
    gather_quads,
    load,
    splat,
    store,
)

MARGIN = 6
"""Nodes beyond the map's extent: three for the splines, the rest keep the wrap-around kink away."""
BLOCK_ROWS = 1 << 15
"""Points read at a time: some 0.1 ms of work."""
_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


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


def mesh_shape(extent: Vector, spacing: Any) -> Array:
    """The nodes along each axis. A column of spacings gives a row for each."""
    return quick_shape(extent / spacing + MARGIN)


def build_mesh(extent: Vector, spacing: float, cutoff: float) -> Mesh:
    return _mesh(tuple(map(int, mesh_shape(extent, spacing))), float(spacing), float(cutoff))


@lru_cache(maxsize=1)
def _mesh(shape: tuple[int, ...], spacing: float, cutoff: float) -> Mesh:
    squares = reduce(np.add.outer, [(spacing * np.arange(m + 1)) ** 2 for m in shape])
    potential = 1 / (1 + squares)
    near = (slice(int(cutoff / spacing) + 1),) * len(shape)
    potential[near] -= short_range(squares[near], cutoff)
    level, sizes = potential.mean(), tuple(2 * m for m in shape)
    potential, mirror = (potential - level).astype(np.float32), [(0, m - 1) for m in shape]
    spectrum = hartley(np.pad(potential, mirror, "reflect"), sizes, sizes)
    for axis, size in enumerate(sizes):
        blur = np.sinc(np.fft.fftfreq(size)) ** 8
        spectrum /= (size * blur).astype(np.float32).reshape(-1, *[1] * (len(sizes) - 1 - axis))
    return Mesh(spacing, shape, spectrum, float(level))


def potential_grid(mesh: Mesh, corner: Vector, Y: Matrix) -> Array:
    """Spline coefficients of the potential of the points, none of which is below `corner`."""
    grid, sizes = np.zeros(mesh.shape, np.float32), mesh.spectrum.shape
    _spread(Y, corner, 1 / mesh.spacing, grid)
    waves = hartley(grid, sizes, sizes)
    return hartley(np.multiply(waves, mesh.spectrum, out=waves), sizes, mesh.shape)


def read_grid(mesh: Mesh, corner: Vector, grid: Array, Y: Matrix, potential: Vector, force: Matrix) -> None:
    """Write the potential at the points, less the mesh's level, and -½ its gradient."""

    def read(rows: slice) -> None:
        _interpolate(Y[rows], corner, 1 / mesh.spacing, grid, potential[rows], force[rows])

    map_blocks(read, len(Y), BLOCK_ROWS)


@kernel(forceinline=True, no_cpython_wrapper=True)
def _locate(Y: Matrix, corner: Vector, scale: float, grid: Array, places: Indices) -> Any:
    """Replace LANES row numbers by their first nodes, and return the splines along z, y and x."""
    d, height, width = grid.ndim, grid.shape[-2], grid.shape[-1]
    y, x = gather_pairs(Y, d, d - 2, places, 0)
    z = (gather_pairs(Y, d, 0, places, 0)[0] - corner[0]) * scale if d == 3 else splat(0)
    y, x = (y - corner[d - 2]) * scale, (x - corner[d - 1]) * scale
    store(places, 0, from_bits((floor(z) * height + floor(y)) * width + floor(x)))
    return _spline(z - floor(z)), _spline(y - floor(y)), _spline(x - floor(x))


@kernel(forceinline=True, no_cpython_wrapper=True)
def _spline(t: Any) -> Any:
    """The weights of a point's four nodes along an axis, and their slopes."""
    s = 1 - t
    weights = (
        s * s * s * (1 / 6),
        2 / 3 + t * t * (0.5 * t - 1),
        2 / 3 + s * s * (0.5 * s - 1),
        t * t * t * (1 / 6),
    )
    return weights, (-0.5 * s * s, t * (1.5 * t - 2), s * (2 - 1.5 * s), 0.5 * t * t)


@kernel(forceinline=True, no_cpython_wrapper=True)
def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@kernel()
def _spread(Y: Matrix, corner: Vector, scale: float, grid: Array) -> None:
    """The lanes take rows that are far apart, since sums into overlapping nodes wait for each other."""
    n, deep, height, width = len(Y), grid.ndim == 3, grid.shape[-2], grid.shape[-1]
    places, stride = np.empty(LANES, np.uint32), -(-n // LANES)
    for begin in range(stride):
        for lane in range(LANES):
            places[lane] = min(begin + lane * stride, n - 1)
        (layers, _), (rows, _), ((a, b, c, d), _) = _locate(Y, corner, scale, grid, places)
        for layer in range(4 if deep else 1):
            share = first(layers[layer] if deep else splat(1), -((begin - n) // stride))
            for row in range(4):
                w = share * rows[row]
                add_quads(grid, places, (layer * height + row) * width, (w * a, w * b, w * c, w * d))


@kernel()
def _interpolate(
    Y: Matrix, corner: Vector, scale: float, grid: Array, potential: Vector, force: Matrix
) -> None:
    n, d, height, width = len(Y), grid.ndim, grid.shape[-2], grid.shape[-1]
    places, sums = np.empty(LANES, np.uint32), np.empty((4, LANES), np.float32)
    for begin in range(0, n, LANES):
        store(places, 0, from_bits(clip(load(_LANE_NUMBERS, 0) + begin, 0, n - 1)))
        layers, rows, columns = _locate(Y, corner, scale, grid, places)
        value = dz = dy = dx = splat(0)
        for layer in range(4 if d == 3 else 1):
            weight, slope = (layers[0][layer], layers[1][layer]) if d == 3 else (splat(1), splat(0))
            plane = plane_dy = plane_dx = splat(0)
            for row in range(4):
                quads = gather_quads(grid, places, (layer * height + row) * width)
                line = _dot(quads, columns[0])
                plane, plane_dy = plane + rows[0][row] * line, plane_dy + rows[1][row] * line
                plane_dx += rows[0][row] * _dot(quads, columns[1])
            value, dz = value + weight * plane, dz + slope * plane
            dy, dx = dy + weight * plane_dy, dx + weight * plane_dx
        for place, lanes in enumerate((dx, dy, dz)):
            store(sums, place * LANES, lanes * (-0.5 * scale))
        store(sums, 3 * LANES, value)
        for lane in range(min(LANES, n - begin)):
            i = np.uint64(begin + lane)
            potential[i] = sums[3, lane]
            for axis in range(d):
                force[i, axis] = sums[d - 1 - axis, lane]
