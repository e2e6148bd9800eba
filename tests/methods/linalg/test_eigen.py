import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimred.common.errors import Impossible
from dimred.methods.linalg.eigen import pseudo_inverse, signs, top_eigenpairs
from dimred.numerics.parallel import threads

SIZE = 500
SPECTRA = {
    "falling fast": 0.7 ** np.arange(SIZE),
    "nearly flat": np.linspace(2, 1, SIZE),
    "rank 3": np.r_[3, 2, 1, np.zeros(SIZE - 3)],
    "more copies than a block holds": np.r_[np.full(22, 5.0), np.linspace(1, 0, SIZE - 22)],
    "identity": np.ones(SIZE),
    "zero": np.zeros(SIZE),
    "huge": 1e120 / np.arange(1, SIZE + 1),
    "tiny": 1e-120 / np.arange(1, SIZE + 1),
}


@pytest.mark.parametrize("name", SPECTRA)
def test_lanczos_finds_a_planted_spectrum(name):
    spectrum, k = SPECTRA[name], 24
    with threads():
        values, vectors = top_eigenpairs(lambda V: V * spectrum, SIZE, k)
    assert_allclose(values, spectrum[:k], atol=1e-12 * spectrum[0])
    assert_allclose(vectors * spectrum, vectors * values[:, None], atol=1e-8 * spectrum[0])
    assert_allclose(vectors @ vectors.T, np.eye(k), atol=1e-12)


def test_lanczos_stops_at_the_rounding_noise_of_a_float32_operator_of_low_rank():
    factor = np.random.default_rng(0).normal(size=(SIZE, 3)).astype(np.float32)
    products = []

    def apply(V):
        products.append(len(V))
        return (V.astype(np.float32) @ factor @ factor.T).astype(float)

    with threads():
        values = top_eigenpairs(apply, SIZE, 10, np.float32)[0]
    assert_allclose(values, np.r_[np.linalg.svdvals(factor) ** 2, np.zeros(7)], rtol=1e-5, atol=1e-3)
    assert len(products) < 6


def test_a_decomposition_too_large_for_memory_is_refused_before_any_product():
    with pytest.raises(Impossible, match=r"GB\. Ask for at most 1,500"):
        top_eigenpairs(None, 50_000, 20_000)


def test_rounding_does_not_decide_a_tied_sign():
    assert signs(np.array([[-1, 1 + 1e-12], [-1 - 1e-12, 1], [-1, 2]])).tolist() == [-1, -1, 1]


def test_pseudo_inverse_of_rank_p_inverts_the_best_rank_p_approximation():
    A = np.random.default_rng(0).normal(size=(7, 5))
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    assert_allclose(pseudo_inverse(A, 3), np.linalg.pinv(U[:, :3] * s[:3] @ Vt[:3]), atol=1e-12)
    assert_allclose(pseudo_inverse(A), np.linalg.pinv(A), atol=1e-12)


def test_pseudo_inverse_does_not_amplify_a_null_direction():
    A = np.outer([1.0, 2, 3], [0.1, 0.7])
    assert_allclose(pseudo_inverse(A, 2), A.T / np.square(A).sum())
