import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from dimred.numerics.parallel import threads
from dimred.preprocessing import dimensionality, parallel_analysis
from dimred.preprocessing.dimensionality import count_components
from dimred.preprocessing.parallel_analysis import noise_edges


@pytest.fixture(autouse=True)
def few_permutations(monkeypatch):
    monkeypatch.setattr(parallel_analysis, "PERMUTATIONS", (8, 20))


def planted(rank, n=300, d=40):
    rng = np.random.default_rng(rank)
    return rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d)) + rng.normal(size=(n, d)) + 100


@pytest.mark.parametrize("shape", [(300, 40), (60, 200)])
@pytest.mark.parametrize("rank", [0, 1, 3, 7])
def test_parallel_analysis_finds_a_planted_rank(rank, shape):
    assert count_components(planted(rank, *shape)).significant == rank


def test_thresholds_and_spectrum_equal_scikit_learn_dense_or_sparse():
    X = planted(3)
    for found in (count_components(X), count_components(csr_array(X))):
        assert found.thresholds == {str(s): PCA(s).fit(X).n_components_ for s in (0.8, 0.9, 0.95, 0.99)}
        assert found.variance_ratios[:9] == pytest.approx(PCA(9).fit(X).explained_variance_ratio_)
        assert found.parallel_observed[:9] == pytest.approx(found.variance_ratios[:9], rel=1e-4)


def test_large_data_is_sampled_the_same_on_any_threads(monkeypatch):
    monkeypatch.setattr(parallel_analysis, "MAX_VALUES", 40 * 200)
    found = count_components(planted(3, n=1000))
    assert (found.parallel_rows, found.significant) == (200, 3)
    with threads(1):
        assert count_components(planted(3, n=1000)) == found


def test_a_sample_stands_in_for_the_spectrum_of_long_and_wide_data(monkeypatch):
    exact = count_components(planted(7, n=1000))
    monkeypatch.setattr(parallel_analysis, "MAX_VALUES", 40 * 100)
    monkeypatch.setattr(dimensionality, "DENSE_SIDE", 20)
    found = count_components(planted(7, n=1000))
    assert found.variance_ratios == pytest.approx(exact.variance_ratios[:11], abs=0.04)
    assert found.thresholds["0.8"] == pytest.approx(exact.thresholds["0.8"], abs=1)
    assert found.thresholds["0.99"] is None


def test_one_feature_and_equal_rows_have_no_component_above_chance():
    assert count_components(planted(1, d=1)).significant == 0
    assert count_components(np.ones((5, 3))).variance_ratios == ()


@pytest.mark.parametrize("scales", [np.ones(200), np.geomspace(1, 3, 200), 1 + 20 / np.arange(1, 201)])
def test_the_formula_for_chance_bounds_the_spectrum_of_independent_features_closely(scales):
    X = np.random.default_rng(0).exponential(scales, (8000, 200))
    spectrum = np.linalg.eigvalsh(np.cov(X.T))[::-1][:10]
    ratios = noise_edges(X.var(axis=0), len(X), 10) / spectrum
    assert ratios.min() > 0.99 and ratios.max() < 1.1


@pytest.mark.parametrize(("outlier", "permutations"), [(0, 0), (10, 1)])
def test_long_data_is_shuffled_only_if_single_values_could_make_a_component(
    monkeypatch, outlier, permutations
):
    monkeypatch.setattr(parallel_analysis, "WORK", 0)
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (6000, 100)) + rng.uniform(-1, 1, (6000, 3)) @ rng.normal(0, 0.15, (3, 100))
    X[0, 0] += outlier
    found = count_components(X)
    assert (found.significant, found.permutations) == (3, permutations)
