"""Supported groups, on maps with planted true and false gaps. benchmarks/groups.py has the error rates."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles, make_moons, make_swiss_roll
from sklearn.metrics import adjusted_rand_score

from dimred.common.errors import UserError
from dimred.metrics import groups, supported_groups
from dimred.numerics.parallel import threads


def clusters(sizes=(300, 200, 100), dimensions=6):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.pad([[0, 0], [9, 0], [0, 9]], ((0, 0), (0, dimensions - 2)))
    return centres[truth] + np.random.default_rng(0).normal(size=(len(truth), dimensions)), truth


def test_true_gaps_are_kept_and_groups_are_numbered_from_the_largest():
    X, truth = clusters()
    np.testing.assert_array_equal(supported_groups(X, X[:, :2]), truth)


def test_a_gap_that_only_the_map_has_gives_islands_but_no_group():
    X, truth = clusters()
    Y = X[:, :2] - 12 * ((truth == 0) & (X[:, 0] < 0))[:, None]
    found = groups.find_groups(X, Y)
    np.testing.assert_array_equal(found.groups, truth)
    assert found.islands.max() + 1 == 4


@pytest.mark.parametrize("dimensions", [2, 10, 300])
def test_one_gaussian_that_the_map_cuts_in_four_is_one_group(dimensions):
    X = np.random.default_rng(0).normal(size=(400, dimensions))
    assert not supported_groups(X, X[:, :2] + 5 * np.sign(X[:, :2])).any()


@pytest.mark.parametrize("seed", range(3))
def test_the_layers_of_a_sparse_swiss_roll_are_one_group(seed):
    X, along = make_swiss_roll(600, random_state=seed)
    assert not supported_groups(X, np.c_[along**2 / 2, X[:, 1]]).any()


def test_nested_rings_are_two_groups():
    X, truth = make_circles(500, noise=0.05, factor=0.4, random_state=0)
    assert adjusted_rand_score(supported_groups(X, X), truth) == 1


def test_a_hundred_points_suffice_for_interlocked_moons():
    X, truth = make_moons(100, noise=0.05, random_state=0)
    assert adjusted_rand_score(supported_groups(X, X), truth) == 1


def test_copies_of_rows_are_no_clusters():
    X = np.random.default_rng(0).normal(size=(60, 3)).repeat(20, axis=0)
    assert not supported_groups(X, X[:, :2]).any()
    assert not supported_groups(np.ones((50, 3)), np.zeros((50, 2))).any()


def test_storage_distance_matrices_and_threads_give_the_same_groups():
    X, truth = clusters()
    with threads(1):
        np.testing.assert_array_equal(supported_groups(csr_array(X), X[:, :2]), truth)
    with threads(3):
        np.testing.assert_array_equal(supported_groups(cdist(X, X), X[:, :2], metric="precomputed"), truth)


def test_the_search_for_long_and_wide_data_gives_the_same_groups(monkeypatch):
    monkeypatch.setattr(groups.gaps, "MOST_EXACT_WORK", 0)
    X, truth = clusters()
    np.testing.assert_array_equal(supported_groups(X, X[:, :2]), truth)


def test_rows_beyond_the_sample_take_the_group_of_their_place_in_the_map(monkeypatch):
    monkeypatch.setattr(groups, "SAMPLE", 250)
    X, truth = clusters()
    np.testing.assert_array_equal(supported_groups(X, X[:, :2]), truth)


def test_a_map_of_other_samples_is_refused():
    with pytest.raises(UserError, match="same samples"):
        supported_groups(np.ones((30, 3)), np.ones((29, 2)))
