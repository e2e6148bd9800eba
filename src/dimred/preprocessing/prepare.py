"""From a data set's entry in the config to the matrix that the methods see."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.io.columns import as_metadata
from dimred.io.raw import Raw
from dimred.io.reading import about, read_dataset, title
from dimred.io.source import READING_KEYS
from dimred.numerics.arrays import Data, Indices, is_sparse
from dimred.preprocessing import encoding
from dimred.preprocessing.blocks import Rows
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.design import check_batches
from dimred.preprocessing.fitting import fit_preparation
from dimred.preprocessing.log import Log
from dimred.preprocessing.matrix import as_distance_matrix
from dimred.preprocessing.recipe import Preparation
from dimred.preprocessing.selection import hold_out, select_rows
from dimred.preprocessing.settings import DatasetSpec

_FOR_NEW_SAMPLES = (
    *READING_KEYS,
    *("ordered", "categorical", "filter", "max_missing", "min_features", "min_total", "max_mitochondrial"),
)


def prepare(spec: DatasetSpec, downloaded: Path | None = None) -> Prepared:
    """Read and prepare a data set. `downloaded` is the folder that holds its download, if it has one."""
    raw = read_dataset(spec, downloaded)
    return prepare_raw(raw, spec, overwrite=not is_sparse(raw.X))  # a few genes would keep all in memory


def prepare_raw(raw: Raw, spec: DatasetSpec, overwrite: bool = False) -> Prepared:
    """Prepare what was read. With `overwrite`, the memory of its values may be reused."""
    log = Log()
    with about(title(spec)):
        raw = as_metadata(raw, [spec.batch] if spec.batch else [], "batch")
        raw = as_distance_matrix(raw) if spec.is_distance_matrix else _with_answers(raw, spec, log)
        chosen, held = hold_out(select_rows(raw, spec, log), spec, log)
        if len(chosen) < 2:
            raise UserError(" ".join([f"{count(len(chosen), 'sample')} is too few to embed.", *log.summary]))
        categories = encoding.learn_categories(raw, spec.categorical, chosen)
        raw = encoding.with_indicators(raw, categories, log).with_ids()
        if not raw.X.shape[1]:
            raise UserError("there is no column of numbers to use as a feature.")

        assert raw.ids is not None
        kept = chosen if spec.is_distance_matrix else None
        start = Preparation(tuple(raw.names), raw.named, categories, kept=kept)
        steps = fit_preparation(start, Rows(raw.X, chosen), raw.ids[chosen], spec, log)
        held_out = replace(prepared_rows(raw, held, steps), batch=spec.batch) if len(held) else None
        prepared = replace(prepared_rows(raw, chosen, steps, overwrite), batch=spec.batch)
        check_batches(prepared)
    if repeats := _duplicate_rows(prepared.X):
        log.summary.append(f"{count(repeats, 'duplicate row')}, kept.")
    return replace(
        prepared,
        summary=(*_describe(prepared, raw, spec), *log.summary),
        reading={key: value for key, value in spec.given().items() if key in _FOR_NEW_SAMPLES},
        steps=tuple(log.steps),
        dropped=raw.dropped | log.dropped,
        held_out=held_out,
    )


def prepare_all_features(raw: Raw, spec: DatasetSpec, overwrite: bool = False) -> Prepared:
    """The same rows as `prepare_raw` gives, to colour by: neither selected by variance nor standardized."""
    whole = replace(spec, highly_variable=None, most_variable=None, standardize=False, clip=None)
    return prepare_raw(raw, whole, overwrite)


def _with_answers(raw: Raw, spec: DatasetSpec, log: Log) -> Raw:
    """Ordered answers as features, and categorical columns as metadata until their categories are known."""
    raw = as_metadata(raw, spec.categorical, "categorical")
    raw = as_metadata(raw, spec.ordered or (), "ordered")
    return encoding.with_ordered(raw, spec, log)


def prepared_rows(raw: Raw, rows: Indices, steps: Preparation, overwrite: bool = False) -> Prepared:
    """These rows of `raw`, with the steps applied and with their annotations."""
    X = steps.apply(raw.X, rows, overwrite)
    taken = replace(raw.with_ids(), X=np.empty((raw.X.shape[0], 0))).take(rows)
    assert taken.ids is not None
    return Prepared(
        X, taken.ids, taken.id_name, steps, taken.metadata, taken.label, taken.sources, taken.sample_rate
    )


def _duplicate_rows(X: Data) -> int:
    """Rows that repeat an earlier one. Only those that share a random projection are compared."""
    direction = np.random.default_rng(0).uniform(1, 2, X.shape[1])

    def content(row: int) -> bytes:
        if not is_sparse(X):
            return (X[row] + 0).tobytes()  # -0.0 + 0 is 0.0
        part = slice(*X.indptr[row : row + 2])
        return X.indices[part].tobytes() + X.data[part].tobytes()

    projection = Rows.all(X).per_row(lambda block: block.weighted_sums(direction))
    ordered = np.sort(projection)
    suspects = np.flatnonzero(np.isin(projection, ordered[1:][ordered[1:] == ordered[:-1]]))
    return len(suspects) - len({hash(content(row)) for row in suspects.tolist()})


def describe_raw(raw: Raw, spec: DatasetSpec) -> tuple[str, ...]:
    """The summary of what was read, before any preparation."""
    steps = Preparation(tuple(raw.names))
    return tuple(_describe(Prepared(raw.X, np.empty(0), "", steps, raw.metadata, raw.label), raw, spec))


def _describe(prepared: Prepared, raw: Raw, spec: DatasetSpec) -> Iterator[str]:
    (n, d), X = prepared.X.shape, prepared.X
    density = f", sparse ({X.nnz / (n * d):.1%} filled)" if is_sparse(X) else ""
    if spec.is_distance_matrix:
        yield f"Distances between {count(n, 'sample')}."
    else:
        yield f"{count(n, 'sample')} x {count(d, 'feature')}{density}."
        yield f"Features: {listing(prepared.feature_names)}."
    if prepared.label:
        classes = prepared.classes
        kind = f"{len(classes.names):,} classes" if classes else "a quantity"
        unlabelled = np.count_nonzero(classes.codes < 0) if classes else 0
        yield f"Label: {prepared.label} ({kind}{f'; missing for {unlabelled:,}' if unlabelled else ''})."
    roles = {name: "Metadata" for name in prepared.metadata if name not in raw.not_features}
    roles |= {name: f"Not features ({reason})" for name, reason in raw.not_features.items()}
    roles.pop(prepared.label or "", None)
    for role in dict.fromkeys(roles.values()):
        yield f"{role}: {listing([name for name in roles if roles[name] == role], 20)}."
    yield from raw.notes
