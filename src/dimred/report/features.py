"""Feature values for the pages: which of them a report holds, and in what units."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from dimred.common.text import count, listing
from dimred.numerics.arrays import Data, Indices, Matrix, dense, is_sparse
from dimred.numerics.parallel import blocks
from dimred.preprocessing.blocks import block_rows
from dimred.preprocessing.dataset import Prepared
from dimred.report.packing import pack, quantize, to_json

NO_FEATURES = "A distance matrix has no features."
WITHHELD = "This page holds no feature values. The config key report.feature_values lets them in."

_PRECISE_VALUES = 2_000_000
"""Up to this many values take 16 bits each, and more take 8."""
_CHUNK_VALUES = 500_000
"""Features are packed in chunks of about this size, which the page unpacks only when it needs them."""
_RANKING_ROWS = 4000
_GRID = 8
"""Cells along each axis of the map, for finding the features that vary across it."""


@dataclass(frozen=True)
class Budget:
    size: int
    """Bytes of the page."""
    values: int
    """Bounds the time to write the values, and to compare selections in a browser."""


def about_features(data: Prepared, fitted: Prepared) -> dict[str, Any]:
    """What both pages must know about the features of `data`, of which those of `fitted` were embedded."""
    steps, is_standardized = data.preparation, fitted.preparation.factor is not None
    units = "Values are " + ("log(1 + x)" if steps.log1p else "as prepared")
    units += ", before standardizing" * is_standardized
    units += f", and at most {steps.clip:g} standard deviations above the mean." if steps.clip else "."
    units += " They are not corrected for batches." * (data.batch is not None)
    return {
        "total": len(data.feature_names),
        "units": units,
        "standardized": is_standardized,
        "counts": steps.log1p,
    }


def pack_features(
    data: Prepared,
    fitted: Prepared,
    rows: Indices,
    wanted: bool | tuple[str, ...],
    Y: Matrix,
    markers: Iterable[str],
    budget: Budget,
) -> dict[str, Any]:
    """The features of `data` that `wanted` allows, as many as fit.

    First come those that it names in full, then `markers`, then those that were `fitted`. Within each
    kind, those that follow Y come first.
    """
    names = data.feature_names
    allowed, unknown = _allowed(names, wanted)
    if not allowed.size:
        return no_features(f"This page holds no feature values. {_unmatched(unknown)}")
    kinds = fitted.feature_names, list(markers), () if isinstance(wanted, bool) else wanted
    later = [~np.isin(names, np.array(first, str))[allowed] for first in kinds]
    order = allowed[np.lexsort([-_share_along_map(data, rows, allowed, Y), *later])]
    order = order[: budget.values // len(rows)]
    bits = 16 if len(rows) * len(order) <= _PRECISE_VALUES else 8

    held: list[str] = []
    dropped = data.dropped_features if wanted is True else {}
    dropped = dropped if len(to_json(dropped)) <= budget.size // 5 else {}
    chunks, room = [], budget.size - len(to_json(dropped))
    per_chunk = max(1, min(_CHUNK_VALUES, budget.size // 8) // len(rows))
    take = _taker(data.X, rows, order)
    for part in blocks(len(order), per_chunk):
        values = data.unscaled(take(part), order[part])
        chunk = pack([quantize(feature, bits) for feature in np.ascontiguousarray(values.T)])
        own = [names[column] for column in order[part]]
        if (room := room - len(chunk) - len(to_json(own)) - 3) < 0:
            break
        chunks.append(chunk)
        held += own
    left_out = len(data.preparation.columns) - len(names)
    others = f"Preparation left out {left_out:,} more." * (left_out > 0)
    note = " ".join(
        filter(None, [_holding(len(held), len(allowed), len(names)), others, _unmatched(unknown)])
    )
    packed = {"names": held, "note": note, "dropped": dropped, "perChunk": per_chunk, "chunks": chunks}
    return about_features(data, fitted) | packed


def _taker(X: Data, rows: Indices, columns: Indices) -> Callable[[slice], Matrix]:
    """A function that quickly gives these rows of a few of these columns."""
    if not is_sparse(X):
        return lambda part: X[np.ix_(rows, columns[part])]
    from scipy.sparse import vstack

    by_column = vstack([X[rows[part]][:, columns] for part in blocks(len(rows), block_rows(X))]).tocsc()
    return lambda part: dense(by_column[:, part])


def no_features(why: str) -> dict[str, Any]:
    return {"names": [], "total": 0, "note": why, "perChunk": 1, "chunks": []}


def _allowed(names: tuple[str, ...], wanted: bool | tuple[str, ...]) -> tuple[Indices, list[str]]:
    """The columns that the config allows, and its entries that match none."""
    if isinstance(wanted, bool):
        return np.arange(len(names) * wanted), []
    column_of = {name: column for column, name in enumerate(names)}
    found = {
        entry: [column_of[entry]]
        if entry in column_of
        else [column for column, name in enumerate(names) if fnmatchcase(name, entry)]
        for entry in wanted
    }
    allowed = sorted(set().union(*found.values()))
    return np.array(allowed, int), [entry for entry, columns in found.items() if not columns]


def _unmatched(entries: list[str]) -> str:
    return f"No prepared feature matches {listing(entries)}." if entries else ""


def _holding(held: int, allowed: int, total: int) -> str:
    if held == total:
        return f"This page holds the values of {'all ' * (total > 1)}{count(total, 'feature')}."
    some = f"This page holds the values of {held:,} of the {total:,} features"
    if held == allowed:
        return f"{some}: those that the config names."
    return f"{some}: as many as fit. To get a certain one, name it in report.feature_values."


def _share_along_map(data: Prepared, rows: Indices, columns: Indices, Y: Matrix) -> Matrix:
    """Per feature, the share of its variance that lies between the cells of a grid over the map."""
    rows = rows[-min(_RANKING_ROWS, 1 + 20 * _CHUNK_VALUES // data.X.shape[1]) :]
    places = Y[rows, :2] - Y[rows, :2].min(axis=0)
    steps = (places * (_GRID - 0.001) / np.maximum(places.max(axis=0), 1e-30)).astype(int)
    cells = steps[:, 0] * _GRID + steps[:, -1]
    values = dense(data.X[rows][:, columns]).astype(np.float64)
    values -= values.mean(axis=0)
    members = (cells == cell for cell in np.unique(cells))
    between = sum(values[own].sum(axis=0) ** 2 / own.sum() for own in members)
    return between / np.maximum(np.einsum("ij,ij->j", values, values), 1e-300)
