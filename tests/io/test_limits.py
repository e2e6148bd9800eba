"""Damaged and oversized files are refused before they take memory."""

import gzip
import io
import tracemalloc
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

from dimred.common.errors import UserError
from dimred.io import scratch

VALID = {"format": "csr", "shape": [3, 4], "data": [1.0, 2, 3], "indices": [0, 3, 1], "indptr": [0, 1, 2, 3]}
DAMAGE = {
    "1-based indices": {"indices": [1, 4, 2]},
    "1-based throughout": {"indices": [1, 4, 2], "indptr": [1, 2, 3, 4]},
    "negative index": {"indices": [0, -1, 1]},
    "index beyond 32 bits": {"indices": [0, 2**32 + 1, 1]},
    "fractional indices": {"indices": [0, 2.5, 1]},
    "pointers go back": {"indptr": [0, 9, 2, 3]},
    "values left over": {"indptr": [0, 1, 2, 2]},
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_structure_of_sparse_input_is_checked(load, damage):
    parts = VALID | DAMAGE[damage]
    np.savez("rows.npz", **parts)
    np.savez("columns.npz", **parts | {"format": "csc", "shape": [4, 3]})
    with h5py.File("a.h5", "w") as file:
        about = {"shape": [4, 3], "barcodes": [b"u", b"v", b"w"], "gene_names": [b"A", b"B", b"C", b"D"]}
        file.create_group("genome").update(parts | about)
    for name in ("rows.npz", "columns.npz", "a.h5"):
        with pytest.raises(UserError, match="sparse matrix is damaged"):
            load(name)


def declaring(shape):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("X.npy", header.getvalue())
    return archive.getvalue()


def sparse_npz(**parts):
    np.savez(archive := io.BytesIO(), **parts)
    return archive.getvalue()


MTX = "%%MatrixMarket matrix {} real general\n{}\n1 1 1\n"
OVERSIZED = {
    "rows.mtx": (MTX.format("coordinate", "2000000000 5 1"), "limits are"),
    "values.mtx": (MTX.format("coordinate", "90000 90000 900000000"), "too small to hold"),
    "dense.mtx": (MTX.format("array", "90000 90000"), "limit for dense data"),
    "dense.npz": (declaring((10**6, 10**6)), "limit for dense data"),
    "short.npz": (declaring((10**5, 10**4)), "too small to hold"),
    "coo.npz": (sparse_npz(format="coo", shape=[10**9, 4], data=[1.0], row=[0], col=[0]), "limits are"),
    "wide.npz": (sparse_npz(**VALID | {"shape": [3, 10**11]}), "limits are"),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_small_file_that_declares_too_much_is_refused_in_little_memory(load, name):
    import scipy.io  # noqa: F401 (so that the import is not measured)

    content, message = OVERSIZED[name]
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=message):
            load(name, content)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


def test_a_file_that_unpacks_too_far_is_refused(load, monkeypatch):
    monkeypatch.setattr(scratch, "ALWAYS_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(UserError, match="limit for compressed files"):
        load("zeros.csv.gz", gzip.compress(b"0,0\n" * 1_000_000))
    np.save("a.npy", np.random.default_rng(0).integers(9, size=(50_000, 4)))
    assert load("a.npy.gz", gzip.compress(Path("a.npy").read_bytes(), 1)).X.shape == (50_000, 4)
