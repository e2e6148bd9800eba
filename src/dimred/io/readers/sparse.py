"""Sparse matrices, checked before any compiled code follows their indices."""

from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dimred.common.errors import UserError
from dimred.io.raw import MAX_DENSE_VALUES, check_dense_size
from dimred.io.readers.chunks import read_vector
from dimred.numerics.arrays import Array, Data
from dimred.numerics.parallel import thread_count

MAX_EMPTY_SIDE = 20_000_000
"""Each row and column takes memory, also an empty one, so a tiny file could otherwise ask for any amount."""


def check_sparse_size(shape: tuple[int, ...], stored: int) -> None:
    if stored > MAX_DENSE_VALUES or max(shape) > max(MAX_EMPTY_SIDE, stored):
        raise UserError(
            f"it declares a {' x '.join(f'{side:,}' for side in shape)} matrix with {stored:,} values. "
            f"The limits are {MAX_DENSE_VALUES:,} stored values, and {MAX_EMPTY_SIDE:,} rows or columns "
            "unless there are more values than that. Check its header, or save a smaller matrix."
        )


def compressed(by_row: bool, parts: Any, shape: Any) -> Data:
    """The CSR or CSC matrix whose `data`, `indices` and `indptr` are in an HDF5 group or a mapping."""
    from scipy.sparse import csc_array, csr_array

    shape = tuple(int(side) for side in shape)
    data, indices, indptr = parts["data"], parts["indices"], parts["indptr"]
    check_sparse_size(shape, max(data.size, indices.size, indptr.size - 1))
    if len(shape) != 2 or indices.dtype.kind not in "iu" or indptr.dtype.kind not in "iu":
        raise _damaged("its shape or the type of its indices is wrong")
    lines, width = shape if by_row else shape[::-1]
    indptr = indptr[...]
    if indptr.shape != (lines + 1,) or not data.shape == indices.shape == (indptr[-1],) or indptr[0]:
        raise _damaged("its index pointers do not match its shape and its number of values")
    if (indptr[1:] < indptr[:-1]).any():
        raise _damaged("its index pointers decrease")
    index_type = np.int32 if max(data.size, *shape) < 2**31 else np.int64
    indices, layout = _as_indices(indices, width, index_type), csr_array if by_row else csc_array
    return layout((read_vector(data), indices, indptr.astype(index_type)), shape=shape)


def _as_indices(stored: Any, width: int, index_type: type) -> Array:
    """HDF5 narrows the type as it reads, and clips what does not fit. So no wide copy is made."""
    indices = read_vector(stored, index_type)
    unsigned = indices.view(indices.dtype.str.replace("i", "u"))  # finds negative ones in the same pass
    if indices.size and unsigned.max() >= width:
        raise _damaged(
            f"its indices run from {indices.min():,} to {indices.max():,}, not from 0 to {width - 1:,}"
        )
    return indices.astype(index_type, copy=False)


def _damaged(fault: str) -> UserError:
    return UserError(
        f"the sparse matrix is damaged: {fault}. If it comes from R, MATLAB or Julia, whose indices "
        "start at 1, subtract 1 from them or save it as Matrix Market."
    )


def canonical(matrix: Any) -> Data:
    """A valid matrix as CSR, with sorted indices and without repeats or stored zeros."""
    from scipy.sparse import csr_array

    X = csr_array(matrix)
    X.sum_duplicates()
    if not X.data.all():
        X.eliminate_zeros()
    return X


def checked(matrix: Any) -> Data:
    """A SciPy matrix that another library built from a file."""
    check_sparse_size(matrix.shape, matrix.data.size)
    if matrix.format in ("csr", "csc"):
        return compressed(matrix.format == "csr", vars(matrix), matrix.shape)
    if matrix.format == "bsr":
        matrix.check_format()
    return matrix


def matrix_market(path: Path) -> Data:
    from scipy.io import mminfo, mmread

    rows, columns, stored, layout, *_ = mminfo(path)  # also loads the parser, whose threads are limited next
    if layout == "array":
        check_dense_size(rows, columns, "Check its header, or save a smaller matrix.")
    else:
        check_sparse_size((rows, columns), stored)
    if stored > 2 * path.stat().st_size:
        raise ValueError(f"it announces {stored:,} values and is too small to hold them")
    with threadpool_limits(thread_count(), user_api="scipy"):
        return mmread(path, spmatrix=False)
