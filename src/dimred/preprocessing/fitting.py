"""Learn a `Preparation` from data, a block of rows at a time."""

from dataclasses import replace

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.io.raw import check_dense_size
from dimred.numerics.arrays import Array, Data, Indices, Vector, dense, is_sparse
from dimred.numerics.parallel import map_blocks
from dimred.preprocessing import counts
from dimred.preprocessing.blocks import Block, Rows
from dimred.preprocessing.log import Log
from dimred.preprocessing.recipe import Preparation
from dimred.preprocessing.scale import scale_of
from dimred.preprocessing.settings import STORED_DENSE, DatasetSpec

_MAX_DOUBLE_PRECISION = 1 << 25
"""More integers than this become float32, which halves every later job's memory."""
_ROUNDING = 4 * np.finfo(np.float64).eps
"""A spread below this share of the mean is rounding, as between 0.1 + 0.2 and 0.3."""
_TREND_VALUES, _TREND_GENES = 200_000, 1000
"""The dispersion trend is fitted to this many counts or genes, whichever is more."""


def fit_preparation(steps: Preparation, rows: Rows, ids: Array, spec: DatasetSpec, log: Log) -> Preparation:
    """Add to `steps` what `spec` asks for, as learned from `rows`, which have these ids."""
    steps = replace(steps, scale=scale_of(rows))
    if spec.missing in ("mean", "median"):
        steps = replace(steps, fill=_typical_values(rows, steps.columns, spec.missing))
    if spec.min_samples:
        steps = _filter_features(steps, rows, spec, log)
    if spec.normalize:
        steps = _normalize(steps, rows, ids, spec.normalize, log)
    if spec.size_factors:
        steps = _fit_size_factors(steps, rows, log)
    if spec.highly_variable and spec.highly_variable < len(_kept(steps)):
        steps = _keep_highly_variable(steps, rows, spec.highly_variable, log)
    steps = _transform(steps, rows, spec, log)

    mean, deviation = rows.moments(steps.block)
    names = np.array(steps.columns, object)[_kept(steps)]
    if not np.isfinite(deviation).all():
        raise UserError(f"the values of {listing(names[~np.isfinite(deviation)])} are too large to square.")
    if spec.most_variable and spec.most_variable < len(names):
        best = _largest(deviation / (deviation.max() or 1), spec.most_variable)
        log.step(f"The {len(best):,} of {len(names):,} features with the largest variance were kept.")
        steps = replace(steps, kept=_kept(steps)[best])
        names, mean, deviation = names[best], mean[best], deviation[best]
    if (constant := deviation <= _ROUNDING * np.abs(mean)).any():
        log.summary.append(f"{count(constant.sum(), 'constant column')}: {listing(names[constant])}.")

    size = len(rows) * len(names)
    keeps_zeros = not (spec.vst or spec.clr or spec.snv or spec.is_distance_matrix)
    sparse = is_sparse(rows.X) and keeps_zeros and (not spec.standardize or size > STORED_DENSE)
    if spec.standardize:
        factor = 1 / np.where(constant, np.inf, deviation)
        steps = replace(steps, factor=factor, clip=spec.clip)
        steps = replace(steps, centre=mean * factor) if sparse else replace(steps, mean=mean)
        clipped = f", and values above {spec.clip:g} were clipped" if spec.clip else ""
        log.step(f"Features were standardized to zero mean and unit variance{clipped}.")
    if not sparse:
        check_dense_size(len(rows), len(names), "Set subsample or most_variable.")
    return replace(steps, dtype=_precision(rows.X, size, bool(spec.standardize)), sparse=sparse)


def _kept(steps: Preparation) -> Indices:
    return np.arange(len(steps.columns)) if steps.kept is None else steps.kept


def _largest(scores: Vector, number: int) -> Indices:
    """In ascending order. They are ranked in single precision, so that rounding does not decide a tie."""
    return np.sort(np.argsort(-scores.astype(np.float32), kind="stable")[:number])


def _filter_features(steps: Preparation, rows: Rows, spec: DatasetSpec, log: Log) -> Preparation:
    assert spec.min_samples
    least = spec.min_count or float(np.finfo(float).tiny)
    used = np.flatnonzero(sum(rows.each(lambda block: block.column_counts(least))) >= spec.min_samples)
    how = f"with a value of at least {spec.min_count:g}" if spec.min_count else "detected"
    rule = f"{how} in at least {count(spec.min_samples, 'sample')}"
    if not len(used):
        raise UserError(f"there is no feature {rule}. Lower min_samples or min_count.")
    log.step(f"The {len(used):,} of {len(steps.columns):,} features {rule} were kept.")
    return replace(steps, used=used, kept=used)


def _normalize(steps: Preparation, rows: Rows, ids: Array, target: bool | float, log: Log) -> Preparation:
    totals = rows.per_row(lambda block: steps.filled(block).row_sums(steps.used))
    if not totals.any():
        raise UserError("every row adds up to 0, so there is nothing to normalize.")
    total = float(np.median(totals[totals > 0]) if target is True else target)
    log.step(f"Each sample was scaled to {'the median' if target is True else 'a'} total of {total:,.6g}.")
    if (empty := totals == 0).any():
        log.summary.append(f"{count(empty.sum(), 'empty row')}, left at zero: {listing(ids[empty])}.")
    return replace(steps, total=total)


def _fit_size_factors(steps: Preparation, rows: Rows, log: Log) -> Preparation:
    @np.errstate(divide="ignore")
    def log_sums(block: Block) -> Vector:
        return np.log(dense(steps.filled(block).take(steps.used))).sum(axis=0)

    reference = np.asarray(sum(rows.each(log_sums))) / len(rows)
    if not (genes := int(np.isfinite(reference).sum())):
        raise UserError(
            "size_factors needs features that are counted in every sample, and there is none. Drop nearly "
            "empty samples with min_total, or use normalize instead."
        )
    log.step(f"Counts were divided by median-of-ratios size factors, from {count(genes, 'feature')}.")
    return replace(steps, reference=reference)


def residual_variances(steps: Preparation, rows: Rows) -> tuple[Vector, Vector]:
    """Each kept gene's mean count, and the variance of its Pearson residuals (Lause et al. 2021).

    The model is Poisson with a mean of cell total times gene share. Residuals are clipped at ±√n.
    """
    genes, n = _kept(steps), len(rows)
    sums = np.asarray(sum(rows.each(lambda block: steps.filled(block).column_sums())))
    if not sums[genes].any():
        raise UserError("every count is 0, so no feature is variable.")
    shares = sums / sums[genes].sum()

    def of_block(block: Block) -> Array:
        filled = steps.filled(block)
        totals = filled.row_sums(steps.used)
        as_zeros = np.column_stack([-np.sqrt(totals).sum() * np.sqrt(shares), totals.sum() * shares])
        return as_zeros + filled.residual_sums(totals, shares, n**0.5)

    first, second = np.asarray(sum(rows.each(of_block)))[genes].T / n
    return sums[genes] / n, second - first**2


def _keep_highly_variable(steps: Preparation, rows: Rows, number: int, log: Log) -> Preparation:
    best = _largest(counts.over_trend(*residual_variances(steps, rows)), number)
    log.step(
        f"The {number:,} of {len(_kept(steps)):,} features whose Pearson residuals vary most clearly above "
        "the mean-variance trend were kept (after Lause et al. 2021)."
    )
    return replace(steps, kept=_kept(steps)[best])


def _transform(steps: Preparation, rows: Rows, spec: DatasetSpec, log: Log) -> Preparation:
    if spec.log1p:
        steps = replace(steps, log1p=True)
        log.step("Values were transformed to log(1 + x).")
    if spec.vst:
        a, b = _dispersion_trend(steps, rows)
        steps = replace(steps, dispersion=(a, b))
        log.step(
            "Counts were transformed to a stable variance as in DESeq2 (Love et al. 2014), blind to the "
            f"design, with the dispersion trend {a:.3g} + {b:.3g} / mean."
        )
    if spec.clr:
        steps = replace(steps, pseudocount=float(spec.clr))
        log.step(f"Values were transformed to centred log ratios, with a pseudocount of {float(spec.clr):g}.")
    if spec.arcsinh:
        steps = replace(steps, cofactor=spec.arcsinh)
        log.step(f"Values were transformed to arcsinh(x / {spec.arcsinh:g}).")
    if spec.snv:
        steps = replace(steps, snv=True)
        log.step("Each sample was scaled to zero mean and unit variance (standard normal variate).")
    return steps


def _dispersion_trend(steps: Preparation, rows: Rows) -> tuple[float, float]:
    """Fitted to genes that are evenly spaced in the order of their means."""
    factors = np.ones(len(rows))
    if steps.normalizes:
        factors = rows.per_row(lambda block: steps.row_factors(steps.filled(block)))
    used = replace(steps, kept=steps.used)
    means = rows.moments(used.block)[0]
    by_mean = np.argsort(means, kind="stable")[np.count_nonzero(means == 0) :]
    if not len(by_mean):
        raise UserError("every count is 0, so there is no variance to stabilize.")
    genes = np.sort(by_mean[:: max(1, len(by_mean) // max(_TREND_GENES, _TREND_VALUES // len(rows)))])
    values = rows.per_row(lambda block: dense(steps.filled(block).take(_kept(used)[genes])))[factors > 0]
    sizes = 1 / factors[factors > 0]
    dispersions = map_blocks(lambda part: counts.gene_dispersions(values[:, part], sizes), len(genes), 256)
    return counts.dispersion_trend(means[genes], np.concatenate(dispersions))


def _precision(X: Data, size: int, standardized: bool) -> str:
    if X.dtype.kind == "f":
        return "float32" if X.dtype.itemsize <= 4 else "float64"
    large = size > _MAX_DOUBLE_PRECISION
    return "float32" if large and (standardized or max(int(X.max()), -int(X.min())) <= 2**24) else "float64"


def _typical_values(rows: Rows, names: tuple[str, ...], statistic: str) -> Vector:
    """Each column's mean or median over its finite values."""
    X = rows.X.tocsc() if is_sparse(rows.X) else rows.X

    def typical(part: slice) -> list[float]:
        columns = np.array(dense(X[:, part])[rows.chosen].T, np.float64, order="C")
        known = (column[np.isfinite(column)] for column in columns)
        return [getattr(np, statistic)(values) if len(values) else np.nan for values in known]

    fill = np.concatenate(map_blocks(typical, X.shape[1], 8))
    if np.isnan(fill).any():
        empty = listing(np.array(names, object)[np.isnan(fill)])
        raise UserError(f"no {statistic} can fill {empty}, where every value is missing. Add to exclude.")
    return fill
