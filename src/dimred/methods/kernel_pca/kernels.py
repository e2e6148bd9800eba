"""Kernels, each as one matrix product followed by one elementwise function."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from dimred.methods.linalg.products import times
from dimred.numerics.arrays import Data, Matrix, Vector, dense


@dataclass(frozen=True)
class Kernel:
    """k(x, y) = f(left(x) · right(y)), of points given relative to `origin`."""

    name: str
    origin: Vector
    """The mean where a shift changes nothing, since products of centred points do not cancel; else zero."""
    sigma: float = 1.0
    degree: int = 1

    def shifted(self, X: Data) -> Matrix:
        return dense(X) - self.origin

    def left(self, points: Matrix, dtype: DTypeLike) -> Matrix:
        return self._lift(points, dtype, norm_at=-2)

    def right(self, points: Matrix, dtype: DTypeLike) -> Matrix:
        return self._lift(points, dtype, norm_at=-1)

    def _lift(self, points: Matrix, dtype: DTypeLike, norm_at: int) -> Matrix:
        """-|x - y|²/2 = (x, -|x|²/2, 1) · (y, 1, -|y|²/2), in units of σ."""
        if self.name != "rbf":
            return points.astype(dtype)
        lifted = np.ones((len(points), points.shape[1] + 2), dtype)
        scaled = np.divide(points, self.sigma, out=lifted[:, :-2], dtype=float)
        lifted[:, norm_at] = -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        return lifted

    def between(self, left: Matrix, right: Matrix, out: Matrix | None = None) -> Matrix:
        return self._finish(times(left, right.T, out))

    def __call__(self, points: Matrix, others: Matrix) -> Matrix:
        return self.between(self.left(points, float), self.right(others, float))

    def diagonal(self, square_norms: Vector) -> Vector:
        """k(x, x) from |x|²."""
        return np.ones_like(square_norms) if self.name == "rbf" else self._finish(square_norms.copy())

    def _finish(self, products: Matrix) -> Matrix:
        if self.name == "rbf":
            np.exp(products, out=products)
        elif self.name == "poly":
            base = products + 1
            products[...] = base
            for _ in range(self.degree - 1):  # many times faster than pow, above all on negative numbers
                products *= base
        return products


def median_distance(points: Matrix) -> float:
    """The median distance between distinct points; zero if there are none."""
    centred = points - np.median(points, axis=0)
    products = centred @ centred.T
    norms = products.diagonal() + products.diagonal()[:, None]
    squares = norms - 2 * products
    distinct = squares[np.triu(squares > 1e-12 * norms, 1)]
    return float(np.median(np.sqrt(distinct))) if distinct.size else 0.0
