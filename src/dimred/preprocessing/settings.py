"""One entry of the config's `datasets`: a source, its preparation and its space."""

from dataclasses import dataclass
from typing import Literal

from dimred.common.parameters import parameter
from dimred.io.source import Source

MAX_DENSIFIED = 250_000_000
"""Sparse data with more values than this (1 GB in float32) is scaled but not centred."""

_WIDE_FEATURES = 2000
_SPARSE, _LOW_DENSITY = ("mtx", "10x", "h5ad", "npz"), 0.02


@dataclass(frozen=True)
class PreparationSettings:
    """The keys that turn what was read into the values."""

    classes: tuple[str, ...] = parameter((), "Keep only the samples with one of these labels.")
    subsample: int | None = parameter(None, "Keep this many samples, drawn at random.", at_least=2)
    normalize: bool | float = parameter(
        False, "Scale each row of counts to this total; true means the median total.", above=0
    )
    log1p: bool = parameter(False, "Replace each value x by log(1 + x), after `normalize`.")
    most_variable: int | None = parameter(
        None, "Keep this many features, those with the largest variance after `log1p`.", at_least=1
    )
    standardize: bool = parameter(True, "Give each feature zero mean and unit variance.")


@dataclass(frozen=True)
class SpaceSettings:
    """The keys that turn the values into the space."""

    distance: Literal["euclidean", "cosine", "correlation"] = parameter(
        "euclidean", "The distance between samples, for neighbour graphs, controls and scores."
    )


@dataclass(frozen=True)
class DatasetSpec(SpaceSettings, PreparationSettings, Source):
    def size_hint(self) -> tuple[int, int]:
        """Roughly the prepared (samples, features). For a file, only their product means much."""
        samples, features = self.shape_hint()
        if self.subsample and self.subsample < samples:
            if self.file_format:  # the file may be wide rather than long
                features = min(features * samples // self.subsample, _WIDE_FEATURES)
            samples = self.subsample
        return samples, min(features, self.most_variable or features)

    def memory_mb(self) -> float:
        """What reading and preparing may take: the libraries, two copies of the values, and the ids."""
        samples, features = self.shape_hint()
        values = samples * features
        densified = min(values / _LOW_DENSITY, MAX_DENSIFIED) if self.file_format in _SPARSE else 0
        per_value = 120 if self.file_format == "excel" else 16
        return 400 + (per_value * values + 4 * densified + 200 * samples) / 1e6
