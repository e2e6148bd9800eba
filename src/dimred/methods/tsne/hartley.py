"""The Hartley transform, Σ_j x_j (cos + sin)(2π j k / size): a real relative of the Fourier transform.

It is its own inverse but for a factor, and turns the convolution with an even function into a product.
SciPy's FFT takes over twice as long for that, and importing it takes as long as fitting a small map.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from dimred.numerics.arrays import Array, Indices, Matrix, aligned_zeros
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks
from dimred.numerics.simd import LANES, gather_quads, load, store

LINES = 2 * LANES
"""Lines that are transformed together, as the real and the imaginary parts of LANES complex ones."""
BLOCK_VALUES = 1 << 18
"""Some 0.2 ms of work."""


def quick_shape(least: Array) -> Array:
    """The next sides that suit the transform: multiples of 4 that are a power of two times 1, 3, 5 or 7."""
    unit = np.maximum(4, 2 ** np.floor(np.log2(least) - 2))
    return unit * np.ceil(least / unit)


def hartley(values: Array, sizes: tuple[int, ...], kept: tuple[int, ...]) -> Array:
    """The transform along every axis of float32 values, padded with zeros to `sizes`, and cut to `kept`.

    The shape of the values, `sizes` and `kept` must all be results of `quick_shape`.
    """
    for size, count in zip(sizes[::-1], kept[::-1], strict=True):
        values = _last_axis_to_front(values, size, count)
    return values


def _last_axis_to_front(values: Array, size: int, kept: int) -> Array:
    lines = values.reshape(-1, values.shape[-1])
    count = len(lines)
    if count < LINES:
        lines = np.resize(lines, (LINES, lines.shape[1]))
    result = np.empty((kept, len(lines)), np.float32)
    # The first two groups may overlap, and round differently, so they must share a block.
    starts = np.maximum(np.arange(len(lines) - LINES, -LINES, -LINES), 0)[::-1].copy()

    def transform(part: slice) -> None:
        _transform(lines, starts[part], *_tables(size), aligned_zeros((size, LINES)), result)

    map_blocks(transform, len(starts), 2 + BLOCK_VALUES // (LINES * size))
    return np.ascontiguousarray(result[:, :count]).reshape(kept, *values.shape[:-1])


@lru_cache(maxsize=8)
def _tables(size: int) -> tuple[Matrix, Indices]:
    """The roots of unity, and the places of the runs of odd length that halving ends in, by frequency."""
    places = np.zeros(1, np.int64)
    while size % (2 * len(places)) == 0:
        places = np.append(places, places + size // (2 * len(places)))
    angles = 2 * np.pi / size * np.arange(size)
    return np.column_stack([np.cos(angles), -np.sin(angles)]).astype(np.float32), places


@kernel(forceinline=True, no_cpython_wrapper=True)
def _fourier(work: Matrix, roots: Matrix, places: Indices, odd: int, k: int) -> Any:
    """The real and imaginary part at frequency k: the direct transform of one run."""
    size, runs = len(work), len(places)
    at, step, root = places[k & (runs - 1)] * LINES, k & -runs, 0
    x, y = load(work, at), load(work, at + LANES)
    for _ in range(odd - 1):
        at, root = at + LINES, root + step - (size if root + step >= size else 0)
        a, b, cos, sin = (
            load(work, at),
            load(work, at + LANES),
            roots[np.uint64(root), 0],
            roots[np.uint64(root), 1],
        )
        x, y = x + cos * a - sin * b, y + cos * b + sin * a
    return x, y


@kernel()
def _transform(
    lines: Matrix, starts: Indices, roots: Matrix, places: Indices, work: Matrix, out: Array
) -> None:
    size, length, odd = len(work), lines.shape[1], len(work) // len(places)
    offsets = (length * np.arange(LANES)).astype(np.uint32)
    for start in starts:
        for j in range(0, length, 4):
            for half in (0, LANES):
                quads = gather_quads(lines, offsets, (start + half) * length + j)
                for c in range(4):
                    store(work, (j + c) * LINES + half, quads[c])
        work[length:] = 0
        span, runs = size // 2, 1
        while runs < len(places):  # Cooley and Tukey's halving, by decimation in frequency
            for run in range(runs):
                for j in range(span):
                    low, high = (2 * span * run + j) * LINES, (2 * span * run + j + span) * LINES
                    a, b, c, d = (
                        load(work, low),
                        load(work, low + LANES),
                        load(work, high),
                        load(work, high + LANES),
                    )
                    cos, sin = roots[np.uint64(j * runs), 0], roots[np.uint64(j * runs), 1]
                    store(work, low, a + c)
                    store(work, low + LANES, b + d)
                    store(work, high, cos * (a - c) - sin * (b - d))
                    store(work, high + LANES, cos * (b - d) + sin * (a - c))
            span, runs = span // 2, 2 * runs
        for k in range(min(size // 2 + 1, len(out))):
            mirror = size - k if k else 0
            (x, y), (u, v) = _fourier(work, roots, places, odd, k), _fourier(work, roots, places, odd, mirror)
            store(out, k * len(lines) + start, 0.5 * ((x + u) - (y - v)))
            store(out, k * len(lines) + start + LANES, 0.5 * ((y + v) + (x - u)))
            if mirror < len(out):
                store(out, mirror * len(lines) + start, 0.5 * ((x + u) + (y - v)))
                store(out, mirror * len(lines) + start + LANES, 0.5 * ((y + v) - (x - u)))
