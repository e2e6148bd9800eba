import numpy as np
import pytest
from sklearn.datasets import load_digits

from dimred.methods import tsne
from dimred.methods.base import GraphRequest
from dimred.methods.graph import build_graph
from dimred.methods.tsne.affinities import conditionals, joint
from dimred.methods.tsne.thinning import PER_ROW, thin
from dimred.numerics.parallel import threads

DIGITS = load_digits().data


def test_thinned_edges_are_symmetric_fewer_and_as_heavy_on_average():
    graph = build_graph(DIGITS, GraphRequest(90, "euclidean", None))
    edges = joint(graph.indices, conditionals(graph.distances, (30,)))
    P, thinned = edges.to_sparse().toarray(), thin(edges).to_sparse().toarray()
    least = np.float32(1 / (len(P) * PER_ROW))
    np.testing.assert_array_equal(thinned, thinned.T)
    np.testing.assert_array_equal(thinned[least <= P], P[least <= P])
    assert np.count_nonzero(thinned) <= PER_ROW * len(P) and not thinned[P == 0].any()
    for weak in (least / 5 > P, (least / 5 <= P) & (least > P)):
        assert thinned[weak].sum() == pytest.approx(P[weak].sum(), rel=0.05)


def test_thinning_the_early_steps_keeps_the_final_cost_and_the_same_bytes_on_any_threads(monkeypatch):
    full = tsne.METHOD.run(DIGITS, {})
    monkeypatch.setattr(tsne, "THINNED_ROWS", 0)
    monkeypatch.setattr("dimred.methods.tsne.attraction.BLOCK_EDGES", 50_000)
    fits = []
    for count in (1, 3):
        with threads(count):
            fits.append(tsne.METHOD.run(DIGITS, {}))
    assert fits[0].embedding.tobytes() == fits[1].embedding.tobytes() != full.embedding.tobytes()
    assert fits[0].facts["kl"] == pytest.approx(full.facts["kl"], rel=0.02)
