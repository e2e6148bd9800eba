import csv

import numpy as np
import pytest

from dimred.common.files import as_text, write_columns, write_rows
from dimred.common.text import slug


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("cell", ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "\t=1", "-A1"])
def test_a_formula_is_marked_as_text(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["-1.5", "+3e-4", "-", "+", "a=b", "señal", ""])
def test_other_text_is_left_alone(cell):
    assert as_text(cell) == cell


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_read_back_exactly(tmp_path, dtype):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=500) * 10.0 ** rng.integers(-20, 20, 500)).astype(dtype)
    write_columns(tmp_path / "t.csv", {"x": values})
    np.testing.assert_array_equal(np.array([row["x"] for row in read(tmp_path / "t.csv")], dtype), values)


def test_what_is_absent_is_empty_and_text_survives(tmp_path):
    write_rows(tmp_path / "t.csv", [{"a": 'x,"y"\nz', "b": np.nan}, {"b": 0, "c": None}], first=["c"])
    assert read(tmp_path / "t.csv") == [{"c": "", "a": 'x,"y"\nz', "b": ""}, {"c": "", "a": "", "b": "0"}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("../../etc", "etc"), ("$(rm x) {y}", "rm_x_y"), ("forêt", "foret"), ("数据", "x"), ("-rf", "rf")],
)
def test_a_slug_is_harmless_in_paths_and_shells(text, expected):
    assert slug(text) == expected
