"""Whether an independent component would be found again, from another start or in another sample.

Seeds alone cannot tell: on Gaussian sources they often agree on one accident of the sample.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dimred.metrics.matching import correlations, match
from dimred.numerics.arrays import Matrix, Vector
from dimred.numerics.parallel import sum_blocks

STABLE = 0.95
"""The least stability of a component that is called stable."""


@dataclass(frozen=True)
class Stability:
    across_seeds: Vector | None
    """Per component, the mean |r| with its match in each other seed's run. None without other seeds."""
    across_samples: Vector

    @property
    def index(self) -> Vector:
        return (
            self.across_samples
            if self.across_seeds is None
            else np.minimum(self.across_seeds, self.across_samples)
        )


def stability(S: Matrix, other_seeds: Iterable[Matrix]) -> Stability:
    matched = [np.abs(match(correlations(S, other)).correlations) for other in other_seeds]
    return Stability(np.mean(matched, axis=0) if matched else None, expected_correlations(S))


def expected_correlations(S: Matrix) -> Vector:
    """The correlation with the true source that each standardized component can be expected to have.

    For large n, symmetric FastICA leaks source j into component i with variance
    (γ_i + γ_j + τ_j²) / (n (τ_i + τ_j)²), where τ = |E[s g(s) - g'(s)]| and γ = E[g(s)²] - E[s g(s)]²,
    here with g = tanh. A Gaussian source has τ = 0, so two of them cannot be told apart. Each τ² is first
    reduced by what a search among k directions finds in Gaussian data by chance.
    """
    n, k = S.shape

    def sums(part: slice) -> Matrix:
        s = S[part].astype(float)
        g = np.tanh(s)
        return np.array([(s * g).sum(axis=0), (g * g).sum(axis=0)])

    sg, gg = sum_blocks(sums, n, 4096) / n
    chance = (2 + np.sqrt(2 * k)) * _gaussian_deviation() / np.sqrt(n)
    tau = np.sqrt(np.maximum((sg - (1 - gg)) ** 2 - chance**2, 0))
    gamma = np.maximum(gg - sg**2, 1e-12)
    with np.errstate(divide="ignore"):
        leaks = (gamma[:, None] + gamma + tau**2) / (n * (tau[:, None] + tau) ** 2)
    np.fill_diagonal(leaks, 0)
    return 1 / np.sqrt(1 + leaks.sum(axis=1))


def _gaussian_deviation() -> float:
    """√n times the standard deviation of τ in a standardized Gaussian sample, by quadrature."""
    s, weights = np.polynomial.hermite_e.hermegauss(60)
    (of_term, common), (_, of_square) = np.cov(
        [s * np.tanh(s) + np.tanh(s) ** 2, s**2], aweights=weights, ddof=0
    )
    return float(np.sqrt(of_term - common**2 / of_square))
