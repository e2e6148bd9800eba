"""The statistics of sequencing counts: size factors, the dispersion trend, and highly variable genes."""

import numpy as np

from dimred.numerics.arrays import Matrix, Vector

DISPERSIONS = (1e-8, 10.0)
"""The range of a gene's dispersion. With more than 10 samples, the upper end is their number."""
SEARCH_STEPS = 22
"""Golden-section steps, which narrow a dispersion down to 0.1%."""
OUTLIERS = (1e-4, 15)
"""Genes whose dispersion is outside these multiples of the trend do not shape it."""
TREND_GENES, TECHNICAL_QUANTILE = 50, 0.02
"""Technical overdispersion is this quantile over the genes with a mean of 1 or more, or over this many."""


def size_factors(counts: Matrix, reference: Vector) -> Vector:
    """Each row's median ratio to the reference, over the genes that both have (Anders and Huber 2010)."""
    genes = np.isfinite(reference)
    ratios = (np.log(row[row > 0]) - reference[genes][row > 0] for row in counts[:, genes])
    return np.exp([np.median(logs) if len(logs) else 0.0 for logs in ratios])


def stabilized(normalized: Matrix, a: float, b: float) -> Matrix:
    """The integral of 1 / √variance for a variance of (1 + b) μ + a μ². It tends to log2 of the count."""
    scaled = a * normalized
    return np.log2((1 + b + 2 * scaled + 2 * np.sqrt(scaled * (1 + b + scaled))) / (4 * a))


def gene_dispersions(counts: Matrix, sizes: Vector) -> Vector:
    """Per gene, the negative binomial dispersion with the greatest Cox-Reid adjusted likelihood.

    All samples share one mean, so the estimate is blind to any design (Love, Huber and Anders 2014).
    """
    from scipy.special import gammaln

    expected = np.maximum(np.outer(sizes, (counts / sizes[:, None]).mean(axis=0)), 0.5)

    def likelihood(log_dispersion: Vector) -> Vector:
        dispersion = np.exp(log_dispersion)
        shape, spread = 1 / dispersion, expected * dispersion
        terms = gammaln(counts + shape) - gammaln(shape) + counts * log_dispersion
        terms -= (counts + shape) * np.log1p(spread)
        return terms.sum(axis=0) - np.log((expected / (1 + spread)).sum(axis=0)) / 2

    # Golden-section search for all genes at once. `near` is the end that `best` lies nearer to.
    limits = np.log([DISPERSIONS[0], max(DISPERSIONS[1], len(counts))])
    near, far = (np.full(counts.shape[1], limit) for limit in limits)
    golden = (3 - 5**0.5) / 2
    best = near + golden * (far - near)
    height = likelihood(best)
    for _ in range(SEARCH_STEPS):
        trial = best + golden * (far - best)
        reached = likelihood(trial)
        better = reached > height
        near, far = np.where(better, best, trial), np.where(better, far, near)
        best, height = np.where(better, trial, best), np.maximum(reached, height)
    return np.exp(best)


def dispersion_trend(means: Vector, dispersions: Vector) -> tuple[float, float]:
    """a and b of dispersion = a + b / mean, by gamma regression. Where that fails, a is their mean."""
    terms, weights = np.column_stack([np.ones(len(means)), 1 / means]), np.array([0.1, 1.0])
    for _ in range(100):
        trend = terms @ weights
        ratios = dispersions / trend
        usual = (ratios >= OUTLIERS[0]) & (ratios < OUTLIERS[1])
        before, weights = weights, np.linalg.lstsq((terms / trend[:, None])[usual], ratios[usual])[0]
        if (weights <= 0).any():
            return float(dispersions.mean()), 0.0
        if np.allclose(weights, before, rtol=1e-5, atol=0):
            break
    return float(weights[0]), float(weights[1])


def over_trend(means: Vector, residual_variances: Vector) -> Vector:
    """How far the variances of Poisson residuals exceed the trend 1 + φ · mean, relative to their error.

    φ is the overdispersion that nearly all well-expressed genes have, and which is therefore technical.
    The squared error is proportional to 2 + 1 / mean. Without it, rare genes would fill the list by chance.
    """
    expressed = np.argsort(-means, kind="stable")[: max(TREND_GENES, np.count_nonzero(means >= 1))]
    expressed = expressed[means[expressed] > 0]
    technical = np.quantile((residual_variances[expressed] - 1) / means[expressed], TECHNICAL_QUANTILE)
    excess = residual_variances / (1 + max(technical, 0) * means) - 1
    return np.where(means > 0, excess * np.sqrt(means / (2 * means + 1)), -np.inf)
