import pytest

from dimred.data.prepare import prepare
from dimred.data.spec import DatasetSpec
from dimred.parameters import resolve


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Prepare a file in an empty working directory, as it is unless asked otherwise."""
    monkeypatch.chdir(tmp_path)

    def load(path, content=None, **keys):
        if content is not None:
            (tmp_path / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return prepare(resolve(DatasetSpec, {"path": path, "standardize": False} | keys))

    return load
