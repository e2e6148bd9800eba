"""A first grid of experiments that suits the data and its size."""

from typing import Any

from dimred.neighbors.metric import EUCLIDEAN

FEW = 30
"""With fewer samples there are no neighbourhoods to speak of, and only the linear map is drawn."""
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
    if n < FEW:
        return grid
    if kind in _WITH_KERNEL_PCA and distance in EUCLIDEAN:
        grid.append({"method": "kernel_pca", "kernel": "rbf"})
    fine = n < (LARGE if kind == "table" else MANY)
    perplexities = [5, 30, 100] if fine else [30, 100] if n < HUGE else [30]
    neighbours = [15, 50] if n < HUGE else [15]
    return [
        *grid,
        {"method": "tsne", "perplexity": sorted({min(p, (n - 1) // 3) for p in perplexities if p < n})},
        {"method": "umap", "n_neighbors": sorted({min(each, n // 2) for each in neighbours})},
    ]
