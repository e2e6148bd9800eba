import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from dimred.methods.random_projection import METHOD

X = np.random.default_rng(5).normal(size=(20, 50))


def test_many_directions_keep_the_distances():
    assert_allclose(pdist(METHOD.run(X, {"k": 2000}).embedding), pdist(X), rtol=0.07)


def test_the_seed_chooses_the_directions():
    first, again, other = (METHOD.run(X, {}, seed).embedding for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
