"""Evidence that a table is about to be misread.

`dimred init` turns each finding into a key. A config that leaves one undecided is refused, so every rule
here must stay silent on ordinary tables. Weaker hints belong in `cli/hints.py`.
"""

import re
from collections.abc import Iterator

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import listing
from dimred.io.raw import Content, Raw, as_words
from dimred.io.source import Source
from dimred.io.tables.roles import SUMMARY_ROWS
from dimred.numerics.arrays import Array, is_sparse, is_whole

TABLES = ("text", "excel", "arff", "parquet", "feather", "jsonl", "r", "spss", "stata")
_ARRAYS = ("npy", "npz", "mat", "h5")
_TARGET = re.compile(r"labels?|class|target", re.IGNORECASE)
_MAX_CLASSES = 30
_NARROW = 20
"""Among more columns of counts than this, some look like class codes by chance."""
_ROWS_JUDGED, _COLUMNS_JUDGED = 100_000, 200

_NINES = [99, 999, 9999, 99999, 999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_BESIDE_NINES = [77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9998]
_ONLY_NEGATIVE = [1, 9, 100, 200, 1000, 999.25, 32767, 32768]
_MISSING_CODES = np.r_[_NINES, _BESIDE_NINES, -np.r_[_NINES, _BESIDE_NINES, _ONLY_NEGATIVE]]

_AXIS_NAMES: dict[Content, str] = {
    "genes": r"(ens|ensembl|entrez|hgnc|mgi)?[ _.]?(gene|probe|probeset|transcript)s?"
    r"[ _.]?(ids?|names?|symbols?)?|(ensembl|entrez)[ _.]?(id)?"
    r"|(hgnc|hugo|mgi)[ _.]symbol|id_ref|locus[ _.]tag",
    "taxa": r"#?(z?otu|asv|tax|taxon|taxa|taxonomy|clade)s?[ _.]?(id|name)?",
}
_AXIS_IDS: dict[Content, str] = {
    "genes": r"ENS[A-Z]*[GTP]\d{11}.*|FB(gn|tr)\d{7}|WBGene\d{8}|AT[1-5CM]G\d{5}.*|Y[A-P][LR]\d{3}[WC].*"
    r"|[NX][MR]_\d{6,}.*|LOC\d{6,}|.*\d(_[a-z])?_[as]t|ILMN_\d+|IMAGE:\d+|cg\d{8}"
    r"|[a-z]{3}-(mi[Rr]|let)-\d.*|[A-Z0-9-]+\|\d+"
    r"|[A-Z][A-Za-z_]{1,7}\.?\d{1,2}[gG]\d{5,}.*|Zm\d{5}[a-z]+\d{6}|TRINITY_\w+|MSTRG\.[\d.]+|XLOC_\d+|rs\d{3,}"
    r"|(sp\|)?([OPQ]\d[A-Z\d]{3}\d|A0A[A-Z\d]{7})([-;|].*)?",
    "taxa": r"(?i:z?otu|asv)[ _.-]?[\d.]+|[ACGT]{50,}|[kd]__\w+[;|].*|[pcofgs]__[A-Z].*",
}
_FAMILIAR_GENES = re.compile(
    r"(?i)(A1BG|A2M|AAAS|AACS|ACTB|B2M|BRCA1|EEF1A1|EGFR|GAPDH|GNAI3|HPRT1|MALAT1|MYC|NOC2L|PTEN|SAMD11|TR?P53"
    r"|VIM|XKR4)|(CD|RP[LS]|MRP[LS]|SLC|ZNF|ZFP|TMEM|TSPAN|S100A|SOX|KRT|CCL|CXCL|COL|MS4A|HLA-D[A-Z]+)\d\w{0,4}"
)
"""Well-known symbols, those that head the usual gene lists, and large families. A family counts once."""


def refuse_doubts(raw: Raw, spec: Source) -> None:
    if doubts := list(_doubts(raw, spec)):
        raise UserError(" ".join(doubts))


def _doubts(raw: Raw, spec: Source) -> Iterator[str]:
    """Each names its cause and both ways to settle it. Whatever `features` chooses is settled."""
    kind = spec.file_format
    if spec.features or spec.is_distance_matrix or not may_have_codes(spec):
        return
    if is_distance_matrix(raw):
        yield (
            "this looks like a distance matrix: it is square and symmetric, with zeros on its diagonal. "
            'Set distance: precomputed, or features: ["*"] to use its columns as features.'
        )
        return
    axis = features_in_rows(raw) if kind in TABLES and spec.transpose is None and not spec.id else None
    if axis and axis[0] not in spec.named_columns:
        yield (
            f"the rows seem to be {axis[1]}, judging by column {axis[0]}. Set transpose: true if the "
            "columns are the samples, or transpose: false to embed the rows."
        )
        return
    keep = 'or keep it a feature by listing the features, as in features: ["*"].'
    if kind in ("text", "excel") and (name := id_column(raw)):
        yield f"there is no header, and column {name} looks like an id. Set id: {name}, {keep}"
    if kind in ("text", "excel") and not spec.label and (name := class_column(raw)):
        yield f"there is no header, and column {name} looks like a class code. Set label: {name}, {keep}"
    for name in target_columns(raw) if kind in TABLES else ():
        role = f"exclude: [{name}]" if spec.label else f"label: {name}"
        yield f"column {name} looks like a target, but would be used as a feature. Set {role}, {keep}"
    if spec.missing_codes is None and (found := missing_codes(raw)):
        codes = listing(map(str, sorted(set().union(*found.values()))))
        setting = ", ".join(f"{name}: {list(found[name])}" for name in list(found)[:8])
        setting = f"[{codes}]" if applies_everywhere(raw, found) else f"{{{setting}}}"
        yield (
            f"{codes} lies far from the other values of {listing(found)}, like a code for a missing value. "
            f"Set missing_codes: {setting}, or missing_codes: [] if it is a measurement."
        )


def may_have_codes(spec: Source) -> bool:
    """Counts, pixels, sound and generated data have no codes for missing values, and no roles to doubt."""
    return spec.file_format in (*TABLES, *_ARRAYS)


def is_distance_matrix(raw: Raw) -> bool:
    """Square and symmetric, or with one half left empty, and with zeros on its diagonal."""
    X = raw.X
    if is_sparse(X) or X.shape[0] != X.shape[1] or len(X) < 3:
        return False
    corner = X[:1000, :1000].astype(float)
    for half in (corner, corner.T):
        above = np.triu_indices(len(half), 1)
        if not np.nan_to_num(half[above]).any():
            half[above] = half.T[above]
    if not np.isfinite(corner).all():
        return False
    rounding = 1e-3 * corner.max()
    symmetric = np.allclose(corner, corner.T, rtol=0, atol=rounding)
    slack = max(-corner.min(), np.abs(X.diagonal()).max())
    return bool(rounding > 0 and symmetric and np.isfinite(X.diagonal()).all() and slack <= rounding)


def features_in_rows(raw: Raw) -> tuple[str, Content] | None:
    """The column that lists genes or taxa, and which of the two. Rows that the file labels are samples."""
    if raw.is_transposed or raw.label or not raw.X.shape[1]:
        return None
    columns = {} if raw.ids is None else {raw.id_name: raw.ids}
    columns |= {name: raw.metadata[name] for name in list(raw.metadata)[:2]}
    if not columns and not is_sparse(raw.X) and is_whole(raw.X[:, 0]):  # such as Entrez numbers
        columns = {raw.names[0]: raw.X[:, 0]}
    for position, (name, column) in enumerate(columns.items()):
        if what := lists_features(name if position == 0 or raw.ids is None else "", column):
            return name, what
    return None


def lists_features(name: str, column: Array) -> Content | None:
    """Whether a column with this name and these cells lists genes or taxa, about one per row."""
    cells = as_words(column[:_ROWS_JUDGED]).tolist()
    different = set(cells)
    if len(different) < 0.8 * len(cells):
        return None
    spread = cells[:: 1 + len(cells) // 200]
    for what, pattern in _AXIS_IDS.items():
        if re.fullmatch(_AXIS_NAMES[what], name, re.IGNORECASE):
            return what
        if 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in spread) > len(spread):
            return what
    symbols = different if len(column) <= _ROWS_JUDGED else ()  # no genome has more
    familiar = {found[1] or found[2] for found in map(_FAMILIAR_GENES.fullmatch, symbols) if found}
    return "genes" if len(familiar) >= 4 or not different.isdisjoint(SUMMARY_ROWS) else None


def id_column(raw: Raw) -> str | None:
    """A first column of whole numbers that rise, or that are long and hardly repeat, unlike the others."""
    if not raw.headless or raw.ids is not None or raw.X.shape[0] < 8 or raw.names[:-1][:1] != ["x1"]:
        return None
    first, others = raw.X[:_ROWS_JUDGED, 0], raw.X[:_ROWS_JUDGED, 1:_COLUMNS_JUDGED]
    if not (np.isfinite(first).all() and is_whole(first) and first.min() >= 0):
        return None
    rises = (np.diff(first) > 0).all() and not (np.diff(others, axis=0) > 0).all(axis=0).any()
    typical = np.median(first)
    is_long = typical >= 10_000 and np.mean(np.abs(others[np.isfinite(others)]) > typical / 10) < 0.001
    return "x1" if rises or (is_long and len(np.unique(first)) >= 0.8 * len(first)) else None


def class_column(raw: Raw) -> str | None:
    """A first or last column of a few whole numbers that all repeat, unlike the columns between."""
    n, d = raw.X.shape
    if not raw.headless or d < 2:
        return None
    first, last = (int(raw.names[j][1:]) for j in (0, -1))
    factors = [
        int(name[1:])
        for name, column in raw.metadata.items()
        if re.fullmatch(r"x\d+", name) and column.dtype == object and 1 < len(set(column)) <= n / 2
    ]
    if factors and (max(factors) > last or (len(factors) == 1 and factors[0] <= first + 1)):
        return None  # the classes are given as text
    X = raw.X[:: 1 + n // _ROWS_JUDGED]
    for j in [d - 1] if factors else [d - 1, 1 if id_column(raw) else 0]:
        column, evenness = X[:, j], _evenness(X[:, j])
        if not evenness:
            continue
        others = [X[:, other] for other in range(0, d, 1 + d // _COLUMNS_JUDGED) if other != j]
        whole = list(filter(is_whole, others))
        if 2 * len(whole) < len(others):
            return raw.names[j]
        # Among counts or ratings, the classes must be of similar size, and in blocks or unlike the rest.
        in_blocks = len(X) >= 12 and np.count_nonzero(np.diff(column)) == len(np.unique(column)) - 1
        alike = sum(abs(np.fmax.reduce(other) - column.max()) <= 1 for other in whole)
        if d <= _NARROW:
            stands_out = (2 if j == d - 1 else 4) * alike < len(others)
        else:
            stands_out = 4 * alike < len(others) and evenness > max(map(_evenness, whole))
        if evenness >= (0.2 if n >= 100 else 0.6) and (in_blocks or stands_out):
            return raw.names[j]
    return None


def _evenness(column: Array) -> float:
    """The smallest class over the mean class, or 0 if the values cannot be class codes."""
    codes, sizes = np.unique(column, return_counts=True)
    are_few = 2 <= len(codes) <= min(_MAX_CLASSES, len(column) / 3) and sizes.min() > 1
    are_codes = are_few and is_whole(codes) and not codes[-1] - codes[0] > 100  # unlike doses or frequencies
    return sizes.min() / sizes.mean() if are_codes else 0


def target_columns(raw: Raw) -> list[str]:
    return [name for name in raw.names if _TARGET.fullmatch(name)]


def missing_codes(raw: Raw) -> dict[str, tuple[float, ...]]:
    """Per feature, the customary codes that lie far outside its other values."""
    X = raw.X
    if is_sparse(X) or not X.size or X.dtype.itemsize == 1:
        return {}
    known = _MISSING_CODES.astype(X.dtype) if X.dtype.kind == "f" else _MISSING_CODES
    suspects = np.flatnonzero(np.isin(np.fmin.reduce(X), known) | np.isin(np.fmax.reduce(X), known))
    step, names = 1 + len(suspects) // _COLUMNS_JUDGED, raw.names
    found = {names[j]: codes for j in suspects[::step] if (codes := _codes_in(X[:, j], known))}
    if 50 * step * len(found) < X.shape[1]:  # among many features, a few will have such a value by chance
        found = {name: codes for name, codes in found.items() if min(codes) <= -999}
    return found


def _codes_in(column: Array, known: Array) -> tuple[float, ...]:
    values, times = np.unique(column[np.isfinite(column)], return_counts=True)
    is_code = np.isin(values, known)
    rest = values[~is_code].astype(float)
    if len(rest) < 2:
        return ()
    reach = 2 * (rest[-1] - rest[0])
    far = (values < rest[0] - reach) | (values > rest[-1] + reach)
    if rest[0] >= 0:  # a negative value, where no other is, and not just the next step down
        far |= (values < 0) & (rest[0] - values > 1.5 * np.median(np.diff(rest)))
    certain = (times > 1) | np.isin(values, known[np.isin(-_MISSING_CODES, _NINES)]) | (values == 9999)
    codes = values[far].tolist() if (far & certain).any() else []
    return tuple(int(code) if code == int(code) else round(code, 2) for code in codes)


def applies_everywhere(raw: Raw, found: dict[str, tuple[float, ...]]) -> bool:
    """Whether the codes can be erased from all columns, because none is a measurement in another."""
    codes = [code for each in found.values() for code in each]
    if max(codes) <= -99 or len(found) > _COLUMNS_JUDGED // 2:
        return True
    others = [column for column in raw.metadata.values() if column.dtype != object]
    with_code = np.array(raw.names, object)[np.isin(raw.X, codes).any(axis=0)]
    return set(with_code) <= set(found) and not np.isin(others, codes).any()
