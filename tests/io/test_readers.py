import gzip
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from dimred.common.errors import UserError
from dimred.numerics.arrays import dense

COUNTS = np.random.default_rng(0).poisson(0.8, (6, 4))


def idx(array):
    return (
        bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype("u1").tobytes()
    )


def write_10x(folder, kinds):
    Path(folder).mkdir()
    scipy.io.mmwrite(matrix := io.BytesIO(), sparse.coo_array(COUNTS.T))
    genes = "".join(
        f"ENSG{j}\t{name}\t{kind}\n" for j, (name, kind) in enumerate(zip("ABAC", kinds, strict=True))
    )
    cells = "".join(f"cell-{row}\n" for row in range(6))
    files = {"matrix.mtx": matrix.getvalue(), "features.tsv": genes.encode(), "barcodes.tsv": cells.encode()}
    for name, content in files.items():
        Path(folder, f"GSM1_{name}.gz").write_bytes(gzip.compress(content))


@pytest.mark.parametrize(("given", "kept"), [("f4", "f4"), (">f8", "f8"), ("i2", "f8"), ("?", "f8")])
def test_npy_becomes_native_floats_and_is_not_written_to(load, given, kept):
    np.save("a.npy", np.asfortranarray(COUNTS.astype(given)))
    before = Path("a.npy").read_bytes()
    data = load("a.npy", log1p=True)
    assert_allclose(data.X, np.log1p(COUNTS.astype(given).astype(float)), rtol=1e-6)
    assert data.X.dtype == kept and data.X.flags.c_contiguous
    assert Path("a.npy").read_bytes() == before
    assert_array_equal(load("a.npy", transpose=True).X, COUNTS.astype(given).T)


def test_nothing_is_unpickled(load):
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("unpickled"),)

    np.save("a.npy", np.array([Trap()]))
    np.savez("a.npz", X=np.array([[Trap()]]))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(UserError, match="pickle"):
            load(name)
    assert not Path("unpickled").exists()


def test_npz_has_a_matrix_and_vectors_about_it(load):
    np.savez("a.npz", data=COUNTS, y=[0, 1] * 3, name=list("abcdef"))
    data = load("a.npz", label="y", id="name")
    assert_array_equal(data.X, COUNTS)
    assert (data.ids.tolist(), data.classes.names) == (list("abcdef"), ("0", "1"))
    np.savez("b.npz", train=COUNTS, test=COUNTS[:2])
    with pytest.raises(UserError, match=r"set layer .* train, test"):
        load("b.npz")
    assert_array_equal(load("b.npz", layer="test").X, COUNTS[:2])


def test_sparse_files_stay_sparse(load):
    sparse.save_npz("a.npz", sparse.csc_array(COUNTS))
    scipy.io.mmwrite("a.mtx", sparse.coo_array(COUNTS.T))
    for data in (load("a.npz"), load("a.mtx", transpose=True)):
        assert data.X.format == "csr"
        assert_array_equal(data.X.toarray(), COUNTS)


def test_10x_has_cells_in_rows_and_genes_only(load):
    write_10x("run", ["Gene Expression"] * 3 + ["Antibody Capture"])
    data = load("run")
    assert_array_equal(dense(data.X), COUNTS[:, :3])
    assert (data.feature_names, data.ids[5], data.id_name) == (("A", "B", "A_2"), "cell-5", "barcode")
    assert load("run/GSM1_matrix.mtx.gz").ids.tolist() == data.ids.tolist()
    assert_array_equal(dense(load("run/GSM1_matrix.mtx.gz", transpose=True).X), COUNTS)
    Path("run/GSM1_barcodes.tsv.gz").write_bytes(gzip.compress(b"only\n"))
    with pytest.raises(UserError, match=r"6 cells .* 1 barcodes"):
        load("run")


def test_h5ad_brings_its_annotations_and_layers(load):
    import anndata

    obs = pd.DataFrame({"type": pd.Categorical(["T", "B", None] * 2), "depth": range(6)}, list("abcdef"))
    layers = {"counts": sparse.csr_matrix(COUNTS)}
    anndata.AnnData(COUNTS / 2, obs, pd.DataFrame(index=list("WXYZ")), layers=layers).write_h5ad("a.h5ad")
    data = load("a.h5ad", label="type", layer="counts", exclude="Z")
    assert_array_equal(dense(data.X), COUNTS[:, :3])
    assert (data.feature_names, data.ids.tolist()) == (tuple("WXY"), list("abcdef"))
    assert data.classes.codes.tolist() == [1, 0, -1] * 2
    assert_array_equal(data.metadata["depth"], range(6))
    assert_array_equal(load("a.h5ad").X, COUNTS / 2)


def test_idx_images_with_their_labels(load):
    Path("labels-idx1-ubyte").write_bytes(idx(np.array([3, 7] * 3)))
    data = load(
        "images-idx3-ubyte.gz", gzip.compress(idx(COUNTS.reshape(6, 2, 2))), metadata="labels-idx1-ubyte"
    )
    assert_array_equal(data.X, COUNTS)
    assert data.classes.names == ("3", "7")


def test_one_recording_or_one_per_microphone(load):
    sound = np.random.default_rng(0).integers(-30000, 30000, (500, 2)).astype(np.int16)
    soundfile.write("both.WAV", sound, 8000)
    Path("mics").mkdir()
    soundfile.write("mics/a.wav", sound[:, 0], 8000)
    soundfile.write("mics/b.wav", np.append(sound[:, 1], np.int16(1)), 8000)
    for path in ("both.WAV", "mics", ["mics/a.wav", "mics/b.wav"]):
        data = load(path, sources="both.WAV")
        assert_array_equal(data.X, sound / 32768)
        assert_array_equal(data.sources, data.X)
        assert data.sample_rate == 8000
    assert load("mics", subsample=100).sample_rate is None
    soundfile.write("mics/c.wav", sound[:, 0], 16000)
    with pytest.raises(UserError, match="sample rates differ"):
        load("mics")


WRITERS = {
    "a.npy": np.save,
    "a.npz": np.savez,
    "a.mtx": lambda name, X: scipy.io.mmwrite(name, sparse.coo_array(X)),
    "a.idx": lambda name, X: Path(name).write_bytes(idx(X)),
    "a.wav": lambda name, X: soundfile.write(name, X / 10, 8000),
    "a.parquet": lambda name, X: pd.DataFrame(X, columns=list("abcd")).to_parquet(name),
    "a.xlsx": lambda name, X: pd.DataFrame(X).to_excel(name),
}


@pytest.mark.parametrize("name", WRITERS)
def test_truncated_and_foreign_files_get_one_line(load, name):
    WRITERS[name](name, COUNTS)
    assert load(name).X.shape == COUNTS.shape
    for content in (Path(name).read_bytes()[:-15], b"<html>Not found</html>"):
        with pytest.raises(UserError, match=f"^{name}: cannot be read as .*\\Z"):
            load(name, content)


def test_a_missing_library_names_its_extra(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(UserError, match="`excel` extra"):
        load("a.xlsx", b"x")
