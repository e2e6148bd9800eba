"""The stored samples that a job reads: annotations, values and a space, each in a folder of its own."""

from dataclasses import dataclass
from pathlib import Path

from dimred.common.errors import Impossible
from dimred.common.files import read_json
from dimred.common.records import load_record
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.space import Space
from dimred.store.data import load_prepared, load_shuffled

PLAIN = Space("euclidean", "euclidean")
"""The values themselves, under Euclidean distance."""


@dataclass(frozen=True)
class DataView:
    """Folders in the results folder."""

    data: str
    shuffled: str | None = None
    """Values that replace those of `data`, for a control."""
    space: str | None = None
    """None for the values themselves."""

    def load_data(self, root: Path) -> Prepared:
        return (
            load_shuffled(root / self.data, root / self.shuffled)
            if self.shuffled
            else load_prepared(root / self.data)
        )

    def load_space(self, root: Path) -> Space:
        """Raises `Impossible` if these values have no such space."""
        if self.space is None:
            return PLAIN
        if reason := read_json(root / self.space / "space.json")["impossible"]:
            raise Impossible(reason)
        return load_record(root / self.space / "space.npz", Space)
