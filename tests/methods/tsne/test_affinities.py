import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import entropy

from dimred.methods.tsne.affinities import conditionals


def distances(shape=(50, 90)):
    return np.sort(np.random.default_rng(0).gamma(3, size=shape), axis=1).astype(np.float32)


def test_conditionals_are_the_gaussians_that_a_root_finder_gives():
    for row, found in zip(distances(), conditionals(distances(), (30,)), strict=True):
        squares = row.astype(float) ** 2
        beta = brentq(lambda beta, s: entropy(softmax(-beta * s)) - np.log(30), 1e-6, 1e3, args=(squares,))
        np.testing.assert_allclose(found, softmax(-beta * squares), atol=2e-6)


@pytest.mark.parametrize("perplexity", [1.1, 5, 30, 89.5])
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda d: 1e-18 * d, id="tiny"),
        pytest.param(lambda d: 1e18 * d, id="huge"),
        pytest.param(lambda d: np.sqrt(100 + 0.01 * d), id="squares of 100 plus noise"),
        pytest.param(
            lambda d: d + np.float32(1e4) * (np.arange(90) > 10), id="a tight group far from the rest"
        ),
    ],
)
def test_the_perplexity_is_met(change, perplexity):
    p = conditionals(change(distances((20, 90))), (perplexity,))
    np.testing.assert_allclose(p.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(np.exp(entropy(p, axis=1)), perplexity, rtol=1e-4)


@pytest.mark.parametrize("ties", [40, 90])
def test_more_ties_than_the_perplexity_share_equally(ties):
    nearest = np.arange(90) < ties
    np.testing.assert_allclose(conditionals(distances() * ~nearest, (30,))[0], nearest / ties, atol=1e-7)


def test_several_perplexities_give_the_mean_of_their_conditionals():
    small, large = (conditionals(distances(), (perplexity,)) for perplexity in (5, 30))
    np.testing.assert_allclose(conditionals(distances(), (5, 30)), (small + large) / 2, rtol=1e-6)
