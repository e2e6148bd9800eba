import numpy as np
import pytest

from dimred.methods.tsne.hartley import hartley, quick_shape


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
