import numpy as np
import pytest
from sklearn.datasets import load_digits

from dimred.methods.tsne import METHOD, repulsion
from dimred.methods.tsne.mesh import build_mesh
from dimred.methods.tsne.optimizer import bounding_box, with_two_columns
from dimred.methods.tsne.repulsion import ALL_PAIRS, Split, build_field, choose_split

FORCE_ERROR, Z_ERROR = 0.04, {1: 0.01, 2: 0.001, 3: 0.001}  # as docs/methods/tsne.md states them


def clusters(n, k, extent):
    rng = np.random.default_rng(0)
    Y = rng.uniform(-0.4, 0.4, (12, k))[rng.integers(12, size=n)] + rng.normal(0, 0.04, (n, k))
    return with_two_columns(extent * Y)


def errors(Y, split, targets=None):
    """Of the force (root mean square) and of the summed potential, relative to sums in float64."""
    targets = Y if targets is None else targets
    potential, force = (part[:200] for part in build_field(Y, bounding_box(Y), split).at(targets))
    offsets = targets[:200, None].astype(float) - Y
    w = 1 / (1 + (offsets**2).sum(axis=2))
    exact = np.einsum("ij,ijd->id", w * w, offsets)
    return np.linalg.norm(force - exact) / np.linalg.norm(exact), abs(potential.sum() / w.sum() - 1)


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("n", [3, 16, 601])
def test_all_pairs_are_exact(n, k):
    assert max(errors(clusters(n, k, 20), ALL_PAIRS)) < 1e-5


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("extent", [1e-3, 1, 15, 100, 5000])
def test_the_chosen_split_keeps_the_stated_error(extent, k):
    Y = clusters(6000, k, extent)
    split = choose_split(Y, bounding_box(Y))
    force_error, z_error = errors(Y, split)
    assert split.mesh
    assert force_error < FORCE_ERROR
    assert z_error < Z_ERROR[k]


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(("spacing", "pairs"), [(repulsion.FINE_SPACING, False), (0.71, True), (3, True)])
def test_every_kind_of_mesh_keeps_the_stated_error_at_sources_and_between_them(spacing, pairs, k):
    Y, cutoff = clusters(2000, k, 25), pairs * repulsion.CUTOFF_SPACINGS * spacing
    split = Split(cutoff, build_mesh(np.ptp(Y, axis=0), spacing, cutoff))
    for targets in (Y, 0.9 * Y[:300] + 0.1 * Y[300:600]):
        force_error, z_error = errors(Y, split, targets)
        assert force_error < FORCE_ERROR
        assert z_error < Z_ERROR[k]


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_stated_error_holds_along_a_real_run_where_forces_nearly_cancel(k, monkeypatch):
    monkeypatch.setattr(repulsion, "PAIR_COST", 10)  # as in far larger data, which prefers the mesh
    frames = METHOD.run(load_digits().data[:600], {"k": k, "steps": 110, "frames": [25, 75, 110]}).traces
    for Y in map(with_two_columns, frames["frames"]):
        split = choose_split(Y, bounding_box(Y))
        assert split.mesh
        assert errors(Y, split)[0] < FORCE_ERROR


@pytest.mark.parametrize("k", [2, 3])
def test_a_far_outlier_leaves_the_mesh_bounded(k):
    Y = clusters(8000, k, 100)
    Y[0] = 1e4
    split = choose_split(Y, bounding_box(Y))
    assert not split.mesh or np.prod(split.mesh.shape) < repulsion.MAX_NODES
    assert errors(Y, split)[0] < FORCE_ERROR


@pytest.mark.parametrize("k", [1, 2, 3])
def test_work_per_point_stays_bounded_in_a_large_map(k):
    n = 200_000
    Y = clusters(n, k, 10 * n ** (1 / k))
    split = choose_split(Y, bounding_box(Y))
    within_cutoff = [(np.linalg.norm(Y - y, axis=1) < split.cutoff).sum() for y in Y[:10]]
    assert np.mean(within_cutoff) < n / 100
    assert np.prod(split.mesh.shape) < 10 * n


def test_a_split_suits_only_maps_of_about_its_size():
    Y = clusters(6000, 2, 100)
    box = bounding_box(Y)
    split = choose_split(Y, box)
    assert [split.suits(factor * box) for factor in (0.1, 1, 1.05, 2)] == [False, True, True, False]
