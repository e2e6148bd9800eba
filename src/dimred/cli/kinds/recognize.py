"""Tell the kind of a data set from its layout, its names and a sample of its rows."""

import re
from dataclasses import dataclass
from functools import cached_property
from statistics import mode

import numpy as np

from dimred.cli.hints import SHORT_LIST, SMOOTH
from dimred.cli.kinds.answers import MANY_ANSWERS, answer_columns, text_columns
from dimred.cli.orientation import TAXON
from dimred.io.doubts import lists_features
from dimred.io.raw import Raw, text
from dimred.methods.linalg.rows import spaced_rows
from dimred.numerics.arrays import Data, Matrix, Vector, dense, is_sparse, is_whole
from dimred.preprocessing.blocks import stored
from dimred.preprocessing.settings import DatasetSpec

SAMPLE_VALUES = 500_000
METAL = re.compile(r".*([A-Z][a-z]?\d{2,3}\)?D[id]|\b1[0-9]{2}(?:Nd|Sm|Eu|Gd|Dy|Er|Yb)).*")
"""A channel of a mass cytometer, such as Nd142Di or 142Nd_CD19."""
ITEMS = 5
"""Beside this many ordered or numeric answers, a few other columns describe the respondents."""

_MARKER = re.compile(r"(.*[ _-])?(CD\d+[a-zA-Z]{0,2}|HLA.?DR|Ig[MDG])\b.*")
_BY_CONTENT = {
    "taxa": "microbiome",
    "cytometry": "cytometry",
    "distances": "distances",
    "vectors": "embeddings",
    "survey": "survey",
    "spectra": "spectra",
    "images": "table",
}
_TOP_RATINGS = (4, 5, 6, 7)
_MOSTLY_ZERO = 0.7
"""Single cells and microbiomes have a larger share of zeros than this, and bulk RNA-seq a smaller one."""
_MANY_CELLS, _MANY_GENES, _MANY_BANDS, _EMBEDDING_WIDTH = 100, 1000, 100, 128
_MANY_EVENTS, _MANY_SPECIES, _MANY_SITES = 1000, 10, 2000


@dataclass(frozen=True)
class Evidence:
    """What a seeded sample of the rows shows. Missing values count as zeros."""

    raw: Raw

    @cached_property
    def rows(self) -> Data:
        X = self.raw.X
        width = 1 + (X.nnz // X.shape[0] if is_sparse(X) else X.shape[1])
        rows = X[spaced_rows(X.shape[0], max(50, SAMPLE_VALUES // width))].astype(float)
        np.nan_to_num(stored(rows), copy=False, posinf=0, neginf=0)
        return rows

    @cached_property
    def non_negative(self) -> bool:
        return bool(stored(self.rows).min(initial=0) >= 0)

    @cached_property
    def largest(self) -> float:
        return float(stored(self.rows).max(initial=0))

    @cached_property
    def counts(self) -> bool:
        return self.non_negative and self.largest > 1 and is_whole(stored(self.rows))

    @cached_property
    def totals(self) -> Vector:
        return self.rows.sum(axis=1)

    @cached_property
    def detected(self) -> Vector:
        return (self.rows != 0).sum(axis=1)

    @property
    def zero_share(self) -> float:
        return 1 - float(self.detected.mean()) / max(self.rows.shape[1], 1)

    @property
    def unit_length(self) -> bool:
        return bool(np.mean(np.abs((self.rows * self.rows).sum(axis=1) - 1) < 0.02) > 0.9)

    @cached_property
    def ratings(self) -> list[str]:
        """The columns of whole numbers up to 4, 5, 6 or 7, with few zeros."""
        if is_sparse(self.rows) or not self.raw.named or not 0 < self.rows.shape[1] <= _MANY_GENES:
            return []
        highest = self.rows.max(axis=0)
        rated = (self.rows == self.rows.round()).all(axis=0) & np.isin(highest, _TOP_RATINGS)
        rated &= (self.rows >= 0).all(axis=0) & ((self.rows > 0).mean(axis=0) > 0.75)
        return [name for name, is_rated in zip(self.raw.names, rated, strict=True) if is_rated]

    @cached_property
    def series(self) -> list[int]:
        """The most columns whose names differ only in a number, such as a wavelength."""
        stems = [re.sub(r"\d[\d.,]*", "0", name) for name in self.raw.names]
        usual = mode(stems or [""])
        return [j for j, stem in enumerate(stems) if stem == usual and "0" in stem]

    def named(self, pattern: re.Pattern[str]) -> list[str]:
        return [name for name in self.raw.names if pattern.fullmatch(name)]

    def mostly_named(self, pattern: re.Pattern[str]) -> bool:
        return 2 * len(self.named(pattern)) > len(self.raw.names)


def recognize(seen: Evidence, spec: DatasetSpec) -> str:
    raw = seen.raw
    n, d = raw.X.shape
    if raw.holds == "vectors" and _are_spectra(seen):  # as R keeps them, in one column of a data frame
        return "spectra"
    if raw.holds in _BY_CONTENT:
        return _BY_CONTENT[raw.holds]
    answers, categories = len(answer_columns(raw)), len(text_columns(raw))
    if not d or answers >= max(MANY_ANSWERS, d / 3):
        return "survey"
    if seen.mostly_named(METAL) or (seen.mostly_named(_MARKER) and n >= _MANY_EVENTS):
        return "cytometry"
    listed = lists_features("", text(raw.names))
    if seen.non_negative and (listed == "taxa" or len(seen.named(TAXON)) >= 4):
        return "microbiome"

    mostly_zero = seen.zero_share > _MOSTLY_ZERO
    genes = raw.holds in ("counts", "genes") or (d > SHORT_LIST and listed == "genes")
    if spec.file_format in ("h5ad", "10x", "h5") or (seen.counts and is_sparse(raw.X)):
        return "bulk-rna" if seen.counts and not mostly_zero and seen.largest > 10_000 else "single-cell"
    if seen.counts and seen.largest == 2:  # genotypes
        return "table"
    wide_counts = seen.counts and raw.named and (mostly_zero or seen.largest > 1000)
    intensities = raw.is_transposed and d > SHORT_LIST and not seen.counts and seen.largest > 100_000
    if genes or intensities or (d >= _MANY_GENES and (wide_counts or raw.is_transposed)):
        if mostly_zero and (n >= _MANY_CELLS or (genes and seen.largest < 1000)):
            return "single-cell"
        return "microbiome" if mostly_zero and seen.counts and not genes else "bulk-rna"
    if len(seen.ratings) >= max(ITEMS, 2 * d / 3) or categories > max(ITEMS, d):
        return "survey"
    if _are_spectra(seen):
        return "spectra"
    if _are_abundances(seen):
        return "microbiome"
    return "embeddings" if _are_embeddings(seen) else "table"


def _are_abundances(seen: Evidence) -> bool:
    """Counts or cover of species at sites: most species are absent somewhere, and some are plentiful."""
    raw, (n, d) = seen.raw, seen.raw.X.shape
    if d < _MANY_SPECIES or n > _MANY_SITES or not seen.non_negative or not 0.3 < seen.zero_share < 1:
        return False
    rows, mostly_zero = dense(seen.rows), seen.zero_share > _MOSTLY_ZERO
    highest, present = rows.max(axis=0), rows[rows > 0]
    if np.mean((rows == 0).any(axis=0)) < 0.8 or np.mean(highest == 1) > 0.5:
        return False
    is_skewed = bool(present.mean() > 2 * np.median(present))
    stems = {re.sub(r"[\W\d_]", "", name).lower() for name in raw.names}
    are_numbered_species = stems <= {"sp", "spp", "species", "taxon"}
    if not (raw.is_transposed or are_numbered_species or _replace_each_other(rows)):
        return False
    if raw.is_transposed or are_numbered_species or len(stems) > d / 2:
        return bool(np.quantile(highest, 0.9) >= 5) if seen.counts else is_skewed or mostly_zero
    return raw.named and mostly_zero and is_skewed  # columns that are only numbered may be pixels


def _replace_each_other(rows: Matrix) -> bool:
    """Species are many for the number of sites, and do not all rise together, as a player's statistics do."""
    centred = rows[:, :_MANY_GENES] - rows[:, :_MANY_GENES].mean(axis=0)
    return len(rows) <= 10 * rows.shape[1] and bool(np.mean(centred.T @ centred < 0) > 0.2)


def _are_spectra(seen: Evidence) -> bool:
    """Many numbered columns, along which every row is a smooth curve."""
    if len(seen.series) < max(_MANY_BANDS, 0.9 * len(seen.raw.names)) or is_sparse(seen.rows):
        return False
    curves = seen.rows[:, seen.series]
    return bool(np.mean(np.diff(curves).var(axis=1) < SMOOTH * curves.var(axis=1)) > 0.5)


def _are_embeddings(seen: Evidence) -> bool:
    """Vectors of unit length; or many signed columns that are only numbered, and share one scale."""
    raw, d = seen.raw, seen.raw.X.shape[1]
    if d >= 16 and seen.unit_length:
        return True
    are_words = raw.headless and raw.ids is not None and d % 25 == 0
    is_wide = d >= _EMBEDDING_WIDTH and (d <= _MANY_GENES or d % 32 == 0)  # unlike a number of genes
    if not (is_wide or are_words) or seen.non_negative or len(seen.series) < d:
        return False
    low, high = np.percentile(dense(seen.rows).std(axis=0), [5, 95])
    return bool(high < 3 * low)
