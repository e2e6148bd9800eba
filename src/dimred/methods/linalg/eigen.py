"""The largest eigenpairs of positive semi-definite matrices. Vectors are rows."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import DTypeLike

from dimred.common.errors import Impossible
from dimred.common.progress import advance
from dimred.numerics.arrays import Matrix, Vector
from dimred.numerics.parallel import map_blocks

Operator = Callable[[Matrix], Matrix]
"""V ↦ V A, for a symmetric A."""

WIDTH = 16
"""Vectors per Lanczos step. Wider blocks read the matrix less often but need more products in all."""
MAX_STEPS = 1000
FULL_SIZE = 400
"""Up to this size LAPACK finds the whole spectrum about as fast as Lanczos finds its top."""
MAX_SIZE = 12_000
"""The largest matrix that is ever decomposed whole: about 6 GB and several minutes."""
TOLERANCE = {"float32": 1e-5, "float64": 1e-9}
"""Lanczos stops at |v A - λ v| ≤ tolerance · λ. The error of λ is about the square of that."""
NEGLIGIBLE = 1e-13
"""Eigenvalues below this share of the largest are rounding errors of float64."""
START_NOISE = 1e-4
"""The share of a given start that is random, since the start may lack a direction altogether."""
TIED = 1e-5
"""Magnitudes this close count as equal, so that rounding does not decide between them."""


def signs(vectors: Matrix) -> Vector:
    """±1 for each row, to make its largest entry positive (the first one, in a tie)."""
    size = np.abs(vectors)
    largest = np.argmax(size >= (1 - TIED) * size.max(axis=1, keepdims=True), axis=1)
    return np.where(vectors[np.arange(len(vectors)), largest] < 0, -1, 1).astype(vectors.dtype)


def all_eigenpairs(A: Matrix) -> tuple[Vector, Matrix]:
    """By falling eigenvalue, with negligible ones set to zero."""
    values, vectors = np.linalg.eigh(A)
    return np.where(values > NEGLIGIBLE * abs(values[-1]), values, 0.0)[::-1], vectors.T[::-1].copy()


def matrix_operator(A: Matrix) -> Operator:
    def apply(V: Matrix) -> Matrix:
        vectors = np.ascontiguousarray(V.T, A.dtype)
        return np.concatenate(map_blocks(lambda rows: A[rows] @ vectors, len(A), 240), dtype=float).T

    return apply


def lanczos_pays(size: int, k: int) -> bool:
    return size > max(FULL_SIZE, 8 * k)


def check_size(size: int, k: int) -> None:
    if min(size, 8 * k) > MAX_SIZE:
        raise Impossible(
            f"{k:,} components of a matrix of size {size:,} need about "
            f"{40e-9 * size * min(size, 8 * k):.0f} GB. Ask for at most {MAX_SIZE // 8:,}."
        )


def top_eigenpairs(
    apply: Operator,
    size: int,
    k: int,
    dtype: DTypeLike = float,
    tolerance: float | Vector = 0,
    start: Matrix | None = None,
) -> tuple[Vector, Matrix]:
    """The k largest eigenpairs, to `tolerance`, or as well as an operator in `dtype` warrants.

    `start` has rows near the eigenvectors, if such are known.
    """
    check_size(size, k)
    if not lanczos_pays(size, k):
        values, vectors = all_eigenpairs(apply(np.eye(size)))
        return values[:k], vectors[:k]
    solve = partial(_lanczos, apply, k, np.maximum(tolerance, TOLERANCE[np.dtype(dtype).name]))
    values, vectors = solve(size, WIDTH, start)
    # A block finds no more copies of a repeated eigenvalue than it has vectors.
    if k > WIDTH and np.any(values[WIDTH - 1 : -1] > (1 - TIED) * values[:-WIDTH]):
        return solve(size, k)
    return values, vectors


def centred_eigenpairs(A: Matrix, k: int, shift: float) -> tuple[Vector, Matrix]:
    """Of a matrix with its row and column means taken out, none of whose eigenvalues is far below -shift."""
    product = matrix_operator(A)
    values, vectors = top_eigenpairs(lambda V: centred(product(centred(V))) + shift * V, len(A), k)
    return values - shift, centred(vectors) * signs(centred(vectors))[:, None]


def _lanczos(
    apply: Operator, k: int, tolerance: Vector, size: int, width: int, start: Matrix | None = None
) -> tuple[Vector, Matrix]:
    """Block Lanczos with full reorthogonalisation and thick restarts, from a fixed start."""
    rng = np.random.default_rng(0)
    width = max(width, 0 if start is None else len(start))
    block: Matrix = rng.standard_normal((width, size))
    if start is not None:
        block[: len(start)] *= START_NOISE / np.sqrt(size)
        block[: len(start)] += start * inverse_root(np.vecdot(start, start))[:, None]
    kept = k + max(k // 2, 3 * width)
    capacity = min(kept + max(k, 10 * width), size - width)
    basis, projected = np.empty((capacity, size)), np.zeros((capacity, capacity))
    block, m = orthonormal(block, basis[:0]), 0
    rounding = 0.0
    for step in count(1):
        new, m = slice(m, m + width), m + width
        basis[new] = block
        image = apply(block)
        projected[new, :m] = image @ basis[:m].T  # eigh reads the lower triangle
        residual = image - projected[new, :m] @ basis[:m]
        values, ritz = all_eigenpairs(projected[:m, :m])
        if values[0] == 0:
            return np.zeros(k), np.eye(k, size)
        # Only rounding makes the block's own square asymmetric, and no residual can get below that noise.
        rounding = max(rounding, np.sqrt(size) * np.std(projected[new, new] - projected[new, new].T))
        if m >= k:
            errors = np.linalg.norm(ritz[:k, new] @ residual, axis=1)
            converged = errors <= tolerance * values[:k] + max(rounding, NEGLIGIBLE * values[0])
            advance("eigenvectors", int(converged.sum()), k)
            if converged.all():
                break
        if step == MAX_STEPS:
            raise Impossible(f"The {k} largest eigenvalues are too close to the rest to be told apart.")
        # Where the basis holds a whole invariant subspace the residual vanishes, and noise takes over.
        noise = np.finfo(float).eps * (rng.random(residual.shape) - 0.5)
        block = orthonormal(residual / values[0] + noise, basis[:m])
        if m + width > capacity:
            basis[:kept], projected[:kept, :kept], m = ritz[:kept] @ basis[:m], np.diag(values[:kept]), kept
    return values[:k], ritz[:k] @ basis[:m]


def orthonormal(block: Matrix, basis: Matrix) -> Matrix:
    """Orthonormal rows that span the part of `block` outside `basis`.

    Whitening by the small Gram matrix is several times faster than QR, but it is exact only for rows
    that are nearly orthonormal already. So it is repeated until they were.
    """
    while True:
        block = block - (block @ basis.T) @ basis
        values, vectors = np.linalg.eigh(block @ block.T)
        block = (vectors / np.sqrt(np.maximum(values, NEGLIGIBLE * values[-1]))).T @ block
        if not np.abs(values - 1).max() > 0.5:
            return block


def centred(V: Matrix) -> Matrix:
    return V - V.mean(axis=1, keepdims=True)


def inverse_root(values: Vector) -> Vector:
    """1/√λ, and zero for λ = 0, so that a null direction is not amplified."""
    return 1 / np.sqrt(np.where(values > 0, values, np.inf))


def pseudo_inverse(A: Matrix, rank: int | None = None) -> Matrix:
    """V Σ⁻¹ Uᵀ over the `rank` largest singular values of A, leaving out those that are only rounding."""
    U, singular, Vt = np.linalg.svd(A, full_matrices=False)
    real = int(np.sum(singular[:rank] > max(A.shape) * np.finfo(singular.dtype).eps * singular[0]))
    return (Vt[:real].T / singular[:real]) @ U[:, :real].T
