"""Hints that a table has its samples in columns, too weak to stop a run. Only `dimred init` follows them."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from dimred.cli.hints import BOOKKEEPING, SMOOTH
from dimred.io.doubts import lists_features
from dimred.io.raw import Raw, as_words, text
from dimred.numerics.arrays import Matrix, dense, is_sparse

TAXON = re.compile(r".*([A-Z][a-z]*(bacter(ium|ia)?|coccus|bacillus|monas|vibrio|myces|aceae)|cutes)\b.*")
_METABOLITE = re.compile(r".*(acid|[a-z]{2}(ine|ose|ate|ol))\b.*|HMDB\d+|C\d{5}|M\d+T\d+|.*\d\d:\d\b[^:]*")
_DATE_OR_NUMBER = re.compile(r"\D{0,2}(19|20)\d\d(\D.*)?|X?\d+[/.-]\d+[/.-]\d+.*|[\d.]+")
_SAMPLE_NAME = re.compile(
    r"[SED]R[RXS]\d{6,}.*|GSM\d{4,}.*|TCGA[-.].*|GTEX-.*|.*[ACGT]{12,}.*|.*\.([bs]am|CEL|raw|mzX?ML|d)\b.*"
)
_SPECTRAL_AXIS = r"(?i)(wave ?(length|number)s?|raman[ _]?shift|m/z|mz|ppm|nm|cm-1|lambda)\b.*|wavelength_.*"
_FEATURE_AXIS = (
    r"(?i)(feature|protein|peptide|metabolite|lipid|peak|variable|analyte|snp)s?[ _.]?(ids?|names?|groups?)?"
)
_RANK = r"(?i)kingdom|domain|phylum|order|family|genus|taxonomy|taxon|lineage"
_MASS = r"(?i)(row |average )?m/?z(med)?"
_ABOUT_FEATURES = (
    r"(?i)(gene|effective|transcript)?[ _.]?(length|start|end|width)|chr|chrom(osome)?|strand|pos(ition)?"
    r"|entrez.*|(ncbi_)?tax(on)?[ _.]?id|basemean|log2?_?f(old)?c(hange)?|fdr|ccs"
    r"|(row |average )?(m/?z|rt|retention time)(med|min|max|\(min\))?|npeaks|gc([ _.]content)?|n\..*sequences"
)
_P_VALUE = r"(?i)(adj[ _.]?)?[pq][ _.-]?(val(ue)?|adj)"
_TEST_RESULT = rf"{_P_VALUE}|lfcse|stat|logcpm|aveexpr|lr|fold[ _.]?change"
_SCALED, _COUNTED = "[fr]pkm|tpm|cpm", "(read)?counts?"
_MANY_ROWS, _MANY_COLUMNS, _THREE_DECADES = 1000, 10, 1000
_MINOR = 0.3
"""A variance below this share of another is small beside it."""
_BY_LEVEL = 0.6
"""The least share of an expression table's variance that lies between its genes."""


def feature_annotations(raw: Raw) -> list[str]:
    """In a transposed table, the numeric columns that are no samples, or that repeat them in another unit."""
    names = raw.sample_names
    found = _matching(_ABOUT_FEATURES, names)
    if _matching(_P_VALUE, names):
        found += _matching(_TEST_RESULT, names) + _matching("[FtB]", names) * ("A" not in names)
    scaled, counted = (
        _matching(rf"(?i)(.*[ _.-])?({unit})([ _.-].*)?", names) for unit in (_SCALED, _COUNTED)
    )
    return found + (scaled if counted and len(scaled) % len(counted) == 0 else [])


def spectral_axis(raw: Raw) -> str | None:
    """A first column of wavelengths, beside a spectrum per column. Without a name, its values must tell."""
    if is_sparse(raw.X) or raw.X.shape[1] < 3:
        return None
    axis, name = raw.X[:, 0].astype(float), raw.names[0]
    if len(set(np.sign(np.diff(axis)))) != 1:
        return None
    if name == "x1" and len(axis) >= 100 and 100 < axis.min() < 1700 and axis.max() < 15_000:  # nm or 1/cm
        curves = raw.X[:, 1:].astype(float)
        return name if (np.diff(curves, axis=0).var(axis=0) < SMOOTH * curves.var(axis=0)).all() else None
    return name if re.fullmatch(_SPECTRAL_AXIS, name) else None


def samples_in_columns(raw: Raw, sheet: Raw | None, kind: str | None) -> str | None:
    """Why the columns seem to be the samples, if they do."""
    (n, d), names = raw.X.shape, raw.names
    if sheet is not None and raw.named and d > 1:
        listed = set().union(*map(as_words, (sheet.sample_names, *sheet.metadata.values())))
        in_rows = 0 if raw.ids is None else len(listed.intersection(raw.ids)) / n
        if len(listed.intersection(names)) / d > max(0.5, in_rows):
            return "the sample sheet lists the columns"
        if in_rows > 0.5:
            return None
    if raw.named and lists_features("", text(names)):  # as DADA2 has its sequences
        return None
    if n > d >= 6 and _matching(_MASS, names[:4]) and len(_matching(_ABOUT_FEATURES, names[:4])) > 1:
        return "the rows have a mass and a retention time, as the peaks of a mass spectrometer do"
    if raw.named and raw.ids is not None and d > 1:
        head = dense(raw.X[:_MANY_ROWS])
        names_taxa = _matching(_RANK, raw.metadata) or re.fullmatch(r"[0-9a-f]{32}", raw.ids[0])
        if names_taxa and n > d >= 4 and np.mean(head == 0) > 0.4 and len(np.unique(head)) > 20:
            return "the rows have a taxonomy or a sequence's hash, and many zeros, as in a table of taxa"
        if 2 * len(_matching(_SAMPLE_NAME, names)) > d and not _SAMPLE_NAME.fullmatch(raw.ids[0]):
            return "the columns are named like samples"
        if n > d and (re.fullmatch(_FEATURE_AXIS, raw.id_name) or kind in ("bulk-rna", "microbiome")):
            return f"{raw.id_name} seems to name the features, and there are more rows than columns"
    return "the columns resemble each other, and the rows differ as genes do" if _are_profiles(raw) else None


def _matching(pattern: str | re.Pattern[str], names: Iterable[str]) -> list[str]:
    return list(filter(re.compile(pattern).fullmatch, names))


def _are_profiles(raw: Raw) -> bool:
    """Whether the columns are interchangeable, and the rows look like features by their names or levels."""
    n, d = raw.X.shape
    lists_samples = BOOKKEEPING.fullmatch(raw.id_name.replace("_", " ")) or raw.label
    are_times = 2 * len(_matching(_DATE_OR_NUMBER, raw.names)) > d
    if is_sparse(raw.X) or d < 4 or n < max(2 * d, 50) or lists_samples or are_times:
        return False
    X = raw.X[:: 1 + n // 5000, :50].astype(float)
    X = X[np.isfinite(X).all(axis=1)]
    if len(X) < 30 or len(np.unique(X)) < 50:  # ratings
        return False
    are_amounts = X.min() >= 0 and X.max() >= _THREE_DECADES
    if not _are_interchangeable(X := np.log1p(X) if are_amounts else X):
        return False

    words = [] if raw.ids is None else [name for name in raw.ids[:200] if not _DATE_OR_NUMBER.fullmatch(name)]
    if 4 * len(_matching(_METABOLITE, words) + _matching(TAXON, words)) > len(words):
        return True
    levels = X.mean(axis=1)
    if levels.var() < _BY_LEVEL * X.var():
        return False
    span_decades = bool(are_amounts and np.ptp(levels) > np.log(_THREE_DECADES))
    if n < max(_MANY_ROWS, 10 * d):
        return bool(words) and d >= _MANY_COLUMNS and span_decades
    if words:
        groups = Counter(re.sub(r"(?<!\d)\d\d?$", "", name) for name in raw.names)
        return d >= _MANY_COLUMNS or span_decades or (len(groups) > 1 and min(groups.values()) > 1)
    return d >= _MANY_COLUMNS and not raw.named if raw.ids is None else span_decades and X.min() == 0


def _are_interchangeable(X: Matrix) -> bool:
    """Columns of one level and one spread. Neither axis has an order, as time or wavelength would give it."""
    rest, spreads = X - X.mean(axis=1, keepdims=True), X.std(axis=0)
    rest -= rest.mean(axis=0)
    is_ordered = any(np.diff(rest, axis=axis).var() < _MINOR * rest.var() for axis in (0, 1))
    one_level = X.mean(axis=0).var() < _MINOR * np.mean(spreads**2)
    return bool(one_level and spreads.all() and spreads.max() < 4 * np.median(spreads) and not is_ordered)
