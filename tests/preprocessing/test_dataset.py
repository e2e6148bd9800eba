import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from dimred.common.errors import UserError
from dimred.common.files import read_json, write_json
from dimred.numerics.arrays import dense
from dimred.store.data import load_prepared, save_prepared
from dimred.store.outputs import write_embedding, write_sources

TABLE = "id,a,b,dim1,year,kind\n=s1,1,2,x,2007,señal\ns2,3,5,y,,señal\n"


def test_a_stored_table_comes_back_whole(load):
    data = load("t.csv", TABLE, label="kind", exclude="year", standardize=True)
    save_prepared(Path("out"), data)
    back = load_prepared(Path("out"))
    assert_array_equal(back.X, data.X)
    assert_array_equal(back.preparation.apply(np.array([[1, 2], [3, 5]])), data.X)
    assert_array_equal(back.metadata["year"], [2007, np.nan])
    assert (back.ids.tolist(), back.classes.names, back.summary) == (["=s1", "s2"], ("señal",), data.summary)
    assert not back.X.flags.writeable


def test_sparse_data_is_stored_sparse(load):
    sparse.save_npz("a.npz", sparse.eye_array(300, format="csr"))
    save_prepared(Path("out"), load("a.npz"))
    assert_array_equal(dense(load_prepared(Path("out")).X), np.eye(300))
    assert read_json(Path("out/data.json"))["megabytes"] < 0.01


def test_one_long_cell_costs_only_its_own_length(load):
    save_prepared(Path("out"), load("t.csv", "a,note\n" + "1,x\n" * 2000 + "2," + "y" * 200_000))
    assert Path("out/columns.npz").stat().st_size < 300_000
    assert len(load_prepared(Path("out")).metadata["note"][-1]) == 200_000


def test_a_newer_format_is_refused(tmp_path):
    write_json(tmp_path / "data.json", {"format": 99})
    with pytest.raises(UserError, match="newer dimred"):
        load_prepared(tmp_path)


def test_what_every_job_imports_is_light():
    code = "import sys, dimred.store.outputs, dimred.io.source; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"scipy", "pandas", "pyarrow", "dimred.io.reading"}.isdisjoint(modules.split())


def test_the_embedding_table_loses_no_column_and_runs_no_formula(load):
    write_embedding(Path("e.csv"), load("t.csv", TABLE, exclude="year"), np.array([[0.5], [-1.5]]))
    assert Path("e.csv").read_text("utf-8").splitlines() == [
        "id,dim1,dim1_2,year,kind",
        "'=s1,0.5,x,2007,señal",
        "s2,-1.5,y,,señal",
    ]


def test_sources_are_written_loud_and_unclipped(tmp_path):
    Y = np.column_stack([np.random.default_rng(0).laplace(size=400) * 50, np.zeros(400)])
    write_sources(tmp_path, Y, 8000)
    sound, rate = soundfile.read(tmp_path / "source1.wav")
    assert rate == 8000
    assert_allclose(sound, 0.9 * Y[:, 0] / np.abs(Y[:, 0]).max(), atol=1e-4)
    assert not soundfile.read(tmp_path / "source2.wav")[0].any()
