from dataclasses import dataclass

import numpy as np
import pytest

from dimred.common import npz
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


@pytest.mark.parametrize("order", "CF")
def test_a_large_array_is_mapped_aligned_and_private(tmp_path, monkeypatch, order):
    monkeypatch.setattr(npz, "MAPPED_FROM", 1000)
    values, path = np.arange(600.0).reshape(20, 30).copy(order), tmp_path / "r.npz"
    storage.save_record(path, Tree(Leaf(np.ones(3)), (Leaf(values),), {}))
    written = path.read_bytes()
    tree = storage.load_record(path, Tree)
    loaded = tree.leaves[0].values
    assert isinstance(loaded.base.base, np.memmap) and loaded.ctypes.data % 64 == 0
    np.testing.assert_array_equal(np.load(path)["leaves.0.values"], values)
    storage.save_record(path, tree)
    np.testing.assert_array_equal(loaded, values)
    storage.load_record(path, Tree).leaves[0].values[:] = 0
    assert path.read_bytes() == written


@pytest.mark.parametrize("mapped_from", [1000, 10**9])
def test_a_changed_byte_is_reported(tmp_path, monkeypatch, mapped_from):
    monkeypatch.setattr(npz, "MAPPED_FROM", mapped_from)
    path = tmp_path / "r.npz"
    storage.save_record(path, Leaf(np.zeros(10_000)))
    changed = bytearray(path.read_bytes())
    changed[50_000] = 1
    path.write_bytes(changed)
    with pytest.raises(UserError, match=r"r\.npz is damaged"):
        storage.load_record(path, Leaf)


@dataclass(frozen=True)
class Scores:
    values: dict[str, float]
    parts: tuple["Scores", ...] = ()


def test_a_json_record_comes_back_typed(tmp_path):
    scores = Scores({"a": np.float32(0.5)}, (Scores({"b": np.inf}),))
    storage.save_json(tmp_path / "s.json", scores, 2)
    assert storage.load_json(tmp_path / "s.json", Scores, 2) == scores
    with pytest.raises(UserError, match="newer dimred"):
        storage.load_json(tmp_path / "s.json", Scores, 1)


def test_a_json_record_with_a_wrong_field_is_reported():
    with pytest.raises(UserError, match=r"s\.json is damaged \(parts\.0\.values"):
        storage.from_json(Scores, {"values": {}, "parts": [{}]}, "s.json")
