"""Array types, and questions about arrays that need no SciPy import. Samples are rows."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = NDArray[np.floating[Any]]
Vector: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Data: TypeAlias = Any
"""A float32 or float64 matrix: dense (perhaps memory-mapped and read-only) or a SciPy CSR array."""


def is_sparse(X: Data) -> bool:
    return hasattr(X, "tocsr")


def dense(X: Data) -> Matrix:
    return X.toarray() if is_sparse(X) else np.asarray(X)


def is_whole(column: Array) -> bool:
    """Whether a float column holds integers only, apart from missing values."""
    known = column[~np.isnan(column)]
    return bool(np.all(known == np.rint(known)) and np.all(np.abs(known) < 2**63))


def aligned_zeros(shape: tuple[int, ...]) -> Matrix:
    """float32 zeros that start on a cache line. A vector that straddles two lines takes two loads."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][:size].reshape(shape)
