import numpy as np
import pytest

from dimred.methods.tsne import hartley as module
from dimred.methods.tsne.hartley import hartley, quick_shape
from dimred.numerics.parallel import blocks


@pytest.mark.parametrize("least", [(3, 33), (45, 100), (9, 17, 25)])
def test_the_transform_is_the_real_less_the_imaginary_part_of_numpys_and_its_own_inverse(least):
    shape = tuple(map(int, quick_shape(np.array(least))))
    values, sizes = np.random.default_rng(0).random(shape, np.float32), tuple(2 * side for side in shape)
    expected = values.astype(float)
    for axis, size in enumerate(sizes):
        waves = np.fft.fft(expected, size, axis)
        expected = waves.real - waves.imag
    found = hartley(values, sizes, sizes)
    np.testing.assert_allclose(found, expected, atol=2e-7 * expected.max())
    np.testing.assert_allclose(hartley(found, sizes, shape) / found.size, values, atol=2e-6)


def test_the_order_of_the_blocks_changes_no_bit(monkeypatch):
    values, sizes = np.random.default_rng(0).random((80, 80), np.float32), (160, 160)
    monkeypatch.setattr(module, "BLOCK_VALUES", 0)
    forwards = hartley(values, sizes, sizes)
    monkeypatch.setattr(module, "map_blocks", lambda work, n, size: list(map(work, blocks(n, size)[::-1])))
    np.testing.assert_array_equal(hartley(values, sizes, sizes), forwards)
