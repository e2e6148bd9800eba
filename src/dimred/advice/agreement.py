"""How alike two embeddings of the same samples are, whatever their position, size and orientation."""

import numpy as np

from dimred.numerics.arrays import Matrix


def align(Y: Matrix, target: Matrix, scale: bool = False) -> Matrix:
    """Y shifted, turned or mirrored, and on request scaled, to lie as close to `target` as it can."""
    center = target.mean(axis=0, dtype=float)
    A, B = Y - Y.mean(axis=0, dtype=float), target - center
    U, singular, Vt = np.linalg.svd(A.T @ B, full_matrices=False)
    return A @ (U @ Vt) * (singular.sum() / (np.vdot(A, A) or 1) if scale else 1) + center


def procrustes_disparity(Y: Matrix, target: Matrix) -> float:
    """The share of the target's variance that the aligned and scaled Y misses: 0 for the same shape."""
    missed, total = align(Y, target, scale=True) - target, target - target.mean(axis=0, dtype=float)
    return float(np.vdot(missed, missed) / (np.vdot(total, total) or 1))
