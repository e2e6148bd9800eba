"""Replace values that noise dominates by their leading principal components."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dimred.common.text import count
from dimred.methods.linalg.axes import Axes
from dimred.methods.linalg.rows import combine, project
from dimred.neighbors.space import unit_rows
from dimred.numerics.arrays import Data, Matrix, Vector
from dimred.numerics.parallel import threads
from dimred.preprocessing.parallel_analysis import NOISY, Analysis, leading_axes, parallel_analysis

MIN_COMPONENTS = 10
"""With fewer, PCA would reproduce the space in two or three dimensions, and win by construction."""
MIN_FEATURES = 50
"""Up to this many features, noise does not swamp the distances, and the data is left alone."""
MIN_SAMPLES = 3 * MIN_COMPONENTS
FIXED_TOLERANCE = 1e-3
"""A fixed number of components may reach into the noise, where only this makes them those of exact PCA."""


@dataclass(frozen=True, eq=False)
class Signal:
    """The denoised values are origin + scores @ axes."""

    mean: Vector
    axes: Matrix
    scores: Matrix
    origin: Vector
    """The mean of the values as `standardize` defines them, which `mean` is not if they stayed sparse."""

    def project(self, X: Data) -> Matrix:
        return project(X, self.mean, self.axes, self.scores.dtype)

    def coordinates(self, scores: Matrix, distance: str) -> Matrix:
        """Short rows whose Euclidean or cosine distance is `distance` between the denoised values."""
        if distance == "euclidean":
            return scores
        spanning = np.vstack([self.axes, self.origin]).astype(float)
        if distance == "correlation":
            spanning -= spanning.mean(axis=1, keepdims=True)
        with threads():
            in_basis = np.linalg.qr(spanning.T).R.T
        return unit_rows(combine(scores, in_basis[:-1], in_basis[-1]), "cosine")


@dataclass(frozen=True)
class Finding:
    signal: Signal | None = None
    analysis: Analysis | None = None
    step: str = ""
    reason: str = ""


def find_signal(X: Data, wanted: Literal["auto"] | bool | int, centre: Vector | None) -> Finding:
    """Follow the key `denoise`. `centre` is what sparse values lack of being standardized."""
    if isinstance(wanted, bool):
        return _automatic(X, centre, always=True) if wanted else Finding()
    if wanted == "auto":
        wide = X.shape[0] >= MIN_SAMPLES and X.shape[1] > MIN_FEATURES
        return _automatic(X, centre, always=False) if wide else Finding()
    if wanted >= min(X.shape[0] - 1, X.shape[1]):
        return Finding(reason=f"The data was not denoised, as {wanted:,} components hold all of it.")
    return _projected(X, leading_axes(X, wanted, FIXED_TOLERANCE), wanted, centre)


def leading_components(X: Data, k: int, axes: Axes | None = None) -> Signal:
    axes = axes or leading_axes(X, k)
    return Signal(axes.mean, axes.directions[:k], project(X, axes.mean, axes.directions[:k]), axes.mean)


def _automatic(X: Data, centre: Vector | None, always: bool) -> Finding:
    analysis, axes = parallel_analysis(X)
    found = analysis.significant
    share = sum(analysis.observed[:found])
    evidence = (
        f"Parallel analysis finds {'at least ' * analysis.truncated}{count(found, 'component')} above "
        f"chance, with {share:.0%} of the variance"
    )
    if not always and not found:
        return Finding(None, analysis, reason="The data was not denoised: no component exceeds chance.")
    k = min(max(found, MIN_COMPONENTS), X.shape[0] - 1, X.shape[1])
    if not always and (held := sum(analysis.observed[:k])) >= NOISY:
        evidence += f" (the first {k} hold {held:.0%})" * (share < NOISY)
        reason = f"{evidence}. Noise does not dominate, so all features are used."
        return Finding(None, analysis, reason=reason)
    reason = f"{evidence}. The rest is noise, which would otherwise decide which samples are neighbours."
    if found < k:
        reason += f" At least {k} components are kept, so that a PCA map does not win by construction."
    finding = _projected(X, axes or leading_axes(X, k), k, centre)
    return replace(finding, analysis=analysis, reason=f"{reason} Set denoise: false to use all features.")


def _projected(X: Data, axes: Axes, k: int, centre: Vector | None) -> Finding:
    signal = leading_components(X, k, axes)
    if centre is not None:
        signal = replace(signal, origin=signal.mean - centre)
    step = (
        f"Neighbours, kernels and scores were computed on the first {count(k, 'principal component')}, "
        f"which hold {axes.variances[:k].sum() / axes.total:.0%} of the variance."
    )
    return Finding(signal, step=step)
