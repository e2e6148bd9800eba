import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_moons

from dimred.common.errors import UserError
from dimred.io.reading import read_dataset
from dimred.io.source import GENERATORS, Source


def made(generator, **keys):
    return read_dataset(Source(generator=generator, **keys))


def per_class(raw, summary):
    labels = raw.metadata[raw.label]
    return np.array([summary(raw.X[labels == name], axis=0) for name in dict.fromkeys(labels)])


@pytest.mark.parametrize("name", GENERATORS)
def test_noise_and_noise_features_are_added_to_the_same_points(name):
    clean, noisy = made(name, noise=0), made(name, noise=0.3, noise_features=4)
    assert clean.X.shape == GENERATORS[name][:2]
    assert_allclose(np.std(noisy.X[:, :-4] - clean.X), 0.3, rtol=0.08)
    assert_allclose(np.std(noisy.X[:, -4:]), 1, rtol=0.08)
    assert noisy.names[-1] == "noise4"
    assert_array_equal(made(name).X, made(name, noise=0.05 if name in ("rings", "swiss_roll") else 0).X)


def test_mixtures_have_their_stated_distances_and_spreads():
    plain = made("gaussian_mixture", n=6000, arguments={"clusters": 3, "separation": 5})
    assert_allclose(pdist(per_class(plain, np.mean)), [5, 5, 5], atol=0.15)
    nested = squareform(pdist(per_class(made("hierarchical_mixture", n=12000), np.mean)))
    assert_allclose(nested[0, 1:], [8] * 3 + [24] * 8, atol=0.2)
    assert_allclose(per_class(made("unequal_mixture"), np.std).mean(axis=1), [1, 0.5, 0.25, 0.125], rtol=0.05)


def test_the_s_curve_is_two_arcs_of_unit_circles():
    x, _, z = made("s_curve").X.T
    assert_allclose(np.hypot(x, np.abs(z) - 1), 1)


def test_branches_begin_where_their_parent_ends():
    tree = made("branching", n=7000)
    start, end = per_class(tree, np.min), per_class(tree, np.max)
    assert_allclose(start[1:], end[[0, 0, 1, 1, 2, 2]], atol=0.1)
    assert_allclose(tree.metadata["time"].max(), 30, atol=0.1)


def test_scikit_learns_generators_work_by_import_path():
    raw = made("sklearn.datasets.make_moons", n=60, noise=0.1, seed=3)
    X, y = make_moons(60, noise=0.1, random_state=3)
    assert_array_equal(raw.X, X)
    assert raw.metadata["label"].tolist() == list(map(str, y))


def test_a_function_beside_the_config_returns_labels_and_metadata(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_shapes.py").write_text(
        "def pair(rng, width=2):\n"
        "    X = rng.normal(size=(4, width))\n"
        "    return {'X': X, 'label': list('aabb'), 'dose': range(4), 'sources': -X}\n"
    )
    raw = made("my_shapes.pair", seed=5, arguments={"width": 3})
    assert_array_equal(raw.X, np.random.default_rng(5).normal(size=(4, 3)))
    assert_array_equal(raw.sources, -raw.X)
    assert (raw.label, raw.metadata["dose"].tolist()) == ("label", [0, 1, 2, 3])
    with pytest.raises(UserError, match="Did you mean 'width'"):
        made("my_shapes.pair", arguments={"widht": 3})
    with pytest.raises(UserError, match="no argument n"):
        made("my_shapes.pair", n=10)
    with pytest.raises(UserError, match="Did you mean 'pair'"):
        made("my_shapes.pairs")
