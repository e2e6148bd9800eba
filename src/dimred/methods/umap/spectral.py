"""The Laplacian eigenmap of the fuzzy graph, as a start for the layout."""

import warnings

import numpy as np

from dimred.methods.edges import Edges
from dimred.methods.start import jittered
from dimred.numerics.arrays import Matrix
from dimred.numerics.parallel import threads

MAX_ROUNDS, TOLERANCE = 300, 1e-5  # a start need not have converged, only have lost its folds


def spectral_start(edges: Edges, guess: Matrix, rng: np.random.Generator) -> Matrix:
    """The leading eigenvectors of the random walk on the graph, without the constant one.

    They are refined from `guess`, so parts of the graph that no edge joins keep its arrangement.
    """
    from scipy.sparse.linalg import lobpcg

    (n, k), W = guess.shape, edges.to_sparse().astype(float)
    root = np.sqrt(W.sum(axis=1))[:, None]
    constant = root / np.linalg.norm(root)

    def walk(V: Matrix) -> Matrix:
        return W @ (V / root) / root - 2 * constant @ (constant.T @ V)  # sends the constant to the far end

    with threads(), warnings.catch_warnings(action="ignore", category=UserWarning):
        _, vectors = lobpcg(walk, (guess * root)[:, : n - 1], tol=TOLERANCE, maxiter=MAX_ROUNDS)
    axes = vectors / root
    return jittered(axes / axes.std(axis=0), k, rng)
