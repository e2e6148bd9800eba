from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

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


COUNTS = pd.DataFrame(
    np.random.default_rng(0).poisson(np.geomspace(0.05, 20, 150), (30, 150)),
    [f"cell{i}" for i in range(30)],
    [f"gene{j}" for j in range(150)],
)


@pytest.fixture
def cells(load):
    save_prepared(Path("out"), load("t.csv", COUNTS.to_csv(), normalize=True, log1p=True, min_samples=3))
    return load_prepared(Path("out"))


def test_values_on_another_scale_are_refused(cells, load):
    with pytest.raises(UserError, match="fitted to counts"):
        like(cells, np.log1p(COUNTS).to_csv())
    with pytest.raises(UserError, match="fitted to fractions"):
        like(load("logged.csv", np.log1p(COUNTS).to_csv()), COUNTS.to_csv())


def test_counts_are_found_in_a_layer_and_absent_genes_are_zero(cells):
    few = COUNTS[:2].loc[:, COUNTS[:2].any()]
    file = anndata.AnnData(np.log1p(few), layers={"counts": sparse.csr_matrix(few.to_numpy())})
    file.write_h5ad("new.h5ad")
    for new in prepare_like(cells, Path("new.h5ad")), like(cells, few.to_csv()), like(cells, few.T.to_csv()):
        assert_array_equal(new.X, cells.X[:2])
        assert any("taken as 0" in line for line in new.summary)
    with pytest.raises(UserError, match="same kind of names"):
        like(cells, COUNTS.add_prefix("other").to_csv())


def test_a_column_that_the_run_dropped_is_not_needed(load):
    training = load("t.csv", "a,b,c\n1,2,30\n40,3,6\n7,2,2\n", most_variable=2)
    assert_array_equal(like(training, "c,a\n6,40\n").X, training.X[[1]])
