"""Products of tall, narrow matrices, as stacks of small ones.

OpenBLAS multiplies small matrices without repacking them, which is nearly twice as fast. A stack takes one
call, so threads seldom wait for the interpreter.
"""

import numpy as np

from dimred.numerics.arrays import Matrix

SMALL_PRODUCT = 10**6
"""The most multiplications for which OpenBLAS takes that path."""
KERNEL_ROWS = 48
"""A multiple of the rows that any BLAS kernel takes at once. Left-over rows would round differently."""
NARROW = 64
"""With more columns, halving the work by symmetry gains more than that path does."""


def times(A: Matrix, B: Matrix, out: Matrix | None = None) -> Matrix:
    """A B, for a tall A."""
    out = np.empty((len(A), B.shape[1]), np.result_type(A, B)) if out is None else out
    for part, result in zip(_stacks(A, B.size), _stacks(out, B.size), strict=True):
        np.matmul(part, B, out=result)
    return out


def transposed_times(A: Matrix, B: Matrix) -> Matrix:
    """Aᵀ B, for tall A and B."""
    size = A.shape[1] * B.shape[1]
    first, *rest = ((a.mT @ b).sum(axis=0) for a, b in zip(_stacks(A, size), _stacks(B, size), strict=True))
    return sum(rest, first)


def column_products(A: Matrix) -> Matrix:
    """Aᵀ A. NumPy would hand that to BLAS's symmetric product, which has no path for small matrices."""
    if not 1 < A.shape[1] <= NARROW:
        return A.T @ A
    others = transposed_times(A[:, 1:], A)
    return np.vstack([np.append(A[:, 0] @ A[:, 0], others[:, 0]), others])


def _stacks(A: Matrix, work_per_row: int) -> list[Matrix]:
    """Views of A: a stack of equal blocks of rows and, if rows are left over, a stack of those."""
    rows = SMALL_PRODUCT // (KERNEL_ROWS * max(work_per_row, 1)) * KERNEL_ROWS
    if not 0 < rows < len(A):
        return [A[None]]
    count = -(-len(A) // rows)
    if len(A) % (count * KERNEL_ROWS) == 0:
        rows = len(A) // count
    whole = len(A) - len(A) % rows
    stack = A[:whole].reshape(-1, rows, A.shape[1])
    return [stack, A[None, whole:]] if whole < len(A) else [stack]
