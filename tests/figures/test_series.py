from types import SimpleNamespace

import pytest

from dimred.common.errors import UserError
from dimred.figures.series import summarize
from dimred.metrics.catalogue import SCORES


def run(stress, dataset="a", method="tsne", seed=0, variant=None, name=None, seconds=1.0, **parameters):
    names = {"dataset": dataset, "variant_of": None, "variant": variant or {}, "method": method, "name": name}
    measured = {"scores": {"stress": stress}, "usage": {"fit_seconds": seconds}}
    return SimpleNamespace(seed=seed, parameters=parameters, **names, **measured)


def points(runs, x):
    series = summarize(runs, x, "stress", SCORES)
    return [(p.line, p.x, round(p.y, 6), round(p.y_sd, 6)) for p in series.points]


def test_seeds_of_the_method_and_of_the_data_are_replicates_and_all_else_makes_lines():
    runs = [
        run(n + noise + data_seed + 2 * seed, seed=seed, variant={"noise": noise, "n": n, "seed": data_seed})
        for noise in (0.5, 0)
        for n in (10, 20)
        for seed, data_seed in ((0, 0), (0, 1), (1, 0))
    ]
    assert points(runs, "data_noise") == [
        ("t-SNE (n 10)", 0, 11, 1),
        ("t-SNE (n 10)", 0.5, 11.5, 1),
        ("t-SNE (n 20)", 0, 21, 1),
        ("t-SNE (n 20)", 0.5, 21.5, 1),
    ]


def test_means_over_data_sets_use_only_those_where_every_setting_ran():
    runs = [run(1), run(3, seed=1), run(10, "b"), run(99, "c")]
    runs += [run(4, method="pca", name="Ours", seconds=2), run(6, "b", "pca", name="Ours", seconds=4)]
    assert points(runs, "fit_seconds") == [("t-SNE", 1, 6, 1), ("Ours", 3, 5, 0)]
    assert summarize(runs, "fit_seconds", "stress", SCORES).left_out == ["c"]
    assert [x for line, x, _, _ in points(runs, "dataset") if line == "t-SNE"] == ["a", "b", "c"]
    with pytest.raises(UserError, match="no data set has all of these settings"):
        points(runs[3:], "method")


def test_a_data_set_counts_once_if_the_others_lack_its_axis():
    runs = [run(10), run(10, seed=1)]
    for noise, stress in ((0, 1), (1, 3)):
        runs += [run(stress, f"b-noise_{noise}", seed=seed, variant={"noise": noise}) for seed in (0, 1)]
    for each in runs[2:]:
        each.variant_of = "b"
    assert points(runs, "method") == [("", "t-SNE", 6, 0)]
    assert [each[:3] for each in points(runs, "dataset")] == [
        ("t-SNE", "a", 10),
        ("t-SNE", "b (noise 0)", 1),
        ("t-SNE", "b (noise 1)", 3),
    ]


def test_a_method_is_one_line_over_data_sets_that_each_have_their_own_distance():
    runs = [run(1, metric="euclidean"), run(3, "b", metric="cosine")]
    assert points(runs, "fit_seconds") == [("t-SNE", 1, 2, 0)]


def test_values_that_are_no_finite_numbers_are_categories():
    runs = [run(1, p=value) for value in ({"w": 1}, None, float("inf"), 0.5, (5, 30))]
    assert [x for _, x, _, _ in points(runs, "p")] == ["{'w': 1}", "null", "inf", "0.5", "5+30"]
