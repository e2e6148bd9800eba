"""Points in 8 bits a feature, which are compared about four times as fast, and the check of what they find.

A code is a float32 row: the features as signed bytes, four to a number, and then three true numbers: the
step that a byte counts in, the squared length of the rounded point, and 128 times the sum of its bytes.
"""

import numpy as np

from dimred.numerics.arrays import Array, Indices, Matrix
from dimred.numerics.compiled import kernel
from dimred.numerics.parallel import map_blocks

BLOCK_VALUES = 2**18
TOLERANCE = 0.25
"""The mean error of the squared distances, as a share of their range over the farther half of the
candidates, up to which codes are trusted to have found the nearest."""


def encode(points: Matrix) -> Matrix:
    n, d = points.shape
    points, codes = np.ascontiguousarray(points, np.float32), np.zeros((n, -(-d // 4) + 3), np.float32)

    def fill(part: slice) -> None:
        _encode(points[part], points[part].view(np.int32), codes[part].view(np.int8), codes[part])

    map_blocks(fill, n, 1 + BLOCK_VALUES // d)
    return codes


def spare_candidates(k: int) -> int:
    """Candidates beyond the k wanted, since rounding swaps neighbours of nearly equal distance."""
    return 3 + k // 32


def verify(
    queries: Matrix, points: Matrix, candidates: Indices, rough: Matrix, k: int
) -> tuple[Indices, Matrix, Array]:
    """The k nearest of each query's candidates, their true distances, and whether the codes can be trusted.

    `rough` are the codes' distances, in order. A missing candidate is -1, at infinite distance, and
    means that no point was left out.
    """
    squares = np.full(candidates.shape, np.inf, np.float32)
    _paired_squares(queries, points, candidates, squares)
    with np.errstate(invalid="ignore"):
        errors = np.abs(squares - rough**2).mean(axis=1)
        trusted = errors <= TOLERANCE * (rough[:, -1] ** 2 - rough[:, (rough.shape[1] - 1) // 2] ** 2)
    keys = np.sort(squares.view(np.uint32).astype(np.uint64) << 32 | candidates.view(np.uint32), axis=1)[
        :, :k
    ]
    distances = np.sqrt((keys >> 32).astype(np.uint32).view(np.float32))
    return keys.astype(np.int32), distances, trusted | (distances[:, -1] == 0) | (candidates[:, -1] < 0)


@kernel(fastmath={"reassoc"})
def _encode(points: Matrix, bits: Indices, as_bytes: Array, codes: Matrix) -> None:
    for row in range(len(points)):
        largest = np.int32(0)  # the bits of magnitudes sort as they do, and integers take vector code
        for feature in range(points.shape[1]):
            largest = max(largest, np.int32(bits[row, feature] & 0x7FFFFFFF))
        step = max(np.int32(largest).view(np.float32) / np.float32(127), np.float32(1e-30))
        per_step, total, squares = np.float32(1) / step, np.int32(0), np.int32(0)
        for feature in range(points.shape[1]):
            level = np.int32(np.rint(points[row, feature] * per_step))
            as_bytes[row, feature] = level
            total, squares = np.int32(total + level), np.int32(squares + level * level)
        codes[row, -3], codes[row, -2], codes[row, -1] = step, np.float64(step) ** 2 * squares, 128 * total


@kernel(fastmath={"reassoc", "contract"})
def _paired_squares(queries: Matrix, points: Matrix, others: Indices, squares: Matrix) -> None:
    for row in range(len(queries)):
        query = queries[row]
        for place in range(others.shape[1]):
            if others[row, place] >= 0:
                point, total = points[others[row, place]], np.float32(0)
                for feature in range(len(query)):
                    step = query[feature] - point[feature]
                    total += step * step
                squares[row, place] = total
