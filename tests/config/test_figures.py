import pytest

from dimred.common.errors import UserError
from dimred.config.load import read_config

PCA = {"dataset": "iris", "method": "pca"}
TSNE = {"dataset": "iris", "method": "tsne"}


def config_with(**figure):
    experiments = [
        {"method": "pca", "k": [2, 3]},
        {"method": "tsne", "perplexity": [5, 30, [5, 30]]},
        {"method": "kernel_pca", "gamma": [0.001, 0.1]},
    ]
    sections = {"seeds": [0, 1], "controls": True, "datasets": {"iris": {"builtin": "iris"}}}
    return read_config(sections | {"experiments": experiments, "figures": {"f": figure}})


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"panels": []}, "1 to 100 panels"),
        ({"panels": [PCA | {"recommended": True}]}, r"panels\[0\].recommended: choose the run either by"),
        ({"panels": [PCA | {"dataset": "irs"}]}, r"data set 'irs'. Did you mean 'iris'"),
        ({"panels": [PCA | {"components": [1, 4]}]}, "number 4, but the run has k = 2"),
        ({"panels": [PCA | {"x": "k"}]}, "x: a map panel does not take this key.*`plot: scores`"),
        ({"panels": [{"plot": "scores"}]}, "x: name a key such as perplexity"),
        ({"panels": [{"plot": "scores", "x": "perplexty"}]}, "Did you mean 'perplexity'"),
        ({"panels": [{"plot": "scores", "x": "data_noise"}]}, "these runs have no 'data_noise'"),
        (
            {"panels": [{"plot": "scores", "x": "k", "y": "trustworthyness"}]},
            "Did you mean 'trustworthiness'",
        ),
        ({"panels": [{"plot": "rnx", "perplexity": [5, 7]}]}, "no run has perplexity: 7"),
        ({"panels": [TSNE | {"plot": "loadings"}]}, "loadings need a linear method"),
        ({"panels": [{"plot": "critical_difference"}]}, "ranks need several data sets"),
        ({"panels": [PCA | {"span": 3}], "columns": 2}, "span: the figure has only 2 columns"),
        ({"panels": [PCA, PCA | {"method": "tsn"}]}, r"figures.f.panels\[1\]: no experiment.*'tsne'\?"),
        ({"panels": [TSNE]}, "several settings fit. Choose by perplexity: 5, 30"),
        ({"panels": [TSNE | {"perplexity": 50}]}, "no run has perplexity: 50. The experiments have 5, 30"),
        ({"panels": [TSNE | {"perplexty": 5}]}, r"Did you mean 'perplexity'\?"),
        ({"panels": [PCA | {"colour": "x"}]}, r"Did you mean 'color'\?"),
        (
            {"panels": [{"dataset": "iris", "recommended": True, "seed": 1}]},
            "only `k` and the data set's axes",
        ),
        ({"panels": [PCA], "formats": ["jpg"]}, "formats: expected pdf.*got 'jpg'"),
        ({"panels": [PCA], "palette": {"setosa": "red"}}, "palette.setosa: expected a colour"),
        ({"panels": [PCA] * 4, "width": 80, "columns": 4}, "Raise width or lower columns"),
        ({"panels": [PCA], "width": 600, "dpi": 1200}, "million pixels"),
    ],
)
def test_a_faulty_figure_is_refused_with_the_config(figure, message):
    with pytest.raises(UserError, match=message):
        config_with(**figure)


@pytest.mark.parametrize(
    ("panel", "key", "value", "seeds"),
    [
        (PCA, "k", 2, [None]),
        (PCA | {"k": "3"}, "k", 3, [None]),
        (PCA | {"method": "kernel_pca", "gamma": "1e-3"}, "gamma", 0.001, [None]),
        (TSNE | {"perplexity": 30}, "perplexity", 30, [0, 1]),
        (TSNE | {"perplexity": [5, 30], "seed": 1}, "perplexity", (5, 30), [1]),
    ],
)
def test_a_panel_finds_the_seeds_of_its_setting_and_no_control(panel, key, value, seeds):
    config = config_with(panels=[panel])
    runs = config.figures["f"].choices[0].runs(config.runs)
    assert [(run.parameters[key], run.seed, run.control) for run in runs] == [(value, s, None) for s in seeds]


def test_a_key_narrows_only_the_methods_that_have_it_in_a_plot_of_several():
    config = config_with(panels=[{"plot": "rnx", "method": ["pca", "tsne"], "perplexity": 30}])
    runs = config.figures["f"].choices[0].runs(config.runs)
    found = [(run.method, run.parameters["k"], run.parameters.get("perplexity")) for run in runs]
    assert found == [("pca", 2, None), ("tsne", 2, 30), ("tsne", 2, 30)]
