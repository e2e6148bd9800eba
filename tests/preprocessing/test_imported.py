import numpy as np
import pandas as pd
import pytest

from dimred.common.errors import UserError
from dimred.preprocessing.imported import read_embedding
from dimred.preprocessing.prepare import prepare
from dimred.preprocessing.settings import DatasetSpec
from dimred.store.outputs import write_embedding

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["u", "v"])
TABLE = TABLE.assign(subject=[f"{100 + row:05}" for row in range(12)], kind=list("abc") * 4)


@pytest.fixture
def read(tmp_path):
    def adopt(frame, index=False, **keys):
        TABLE.to_csv(tmp_path / "data.csv", index=False)
        frame.to_csv(tmp_path / "map.csv", index=index)
        keys = keys if "id" in keys else keys | {"exclude": ("subject",)}
        spec = DatasetSpec(path=str(tmp_path / "data.csv"), label="kind", **keys)
        return read_embedding(tmp_path / "map.csv", prepare(spec))

    return adopt


def test_rows_are_matched_by_id(read):
    np.testing.assert_allclose(read(TABLE[::-1], id="subject"), TABLE[["u", "v"]])


def test_an_index_of_pandas_is_no_id(read):
    np.testing.assert_allclose(read(TABLE[["u", "v"]], index=True), TABLE[["u", "v"]])
    with pytest.raises(UserError, match="12 rows for the 8 samples"):
        read(TABLE[["u", "v"]], index=True, classes=("a", "b"))


def test_a_shared_column_exposes_another_order(read):
    with pytest.raises(UserError, match="column subject disagrees"):
        read(TABLE[["subject", "u", "v"]][::-1])


def test_absent_samples_are_named(read):
    with pytest.raises(UserError, match="1 sample: 00100"):
        read(TABLE[1:], id="subject")


def test_our_own_embedding_csv_comes_back(tmp_path):
    prepared = prepare(DatasetSpec(builtin="iris", subsample=20))
    write_embedding(tmp_path / "embedding.csv", prepared, prepared.X[:, :2])
    np.testing.assert_array_equal(read_embedding(tmp_path / "embedding.csv", prepared), prepared.X[:, :2])


def test_a_sheet_of_one_text_column_beside_pandas_index_keeps_its_header(tmp_path):
    TABLE[["u", "v"]].to_csv(tmp_path / "data.csv", index=False)
    TABLE[["kind"]].to_csv(tmp_path / "sheet.csv")
    spec = DatasetSpec(path=str(tmp_path / "data.csv"), metadata=str(tmp_path / "sheet.csv"), label="kind")
    assert list(prepare(spec).metadata["kind"]) == list(TABLE["kind"])
