from dataclasses import dataclass

import numpy as np
import pytest

from dimred.common import records as storage
from dimred.common.errors import UserError


@dataclass(frozen=True)
class Leaf:
    values: np.ndarray


@dataclass(frozen=True)
class Tree:
    leaf: Leaf | None
    leaves: tuple[Leaf, ...]
    notes: dict[str, float]


def test_a_record_comes_back_as_it_was(tmp_path):
    storage.save_record(
        tmp_path / "r.npz", Tree(None, (Leaf(np.arange(3, dtype="f4")),), {"a.b": np.float32(2)})
    )
    tree = storage.load_record(tmp_path / "r.npz", Tree)
    assert (tree.leaf, tree.notes, tree.leaves[0].values.dtype) == (None, {"a.b": 2.0}, np.float32)
    np.testing.assert_array_equal(tree.leaves[0].values, [0, 1, 2])


def test_nothing_is_pickled(tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        storage.save_record(tmp_path / "r.npz", Leaf(np.array([{}])))


def test_a_record_from_a_newer_release_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(storage, "RECORD_FORMAT", storage.RECORD_FORMAT + 1)
        storage.save_record(tmp_path / "r.npz", Leaf(np.zeros(1)))
    with pytest.raises(UserError, match="newer dimred"):
        storage.load_record(tmp_path / "r.npz", Leaf)
