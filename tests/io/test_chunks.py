"""Long HDF5 vectors are read on several threads, with the values that h5py gives."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dimred.io.readers import chunks

VALUES = np.random.default_rng(0).integers(1, 1000, 2500)


@pytest.mark.parametrize(
    ("options", "threaded"),
    [
        ({"dtype": "f4"}, True),
        ({"dtype": "i8", "compression": "gzip"}, True),
        ({"dtype": "f4", "compression": "gzip", "shuffle": True}, False),
        ({"dtype": "f4", "compression": "lzf"}, False),
        ({"dtype": "f4", "fletcher32": True}, False),
        ({"dtype": ">i4"}, False),
    ],
)
def test_every_storage_gives_the_values(tmp_path, monkeypatch, options, threaded):
    monkeypatch.setattr(chunks, "TASK_BYTES", 2000)
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file.create_dataset("whole", data=VALUES, chunks=(300,), **options)
        file.create_dataset("partial", VALUES.shape, chunks=(300,), **options)[1000:] = VALUES[1000:]
    with h5py.File(tmp_path / "file.h5") as file:
        assert bool(chunks._plain_chunks(file["whole"])) == threaded
        assert_array_equal(chunks.read_vector(file["whole"]), VALUES)
        assert_array_equal(chunks.read_vector(file["partial"]), VALUES * (np.arange(2500) >= 1000))
