import numpy as np
import pytest
from sklearn.decomposition import PCA

from dimred.common.errors import Impossible
from dimred.methods.start import JITTER, SAMPLE, pca_start


def start(points, k=2, seed=0):
    return pca_start(points.astype("f4"), k, np.random.default_rng(seed))


@pytest.fixture
def points():
    return np.random.default_rng(0).normal(size=(500, 3)) * [1, 0.5, 0.1]


def test_the_start_is_the_principal_components_with_a_seeded_jitter(points):
    scores = PCA(2).fit_transform(points)
    np.testing.assert_allclose(abs(start(points)), abs(scores) / scores[:, 0].std(), atol=5 * JITTER)
    assert np.std(start(points) - start(points, seed=1)) == pytest.approx(2**0.5 * JITTER, rel=0.1)


def test_axes_that_the_points_lack_are_noise(points):
    np.testing.assert_allclose(start(points[:, :1], 3).std(axis=0), [1, JITTER, JITTER], rtol=0.1)


def test_a_far_outlier_does_not_flatten_the_rest(points):
    points[0] = 1e15
    assert start(points)[1:].std(axis=0).max() > 10 * JITTER


def test_only_wholly_equal_rows_are_refused():
    points = np.zeros((20 * SAMPLE, 2))
    with pytest.raises(Impossible, match="All rows are equal"):
        start(points)
    points[1] = 1
    assert abs(start(points)[:, 0]).argmax() == 1
