"""The keys with which each field prepares its data, fitted to what a sample of the rows shows."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dimred.cli import hints
from dimred.cli.guess import Guess
from dimred.cli.hints import SHORT_LIST
from dimred.cli.kinds.answers import NO_ANSWER, answer_columns, levels_of, text_columns
from dimred.cli.kinds.recognize import ITEMS, METAL, Evidence
from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.numerics.arrays import Matrix, Vector, dense, is_sparse
from dimred.preprocessing.dataset import NO_LABEL
from dimred.preprocessing.encoding import answer_key
from dimred.preprocessing.selection import mitochondrial_genes

_COMPONENT = re.compile(r"(pca?|harmony)[ _.]?\d+", re.IGNORECASE)
_UNNAMED_TAXA = re.compile(r"unassigned|unclassified|unknown|other", re.IGNORECASE)
_VARIABLE_GENES = 2000
_MIN_GENES, _MAX_MITOCHONDRIAL = 200, 0.2
_COMMON_GENES = 0.05
"""Size factors are used if at least this share of the genes is counted in every sample."""
_LARGEST_LOG = 40
"""No logarithm of an expression value is larger."""
_TOP_SCALE = 11
"""Answers from 0 to 10 are the longest usual scale."""
_FOUR_DECADES = 10_000
_FEW_READS, _FEW_PIXELS = 100, 64
_NO_STAIN = re.compile(
    r"time\b.*|.*(?<![a-z])(beads?|dna\d?|barcode|bc\d+|viability|live.?dead|cisplatin)(?![a-z]).*",
    re.IGNORECASE,
)
"""Channels for calibration and gating."""
_ABOUT_RESPONDENTS = re.compile(
    r"(.* your )?(age|gender|sex|educ(ation)?|income|race|ethnicity|region|country)\W*|how old.*"
    r"|(.*[ _.])?(weight|wt)|duration.*",
    re.IGNORECASE,
)


def _table(guess: Guess, seen: Evidence) -> None:
    raw = seen.raw
    if raw.holds == "images" or guess.spec.file_format == "idx" or _are_pixels(seen):
        guess.set("standardize", False, "the features share one scale, as pixels do")
    elif seen.mostly_named(_COMPONENT):
        guess.set("standardize", False, "principal components are already weighted by their variance")
    elif is_sparse(raw.X):
        _most_variable(guess, seen)
    elif seen.non_negative and raw.is_transposed and seen.largest > _FOUR_DECADES:
        guess.set("log1p", True, "the values are amounts of very different sizes")
    elif seen.non_negative and raw.X.shape[1] >= ITEMS and not raw.sample_rate:
        before, after = _skewness(seen.rows), _skewness(np.log1p(seen.rows))
        if np.quantile(before, 0.25) > 1 and np.median(np.abs(after)) < np.median(before) / 2:
            guess.set("log1p", True, "most features are so skewed that a few large values would set the axes")


def _are_pixels(seen: Evidence) -> bool:
    """Many numbered columns that reach the same limit. Genotypes do too, but have only three values."""
    if len(seen.series) < _FEW_PIXELS or is_sparse(seen.rows) or not seen.non_negative:
        return False
    at_limit = np.mean(seen.rows.max(axis=0) >= 0.95 * seen.largest) > 0.5
    return bool(len(np.unique(seen.rows)) > 3 and (at_limit or (seen.counts and seen.largest == 255)))


def _skewness(values: Matrix) -> Vector:
    centred = values - values.mean(axis=0)
    spread = centred.std(axis=0)
    return ((centred / np.where(spread > 0, spread, 1)) ** 3).mean(axis=0)


def _single_cell(guess: Guess, seen: Evidence) -> None:
    if not seen.non_negative:
        guess.set("standardize", False, "the values are already scaled")
        return
    genes = seen.raw.X.shape[1]
    if seen.counts:
        _filter_cells(guess, seen)
    if genes > SHORT_LIST:
        guess.set("min_samples", 3, "drop genes that are seen in fewer cells")
    if seen.counts or seen.largest > _LARGEST_LOG:
        guess.set("normalize", True, "scale each cell to the median total")
        guess.set("log1p", True, "then take log(1 + x)")
    if seen.counts and genes > _VARIABLE_GENES:
        guess.set("highly_variable", _VARIABLE_GENES, "those that vary most above the mean-variance trend")
    else:  # that trend is a model of counts, which logs and FPKM do not follow
        _most_variable(guess, seen)
    guess.set("clip", 10, "after standardizing, so that no rare gene dominates a cell")


def _filter_cells(guess: Guess, seen: Evidence) -> None:
    if seen.raw.X.shape[1] <= _VARIABLE_GENES:  # a panel, to which the usual limits do not apply
        guess.set("min_features", 1, "drop empty cells")
        return
    # Weighted, so that empty droplets do not pass for typical cells. Shallow data gets a lower limit.
    typical = np.quantile(seen.detected, 0.5, weights=seen.totals, method="inverted_cdf")
    guess.set("min_features", int(np.clip(typical // 3, 1, _MIN_GENES)), "drop cells with fewer genes")
    if len(genes := mitochondrial_genes(seen.raw)):
        shares = seen.rows[:, genes].sum(axis=1) / np.maximum(seen.totals, 1)
        if np.average(shares > _MAX_MITOCHONDRIAL, weights=seen.totals) < 0.25:  # not so in heart or kidney
            guess.set("max_mitochondrial", _MAX_MITOCHONDRIAL, "drop damaged cells, by their MT- genes")


def _bulk_rna(guess: Guess, seen: Evidence) -> None:
    n = seen.raw.X.shape[0]
    scaled_to_one_total = not seen.counts and np.ptp(seen.totals) < 0.01 * seen.totals.max()
    if seen.non_negative and scaled_to_one_total and seen.largest > _LARGEST_LOG:
        guess.set("log1p", True, "the samples are already scaled to one total, as TPM are")
    elif seen.non_negative and hints.are_intensities(dense(seen.rows)):
        if np.count_nonzero(dense(seen.rows).all(axis=0)) > SHORT_LIST:
            guess.set("min_samples", n, "keep what was measured in every sample")
        if seen.raw.X.shape[1] > SHORT_LIST and (guess.spec.min_samples or not (seen.raw.X == 0).any()):
            guess.set("size_factors", True, "correct for the amount loaded, by the median of ratios")
        guess.set("log1p", True, "the values are intensities, not counts")
    elif seen.counts or (seen.non_negative and seen.largest > _LARGEST_LOG):
        if not seen.totals.all():
            guess.set("min_total", 1, "drop empty samples")
        rows, least = dense(seen.rows)[seen.totals > 0], min(3, n // 2)
        if np.count_nonzero((rows >= 10).sum(axis=0) >= least) > SHORT_LIST:
            guess.set("min_samples", max(least, 1), "keep the genes that have, in this many samples,")
            guess.set("min_count", 10, "at least this count")
        if rows.all(axis=0).mean() >= _COMMON_GENES:
            guess.set("size_factors", True, "correct for sequencing depth by the median of ratios")
        else:
            guess.set("normalize", True, "too few genes are counted in every sample for size_factors")
        guess.set("vst", True, "DESeq2's variance-stabilizing transform")
    if seen.non_negative or seen.largest <= _LARGEST_LOG:  # early microarrays have neither logs nor counts
        guess.set("standardize", False, "on a log scale, a gene that varies more should count more")


def _microbiome(guess: Guess, seen: Evidence) -> None:
    others = [name for name in seen.raw.names if "__" not in name and ";" not in name]
    if 2 * len(others) < len(seen.raw.names) and not seen.raw.is_transposed:  # QIIME 2 appends the metadata
        guess.add("exclude", [name for name in others if not _UNNAMED_TAXA.match(name)], "no taxon")
    if not seen.non_negative:
        guess.set("standardize", False, "the values are already log ratios")
        return
    guess.set("min_features", 1, "drop empty samples; min_total drops shallow ones")
    shallow = seen.totals[(seen.totals > 0) & (seen.totals < _FEW_READS)]
    if seen.counts and len(shallow) and seen.totals.max() > 10 * _FEW_READS:
        guess.warnings.append(
            f"Some samples have as few as {count(int(shallow.min()), 'read')}, so their proportions are "
            "mostly chance. Set min_total to the least depth that you trust."
        )
    guess.set("normalize", 1, "proportions")
    guess.set("standardize", False, "proportions share one scale")
    guess.set("distance", "braycurtis", "or jaccard; for Aitchison's, use clr in place of this and normalize")


def _embeddings(guess: Guess, seen: Evidence) -> None:
    guess.set("standardize", False, "the model chose the scale of each dimension")
    guess.set("distance", "cosine", "as such vectors are trained to be compared")


def _cytometry(guess: Guess, seen: Evidence) -> None:
    guess.add("exclude", hints.instrument_channels(replace(seen.raw, holds="cytometry")), "no marker")
    names = [name for name in seen.raw.names if name not in guess.spec.exclude]
    guess.add("exclude", [name for name in names if _NO_STAIN.fullmatch(name)], "for calibration or gating")
    pulse_shapes = [name for name in names if name.endswith(("-H", "-W")) and f"{name[:-1]}A" in names]
    guess.add("exclude", pulse_shapes, "the height or width of a pulse whose area is there")
    if seen.largest > _LARGEST_LOG:
        if seen.named(METAL) or seen.largest <= _FOUR_DECADES:
            guess.set("arcsinh", 5, "the usual cofactor for mass cytometry, and for a range of four decades")
        else:
            guess.set("arcsinh", 150, "the usual cofactor for flow cytometry; spectral needs some thousands")
    guess.set("standardize", False, "scaling would amplify the noise of unstained channels")


def _spectra(guess: Guess, seen: Evidence) -> None:
    if seen.raw.named and 2 * len(seen.series) > len(seen.raw.names):
        others = np.delete(seen.raw.names, seen.series).tolist()
        if others and not guess.spec.label:
            guess.set("label", others.pop(0), "beside the spectrum; colours the plots")
        guess.add("exclude", others, "no part of the spectrum")
    guess.set("snv", True, "removes the offset and gain of each spectrum, as from scattering")
    guess.set("standardize", False, "scaling would amplify the noise between the bands")


def _survey(guess: Guess, seen: Evidence) -> None:
    raw, spec = seen.raw, guess.spec
    numbering = hints.design_columns(raw)
    guess.add("exclude", numbering, "no answer")
    ordered = {name: levels for name, levels in answer_columns(raw).items() if name != spec.label}
    others = [name for name in text_columns(raw) if name not in (*ordered, spec.label)]
    if len(ordered) + len(seen.ratings) >= ITEMS:
        about = [name for name in seen.named(_ABOUT_RESPONDENTS) if name != spec.label]
        scores = [
            name for name, x in zip(raw.names, dense(seen.rows).T, strict=True) if len(set(x)) > _TOP_SCALE
        ]
        if 5 * len(scores) < len(ordered) + len(seen.ratings):  # such as sums of the items, or times
            about += [name for name in scores if name not in about]
        unnumbered = [name for name in raw.names if not re.search(r"\d", name)]
        if 5 * len(unnumbered) < len(raw.names):  # beside items such as E1 to E10
            about += [name for name in unnumbered if name not in about]
        guess.add("exclude", about, "describes the respondents")
    if ordered:
        guess.set("ordered", ordered, "the levels of each answer, from low to high")
    categorical = tuple(name for name in others if not hints.BOOKKEEPING.fullmatch(name))
    if categorical and len(ordered) + raw.X.shape[1] - len(numbering) < max(ITEMS, 2 * len(others)):
        guess.set("categorical", categorical, "each category becomes a 0/1 feature")

    given = {answer for name in ordered for answer in levels_of(raw, name)}
    declined = sorted(answer for answer in given if answer_key(answer) in NO_ANSWER)
    if declined and isinstance(spec.missing_codes, dict):  # words can be given only for all columns
        codes = sorted({code for each in spec.missing_codes.values() for code in each})
        guess.set("missing_codes", tuple(codes), guess.reasons["missing_codes"])
    guess.add("missing_codes", declined, "no answer")
    empty = any(not NO_LABEL.keys().isdisjoint(raw.metadata[name].tolist()) for name in ordered)
    drops_unlisted = spec.metadata and spec.missing == "drop"
    if (declined or empty) and not drops_unlisted:
        guess.set("missing", "median", "some answers are missing; choose drop, mean or median")
    guess.set("distance", "gower", "gives each variable the same weight, whatever its type")


def _most_variable(guess: Guess, seen: Evidence) -> None:
    if seen.raw.X.shape[1] > _VARIABLE_GENES:
        guess.set("most_variable", _VARIABLE_GENES, f"of {seen.raw.X.shape[1]:,} features")


_RULES: dict[str, Callable[[Guess, Evidence], None]] = {
    "table": _table,
    "single-cell": _single_cell,
    "bulk-rna": _bulk_rna,
    "microbiome": _microbiome,
    "embeddings": _embeddings,
    "cytometry": _cytometry,
    "spectra": _spectra,
    "survey": _survey,
    "distances": lambda guess, seen: None,  # reading has set the key already
}


def set_keys(kind: str, guess: Guess, seen: Evidence) -> None:
    """Add the keys of this kind to the guess."""
    if kind != "survey" and not seen.raw.X.shape[1]:
        raise UserError(f"{guess.spec.path}: there is no column of numbers. For answers, use --kind survey.")
    _RULES[kind](guess, seen)
