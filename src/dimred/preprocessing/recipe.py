"""What was done to the values of a data set, in a form that can be done again to new rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from dimred.numerics.arrays import Data, Indices, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks
from dimred.preprocessing import counts
from dimred.preprocessing.blocks import (
    DENSE_BLOCK,
    Block,
    Rows,
    block_rows,
    per_column,
    per_row,
    stacked,
    stored,
)
from dimred.preprocessing.scale import Scale


@dataclass(frozen=True, eq=False)
class Preparation:
    """The steps are taken in the order of the fields; None leaves a step out."""

    columns: tuple[str, ...]
    """The features that go in: those that were read as numbers, then the encoded ones."""
    named: bool = True
    """Whether their names came from the data, rather than from counting them."""
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Per categorical variable, the categories whose indicators are the last of `columns`."""
    fill: Vector | None = None
    """Per column, what replaces a missing or infinite value."""
    used: Indices | None = None
    """The columns that passed the feature filter. A row's total, size factor and mean are over these."""
    total: float | None = None
    """What each row is scaled to add up to. An empty row stays empty."""
    reference: Vector | None = None
    """Per used column, the log of the geometric mean that size factors compare with; -inf if it has none."""
    log1p: bool = False
    dispersion: tuple[float, float] | None = None
    """a and b of the trend a + b / mean, whose variance is stabilized."""
    pseudocount: float | None = None
    """What is added before centred log ratios are taken."""
    cofactor: float | None = None
    """Of arcsinh."""
    snv: bool = False
    kept: Indices | None = None
    """The columns that come out, all of which are `used`."""
    mean: Vector | None = None
    factor: Vector | None = None
    """One over the standard deviation; 0 for a constant feature."""
    centre: Vector | None = None
    """Where the values stay sparse and have no `mean` taken off: what they exceed standardized ones by."""
    clip: float | None = None
    dtype: str = "float64"
    sparse: bool = False
    scale: Scale | None = None
    """No step: what the values looked like that the steps were fitted to. Unset in results of dimred 0.1."""

    @property
    def normalizes(self) -> bool:
        return self.total is not None or self.reference is not None

    @property
    def takes_counts(self) -> bool:
        """Whether the steps were fitted to whole numbers, and treat them as counts."""
        as_counts = self.normalizes or self.dispersion is not None or self.pseudocount is not None
        return bool(self.scale and self.scale.whole and as_counts)

    @property
    def needed(self) -> tuple[str, ...]:
        """The columns on which the result depends."""
        whole_rows = self.normalizes or self.pseudocount is not None or self.snv
        chosen = self.used if whole_rows else self.kept
        return self.columns if chosen is None else tuple(self.columns[j] for j in chosen)

    @property
    def variables(self) -> Indices:
        """Per column that comes out, a number that only the indicators of one categorical variable share."""
        numbers, stop = np.arange(len(self.columns)), len(self.columns)
        for categories in reversed(self.categories.values()):
            start = stop - len(categories)
            numbers[start:stop], stop = start, start
        return numbers if self.kept is None else numbers[self.kept]

    def apply(self, X: Data, chosen: Indices | None = None, overwrite: bool = False) -> Data:
        """Prepare the chosen rows of X, which has `columns`. With `overwrite`, X's memory may be reused."""
        rows = Rows.all(X) if chosen is None else Rows(X, chosen)
        if self.sparse:
            from scipy.sparse import csr_array

            source = X if is_sparse(X) else csr_array(X)
            return stacked(replace(rows, X=source).each(self.block), source, self.dtype, overwrite)

        shape = (len(rows), len(self.columns if self.kept is None else self.kept))
        fits = not is_sparse(X) and (X.shape, X.dtype) == (shape, self.dtype) and X.flags.carray
        out = X if overwrite and fits else np.empty(shape, self.dtype)
        size = min(block_rows(X), 1 + 8 * DENSE_BLOCK // shape[1])
        map_blocks(lambda part: np.copyto(out[part], dense(self.block(rows.block(part)))), len(rows), size)
        return out

    def filled(self, block: Block) -> Block:
        if self.fill is None:
            return block
        rows = block.take()
        np.copyto(stored(rows), per_column(self.fill, rows), where=~np.isfinite(stored(rows)))
        return Block(rows, slice(None))

    def row_factors(self, filled: Block) -> Vector:
        """What normalizing multiplies each row by."""
        if self.reference is not None:
            return 1 / counts.size_factors(dense(filled.take(self.used)), self.reference)
        assert self.total is not None
        totals = filled.row_sums(self.used)
        return self.total / np.where(totals > 0, totals, np.inf)

    def block(self, block: Block) -> Data:
        """A few rows, prepared, as a float64 copy."""
        block = self.filled(block)
        needs_whole_rows = self.pseudocount is not None or self.snv
        rows = block.take(self.used if needs_whole_rows else self.kept)
        if self.normalizes:
            stored(rows)[...] *= per_row(self.row_factors(block), rows)
        rows = self._transformed(rows)
        if needs_whole_rows and self.kept is not None:
            rows = rows[:, self.kept if self.used is None else np.searchsorted(self.used, self.kept)]
        if self.mean is not None:
            rows = dense(rows)
            rows -= self.mean
        if self.factor is not None:
            stored(rows)[...] *= per_column(self.factor, rows)
        if self.clip is not None:
            highest = self.clip if self.centre is None else per_column(self.clip + self.centre, rows)
            np.minimum(stored(rows), highest, out=stored(rows))
        return rows

    def _transformed(self, rows: Data) -> Data:
        values = stored(rows)
        if self.log1p:
            np.log1p(values, out=values)
        elif self.cofactor is not None:
            np.arcsinh(values / self.cofactor, out=values)
        elif self.dispersion is not None:
            rows = counts.stabilized(dense(rows), *self.dispersion)
        elif self.pseudocount is not None:
            rows = np.log(dense(rows) + self.pseudocount)
            rows -= rows.mean(axis=1, keepdims=True)
        if self.snv:
            rows = dense(rows)
            rows = rows - rows[:, :1]  # first, so that a constant row becomes exactly zero
            rows -= rows.mean(axis=1, keepdims=True)
            spread = rows.std(axis=1, keepdims=True)
            rows /= np.where(spread > 0, spread, 1)
        return rows
