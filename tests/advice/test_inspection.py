import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.stats import f_oneway

from dimred.advice.agreement import align, procrustes_disparity
from dimred.advice.associations import as_covariate
from dimred.advice.stability import STABLE, expected_correlations, stability
from dimred.methods import get_method
from dimred.metrics.matching import correlations, match


def unmixed(S, seed=0):
    X = S @ np.random.default_rng(0).normal(size=(S.shape[1], S.shape[1]))
    return get_method("ica").run(X, {"max_iter": 60}, seed).embedding


def test_alignment_undoes_a_similarity_and_disparity_equals_scipys():
    A, B = np.random.default_rng(0).normal(size=(2, 50, 3))
    mirrored = A @ np.linalg.qr(B[:3]).Q * [1, 1, -1] + 7
    assert align(mirrored, A) == pytest.approx(A)
    assert align(3 * mirrored, A, scale=True) == pytest.approx(A)
    assert procrustes_disparity(A + B, A) == pytest.approx(procrustes(A, A + B)[2])


@pytest.mark.parametrize("gaussians", [0, 1, 2, 4])
@pytest.mark.parametrize("seed", range(4))
def test_gaussian_sources_are_unstable_unless_there_is_only_one(gaussians, seed):
    rng = np.random.default_rng(seed)
    S = np.c_[rng.laplace(size=2000), rng.uniform(size=2000), rng.normal(size=(2000, gaussians))]
    first, *others = (unmixed(S, start) for start in range(3))
    stable = (stability(first, others).index >= STABLE)[match(correlations(S, first)).components]
    assert stable.tolist() == [True, True] + [gaussians == 1] * gaussians


def test_expected_correlations_predict_the_real_error():
    samples = np.random.default_rng(0).laplace(size=(20, 5000, 3))
    fits = [unmixed(S) for S in samples]
    real = np.mean([1 - match(correlations(S, Y)).recovery for S, Y in zip(samples, fits, strict=True)])
    assert np.mean([1 - expected_correlations(Y) for Y in fits]) == pytest.approx(real, rel=0.6)


def test_components_that_change_with_the_seed_are_unstable():
    S = unmixed(np.random.default_rng(0).laplace(size=(2000, 3)))
    turned = np.c_[S[:, 1] + S[:, 2], -S[:, 0], S[:, 1] - S[:, 2]]
    assert stability(S, [turned]).across_seeds == pytest.approx([1, 0.5**0.5, 0.5**0.5])


def test_a_category_explains_what_the_analysis_of_variance_says():
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=200)
    Y = np.c_[rng.normal(size=200) + (codes == 1), np.ones(200)]
    F = f_oneway(*(Y[codes == code, 0] for code in (1, 2, 3))).statistic
    adjusted = 2 * (F - 1) / (2 * F + np.count_nonzero(codes) - 3)
    for column in (np.array(["", "a", "b", "c"], object)[codes], np.array([np.nan, 8, 7, 9])[codes]):
        assert as_covariate(column).explained(Y) == pytest.approx([adjusted, 0])


def test_a_quantity_explains_its_adjusted_squared_correlation_and_names_explain_nothing():
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    r = np.corrcoef(x, x + noise)[0, 1]
    assert as_covariate(x).explained((x + noise)[:, None]) == pytest.approx([1 - (1 - r**2) * 49 / 48])
    assert as_covariate(x.astype(str).astype(object)) is None
    assert as_covariate(np.ones(50)) is None
