"""Which samples are used, and why the others are not."""

import operator
from collections.abc import Callable, Iterator

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import count, listing
from dimred.io.raw import Raw, as_words
from dimred.numerics.arrays import Array, Data, Indices, dense, is_sparse
from dimred.numerics.parallel import map_blocks
from dimred.preprocessing.blocks import SPARSE_BLOCK, Block, Rows, block_rows, stored
from dimred.preprocessing.log import Log
from dimred.preprocessing.settings import CONDITION, DatasetSpec

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def select_rows(raw: Raw, spec: DatasetSpec, log: Log) -> Indices:
    """The samples to use, in order. Their values are checked."""
    keep, ids = np.ones(raw.X.shape[0], bool), raw.with_ids().ids
    assert ids is not None

    def drop(rows: Array, reason: str) -> None:
        if (rows := rows & keep).any():
            keep[rows] = False
            log.dropped |= dict.fromkeys(ids[rows].tolist(), reason)
            log.step(
                f"Samples with {reason} were dropped ({rows.sum():,} of {len(keep):,}).",
                f"Dropped {count(rows.sum(), 'row')} with {reason}: {listing(ids[rows])}.",
            )

    if spec.classes:
        drop(~_in_classes(raw, spec.classes), f"a label other than {listing(spec.classes)}")
    for condition in spec.filter:
        drop(~_meets(raw, condition), f"metadata that fails the condition {condition}")

    incomplete = keep & incomplete_rows(raw.X)
    if incomplete.any() and spec.missing is None:
        raise UserError(
            f"{count(incomplete.sum(), 'row')} with missing or infinite values (first: "
            f"{_first(raw, incomplete, _not_finite)}). Set missing: drop, mean or median for the data set "
            "in the config."
        )
    if spec.missing == "drop":
        drop(incomplete, "missing values")
    elif incomplete.any():
        rows = count(incomplete.sum(), "row")
        log.step(
            f"Missing values in {rows} were replaced by the feature's {spec.missing}.",
            f"Filled in the {spec.missing} for {rows} with missing values: {listing(ids[incomplete])}.",
        )
    if spec.count_keys and (negative := keep & _rows_with(raw.X, _negative)).any():
        raise UserError(
            f"there is a negative value at {_first(raw, negative, _negative)}, but counts are needed by "
            f"{listing(spec.count_keys)}. Remove these keys if the data is already transformed."
        )
    for failing, reason in _quality_checks(raw, spec):
        drop(failing, reason)

    chosen = np.flatnonzero(keep)
    if spec.subsample and spec.subsample < len(chosen):
        log.step(f"{spec.subsample:,} of {len(chosen):,} samples were drawn at random (seed {spec.seed}).")
        chosen = np.sort(np.random.default_rng(spec.seed).choice(chosen, spec.subsample, replace=False))
        keep[chosen] = False
        log.dropped |= dict.fromkeys(ids[keep].tolist(), "not drawn by subsample")
    return chosen


def hold_out(chosen: Indices, spec: DatasetSpec, log: Log) -> tuple[Indices, Indices]:
    """The rows to learn from, and those held out."""
    if not spec.holdout or not len(chosen):
        return chosen, chosen[:0]
    number = max(1, round(spec.holdout * len(chosen)))
    # Not the stream that `subsample` or a generator takes from the same seed.
    held = np.sort(np.random.default_rng([spec.seed, 1]).choice(chosen, number, replace=False))
    log.step(
        f"{number:,} of {len(chosen):,} samples were held out at random (seed {spec.seed}), and everything "
        "was fitted on the rest."
    )
    return np.setdiff1d(chosen, held), held


def _quality_checks(raw: Raw, spec: DatasetSpec) -> Iterator[tuple[Array, str]]:
    rows = Rows.all(raw.X)
    if spec.min_features:
        detected = rows.per_row(Block.row_nonzeros)
        few = f"fewer than {spec.min_features:,} detected features"
        yield detected < spec.min_features, "no detected feature" if spec.min_features == 1 else few
    if spec.min_total or spec.max_mitochondrial:
        totals = rows.per_row(Block.row_sums)
    if spec.min_total:
        yield totals < spec.min_total, f"a total below {spec.min_total:,.6g}"
    if spec.max_mitochondrial:
        if not len(genes := mitochondrial_genes(raw)):
            raise UserError("max_mitochondrial: no feature's name starts with MT-. Remove the key.")
        damaged = rows.per_row(lambda block: block.row_sums(genes)) > spec.max_mitochondrial * totals
        yield damaged, f"more than {100 * spec.max_mitochondrial:g}% mitochondrial counts"


def mitochondrial_genes(raw: Raw) -> Indices:
    return np.flatnonzero([name[:3].upper() == "MT-" for name in raw.names])


def _in_classes(raw: Raw, classes: tuple[str, ...]) -> Array:
    if raw.label is None:
        raise UserError("classes chooses among labels, but there are none. Set label.")
    labels = as_words(raw.metadata[raw.label]).tolist()
    known, wanted = set(labels), set(classes)
    if absent := sorted(wanted - known):
        quote = " Put it in quotes, or YAML reads it as a number." * absent[0].replace(".", "").isdigit()
        raise UserError(
            f"classes: no sample has the label {absent[0]!r}. {suggest(absent[0], sorted(known))}{quote}"
        )
    return np.array([label in wanted for label in labels])


def parse_condition(condition: str) -> tuple[str, str, list[str]]:
    """The column, the comparison, and the values that bars separate."""
    match = CONDITION.fullmatch(condition)
    assert match, "the settings check this"
    return match[1], match[2], [value.strip().strip("'\"") for value in match[3].split("|")]


def _meets(raw: Raw, condition: str) -> Array:
    name, comparison, values = parse_condition(condition)
    column = condition_column(raw, name)
    if column is None:
        raise UserError(f"filter: there is no column {name!r}. {suggest(name, raw.metadata)}")
    if column.dtype == object and comparison not in _ORDERS:
        wanted = {value.casefold() for value in values}
        return np.array([cell.casefold() in wanted for cell in column.tolist()]) == (comparison == "==")
    try:
        numbers = [float(value) for value in values]
        column = np.where(column == "", "nan", column).astype(float) if column.dtype == object else column
    except ValueError:
        raise UserError(
            f"filter: {condition!r} compares text with numbers. For text, use == or !=."
        ) from None
    if comparison in _ORDERS:
        return _ORDERS[comparison](column, numbers[0])
    return np.isin(column, numbers) == (comparison == "==")


def condition_column(raw: Raw, name: str) -> Array | None:
    """The metadata, ids or feature of this name."""
    if name in raw.metadata:
        return raw.metadata[name]
    if name in raw.names:
        return dense(raw.X[:, [raw.names.index(name)]])[:, 0]
    return raw.ids if name == raw.id_name else None


def incomplete_rows(X: Data) -> Array:
    return _rows_with(X, _not_finite) if X.dtype.kind == "f" else np.zeros(X.shape[0], bool)


def _not_finite(values: Array) -> Array:
    return ~np.isfinite(values)


def _negative(values: Array) -> Array:
    return negative & np.isfinite(values) if (negative := values < 0).any() else negative


def _rows_with(X: Data, fault: Callable[[Array], Array]) -> Array:
    values, found = stored(X), np.zeros(X.shape[0], bool)

    def mark(part: slice) -> None:
        if (faults := fault(values[part])).any():
            places = part.start + np.nonzero(faults)[0]
            found[np.searchsorted(X.indptr, places, side="right") - 1 if is_sparse(X) else places] = True

    map_blocks(mark, len(values), SPARSE_BLOCK if is_sparse(X) else block_rows(X))
    return found


def _first(raw: Raw, rows: Array, fault: Callable[[Array], Array]) -> str:
    row = int(rows.argmax())
    return raw.locate(row, int(fault(dense(raw.X[row : row + 1])).argmax()))
