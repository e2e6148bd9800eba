from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimred.cli.transform import transform
from dimred.common.errors import UserError
from tests.project import make_results

FRAME = pd.DataFrame(
    np.random.default_rng(0).normal(5, [1, 2, 3], (20, 3)), list("abcdefghijklmnopqrst"), list("uvw")
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("old.csv")
    FRAME.iloc[[4, 2], ::-1].to_csv("new.csv")
    config = {"datasets": {"old": {"path": "old.csv"}}, "experiments": [{"method": "pca"}]}
    return make_results(Path("results"), config).run()


def test_training_rows_land_on_their_places(run):
    transform(run, Path("new.csv"), Path("out.csv"))
    placed = pd.read_csv("out.csv", index_col="id")
    assert placed.index.tolist() == ["e", "c"]
    assert_allclose(placed, run.embedding()[[4, 2]])


def test_no_file_is_overwritten(run):
    before = Path("new.csv").read_bytes()
    with pytest.raises(UserError, match="exists"):
        transform(run, Path("new.csv"), Path("new.csv"))
    assert Path("new.csv").read_bytes() == before
