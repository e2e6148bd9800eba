"""A prepared data set: its values and its annotations."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dimred.common.text import natural_order
from dimred.io.raw import as_words
from dimred.numerics.arrays import Array, Data, Indices, Matrix
from dimred.preprocessing.recipe import Preparation

NO_LABEL = dict.fromkeys(["", "NA", "N/A", "#N/A", "NaN", "nan"], -1)


class Classes(NamedTuple):
    codes: Indices
    """Per sample, an index into `names`; -1 where the label is missing."""
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Prepared:
    """Text columns, `ids` among them, are object arrays of `str`, in which "" is a missing value."""

    X: Data
    ids: Array
    id_name: str
    preparation: Preparation
    metadata: dict[str, Array] = field(default_factory=dict)
    """Columns that are no features, the label included: float64 or text."""
    label: str | None = None
    sources: Matrix | None = None
    sample_rate: int | None = None
    summary: tuple[str, ...] = ()
    """Lines of plain text, for the log and the report."""
    reading: dict[str, Any] = field(default_factory=dict)
    """The data set's keys that say how to read a file of new samples, and which of them to keep."""
    steps: tuple[str, ...] = ()
    """What was done to the data, in sentences for a methods section. They name no sample."""
    dropped: dict[str, str] = field(default_factory=dict)
    """For the id of each sample that was left out, the reason."""
    batch: str | None = None
    """The column of `metadata` that the space is corrected for."""
    held_out: "Prepared | None" = None
    """The samples that `holdout` kept from everything learned, prepared like new samples."""

    @property
    def batches(self) -> Array | None:
        """Each sample's batch, as text."""
        return None if self.batch is None else as_words(self.metadata[self.batch])

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        columns, kept = self.preparation.columns, self.preparation.kept
        return columns if kept is None else tuple(columns[index] for index in kept)

    @cached_property
    def dropped_features(self) -> dict[str, list[str]]:
        """The features that preparation left out, under the change of the config that keeps more of them."""
        columns, used, kept = self.preparation.columns, self.preparation.used, self.preparation.kept
        everything = np.arange(len(columns))
        used = everything if used is None else used
        dropped = {
            "lower min_samples or min_count": np.setdiff1d(everything, used),
            "set store_all_features: true": np.setdiff1d(used, used if kept is None else kept),
        }
        return {remedy: [columns[i] for i in indices] for remedy, indices in dropped.items() if len(indices)}

    def unscaled(self, values: Matrix, columns: Indices) -> Matrix:
        """Dense values of these columns of X as they were before standardizing, so in a familiar unit."""
        mean, factor = self.preparation.mean, self.preparation.factor
        values = values.astype(np.float64) / (
            1 if factor is None else np.where(factor > 0, factor, 1)[columns]
        )
        return values if mean is None else values + mean[columns]

    @property
    def uncentred(self) -> bool:
        """Whether standardizing had to stop at scaling, to keep large data sparse."""
        return self.preparation.factor is not None and self.preparation.mean is None

    @cached_property
    def classes(self) -> Classes | None:
        """The label's classes, in natural order. None without a label, or if it is a quantity."""
        if self.label is None or self.metadata[self.label].dtype != object:
            return None
        cells = self.metadata[self.label].tolist()
        names = tuple(sorted(set(cells).difference(NO_LABEL), key=natural_order))
        return Classes(to_codes(cells, {name: code for code, name in enumerate(names)} | NO_LABEL), names)


def to_codes(cells: list[str], code_of: dict[str, int]) -> Indices:
    return np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
