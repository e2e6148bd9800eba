"""How many components: those that hold a share of the variance, and those that exceed chance."""

from dataclasses import dataclass

import numpy as np

from dimred.methods.linalg.axes import DENSE_SIDE, SPARSE_SIDE, principal_axes, working_type
from dimred.numerics.arrays import Data, is_sparse
from dimred.preprocessing.parallel_analysis import (
    Analysis,
    centred_features,
    parallel_analysis,
    sample_rows,
    spectrum,
)

SHARES = (0.8, 0.9, 0.95, 0.99)
LISTED = 30
"""The least components that are stored, for the scree plot."""
ROWS_PER_COMPONENT = 10
"""Where the whole spectrum is too costly, a sample's stands in, but only for so small a part of its rank."""


@dataclass(frozen=True)
class Components:
    """How many principal components a data set has. Variances are shares of the total."""

    variance_ratios: tuple[float, ...]
    """The top of the spectrum; a sample's if the data is both long and wide. Empty if all rows are equal."""
    thresholds: dict[str, int | None]
    """By share, such as "0.95", the components that hold it; None if more than `variance_ratios` has."""
    parallel_rows: int
    """The rows on which parallel analysis ran: all, or a sample of large data."""
    parallel_observed: tuple[float, ...]
    """The top of the spectrum of these rows."""
    parallel_threshold: tuple[float, ...]
    """What each of these must exceed: about the 99th percentile among column-shuffled copies."""
    permutations: int
    """0 if the data is so large that a formula gives the thresholds."""
    significant: int
    """How many leading components exceed their threshold. A lower bound if all that are listed do."""


def count_components(X: Data, analysis: Analysis | None = None) -> Components:
    """The components of X. `analysis` is its parallel analysis, if that is known already."""
    analysis = analysis or parallel_analysis(X)[0]
    if not analysis.observed:
        return Components((), {}, 0, (), (), 0, 0)
    listed = max(LISTED, 2 * analysis.significant)
    if min(X.shape) <= (SPARSE_SIDE if is_sparse(X) else DENSE_SIDE):
        axes = principal_axes(X, max(SHARES), working_type(X))
        ratios = axes.variances / axes.total
    else:
        sample = sample_rows(X, sparse=False)
        ratios = spectrum(centred_features(sample))
        ratios = ratios if sample is X else ratios[: 1 + sample.shape[0] // ROWS_PER_COMPONENT]
    needed = {str(share): 1 + int(np.sum(np.cumsum(ratios) < share * (1 - 1e-12))) for share in SHARES}
    return Components(
        variance_ratios=tuple(ratios[: max(listed, *needed.values())].tolist()),
        thresholds={share: count if count <= len(ratios) else None for share, count in needed.items()},
        parallel_rows=analysis.rows,
        parallel_observed=analysis.observed[:listed],
        parallel_threshold=analysis.threshold[:listed],
        permutations=analysis.permutations,
        significant=analysis.significant,
    )
