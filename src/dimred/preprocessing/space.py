"""The space of a data set: coordinates and a distance, which together define "near"."""

from dataclasses import dataclass

from dimred.numerics.arrays import Array, Data
from dimred.preprocessing.settings import SpaceSettings


@dataclass(frozen=True, eq=False)
class Space:
    """Stored as a record, so its field names are a format. It holds no copy of the values."""

    distance: str
    """The distance as the config names it."""
    metric: str
    """What methods and scores apply to the coordinates."""
    summary: tuple[str, ...] = ()
    """What was done and why, for the log and the report."""

    def coordinates(self, X: Data) -> Data:
        """What neighbour graphs, kernel methods and scores read, given the values that it was built from."""
        return X

    def values(self, X: Data) -> Data:
        """What linear methods read, given the values that it was built from."""
        return X

    def place(self, X: Data, linear: bool = False) -> Data:
        """The `coordinates` of new prepared rows or, for a linear method, their `values`."""
        return X


def build_space(
    X: Data, settings: SpaceSettings, batches: Array | None = None, like: Space | None = None
) -> Space:
    """The space of the values X. For a shuffled control, `like` is that of the real data."""
    return Space(settings.distance, settings.distance)
