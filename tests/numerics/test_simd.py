import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal

from dimred.numerics import simd
from dimred.numerics.simd import LANES, load, store

RNG = np.random.default_rng(0)
A, B = RNG.normal(0, 3, (2, LANES)).astype(np.float32)
GRID = RNG.normal(size=(9, 7)).astype(np.float32)
BITS = np.abs(A).view(np.int32).astype(np.float32)

EXPECTED = {
    "a + b": A + B,
    "a - 2": A - 2,
    "0.5 * b": 0.5 * B,
    "a / b": A / B,
    "splat": np.full(LANES, 7),
    "first": np.where(np.arange(LANES) < 5, A, 0),
    "positive": np.maximum(A, 0),
    "absolute": np.abs(A),
    "clip": np.clip(A, -1, 2.5),
    "floor": np.floor(A),
    "to_bits": BITS,
    "from_bits": BITS.astype(np.int32).view(np.float32),
}


@pytest.fixture(scope="module")
def lanewise():
    @njit
    def compute(A, B, BITS, out):
        a, b = load(A, 0), load(B, 0)
        results = (
            a + b,
            a - 2,
            0.5 * b,
            a / b,
            simd.splat(7),
            simd.first(a, 5),
            simd.positive(a),
            simd.absolute(a),
            simd.clip(a, -1, 2.5),
            simd.floor(a),
            simd.to_bits(simd.absolute(a)),
            simd.from_bits(load(BITS, 0)),
        )
        for row, result in enumerate(results):
            store(out, LANES * row, result)

    out = np.empty((len(EXPECTED), LANES), np.float32)
    compute(A, B, BITS, out)
    return dict(zip(EXPECTED, out, strict=True))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_lane_is_what_numpy_gives(lanewise, name):
    assert_array_equal(lanewise[name], EXPECTED[name])


def test_sums_and_counts_across_lanes():
    @njit
    def compute(A, limit):
        return simd.total(load(A, 0)), simd.count_below(load(A, 0), limit)

    total, count = compute(A, np.sort(A)[3])
    assert_allclose(total, A.sum(dtype=float), atol=1e-5)
    assert count == 3


@pytest.fixture(params=["this processor", "any processor"])
def instructions(request, monkeypatch):
    if request.param == "any processor":
        monkeypatch.setattr(simd, "_has", lambda context, feature: False)


def test_lanes_below_a_limit_are_stored_side_by_side_with_their_tags(instructions):
    @njit
    def compute(A, ids, limit, values, tags):
        return simd.store_below(values, tags, 2, load(A, 0), load(ids, 0), limit)

    ids = np.arange(LANES, dtype=np.int32) * 70_001 - 1
    for limit in (-np.inf, np.sort(A)[5], np.inf):
        values, tags, kept = np.zeros(LANES + 2, np.float32), np.zeros(LANES + 2, np.int32), limit > A
        assert compute(A, ids, np.float32(limit), values, tags) == kept.sum()
        assert_array_equal(values[: 2 + kept.sum()], [0, 0, *A[kept]])
        assert_array_equal(tags[: 2 + kept.sum()], [0, 0, *ids[kept]])


def test_byte_products_are_exact_up_to_the_largest_bytes(instructions):
    @njit
    def compute(sums, unsigned, signed):
        store(sums, 0, simd.add_byte_products(load(sums, 0), load(unsigned, 0), signed[0]))

    unsigned = np.random.default_rng(1).integers(256, size=(LANES, 4), dtype=np.uint8)
    unsigned[0] = 255
    for row in ([127, 127, -127, -127], [3, -1, 0, 50], [1, 0, -127, 127]):  # the last spells a NaN
        signed, sums = np.array(row, np.int8), np.arange(LANES, dtype=np.int32)
        compute(sums, unsigned.view(np.float32), signed.view(np.float32))
        assert_array_equal(sums, np.arange(LANES) + unsigned.astype(int) @ row)


def test_unaligned_loads_gathers_and_sums_into_repeated_places_touch_the_right_places():
    @njit
    def compute(grid, rows, out, target):
        simd.prefetch(grid, 10**6)
        quads = simd.gather_quads(grid, rows, 5)
        for row, result in enumerate((load(grid, 3), *simd.gather_pairs(grid, 7, 3, rows, 1), *quads)):
            store(out, LANES * row, result)
        simd.add_quads(target, rows, 5, quads)

    rows = RNG.integers(9, size=LANES + 1, dtype=np.uint32)
    out, target, flat = np.empty((7, LANES), np.float32), np.zeros(GRID.size, np.float32), GRID.ravel()
    compute(GRID, rows, out, target)
    places = rows[:LANES] + 5 + np.arange(4)[:, None]
    assert_array_equal(out, [flat[3:19], GRID[rows[1:], 3], GRID[rows[1:], 4], *flat[places]])
    assert_allclose(target, flat * np.bincount(places.ravel(), minlength=GRID.size), rtol=1e-6)


def test_exp_and_log_have_nearly_all_digits():
    @njit
    def compute(x, y, out):
        for at in range(0, len(x), LANES):
            store(out, at, simd.exp(load(x, at)))
            store(out, len(x) + at, simd.log(load(y, at)))

    x, out = np.linspace(-86, 86, 1600, dtype=np.float32), np.empty((2, 1600), np.float32)
    compute(x, np.exp(x), out)
    assert_allclose(out[0], np.exp(x, dtype=float), rtol=4e-7)
    assert_allclose(out[1], x, rtol=2e-7, atol=3e-7)
