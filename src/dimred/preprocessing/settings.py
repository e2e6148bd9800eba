"""One entry of the config's `datasets`: a source, its preparation and its space."""

import re
from dataclasses import dataclass
from typing import Literal

from dimred.common.errors import UserError
from dimred.common.parameters import declared, parameter
from dimred.io.declared import Declared, declared_size
from dimred.io.source import Source

MAX_DENSIFIED = 250_000_000
"""The most values (1 GB in float32) that a job makes dense of sparse data, in order to centre them."""
STORED_DENSE = 1 << 24
"""Sparse data with more values than this is stored scaled but not centred, which keeps it sparse."""
NO_NEW_ROWS = {
    "batch": "New samples cannot be placed, because the data set was corrected for batches as a whole. "
    "Add them to the data and run again.",
    "precomputed": "New samples cannot be placed, because the data set is a distance matrix.",
}
CONDITION = re.compile(r"\s*(.+?)\s*(==|!=|<=|>=|<|>)\s*(.*?)\s*")
"""One entry of `filter`: a column, a comparison and a value."""

_NOT_FOR_STANDARDIZED = ("braycurtis", "jaccard", "precomputed")
_ALTERNATIVES = (
    ("normalize", "size_factors"),
    ("log1p", "vst", "clr", "arcsinh"),
    ("most_variable", "highly_variable"),
)
_ABOUT_SAMPLES = ("classes", "filter", "subsample", "holdout")
_SPARSE = ("mtx", "10x", "h5ad", "npz")


@dataclass(frozen=True)
class PreparationSettings:
    """The keys that turn what was read into the values, in the order in which they apply."""

    ordered: dict[str, tuple[str, ...]] | None = parameter(
        None, "Columns of ordered answers, each with its levels from low to high. They become 1, 2, 3, ..."
    )
    categorical: tuple[str, ...] = parameter((), "Columns that become a 0/1 feature per category.")
    classes: tuple[str, ...] = parameter((), "Keep only the samples with one of these labels.")
    filter: tuple[str, ...] = parameter(
        (), "Conditions on metadata that a sample must meet, such as `age >= 18` or `tissue == lung | liver`."
    )
    min_features: int | None = parameter(None, "Drop samples with fewer non-zero features.", at_least=1)
    min_total: float | None = parameter(None, "Drop samples whose values add up to less.", above=0)
    max_mitochondrial: float | None = parameter(
        None, "Drop cells with a larger share of their counts in genes named MT-.", above=0, at_most=1
    )
    subsample: int | None = parameter(None, "Keep this many samples, drawn at random.", at_least=2)
    holdout: float | None = parameter(
        None,
        "Hold out this share of the samples: fit on the rest, then place and score these.",
        at_least=0,
        at_most=0.9,
    )
    min_samples: int | None = parameter(None, "Drop features that are detected in fewer samples.", at_least=1)
    min_count: float | None = parameter(
        None, "The least value that counts as detected for `min_samples`. Unset, any but 0.", above=0
    )
    normalize: bool | float = parameter(
        False, "Scale each row of counts to this total; true means the median total.", above=0
    )
    size_factors: bool = parameter(False, "Divide each row of counts by its median-of-ratios size factor.")
    highly_variable: int | None = parameter(
        None, "Keep this many genes, those whose counts vary most above the mean-variance trend.", at_least=1
    )
    log1p: bool = parameter(False, "Replace each value x by log(1 + x), after `normalize`.")
    vst: bool = parameter(False, "Apply DESeq2's variance-stabilizing transform to counts.")
    clr: bool | float = parameter(
        False, "Take centred log ratios after adding this pseudocount; true means 1.", above=0
    )
    arcsinh: float | None = parameter(None, "Replace each value x by arcsinh(x / this cofactor).", above=0)
    snv: bool = parameter(False, "Give each row zero mean and unit variance (standard normal variate).")
    most_variable: int | None = parameter(
        None, "Keep this many features, those with the largest variance after these transforms.", at_least=1
    )
    store_all_features: bool | None = parameter(
        None,
        "Also store the features that `highly_variable` or `most_variable` leaves out, to colour maps by. "
        "Unset, it is true for up to 30 million nonzero values. It changes no fit.",
    )
    standardize: bool | None = parameter(
        None,
        "Give each feature zero mean and unit variance. Unset, it is true unless `distance` is braycurtis, "
        "jaccard or precomputed.",
    )
    clip: float | None = parameter(None, "Lower standardized values above this to it.", above=0)

    @property
    def count_keys(self) -> list[str]:
        """The keys in use that need values of 0 or more."""
        keys = ("normalize", "size_factors", "highly_variable", "log1p", "vst", "clr")
        return [key for key in keys if getattr(self, key)]


@dataclass(frozen=True)
class SpaceSettings:
    """The keys that turn the values into the space."""

    distance: Literal[
        "euclidean", "cosine", "correlation", "manhattan", "braycurtis", "jaccard", "gower", "precomputed"
    ] = parameter(
        "euclidean",
        "The distance between samples, for neighbour graphs, controls and scores. With `precomputed`, the "
        "file is a distance matrix.",
    )
    denoise: Literal["auto"] | bool | int = parameter(
        "auto",
        "Compare samples by this many principal components. `auto` takes those above chance, but only where "
        "noise dominates; true always does; false never.",
        at_least=1,
    )
    batch: str | None = parameter(
        None, "Correct for this metadata column: by Harmony from 1,000 samples on, else by regression."
    )

    @property
    def why_no_controls(self) -> str | None:
        """Why neither the shuffled control nor a random projection exists. None if they do."""
        if self.distance == "precomputed":
            return "Controls need features, and this data set is a distance matrix."
        return None

    @property
    def why_no_batch(self) -> str | None:
        """Why `batch` cannot be set. None if it can."""
        if self.distance not in _NOT_FOR_STANDARDIZED:
            return None
        return (
            f"batch shifts features, so it does not work with distance: {self.distance}. "
            "For counts, use clr: true with the Euclidean distance."
        )

    @property
    def why_no_new_rows(self) -> str | None:
        """Why new or held-out samples cannot be placed. None if they can."""
        return NO_NEW_ROWS.get("batch" if self.batch else self.distance)


@dataclass(frozen=True)
class DatasetSpec(SpaceSettings, PreparationSettings, Source):
    rank_by: str | None = parameter(
        None, "The score that picks this data set's recommended run, in place of `scores.rank_by`."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.standardize is None or self.distance == "precomputed":
            object.__setattr__(self, "standardize", self.distance not in _NOT_FOR_STANDARDIZED)
        used = [key for key in declared(PreparationSettings) if getattr(self, key)]
        for keys in _ALTERNATIVES:
            if len(both := [key for key in keys if key in used]) > 1:
                raise UserError(f"{' and '.join(both)} are alternatives. Keep one of them.")
        if self.min_count and not self.min_samples:
            raise UserError("min_count applies only with min_samples. Set that too.")
        if self.distance == "precomputed" and (others := [key for key in used if key not in _ABOUT_SAMPLES]):
            raise UserError(f"{others[0]} needs features, and this data set is a distance matrix. Remove it.")
        if self.batch and self.why_no_batch:
            raise UserError(self.why_no_batch)
        for condition in self.filter:
            if not CONDITION.fullmatch(condition):
                raise UserError(
                    f"filter: {condition!r} is no condition. "
                    "Write a column, one of == != < <= > >=, and a value."
                )
        roles = [*self.encoded, self.label, self.batch]
        if twice := [name for name in self.encoded if roles.count(name) > 1]:
            raise UserError(f"name {twice[0]!r} in only one of ordered, categorical, label and batch.")

    @property
    def encoded(self) -> tuple[str, ...]:
        return (*(self.ordered or ()), *self.categorical)

    def memory_mb(self) -> float:
        """What reading and preparing may take: the libraries, two copies of the values, and the ids."""
        if size := declared_size(self):
            return 400 + (self._bytes_for(size) + 8 * STORED_DENSE + 1000 * size.samples) / 1e6
        samples, features = self.shape_hint()
        values = samples * features
        densified = STORED_DENSE if self.file_format in _SPARSE else 0
        per_value = 120 if self.file_format == "excel" else 16
        return 400 + (per_value * values + 4 * densified + 200 * samples) / 1e6

    def _bytes_for(self, size: Declared) -> float:
        """The matrix, a copy if it is rearranged, and the kept features in blocks and then joined."""
        chooses = self.features or self.exclude or self.exclude_samples or self.metadata
        copies = 1.2 + bool(size.copied or self.transpose or chooses or self.missing in ("mean", "median"))
        kept = min(self.most_variable or self.highly_variable or size.features, size.features)
        kept = size.features if self.store_all_features else kept
        densified = 8 * size.samples * kept if self.vst or self.clr or self.snv else 0
        # The kept features are fuller than the average one.
        return size.bytes * (copies + min(2, 3 * kept / max(size.features, 1))) + densified
