import json

import pytest

from dimred.common.errors import UserError
from dimred.config.load import load_config, read_config

IRIS = {"iris": {"builtin": "iris"}}


def runs(*experiments, **top):
    return read_config({"datasets": IRIS, "experiments": list(experiments)} | top).runs


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": [1]}, "seed: unknown key. Did you mean 'seeds'?"),
        ({"seeds": [-1]}, "seeds: must be at least 0"),
        ({"seeds": []}, "seeds: give at least one"),
        ({"datasets": ["iris"]}, "datasets: expected keys with values"),
        ({"datasets": {"x": {"builtin": "irs"}}}, "datasets.x.builtin: .* Did you mean 'iris'?"),
        ({"experiments": ["pca"]}, r"experiments\[0\]: expected keys with values"),
        ({"experiments": [{"k": 2}]}, r"experiments\[0\].method: this key is required"),
        ({"experiments": [{"method": "t-sne"}]}, "unknown method 't-sne'. Did you mean 'tsne'?"),
        ({"experiments": [{"method": "pca", "k": "two"}]}, r"experiments\[0\].k: expected a number"),
        ({"experiments": [{"method": "pca", "k": True}]}, r"experiments\[0\].k: expected"),
        ({"experiments": [{"method": "pca", "k": [2, 0]}]}, r"experiments\[0\].k: must be above 0"),
        ({"experiments": [{"method": "pca", "k": []}]}, "the list is empty"),
        ({"experiments": [{"method": "pca", "datasets": ["iriss"]}]}, "Did you mean 'iris'?"),
        ({"experiments": [{"method": "tsne", "perplexity": float("nan")}]}, "perplexity: expected"),
        ({"experiments": [{"method": "kernel_pca", "sigma": 1, "gamma": 1}]}, "sigma"),
        ({"experiments": [{"method": "nowhere.Thing"}]}, "there is no package 'nowhere'"),
        ({"experiments": [{"method": "sklearn.manifold.Isomapp"}]}, "Did you mean 'Isomap'?"),
        ({"experiments": [{"method": "sklearn.manifold.Isomap", "n_neighbours": 3}]}, "'n_neighbors'"),
        ({"scores": {"rank_by": "trust"}}, "scores: rank_by"),
        (
            {"figures": {"f": {"panels": [{"dataset": "wine", "method": "pca"}]}}},
            "no experiment runs on a data set 'wine'",
        ),
        (
            {"experiments": [{"method": "umap", "k": list(range(1, 999)), "seeds": list(range(999))}]},
            "997,002 runs, and the limit is 20,000",
        ),
    ],
)
def test_a_mistake_names_its_key(change, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        read_config({"datasets": IRIS, "experiments": [{"method": "pca"}]} | change)


@pytest.mark.parametrize(
    "text",
    ["experiments: []\nseeds: 1\nexperiments: []", "seeds: 1\nexperiments:\n- {k: 2, method: pca, k: 3}"],
)
def test_a_repeated_key_is_an_error(text, tmp_path):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match=r"c.yaml, line 3: the key '\w+' is repeated"):
        load_config(tmp_path / "c.yaml")


def test_every_list_is_an_axis_and_only_random_methods_get_seeds():
    found = runs({"method": ["pca", "tsne"], "k": [2, 3], "perplexity": [5, 30]}, seeds=[0, 1, 2])
    assert [run.seed for run in found if run.method == "pca"] == [None, None]
    assert sum(run.method == "tsne" for run in found) == 2 * 2 * 3


def test_a_parameter_that_does_not_apply_makes_no_duplicates():
    found = runs(
        {"method": "kernel_pca", "kernel": ["linear", "rbf", "poly"], "sigma": [1, 2], "degree": [2, 3]}
    )
    assert sorted(run.parameters["kernel"] for run in found) == ["linear", "poly", "poly", "rbf", "rbf"]


def test_one_run_however_it_is_written():
    spellings = [
        {"method": "tsne", "k": 3, "perplexity": 30},
        {"perplexity": 30.0, "k": 3.0, "method": "tsne"},
        {"method": "tsne", "k": "3", "perplexity": "3e1"},
        {"method": "tsne", "k": [3]},
    ]
    assert len(runs(*spellings)) == 1


def test_nested_lists_are_one_value():
    (multiscale,) = runs({"method": "tsne", "perplexity": [[5, 30]], "frames": [0, 10]})
    assert (multiscale.parameters["perplexity"], multiscale.parameters["frames"]) == ((5, 30), (0, 10))


def test_the_order_of_runs_is_canonical():
    one, other = {"method": "pca", "k": [10, 2]}, {"method": "ica", "seeds": [10, 2]}
    assert [run.order for run in runs(one, other)] == [run.order for run in runs(other, one)]
    assert [(run.parameters["k"], run.seed) for run in runs(one, other)] == [
        (None, 2),
        (None, 10),
        (2, None),
        (10, None),
    ]


def test_controls_are_three_projections_per_dimension_and_each_setting_shuffled_once():
    found = runs({"method": "tsne", "perplexity": [5, 9]}, seeds=[4, 3], controls=True)
    controls = [(run.control, run.method, run.seed) for run in found if run.control]
    projections = [("random_projection", "random_projection", seed) for seed in range(3)]
    assert controls == [*projections, *[("shuffled", "tsne", 3)] * 2]


def test_the_resolved_config_asks_for_the_same_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiments = [
        {"method": ["pca", "kernel_pca", "ica", "umap", "tsne"], "perplexity": [5, [5, 9]], "sigma": [1, 2]},
        {"method": "sklearn.manifold.LocallyLinearEmbedding", "method_": "ltsa", "tol": "1e-3"},
    ]
    config = read_config({"datasets": IRIS, "experiments": experiments, "seeds": [1, 2], "controls": True})
    again = read_config(json.loads(json.dumps(config.resolved())))
    assert [run.order for run in again.runs] == [run.order for run in config.runs]
