from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import sparse

from dimred.cli.init import init
from dimred.common.errors import UserError
from dimred.common.parameters import resolve
from dimred.config.load import load_config
from dimred.methods import get_method
from dimred.preprocessing.prepare import prepare

RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def configured(name):
    init(Path(name))
    config = load_config(Path("config.yaml"))
    (spec,) = config.datasets.values()
    return config, spec


def test_without_a_file_the_example_is_written():
    init(None)
    assert "wine" in load_config(Path("config.yaml")).datasets
    assert "include:" in Path("Snakefile").read_text()


@pytest.mark.parametrize("name", ["config.yaml", "Snakefile"])
def test_nothing_is_overwritten(name):
    Path(name).write_text("mine")
    with pytest.raises(UserError, match=f"{name} exists"):
        init(None)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "mine")]


def test_a_bad_file_leaves_nothing():
    with pytest.raises(UserError, match="does not exist"):
        init(Path("absent.csv"))
    assert not list(Path().iterdir())


def test_a_spreadsheet_gets_its_label_exclusions_and_remedy(capsys):
    frame = pd.DataFrame(RNG.normal(size=(20, 3)), columns=["a", "b", "c"]).assign(year=[2007, 2008] * 10)
    frame["kind: #1\nnew"], frame["no"], frame.loc[3, "a"] = ["x", "y"] * 10, ["low", *range(19)], None
    frame.to_csv("my 'data' {1}.csv", index=False)
    _, spec = configured("my 'data' {1}.csv")
    assert (spec.label, spec.exclude, spec.missing) == ("kind: #1\nnew", ("no", "year"), "drop")
    assert prepare(spec).X.shape == (19, 3)
    assert "column no: 'low' is not a number" in capsys.readouterr().out


@pytest.mark.parametrize("shape", [(2, 1), (3, 5), (8, 2), (31, 3), (120, 4)])
def test_every_run_of_the_grid_is_possible(shape):
    np.save("a.npy", RNG.normal(size=shape))
    config, _ = configured("a.npy")
    assert config.runs
    for run in config.runs:
        if not run.control:
            method = get_method(run.method)
            method.check(resolve(method.settings, run.parameters), *shape)


def test_counts_are_normalized():
    sparse.save_npz("a.npz", sparse.csr_array(RNG.poisson(0.1, (10, 2500))))
    _, spec = configured("a.npz")
    assert (spec.normalize, spec.log1p, spec.highly_variable) == (True, True, 2000)


def test_genes_in_rows_are_transposed():
    pd.DataFrame(RNG.poisson(9, (30, 4)), [f"g{j}" for j in range(30)], list("ABCD")).to_csv(
        "a.csv", index_label="gene"
    )
    assert prepare(configured("a.csv")[1]).ids.tolist() == list("ABCD")


def test_a_recording_gets_ica():
    soundfile.write("a.wav", RNG.uniform(-1, 1, (100, 2)), 8000)
    assert {run.method for run in configured("a.wav")[0].runs} == {"ica", "pca"}
