import pytest

from dimred.common.errors import UserError
from dimred.common.parameters import resolve
from dimred.preprocessing.settings import DatasetSpec


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "exactly one of"),
        ({"builtin": "iris", "path": "a.csv"}, "found builtin and path"),
        ({"url": "https://example.org/a.csv"}, "url needs sha256"),
        ({"url": "a.csv", "sha256": "0" * 64}, "must start with https"),
        ({"path": "a.csv", "sheet": "Data"}, "sheet applies only with excel"),
        ({"builtin": "iris", "n": 10}, "n applies only with generator"),
        ({"builtin": "iris", "seed": 1}, "seed applies only with generator or subsample"),
        ({"path": ["a.csv", "b.csv"]}, "only for WAV"),
        ({"generator": "swissroll"}, "Did you mean 'swiss_roll'"),
        ({"path": ""}, "path is empty"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(keys, message):
    with pytest.raises(UserError, match=f"datasets.mine: .*{message}"):
        resolve(DatasetSpec, keys, "datasets.mine")


def test_a_folder_stands_for_the_files_that_are_read(tmp_path):
    for name in ("matrix.mtx", "genes.tsv", "notes.txt"):
        (tmp_path / name).touch()
    files = DatasetSpec(path=str(tmp_path), metadata="cells.csv").files()
    assert {key: [path.name for path in paths] for key, paths in files.items()} == {
        "path": ["matrix.mtx", "genes.tsv", "barcodes.tsv.gz"],
        "metadata": ["cells.csv"],
    }


def test_a_download_keeps_its_ending_and_stays_in_its_folder():
    spec = DatasetSpec(url="https://example.org/x/..%2F..%2Fmy%20data.TSV.gz?raw=1", sha256="A" * 64)
    assert (spec.download["file"], spec.file_format) == ("download-my_data.TSV.gz", "text")


def test_libraries_are_those_of_the_formats_in_use():
    assert DatasetSpec(path="a.npy").libraries() == ["numpy"]
    assert "pyarrow" in DatasetSpec(path="a.npy", metadata="s.csv").libraries()
