from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dimred.common.errors import UserError
from dimred.preprocessing.new_samples import prepare_like
from dimred.store.data import load_prepared, save_prepared

TABLE = "name,kind,year,a,b,index\ns1,x,2007,1,20,3\ns2,y,2008,4,,3\ns3,x,2009,9,1,7\ns4,y,2009,2,2,2\n"


@pytest.fixture
def training(load):
    keys = {"missing": "median", "normalize": True, "log1p": True, "most_variable": 2, "standardize": True}
    save_prepared(Path("out"), load("t.csv", TABLE, label="kind", exclude="year", **keys))
    return load_prepared(Path("out"))


def like(training, text):
    Path("new.csv").write_text(text)
    return prepare_like(training, Path("new.csv"))


def test_one_new_row_gets_the_stored_preparation_with_columns_matched_by_name(training):
    new = like(training, "index;extra;b;name;a\n3;99;;s9;4\n")
    assert_array_equal(new.X, training.X[[1]])
    assert (new.ids.tolist(), new.metadata["extra"].tolist()) == (["s9"], [99])


def test_an_absent_column_is_named(training):
    with pytest.raises(UserError, match=r"new\.csv: 1 column of the run not found: b\. Did you mean 'B'"):
        like(training, "a,B,index\n1,2,3\n")


def test_other_names_are_not_matched_by_position(training):
    with pytest.raises(UserError, match="3 columns of the run not found"):
        like(training, "u,v,w\n1,2,3\n")


def test_without_names_columns_are_matched_by_position(training):
    np.save("new.npy", [[1, 20, 3]])
    assert_array_equal(prepare_like(training, Path("new.npy")).X, training.X[:1])
    assert_array_equal(like(training, "1,20,3\n").X, training.X[:1])
    with pytest.raises(UserError, match="4 features, but the run has 3"):
        like(training, "1,20,3,4\n")
