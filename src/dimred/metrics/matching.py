"""How well components match known sources, or the components of another run."""

from dataclasses import dataclass

import numpy as np

from dimred.metrics.sampling import Estimate
from dimred.numerics.arrays import Indices, Matrix, Vector
from dimred.numerics.parallel import sum_blocks

BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Matching:
    components: Indices
    """Per source, the component matched to it; -1 if there are too few."""
    correlations: Vector
    """Per source, the signed correlation with that component; 0 without one."""

    @classmethod
    def of(cls, r: Matrix, components: Indices) -> "Matching":
        """From the correlations of sources (in rows) with components."""
        return cls(components, np.where(components >= 0, r[np.arange(len(r)), components], 0))

    def estimate(self, n: int) -> Estimate:
        """The recovery, with its standard error in a sample of n rows."""
        return Estimate(self.recovery, float(np.mean(1 - self.correlations**2) / np.sqrt(n)))

    @property
    def recovery(self) -> float:
        return float(np.abs(self.correlations).mean())


def correlations(A: Matrix, B: Matrix) -> Matrix:
    """Pearson's r of each column of A with each column of B; 0 for a constant column."""
    (center_a, scale_a), (center_b, scale_b) = _moments(A), _moments(B)

    def products(part: slice) -> Matrix:
        return ((A[part] - center_a) / scale_a).T @ ((B[part] - center_b) / scale_b)

    return np.clip(sum_blocks(products, len(A), BLOCK_ROWS), -1, 1)


def _moments(A: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean and its length about the mean, which is infinite where it is constant."""
    center = A.mean(axis=0, dtype=float)
    length = np.sqrt(sum_blocks(lambda part: ((A[part] - center) ** 2).sum(axis=0), len(A), BLOCK_ROWS))
    return center, np.where(A.min(axis=0) < A.max(axis=0), length, np.inf)


def match(r: Matrix) -> Matching:
    """The one-to-one matching of rows to columns with the greatest sum of |r|."""
    best = np.abs(r).argmax(axis=1)
    if len(set(best.tolist())) < len(best):  # only a conflict needs SciPy, which is slow to import
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(np.abs(r), maximize=True)
        best = np.full(len(r), -1)
        best[rows] = columns
    return Matching.of(r, best)


def amari_distance(among_sources: Matrix, with_components: Matrix) -> float | None:
    """Amari's index of the regression of components on sources, which is unmixing times mixing, in [0, 1].

    It needs as many components as sources, at least two, and none of them constant.
    """
    m = len(among_sources)
    if with_components.shape != (m, m) or m < 2:
        return None
    P = np.abs(np.linalg.lstsq(among_sources, with_components)[0])
    if not (P.any(axis=0).all() and P.any(axis=1).all()):
        return None
    excess = sum((P.sum(axis) / P.max(axis) - 1).sum() for axis in (0, 1))
    return float(excess / (2 * m * (m - 1)))
