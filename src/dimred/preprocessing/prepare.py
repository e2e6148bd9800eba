"""From a data set's entry in the config to the matrix that the methods see."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError, suggest
from dimred.common.text import count, listing
from dimred.io.raw import Raw, as_words
from dimred.io.reading import about, read_dataset, title
from dimred.numerics.arrays import Array, Data, dense, is_sparse
from dimred.numerics.parallel import map_blocks
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.fitting import fit_preparation
from dimred.preprocessing.recipe import block_rows, stored
from dimred.preprocessing.settings import DatasetSpec

_READING_KEYS = ("layer", "encoding", "decimal", "header", "transpose", "id", "label", "exclude", "missing")


def prepare(spec: DatasetSpec, downloaded: Path | None = None) -> Prepared:
    """Read and prepare a data set. `downloaded` is the folder that holds its download, if it has one."""
    return prepare_raw(read_dataset(spec, downloaded), spec)


def prepare_raw(raw: Raw, spec: DatasetSpec) -> Prepared:
    """Prepare what was read, whose values may be overwritten."""
    with about(title(spec)):
        raw, dropped = select_rows(raw, spec)
        if raw.X.shape[0] < 2:
            raise UserError(" ".join([f"{count(raw.X.shape[0], 'sample')} is too few to embed.", *dropped]))
        preparation, steps = fit_preparation(raw, spec)
    X = preparation.apply(raw.X, overwrite=True)
    assert raw.ids is not None
    prepared = Prepared(
        X=X,
        ids=raw.ids,
        id_name=raw.id_name,
        preparation=preparation,
        metadata=raw.metadata,
        label=raw.label,
        sources=raw.sources,
        sample_rate=raw.sample_rate,
        reading={key: value for key, value in spec.given().items() if key in _READING_KEYS},
    )
    repeats = _duplicate_rows(X)
    duplicates = [f"{count(repeats, 'duplicate row')}, kept."] if repeats else []
    return replace(prepared, summary=(*_describe(prepared, raw), *dropped, *steps, *duplicates))


def select_rows(raw: Raw, spec: DatasetSpec) -> tuple[Raw, list[str]]:
    """The samples to use, checked and with ids, and lines that say which were left out."""
    keep, notes = np.ones(raw.X.shape[0], bool), []
    named = raw.with_ids()
    assert named.ids is not None
    if spec.classes:
        keep = _in_classes(raw, spec.classes)
        notes.append(f"Kept the {count(keep.sum(), 'row')} of the classes {listing(spec.classes)}.")

    gaps = keep & incomplete_rows(raw.X)
    if gaps.any():
        rows = count(gaps.sum(), "row")
        if spec.missing is None:
            raise UserError(
                f"{rows} with missing or infinite values (first: {_first(raw, gaps, _not_finite)}). "
                "Set missing: drop, mean or median for the data set in the config."
            )
        done = "Dropped" if spec.missing == "drop" else f"Filled in the column's {spec.missing} for"
        notes.append(f"{done} {rows} with missing values: {listing(named.ids[gaps])}.")
        keep &= ~gaps | (spec.missing != "drop")
    if (spec.normalize or spec.log1p) and (negative := keep & _rows_with(raw.X, _negative)).any():
        raise UserError(
            f"normalize and log1p are for counts, but there is a negative value at "
            f"{_first(raw, negative, _negative)}. Remove these keys if the data is already transformed."
        )

    chosen = np.flatnonzero(keep)
    if spec.subsample and spec.subsample < len(chosen):
        notes.append(f"Drew {spec.subsample:,} of {len(chosen):,} rows with seed {spec.seed}.")
        chosen = np.sort(np.random.default_rng(spec.seed).choice(chosen, spec.subsample, replace=False))
    return named.take(chosen), notes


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


def incomplete_rows(X: Data) -> Array:
    return _rows_with(X, _not_finite)


def _not_finite(values: Array) -> Array:
    return ~np.isfinite(values)


def _negative(values: Array) -> Array:
    return (values < 0) & np.isfinite(values)


def _rows_with(X: Data, fault: Callable[[Array], Array]) -> Array:
    if is_sparse(X):
        rows = np.searchsorted(X.indptr, np.flatnonzero(fault(stored(X))), side="right") - 1
        return np.bincount(rows, minlength=X.shape[0]) > 0
    return np.concatenate(map_blocks(lambda rows: fault(X[rows]).any(axis=1), len(X), block_rows(X)))


def _first(raw: Raw, rows: Array, fault: Callable[[Array], Array]) -> str:
    row = int(rows.argmax())
    return raw.locate(row, int(fault(dense(raw.X[row : row + 1])).argmax()))


def _duplicate_rows(X: Data) -> int:
    """Rows that repeat an earlier one. Only those that share a random projection are compared."""
    direction = np.random.default_rng(0).uniform(1, 2, X.shape[1])

    def project(rows: slice) -> Array:  # not by BLAS, whose rounding depends on a row's position
        return X[rows] @ direction if is_sparse(X) else np.einsum("ij,j->i", X[rows], direction)

    def content(row: int) -> bytes:
        if not is_sparse(X):
            return (X[row] + 0).tobytes()  # -0.0 + 0 is 0.0
        part = slice(*X.indptr[row : row + 2])
        return X.indices[part].tobytes() + X.data[part].tobytes()

    projection = np.concatenate(map_blocks(project, X.shape[0], block_rows(X)))
    ordered = np.sort(projection)
    suspects = np.flatnonzero(np.isin(projection, ordered[1:][ordered[1:] == ordered[:-1]]))
    return len(suspects) - len({hash(content(row)) for row in suspects.tolist()})


def _describe(prepared: Prepared, raw: Raw) -> Iterator[str]:
    (n, d), X = prepared.X.shape, prepared.X
    density = f", sparse ({X.nnz / (n * d):.1%} filled)" if is_sparse(X) else ""
    yield f"{count(n, 'sample')} x {count(d, 'feature')}{density}."
    yield f"Features: {listing(prepared.feature_names)}."
    if prepared.label:
        classes = prepared.classes
        kind = f"{len(classes.names):,} classes" if classes else "a quantity"
        unlabelled = np.count_nonzero(classes.codes < 0) if classes else 0
        yield f"Label: {prepared.label} ({kind}{f'; missing for {unlabelled:,}' if unlabelled else ''})."
    if others := [name for name in prepared.metadata if name != prepared.label and name not in raw.aside]:
        yield f"Metadata: {listing(others, 20)}."
    reasons = defaultdict(list)
    for name, reason in raw.aside.items():
        if name != prepared.label:
            reasons[reason].append(name)
    for reason, names in reasons.items():
        yield f"Set aside ({reason}): {listing(names, 20)}."
    yield from raw.notes
