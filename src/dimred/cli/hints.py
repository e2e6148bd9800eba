"""Hints at the roles of columns and rows that are too weak to stop a run. Only `dimred init` follows them."""

import re
from collections import Counter

import numpy as np

from dimred.cli.kinds.answers import MANY_ANSWERS, answer_columns
from dimred.io.raw import Raw, as_words
from dimred.io.tables.cells import is_missing, is_number
from dimred.io.tables.table import CATEGORIES
from dimred.numerics.arrays import Array, is_sparse, is_whole


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


LABELS = (
    _names(r"labels?|class(es)?|target|y|gnd"),
    _names(
        r"(.*[ _.])?cell[ _.]?types?|species|diagnosis|condition|(.*[ _.])?(labels?|class)|sample[ _.]?type"
    ),
    _names(
        r"group|outcome|quality|type|category|variety|cultivar|phenotype|genotype|status|tissue|treatment|trt"
        r"|origin|survived|churn|(.*[ _.])?genre"
    ),
    _names(r"(.*[ _.])?clusters?|leiden|louvain"),
)
"""In order of preference."""
_BATCHES = (
    r"batch|plate|lane|run|donor|subj(ect)?|patient|participant|replicate|rep|block|fold|split|lot|sample"
)
_NUMBERING = r"([ _.]?(#|no\.?|nr\.?|nbr|num|number|code|id|code number))?"
BATCH = _names(rf"(.*[ _.-])?(batch|donor|plate|lane|flow.?cell|run|orig.ident){_NUMBERING}")
"""Columns that usually record how samples were collected, and not what they are."""
BOOKKEEPING = _names(rf"{BATCH.pattern}|({_BATCHES}|library|folder|url|link|comments?|notes?){_NUMBERING}")
_DESIGN = _names(
    rf"({_BATCHES}|year|yr|quarter|mon(th)?|day|week|hour|site|station|plot"
    r"|row|col|column|well|trt|treatment|visit|session|trial|wave|cohort|respondent|record|serial|case"
    rf"|obs|observation|animal|individual|zip|zip ?code|fips|region|district|county|sex|gender){_NUMBERING}"
    r"|no\.?|nr\.?|number|rownames?|.*[ _.](code|nbr)|channel|(class|label|target)[ _.]?\d+"
)
_OUTCOME = _names(
    r".*(disease|cancer|diabetes|stroke|diagnosis|prognosis|outcome|result|target|default|fraud|churn|attrition"
    r"|exited|death|approv(ed|al)|purchased?)([ _.].*|s)?"
)
"""Names that make a label of the last column only."""
_SUMMARY = _names(r"(.*[ _.])?(total|sum|score|points|overall|average|mean)|rank(ing)?")
_COORDINATE = _names(r"(decimal)?(lat|latitude|lon|long|lng|longitude)|easting|northing|[xy][ _.]?coo.*")
_TIME = _names(r"t|time|seconds?|frame|step|index")
_NO_MARKER = _names(
    r"(fsc|ssc|fs|ss)([ _-].*|[ahw]|\d.*)?|.*scatter.*|hdr-.*|t|time\b.*"
    r"|(event|cell)[ _]?(length|#|num(ber)?)|center|offset|width|residual|file[ _]?num(ber)?"
)
_POSITION = _names(r"(?:[a-z]{1,10}[ _.]?)?(\d+(?:[.,]\d+)?(?:e\+\d+)?) ?(?:nm|cm-1|ppm)?")
_WITH_UNIT = re.compile(r"-?\d[\d.,]* ?([^\d\s.,]{1,8})")
_VALUE = _names(r"(obs[ _.])?values?|abundance|expression|counts?|measurement")
_TOTAL = _names(r"(grand )?totals?|sum|world|all( \w+)?|overall")
MISSING_WORD = _names(
    r"n\.? ?[ad]\.?|n/d|nil|missing|unknown|not available|[-–—.*?:_]+|#[A-Z/0]+[!?]|filtered"
)
_MAX_CLASSES, _MAX_CODES = 50, 10
_MIN_BANDS, _WIDE = 10, 100
SHORT_LIST = 100
"""So few genes were chosen on purpose, and are not filtered."""
SMOOTH = 0.02
"""The most that the steps along a spectrum vary, as a share of its variance. Images are far above it."""
_ROWS_JUDGED = 100_000


def label_column(raw: Raw) -> str | None:
    """A column called a label; else classes at an end of the table; else the first text that repeats."""
    codes = {name: column for name, column in _whole_features(raw, *LABELS).items() if name.lower() != "y"}
    for rank, pattern in enumerate(LABELS):
        for name, column in (raw.metadata | codes).items():
            field = name if raw.named else re.split("[./]", name)[-1]  # of a struct or an HDF5 group
            is_quantity = rank == 0 and column.dtype != object and (column != column[0]).any()
            if pattern.fullmatch(field) and (is_quantity or _has_classes(column)):
                return name
    outcomes = raw.metadata | _whole_features(raw, _OUTCOME)
    if (end := raw.last_column) in outcomes and _OUTCOME.fullmatch(end) and _has_classes(outcomes[end]):
        return end
    answers = answers if len(answers := answer_columns(raw)) >= MANY_ANSWERS else {}
    levels = {name: set(as_words(column[:_ROWS_JUDGED])) for name, column in raw.metadata.items()}
    factors = [
        name
        for name, column in raw.metadata.items()
        if (raw.not_features.get(name) == CATEGORIES or not any(map(is_number, levels[name])))
        and not (BOOKKEEPING.fullmatch(name) or name in answers)
        and _has_classes(column)
    ]
    if len(factors) > 1 and factors[-1] == raw.last_column:  # as most files for machine learning have it
        last, before = levels[factors[-1]], levels[factors[-2]]
        starts_with_two = factors[0] == "x1" and len(levels["x1"]) == 2 < len(last) and not raw.names
        if (last != before and not starts_with_two) if raw.headless else len(last) == 2 < len(before):
            return factors[-1]
    first = min(factors, key=lambda name: bool(_DESIGN.fullmatch(name)), default=None)
    return _class_codes(raw, 2 if factors else _MAX_CODES) or first or _beside_numbered(raw)


def _beside_numbered(raw: Raw) -> str | None:
    """The one column at an end of many numbered ones, such as a yield before 57 process variables."""
    others = [name for name in raw.names if not re.search(r"\d", name)]
    is_alone = len(others) == 1 and len(raw.names) > 2 * _MIN_BANDS and not (raw.holds or raw.is_transposed)
    is_beside = is_alone and others[0] in (raw.names[0], raw.names[-1])
    return others[0] if is_beside and others[0] not in design_columns(raw) else None


def _class_codes(raw: Raw, most: int) -> str | None:
    """A few consecutive whole numbers beside measurements: in the last column, or sorted in another."""
    if is_sparse(raw.X) or not raw.named or raw.holds or len(raw.X) < 20 or raw.X.shape[1] < 4:
        return None
    X = raw.X[:: 1 + len(raw.X) // 1000]
    variety = np.median([len(np.unique(column)) for column in X.T[:: 1 + X.shape[1] // 200]])
    last = {len(raw.names) - 1: len(np.unique(X[:, -2]))} if raw.names[-1] == raw.last_column else {}
    changes = np.sum(X[1:, :_WIDE] != X[:-1, :_WIDE], axis=0)
    for j in (*last, *np.flatnonzero(changes < 2 * most).tolist()):
        beside = last.get(j, variety)
        codes, sizes = np.unique(X[:, j], return_counts=True)
        are_codes = 2 <= len(codes) <= most and (_count_up(codes) or codes.tolist() == [-1, 1])
        is_even = (len(codes) == 2 and j in (0, *last)) or sizes.min() >= max(5, sizes.mean() / 3)
        is_placed = j in last or changes[j] < 2 * (len(codes) - 1)
        is_balanced = len(codes) > max(2, beside) and sizes.min() > 0.8 * sizes.mean()  # after some flags
        stands_out = variety > 2 * len(codes) and (beside > 2 * len(codes) or is_balanced)
        if are_codes and is_even and is_placed and stands_out and not _DESIGN.fullmatch(raw.names[j]):
            return raw.names[j]
    return None


def _count_up(codes: Array) -> bool:
    return bool(codes[0] in (0, 1) and (np.diff(codes) == 1).all())


def thins_a_class(raw: Raw, label: str | None, leaving: Array) -> bool:
    """Whether some class would lose half of its samples."""
    if label not in raw.metadata or not _has_classes(raw.metadata[label]):
        return False
    classes = as_words(raw.metadata[label])
    sizes, losses = Counter(classes), Counter(classes[leaving])
    return any(2 * lost >= sizes[name] and not is_missing(name) for name, lost in losses.items())


def _has_classes(column: Array) -> bool:
    """A few values that repeat. Names of replicates do not, and a column of remarks is mostly empty."""
    cells = as_words(column[:: 1 + len(column) // _ROWS_JUDGED])
    kinds, n = set(cells), len(cells)
    kinds -= {cell for cell in kinds if is_missing(cell) and not (cell == "-" and "+" in kinds)}
    return 2 <= len(kinds) <= min(_MAX_CLASSES, n / 2, 2 * n**0.5) and 2 * np.sum(cells == "") < n


def _whole_features(raw: Raw, *patterns: re.Pattern[str]) -> dict[str, Array]:
    """The features with such names that hold whole numbers. A gene may be called anything."""
    if is_sparse(raw.X) or raw.is_transposed or raw.holds in ("genes", "counts", "taxa") or not raw.named:
        return {}
    named = [j for j, name in enumerate(raw.names) if any(each.fullmatch(name) for each in patterns)]
    if len(raw.names) > _WIDE:  # among so many, such a name in the middle is chance
        named = [j for j in named if min(j, len(raw.names) - j) < _WIDE / 4]
    if named and np.mean(raw.X[:100] == 0) > 0.5:  # so may a word or a species that is counted
        named = [j for j in named if j in (0, len(raw.names) - 1) or np.mean(raw.X[:, j] == 0) <= 0.5]
    return {raw.names[j]: raw.X[:, j] for j in named if is_whole(raw.X[:, j])}


def design_columns(raw: Raw) -> list[str]:
    """Numbers that say where, when and on whom a sample was measured, or that count the rows."""
    found = list(_whole_features(raw, _DESIGN, *LABELS[2:]))
    place = list(filter(_COORDINATE.fullmatch, raw.names))
    found += place if len(place) in (2, 4) and len(raw.names) > len(found) + 3 else []
    if raw.named and not is_sparse(raw.X) and raw.X.shape[0] >= 8 and raw.X.shape[1]:
        head = raw.X[:100].astype(float)
        counters = np.flatnonzero(((head[1:] == head[:-1] + 1) & np.isfinite(head[1:])).all(axis=0))
        first = raw.X[:, 0].astype(float)
        is_clock = _TIME.fullmatch(raw.names[0]) and (np.diff(first) >= 0).all()
        is_serial = 1e6 < first.max() < 1.2 * first.min() and len(set(first[first % 1 == 0])) == len(first)
        found += [raw.names[j] for j in ([0] if is_clock or is_serial else []) + counters.tolist()]
        if len(raw.names) <= _WIDE and not (raw.holds or raw.is_transposed):
            found += [
                name for name, x in zip(raw.names, raw.X[:_ROWS_JUDGED].T, strict=True) if _is_planned(x)
            ]
    return list(dict.fromkeys(found))


def _is_planned(column: Array) -> bool:
    """Codes from 0 or 1 up, in an order that no measurement has: a cycle that repeats, or even blocks."""
    starts = np.flatnonzero(np.r_[True, column[1:] != column[:-1]])
    runs, lengths, codes = column[starts], np.diff(starts, append=len(column)), np.unique(column)
    if len(column) < 20 or not 2 <= len(codes) <= len(column) / 2 or not _count_up(codes):
        return False
    is_cycle = np.ptp(lengths) == 0 and np.array_equal(runs, np.tile(codes, len(runs) // len(codes)))
    return bool(is_cycle or (len(runs) == len(codes) > 2 and lengths.max() <= 1.5 * lengths.min()))


def summary_columns(raw: Raw) -> list[str]:
    """Columns that are called a total, a score or a rank, and follow from the others, as in a decathlon."""
    named = [j for j, name in enumerate(raw.names) if _SUMMARY.fullmatch(name)]
    if is_sparse(raw.X) or not 0 < len(named) <= 2 or not len(named) + 3 <= len(raw.names) <= _WIDE:
        return []
    X = raw.X[:: 1 + len(raw.X) // 1000].astype(float)
    X = X[np.isfinite(X).all(axis=1)]
    if len(X) < 2 * len(raw.names):
        return []
    X -= X.mean(axis=0)
    parts = np.delete(X, named, axis=1)
    left = (X[:, named] - parts @ np.linalg.lstsq(parts, X[:, named])[0]).var(axis=0)
    found = [raw.names[j] for j, rest in zip(named, left, strict=True) if rest < 0.005 * X[:, j].var()]
    return found and [raw.names[j] for j in named if raw.names[j] in found or "rank" in raw.names[j].lower()]


def numbers_with_units(raw: Raw) -> list[str]:
    """Columns of text such as `39.1 mm`, with one unit and too many values to be the levels of a factor."""
    found = []
    for name, column in ({raw.id_name: raw.sample_names} | raw.metadata).items():
        cells = {cell for cell in as_words(column[:100]) if not is_missing(cell)}
        units = {(unit := _WITH_UNIT.fullmatch(cell)) and unit[1] for cell in cells}
        if len(cells) >= 10 and len(units) == 1 and None not in units:
            found.append(name)
    return found


def long_format_column(raw: Raw) -> str | None:
    """The column that holds all values, in a table that has a row for each sample and variable."""
    return next((name for name in raw.names if _VALUE.fullmatch(name)), None) if len(raw.names) <= 2 else None


def instrument_channels(raw: Raw) -> list[str]:
    """In cytometry, what is no marker: time, light scatter and the shape of the pulse."""
    found = [name for name in raw.names if _NO_MARKER.fullmatch(name)]
    has_scatter = {name[:4].upper() for name in found} >= {"FSC-", "SSC-"}
    return found if raw.holds == "cytometry" or has_scatter else []


def beside_spectrum(raw: Raw) -> list[str] | None:
    """If most features are named by wavelengths in order, the others."""
    if not raw.named or raw.is_transposed or raw.holds:
        return None
    bands = {
        name: float(found[1].replace(",", ".")) for name in raw.names if (found := _POSITION.fullmatch(name))
    }
    positions, others = np.array(list(bands.values())), [name for name in raw.names if name not in bands]
    if len(bands) < max(_MIN_BANDS, 2 * len(others)) or len(set(np.sign(np.diff(positions)))) > 1:
        return None
    steps, low, high = np.abs(np.diff(positions)), positions.min(), positions.max()
    are_years = low >= 1700 and high <= 2100 and len(bands) < 150
    are_numbers = low < 100 and ((steps == 1).all() or not all(map(is_number, bands)))
    are_ids = high > 50_000 or np.quantile(steps, 0.75) > 3 * np.quantile(steps, 0.25)
    return None if is_whole(positions) and (are_years or are_numbers or are_ids) else others


def zeros_are_missing(raw: Raw) -> bool:
    """Intensities far above 0, with too few complete features to use only those."""
    if not raw.is_transposed or is_sparse(raw.X) or raw.holds == "taxa" or raw.X.shape[1] < _MIN_BANDS:
        return False
    is_zero = raw.X == 0
    return 0 < is_zero.mean() < 0.6 and np.sum(~is_zero.any(axis=0)) <= SHORT_LIST and are_intensities(raw.X)


def are_intensities(values: Array) -> bool:
    """Every table of counts has small ones, while an instrument reports large numbers or nothing."""
    positive = values[values > 0]
    return bool(positive.max(initial=0) > 1000 and positive.min() > 10)


def total_row(raw: Raw) -> str | None:
    """The sample that is the sum of the others; or the largest in most features, and called a total."""
    if is_sparse(raw.X) or raw.X.shape[0] < 5 or raw.X.shape[1] < 2:
        return None
    X = np.nan_to_num(raw.X[:, :: 1 + raw.X.shape[1] // 20], posinf=0, neginf=0).astype(float, copy=False)
    X = X[:, X.any(axis=0)]
    if not X.size:
        return None
    leaders = np.bincount(X.argmax(axis=0))
    row = int(leaders.argmax())
    is_sum = np.isclose(2 * X[row], X.sum(axis=0), rtol=0.002).mean() >= 0.75
    is_called_so = _TOTAL.fullmatch(raw.sample_names[row]) and 2 * leaders[row] > X.shape[1]
    return raw.sample_names[row] if is_sum or is_called_so else None
