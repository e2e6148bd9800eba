"""Kernel matrices that the solvers multiply by, computed in blocks and kept only where that pays."""

import numpy as np
from numpy.typing import DTypeLike

from dimred.common.progress import advance
from dimred.methods.kernel_pca.kernels import Kernel
from dimred.methods.linalg.eigen import centred, top_eigenpairs
from dimred.methods.linalg.products import times, transposed_times
from dimred.methods.linalg.rows import block_rows
from dimred.numerics.arrays import Data, Indices, Matrix, Vector
from dimred.numerics.parallel import blocks, iter_blocks, map_blocks, sum_blocks, threads

TILE = 480
"""The side of a square of the kernel matrix that stays in cache while it is used twice."""
STORED_BYTES = 10**9
"""Kernel values against the landmarks are kept up to this size, and computed anew in each pass beyond it."""
REDUNDANT = 30
"""A landmark this many rounding errors from the span of the others adds only noise."""


class KernelMatrix:
    """K = k(points, points), as the square tiles of its upper triangle.

    A product computes the tiles that it lacks, and keeps them only while `keep` is set.
    """

    means: Vector
    """Of the rows. The first product finds them."""

    def __init__(self, kernel: Kernel, points: Matrix, dtype: DTypeLike, keep: bool):
        self.kernel, self.left, self.right = kernel, kernel.left(points, dtype), kernel.right(points, dtype)
        self.keep, self.products = keep, 0
        self.stored: dict[int, Matrix] = {}

    def times(self, V: Matrix) -> Matrix:
        """V K."""
        n, first = len(self.left), self.products == 0
        vectors = np.ascontiguousarray(V.T, self.left.dtype)
        # The longest strips go first, so that the threads finish together.
        strips = blocks(n, TILE)[::-1]
        total = np.zeros((n, len(V) + first))
        for term in iter_blocks(lambda at: self._strip(strips[at.start], vectors, first), len(strips), 1):
            total[: len(term)] += term
        if first:
            self.means = total[:, -1] / n
        self.products += 1
        return total[:, : len(V)].T

    def eigenpairs(self, tolerances: Vector, start: Matrix | None = None) -> tuple[Vector, Matrix]:
        """One of the centred K for each tolerance, by Lanczos, whose many products are worth the memory."""
        self.keep = True
        n, k, dtype = len(self.left), len(tolerances), self.left.dtype
        return top_eigenpairs(lambda V: centred(self.times(centred(V))), n, k, dtype, tolerances, start)

    def _strip(self, columns: slice, vectors: Matrix, with_sums: bool) -> Matrix:
        """What the tiles in these columns, and their mirror images, add to K vectors and to K's row sums."""
        width, dtype, keep = columns.stop - columns.start, vectors.dtype, self.keep
        known = columns.start in self.stored
        values = (
            self.stored[columns.start] if known else np.empty((columns.stop if keep else TILE, width), dtype)
        )
        right, ones = np.asfortranarray(self.right[columns]), np.ones(TILE, dtype)
        result = np.zeros((columns.stop, vectors.shape[1] + with_sums), dtype)
        products, sums = result[:, : vectors.shape[1]], result[:, -1]
        for rows in blocks(columns.stop, TILE):
            tile = values[rows] if keep else values[: rows.stop - rows.start]
            if not known:
                self.kernel.between(self.left[rows], right, out=tile)
            if rows != columns:
                times(tile, vectors[columns], out=products[rows])
                if with_sums:
                    sums[rows] = tile @ ones[:width]
            products[columns] += times(tile.T, vectors[rows])
            if with_sums:
                sums[columns] += ones[: len(tile)] @ tile
        if keep:
            self.stored[columns.start] = values
        return result


class LandmarkColumns:
    """C = k(X, landmarks) less its column means, in blocks of rows."""

    def __init__(self, X: Data, kernel: Kernel, right: Matrix):
        self.X, self.kernel, self.right, self.n = X, kernel, np.asfortranarray(right), X.shape[0]
        self.rows = 8 * block_rows(max(right.shape))
        self.stored: list[Matrix] = []
        total = np.zeros(len(right))
        for index, (values, sums) in enumerate(iter_blocks(self._with_sums, self.n, self.rows)):
            advance("kernel", index * self.rows + len(values), self.n)
            total += sums
            if (index + 1) * self.rows * values[0].nbytes <= STORED_BYTES:
                self.stored.append(values)
        self.mean = total / self.n

    def _values(self, rows: slice) -> Matrix:
        if rows.start < len(self.stored) * self.rows:
            return self.stored[rows.start // self.rows]
        left = self.kernel.left(self.kernel.shifted(self.X[rows]), self.right.dtype)
        return self.kernel.between(left, self.right)

    def _with_sums(self, rows: slice) -> tuple[Matrix, Vector]:
        values = self._values(rows)
        return values, values.sum(axis=0, dtype=float)

    def scores(self, V: Matrix) -> Matrix:
        """C Vᵀ."""
        vectors = np.ascontiguousarray(V.T, self.right.dtype)
        products = map_blocks(lambda rows: times(self._values(rows), vectors), self.n, self.rows)
        return np.concatenate(products) - self.mean @ vectors

    def transposed_times(self, Y: Matrix) -> Matrix:
        """Y C, for rows of Y that sum to zero."""
        scores = np.ascontiguousarray(Y.T, self.right.dtype)
        return sum_blocks(lambda rows: transposed_times(scores[rows], self._values(rows)), self.n, self.rows)

    def times_scatter(self, V: Matrix, every: int = 1) -> Matrix:
        """V CᵀC, over all blocks of rows or one in `every`."""
        vectors = np.ascontiguousarray(V.T, self.right.dtype)
        shift = (self.mean @ vectors).astype(vectors.dtype)

        chosen = blocks(self.n, self.rows)[::every]

        def term(at: slice) -> Matrix:
            values = self._values(chosen[at.start])
            scores = times(values, vectors) - shift
            return transposed_times(scores, values) - np.outer(scores.sum(axis=0, dtype=float), self.mean)

        return sum_blocks(term, len(chosen), 1)


class Features:
    """Φ = C R⁻¹, where RᵀR is the landmarks' kernel matrix. ΦΦᵀ is Nyström's approximation of the centred K.

    Φ is never formed. R⁻¹ is applied to a few vectors instead, which saves n m² operations.
    """

    def __init__(self, X: Data, kernel: Kernel, rows: Indices, dtype: DTypeLike):
        from scipy.linalg import lapack

        landmarks = kernel.shifted(X[rows])
        with threads():
            W = kernel(landmarks, landmarks)
            noise = REDUNDANT * float(np.spacing(np.ones((), dtype))) * W.diagonal().max()
            factor, pivots, self.size, _ = lapack.dpstrf(W.T, tol=noise, overwrite_a=True)
        kept = pivots[: self.size] - 1
        self.R = np.asfortranarray(factor[: self.size, : self.size])
        self.landmarks, self.rows = landmarks[kept], rows[kept]
        self.columns = LandmarkColumns(X, kernel, kernel.right(self.landmarks, dtype))

    def over_R(self, V: Matrix, transposed: bool = False) -> Matrix:
        """V R⁻¹, or V R⁻ᵀ."""
        from scipy.linalg import solve_triangular

        with threads():
            return solve_triangular(self.R, V.T, trans=int(not transposed), check_finite=False).T

    def scores(self, V: Matrix) -> Matrix:
        """V Φᵀ."""
        return self.columns.scores(self.over_R(V, transposed=True)).T

    def times_scatter(self, V: Matrix, every: int = 1) -> Matrix:
        """V ΦᵀΦ, over all blocks of rows or one in `every`."""
        return self.over_R(self.columns.times_scatter(self.over_R(V, transposed=True), every))
