import numpy as np
import pytest

from dimred.methods.edges import SLACK, Edges
from dimred.methods.tsne.affinities import joint
from dimred.methods.tsne.attraction import attract, edge_cost


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("neighbors", [1, 16, 37])
def test_sums_over_edges_equal_dense_sums(d, neighbors):
    n, rng = 101, np.random.default_rng(0)
    indices = (np.arange(n)[:, None] + 1 + np.argsort(rng.random((n, n - 1)))[:, :neighbors]) % n
    conditional, dense = rng.dirichlet(np.ones(neighbors), n), np.zeros((n, n))
    np.put_along_axis(dense, indices, conditional, axis=1)
    p = (dense + dense.T) / (2 * n)
    Y = rng.normal(0, 3, (n, d)).astype(np.float32)
    offsets = Y[:, None] - Y
    w = 1 / (1 + (offsets**2).sum(axis=2))

    P, pull = joint(indices, conditional), np.empty_like(Y)
    for rows in (slice(0, 40), slice(40, n)):
        attract(P, Y, Y, pull, rows)
    np.testing.assert_allclose(pull, np.einsum("ij,ijd->id", p * w, offsets), atol=1e-8)
    assert edge_cost(P, Y) == pytest.approx(p[p > 0] @ np.log((p / w)[p > 0]), rel=1e-5)


def test_edges_beyond_two_to_the_31_are_reached(tmp_path):
    far = 2**31 + 5  # in sparse files, which take no room
    columns, weights = (
        np.memmap(tmp_path / kind, kind, "w+", shape=far + 2 + SLACK) for kind in ("u4", "f4")
    )
    columns[far : far + 2], weights[far : far + 2] = [1, 0], 0.5
    Y, pull = np.array([[0, 0], [1, 0]], np.float32), np.empty((2, 2), np.float32)
    attract(Edges(far + np.arange(3), np.asarray(columns), np.asarray(weights)), Y, Y, pull, slice(0, 2))
    assert pull.tolist() == [[-0.25, 0], [0.25, 0]]
    for file in tmp_path.iterdir():
        file.unlink()
