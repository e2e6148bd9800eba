import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from dimred.common.errors import Impossible, UserError
from dimred.common.records import load_record, save_record
from dimred.io.raw import Raw, text
from dimred.methods import get_method
from dimred.numerics.arrays import is_sparse
from dimred.numerics.parallel import threads
from dimred.preprocessing import fitting, parallel_analysis
from dimred.preprocessing import space as spaces
from dimred.preprocessing.method_input import method_input
from dimred.preprocessing.prepare import prepare, prepare_raw
from dimred.preprocessing.settings import DatasetSpec, SpaceSettings
from dimred.preprocessing.shuffle import shuffled
from dimred.preprocessing.space import Space, build_space, space_of

RNG = np.random.default_rng(0)
GROUPS = np.arange(300) % 15
NOISY = 0.4 * RNG.normal(size=(15, 400))[GROUPS] + RNG.normal(size=(300, 400))
COUNTS = RNG.poisson(RNG.gamma(0.3, 1, (15, 80))[GROUPS])


@pytest.fixture(autouse=True)
def few_permutations(monkeypatch):
    monkeypatch.setattr(parallel_analysis, "PERMUTATIONS", (8, 8))


def made(X, metadata=None, label=None, **keys):
    spec = DatasetSpec(path="made.npy", label=label, **keys)
    data = prepare_raw(Raw(X, metadata=metadata or {}, label=label), spec)
    return data, space_of(data, spec)


def neighbours(Z, k=10):
    return np.argsort(cdist(Z, Z), axis=1)[:, 1 : k + 1]


def share_alike(Z, groups):
    return np.mean(groups[neighbours(Z)] == groups[:, None])


@pytest.mark.parametrize("work", [10**10, 0], ids=["whole spectra", "leading components"])
def test_noisy_data_is_compared_by_its_planted_components(monkeypatch, work):
    monkeypatch.setattr(parallel_analysis, "WORK", work)
    space = build_space(NOISY, SpaceSettings())
    assert space.components == 14
    assert_allclose(pdist(space.coordinates(NOISY)), pdist(PCA(14).fit_transform(NOISY)), rtol=1e-6)
    assert share_alike(space.coordinates(NOISY), GROUPS) > 0.95 > 0.85 > share_alike(NOISY, GROUPS)
    assert space.values(NOISY) is NOISY
    assert "14 components above chance" in " ".join(space.summary)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("standardize", [True, False])
def test_the_textbook_data_sets_are_left_alone(name, standardize):
    spec = DatasetSpec(builtin=name, standardize=standardize)
    data = prepare(spec)
    assert space_of(data, spec).coordinates(data.X) is data.X


def test_pure_noise_and_other_distances_are_not_denoised():
    assert build_space(RNG.normal(size=(100, 200)), SpaceSettings()).components is None
    assert build_space(NOISY, SpaceSettings(denoise=False)).components is None
    manhattan = build_space(NOISY, SpaceSettings("manhattan", denoise=5))
    assert manhattan.components is None and "does not apply" in manhattan.summary[-1]


def test_two_groups_keep_the_least_number_of_components():
    X = RNG.normal(size=(100, 200)) + 0.6 * (np.arange(100) % 2)[:, None]
    assert build_space(X, SpaceSettings()).components == 10


def test_the_control_gets_as_many_components_as_the_real_data():
    data, real = made(NOISY)
    control = shuffled(data, 0)
    assert space_of(control, SpaceSettings()).components is None
    assert space_of(control, SpaceSettings(), like=real).components == real.components == 14


@pytest.mark.parametrize("distance", ["euclidean", "cosine", "correlation"])
def test_denoised_distances_are_those_of_the_reconstruction_also_for_new_rows(distance, tmp_path):
    X, new = NOISY[:200] + 0.5, NOISY[200:] + 0.5
    save_record(tmp_path / "space.npz", build_space(X, SpaceSettings(distance, denoise=6)))
    space, pca = load_record(tmp_path / "space.npz", Space), PCA(6, svd_solver="full").fit(X)
    expected = cdist(*(pca.inverse_transform(pca.transform(rows)) for rows in (new, X)), distance)
    assert_allclose(cdist(space.place(new), space.coordinates(X), space.metric), expected, atol=1e-8)
    assert space.place(new, linear=True) is new


@pytest.mark.parametrize("denoise", [False, 8])
def test_large_sparse_values_stay_sparse_and_give_the_space_of_centred_ones(monkeypatch, denoise):
    keys = {"distance": "cosine", "denoise": denoise, "log1p": True, "clip": 4}
    centred, expected = made(COUNTS, **keys)
    monkeypatch.setattr(fitting, "STORED_DENSE", 0)
    data, space = made(sparse.csr_array(COUNTS), **keys)
    assert is_sparse(data.X)
    assert_allclose(centred.X, np.minimum(scale(np.log1p(COUNTS)), 4), atol=1e-12)
    assert_allclose(pdist(space.coordinates(data.X)), pdist(expected.coordinates(centred.X)), atol=1e-8)


def test_what_needs_centring_is_refused_for_data_too_large_to_centre(monkeypatch):
    monkeypatch.setattr(fitting, "STORED_DENSE", 0)
    monkeypatch.setattr(spaces, "MAX_DENSIFIED", 0)
    data, space = made(sparse.csr_array(COUNTS), denoise=False)
    method = get_method("kernel_pca")
    assert method_input(method, method.settings(), data, space)[0] is data.X
    with pytest.raises(Impossible, match="too large to centre"):
        method_input(method, method.settings(kernel="poly"), data, space)
    with pytest.raises(Impossible, match="too large to centre"):
        space_of(data, SpaceSettings("cosine", denoise=False))


def test_a_kernel_follows_the_cosine_distance():
    data, space = made(COUNTS + 1.0, distance="cosine", denoise=False, standardize=False)
    method = get_method("kernel_pca")
    X, _ = method_input(method, method.settings(), data, space)
    assert_allclose(pdist(X, "sqeuclidean") / 2, pdist(COUNTS + 1, "cosine"))


def test_each_method_gets_what_it_can_use_under_bray_curtis():
    data, space = made(COUNTS, distance="braycurtis")
    assert_array_equal(data.X, COUNTS)
    umap, pca, kernel_pca = map(get_method, ["umap", "pca", "kernel_pca"])
    assert method_input(umap, umap.settings(), data, space)[1].metric == "braycurtis"
    assert method_input(pca, pca.settings(), data, space)[0] is data.X
    with pytest.raises(Impossible, match="cannot follow the braycurtis distance"):
        method_input(kernel_pca, kernel_pca.settings(), data, space)
    with pytest.raises(Impossible, match="negative"):
        made(COUNTS, distance="braycurtis", standardize=True)


def test_gower_distance_gives_each_variable_one_vote():
    numbers, colour, flag = RNG.normal(size=(40, 2)), RNG.integers(0, 4, 40), RNG.integers(0, 2, 40)
    metadata = {"colour": text(map(str, colour)), "flag": text(map(str, flag))}
    data, space = made(numbers, metadata, categorical=("colour", "flag"), distance="gower")
    differences = pdist(numbers / np.ptp(numbers, axis=0), "cityblock")
    differences += 2 * pdist(np.column_stack([colour, flag]), "hamming")
    assert space.metric == "manhattan"
    assert_allclose(pdist(space.coordinates(data.X), "cityblock"), differences / 4)
    assert_array_equal((shuffled(data, 0).X[:, 2:6] > 0).sum(axis=1), 1)


D = squareform(pdist(RNG.normal(size=(12, 3))))


@pytest.mark.parametrize("matrix", [D, np.tril(D), np.where(np.tri(12), np.nan, D)])
def test_a_distance_matrix_or_its_half_keeps_the_columns_of_the_chosen_rows(matrix):
    data, space = made(matrix, distance="precomputed", subsample=7)
    rows = data.ids.astype(int) - 1
    assert_array_equal(space.coordinates(data.X), D[rows][:, rows])
    with pytest.raises(Impossible, match="PCA needs features"):
        method_input(get_method("pca"), get_method("pca").settings(), data, space)
    with pytest.raises(UserError, match="distance matrix"):
        space.place(data.X)


def test_the_columns_of_a_distance_matrix_are_matched_to_its_rows_by_name():
    names = [f"s{i}" for i in range(12)]
    raw = Raw(D[:, ::-1], names[::-1], text(names))
    assert_array_equal(prepare_raw(raw, DatasetSpec(path="d.csv", distance="precomputed")).X, D)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [(D[:, 1:], "must be square"), (np.exp(-D), "similarities"), (D + np.tril(D), "not symmetric")],
)
def test_what_is_no_distance_matrix_is_refused(matrix, message):
    with pytest.raises(UserError, match=message):
        made(matrix, distance="precomputed")


def test_few_samples_are_corrected_by_regression_for_every_method():
    batch = np.arange(300) // 110
    X = NOISY[:, :20] + 3 * RNG.normal(size=(3, 20))[batch]
    data, space = made(X, {"lab": batch.astype(float)}, batch="lab", standardize=False)
    design = np.eye(3)[batch]
    expected = X - design @ np.linalg.lstsq(design, X)[0] + X.mean(axis=0)
    assert_allclose(space.values(data.X), expected, atol=1e-12)
    assert_allclose(space.coordinates(data.X), expected, atol=1e-12)
    assert not space.places_new_rows
    with pytest.raises(UserError, match="corrected for batches"):
        space.place(data.X)


@pytest.mark.parametrize("denoise", [False, 8])
def test_harmony_mixes_batches_of_unequal_composition_and_keeps_the_types(denoise):
    rng = np.random.default_rng(1)
    batch = np.arange(1000) % 2
    types = np.where(rng.random(1000) < 0.4, batch, rng.integers(0, 4, 1000))
    X = 3 * rng.normal(size=(4, 12))[types] + 1.5 * batch[:, None] + rng.normal(size=(1000, 12))
    settings = SpaceSettings(denoise=denoise, batch="donor")
    space = build_space(X, settings, batch)
    for Z in (space.coordinates(X), space.values(X)):
        assert share_alike(Z, batch) < 0.7 < 0.9 < share_alike(X, batch)
        assert share_alike(Z, types) > 0.98
    with threads(1):
        assert_array_equal(build_space(X, settings, batch).coordinates(X), space.coordinates(X))


def test_without_harmonypy_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "harmonypy", None)
    with pytest.raises(UserError, match="`harmony` extra"):
        build_space(RNG.normal(size=(1000, 3)), SpaceSettings(batch="donor"), np.arange(1000) % 2)


@pytest.mark.parametrize(
    ("batch", "label", "message"),
    [
        ("aabbccdd", "xxxxyyyy", "all samples of one lab have the same kind"),
        ("aaaabbbb", "wwxxyyzz", "all samples of one kind are in the same lab"),
        ("abcdefgh", "xyxyxyxy", "8 different values for 8 samples"),
        ([*"aaaabbb", ""], "xyxyxyxy", "missing for 1 sample: 8"),
    ],
)
def test_a_batch_that_cannot_be_corrected_for_is_refused(batch, label, message):
    with pytest.raises(UserError, match=message):
        made(NOISY[:8], {"lab": text(batch), "kind": text(label)}, "kind", batch="lab")


def test_a_batch_that_is_only_partly_confounded_is_corrected():
    _, space = made(NOISY[:8], {"lab": text("aaaabbbb"), "kind": text("xxxyyyyy")}, "kind", batch="lab")
    assert "2 batches (lab)" in space.steps[0]


def test_planning_learns_what_a_distance_matrix_and_a_batch_rule_out():
    plain = SpaceSettings()
    assert plain.why_no_controls is None and plain.why_no_new_rows is None
    assert "distance matrix" in replace(plain, distance="precomputed").why_no_controls
    assert "batches" in replace(plain, batch="donor").why_no_new_rows


def test_many_weak_components_that_hold_most_of_the_variance_are_not_cut_off(monkeypatch):
    monkeypatch.setattr(parallel_analysis, "WORK", 0)
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(300, 300))).Q
    X = (rng.normal(size=(8000, 300)) * np.repeat([1, 0.3], [140, 160])) @ rotation
    space = build_space(X, SpaceSettings())
    assert space.components is None and space.analysis.significant == 140
