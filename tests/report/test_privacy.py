from pathlib import Path

import pytest

from dimred.report.privacy import folder_remover
from dimred.store.index import Index
from dimred.store.results import Results

CONFIG = {"datasets": {"a": {"path": ["/home/ann/my data/a.wav", "~/other data/b.wav"]}}}


@pytest.fixture
def hide():
    return folder_remover(Results(Path("/my work/results"), Index(CONFIG, {}, [])))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("from /home/ann/my data/a.wav and ~/other data/b.wav", "from a.wav and b.wav"),
        ("see /my work/results/logs/x.log", "see logs/x.log"),
        ('File "/usr/lib/python3/x.py", line 3', 'File "x.py", line 3'),
        ("failed:/scratch/ann/x.bin", "failed:x.bin"),
    ],
)
def test_absolute_paths_lose_their_folders(hide, text, shown):
    assert hide(text) == shown


@pytest.mark.parametrize("text", ["</script></b>", "mg/dl/h", "1 / 2 / 3", "data/a.csv", "https://a.org/b/c"])
def test_other_slashes_stay(hide, text):
    assert hide(text) == text
