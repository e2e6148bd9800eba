"""The quality of a map, by exact searches and sums that use none of dimred's code."""

from collections.abc import Callable

import numba
import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.neighbors import NearestNeighbors

from benchmarks.case import Output
from dimred.numerics.arrays import Indices, Matrix

PERPLEXITY = 30


def neighbors(X: Matrix, queries: Indices, k: int) -> tuple[Indices, Matrix]:
    """Exact, and without the query itself."""
    distances, indices = NearestNeighbors(n_neighbors=k + 1, n_jobs=-1).fit(X).kneighbors(X[queries])
    others = np.argsort(indices == queries[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(indices, others, 1), np.take_along_axis(distances, others, 1)


def overlap(found: Indices, true: Indices) -> float:
    return float((found[:, :, None] == true[:, None, :]).any(axis=1).mean())


def search_recall(X: Matrix, queries: Indices, found: Indices) -> float:
    """The share that is no farther than the last true neighbour: of several that tie for it, any is right."""
    true = neighbors(X, queries, found.shape[1])[0]

    def squares(others: Indices) -> Matrix:
        return np.array([np.square(X[column] - X[queries], dtype=float).sum(axis=1) for column in others.T])

    return float(np.mean((squares(found) <= squares(true).max(axis=0)) & (queries != found.T)))


@numba.njit(parallel=True, fastmath=True)
def _normaliser(x: Matrix, y: Matrix) -> float:
    """Σ 1 / (1 + |y_i - y_j|²) over all pairs i ≠ j of a plane map."""
    total = 0.0
    for i in numba.prange(len(x)):
        for j in range(len(x)):
            total += 1 / (1 + (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2)
    return total - len(x)


def divergence_from(X: Matrix) -> Callable[[Matrix], float]:
    """Y ↦ KL(P‖Q), for one P from 90 exact neighbours."""
    from openTSNE.affinity import joint_probabilities_nn

    indices, distances = neighbors(X, np.arange(len(X)), 3 * PERPLEXITY)
    P = joint_probabilities_nn(indices, distances.astype(float), [PERPLEXITY], n_jobs=-1).tocoo()
    P.eliminate_zeros()

    def divergence(Y: Matrix) -> float:
        q = 1 / (1 + np.square(Y[P.row] - Y[P.col]).sum(axis=1)) / _normaliser(*Y.T.copy())
        return float(P.data @ np.log(P.data / q))

    return divergence


def judge_maps(X: Matrix, queries: Indices, with_kl: bool) -> Callable[[Output], dict[str, float]]:
    """Recall of 10 neighbours, the Spearman correlation of distances, and the recall of a search."""
    true, spread = neighbors(X, queries, 10)[0], queries[:: max(1, len(queries) // 2000)]
    distances, divergence = pdist(X[spread]), divergence_from(X) if with_kl else None

    def judge(output: Output) -> dict[str, float]:
        Y = output["embedding"].astype(float)
        figures = {"KL": divergence(Y)} if divergence else {}
        figures["recall"] = overlap(neighbors(Y, queries, 10)[0], true)
        figures["distance correlation"] = spearmanr(distances, pdist(Y[spread])).statistic
        if (found := output.get("neighbors")) is not None:
            figures["search recall"] = search_recall(X, queries, found)
        return figures

    return judge
