"""A first grid of experiments that suits the data and its size."""

from typing import Any

from dimred.neighbors.metric import EUCLIDEAN

FEW = 30
"""With fewer samples there are no neighbourhoods to speak of, and only the linear map is drawn."""
FEW_OF_KIND = {"bulk-rna": 60, "microbiome": 60}
"""These fields read studies of that size from PCA and PCoA, whose axes and distances have a meaning."""
MANY, LARGE, HUGE = 1000, 20_000, 200_000
"""From each of these numbers of samples on, the grid is narrower, so that it still takes minutes."""

_WITH_KERNEL_PCA = ("table", "spectra", "bulk-rna")


def first_grid(kind: str, distance: str, n: int, d: int, sound: bool) -> list[dict[str, Any]]:
    if sound:
        return [{"method": "ica", "contrast": ["logcosh", "kurtosis"]}, {"method": "pca", "k": d}]
    dimensions = [k for k in (2, 3) if k <= min(n - 1, d)] or 1
    grid: list[dict[str, Any]] = [{"method": "pca" if distance in EUCLIDEAN else "pcoa", "k": dimensions}]
    if kind == "survey":  # for its loadings, which say what the axes mean
        grid.append({"method": "pca", "k": dimensions})
    if n < FEW_OF_KIND.get(kind, FEW):
        return grid
    if kind in _WITH_KERNEL_PCA and distance in EUCLIDEAN:
        grid.append({"method": "kernel_pca", "kernel": "rbf"})
    fine = n < (LARGE if kind == "table" else MANY)
    perplexities = [5, 30, 100] if fine else [30, 100] if n < HUGE else [30]
    neighbours = [15, 50] if n < HUGE else [15]
    return [
        *grid,
        {"method": "tsne", "perplexity": _capped(perplexities, (n - 1) // 3)},
        {"method": "umap", "n_neighbors": _capped(neighbours, n // 2)},
    ]


def _capped(values: list[int], limit: int) -> list[int]:
    """The limit stands in for larger values, unless it is close to one that fits."""
    fitting = [value for value in values if value <= limit]
    return [*fitting, limit] if fitting != values and limit >= 1.5 * max(fitting, default=0) else fitting
