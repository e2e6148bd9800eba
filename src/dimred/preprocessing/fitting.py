"""Learn a `Preparation` from data, a block of rows at a time."""

from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.io.raw import Raw, check_dense_size
from dimred.numerics.arrays import Array, Data, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks, sum_blocks
from dimred.preprocessing.recipe import Preparation, block_rows, per_column
from dimred.preprocessing.settings import MAX_DENSIFIED, DatasetSpec

_MAX_DOUBLE_PRECISION = 1 << 25
"""More integers than this become float32, which halves every later job's memory."""
_ROUNDING = 4 * np.finfo(np.float64).eps
"""A spread below this share of the mean is rounding, as between 0.1 + 0.2 and 0.3."""


def fit_preparation(raw: Raw, spec: DatasetSpec) -> tuple[Preparation, list[str]]:
    """The preparation that `spec` asks for, and lines for the summary."""
    X, names, notes = raw.X, np.array(raw.names, object), []
    steps = Preparation(tuple(raw.names), raw.named)
    if spec.missing in ("mean", "median"):
        steps = replace(steps, fill=_typical_values(raw, spec.missing))
    if spec.normalize:
        totals = np.concatenate(map_blocks(lambda rows: steps.block(X[rows]).sum(axis=1), *_blocks(X)))
        if not totals.any():
            raise UserError("every row adds up to 0, so there is nothing to normalize.")
        total = float(np.median(totals[totals > 0]) if spec.normalize is True else spec.normalize)
        steps = replace(steps, total=total)
        notes.append(f"Rows scaled to a total of {total:,.6g}.")
        if (empty := totals == 0).any():
            assert raw.ids is not None
            notes.append(f"{count(empty.sum(), 'empty row')}, left at zero: {listing(raw.ids[empty])}.")
    if spec.log1p:
        steps = replace(steps, log1p=True)
        notes.append("Values replaced by log(1 + x).")

    mean, deviation = _moments(X, steps)
    if not np.isfinite(deviation).all():
        raise UserError(f"the values of {listing(names[~np.isfinite(deviation)])} are too large to square.")
    if spec.most_variable and spec.most_variable < len(names):
        # Ranked in single precision, so that rounding does not decide between equals.
        ranking = np.argsort(-(deviation / (deviation.max() or 1)).astype(np.float32), kind="stable")
        kept = np.sort(ranking[: spec.most_variable])
        notes.append(f"Kept the {len(kept):,} most variable of {len(names):,} features.")
        steps, names, mean, deviation = replace(steps, kept=kept), names[kept], mean[kept], deviation[kept]
    if (constant := deviation <= _ROUNDING * np.abs(mean)).any():
        notes.append(f"{count(constant.sum(), 'constant column')}: {listing(names[constant])}.")

    size = X.shape[0] * len(names)
    sparse = is_sparse(X) and (not spec.standardize or size > MAX_DENSIFIED)
    if spec.standardize:
        steps = replace(
            steps, mean=None if sparse else mean, factor=1 / np.where(constant, np.inf, deviation)
        )
        notes.append(
            "Scaled to unit variance; not centred, so as to stay sparse." if sparse else "Standardized."
        )
    if not sparse:
        check_dense_size(X.shape[0], len(names), "Set subsample or most_variable.")
    return replace(steps, dtype=_precision(X, size, spec.standardize), sparse=sparse), notes


def _precision(X: Data, size: int, standardized: bool) -> str:
    if X.dtype.kind == "f":
        return "float32" if X.dtype.itemsize <= 4 else "float64"
    large = size > _MAX_DOUBLE_PRECISION
    return "float32" if large and (standardized or max(int(X.max()), -int(X.min())) <= 2**24) else "float64"


def _blocks(X: Data) -> tuple[int, int]:
    return X.shape[0], block_rows(X)


def _moments(X: Data, steps: Preparation) -> tuple[Vector, Vector]:
    """Mean and standard deviation (over n). Sums are taken about the first row, so no offset cancels."""
    origin = dense(steps.block(X[:1]))[0]

    @np.errstate(over="ignore", invalid="ignore")
    def sums(rows: slice) -> Array:
        block = steps.block(X[rows])
        if not is_sparse(block):
            block -= origin
            return np.array([block.sum(axis=0), np.einsum("ij,ij->j", block, block)])
        shifted = block.data - per_column(origin, block)
        filled, first, second = (
            np.bincount(block.indices, w, len(origin)) for w in (None, shifted, shifted**2)
        )
        zeros = block.shape[0] - filled
        return np.array([first - zeros * origin, second + zeros * origin**2])

    first, second = sum_blocks(sums, *_blocks(X)) / X.shape[0]
    with np.errstate(over="ignore", invalid="ignore"):
        return origin + first, np.sqrt(np.maximum(second - first**2, 0))


def _typical_values(raw: Raw, statistic: str) -> Vector:
    """Each column's mean or median over its finite values."""
    X = raw.X.tocsc() if is_sparse(raw.X) else raw.X

    def typical(part: slice) -> list[float]:
        columns = np.array(dense(X[:, part]).T, np.float64, order="C")
        known = (column[np.isfinite(column)] for column in columns)
        return [getattr(np, statistic)(values) if len(values) else np.nan for values in known]

    fill = np.concatenate(map_blocks(typical, X.shape[1], 8))
    if np.isnan(fill).any():
        empty = listing(np.array(raw.names, object)[np.isnan(fill)])
        raise UserError(f"no {statistic} can fill {empty}, where every value is missing. Add to exclude.")
    return fill
