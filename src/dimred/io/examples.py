"""Data that needs no file: scikit-learn's small sets, and seeded generators."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from dimred.io.raw import Raw, text
from dimred.numerics.arrays import Matrix

_BUILTIN_LABELS = {"iris": "species", "wine": "cultivar", "breast_cancer": "diagnosis", "digits": "digit"}
_RING_RADII = np.array([0.3, 1.0])


def builtin(name: str) -> Raw:
    from sklearn import datasets

    bunch, label = getattr(datasets, f"load_{name}")(), _BUILTIN_LABELS[name]
    labels = text(map(str, bunch.target_names))[bunch.target]
    return Raw(bunch.data, list(map(str, bunch.feature_names)), metadata={label: labels}, label=label)


def gaussian(rng: Generator, n: int, noise: float) -> Raw:
    """A cloud about (3, 2), with standard deviations 2 and 0.7 along axes turned by 30 degrees."""
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return Raw(rng.normal(0, [2, 0.7], (n, 2)) @ [[cos, sin], [-sin, cos]] + [3, 2])


def rings(rng: Generator, n: int, noise: float) -> Raw:
    ring = (np.arange(n) >= n // 2).astype(int)
    angle = rng.uniform(0, 2 * np.pi, n)
    X = _RING_RADII[ring, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    labels = text(["inner", "outer"])[ring]
    return Raw(X + rng.normal(0, noise, X.shape), metadata={"ring": labels}, label="ring")


def swiss_roll(rng: Generator, n: int, noise: float) -> Raw:
    """A rolled-up sheet, labelled with the angle along it."""
    angle, height = rng.uniform(1.5 * np.pi, 4.5 * np.pi, n), rng.uniform(0, 21, n)
    X = np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)])
    return Raw(X + rng.normal(0, noise, X.shape), metadata={"angle": angle}, label="angle")


def uniform_sources(rng: Generator, n: int, noise: float) -> Raw:
    """A square of unit variance, sheared into a parallelogram."""
    S = rng.uniform(-np.sqrt(3), np.sqrt(3), (n, 2))
    quadrant = text(["III", "II", "IV", "I"])[2 * (S[:, 0] > 0) + (S[:, 1] > 0)]
    return Raw(_mix(S, [[2, 3], [2, 1]]), metadata={"quadrant": quadrant}, label="quadrant", sources=S)


def mixed_signals(rng: Generator, n: int, noise: float) -> Raw:
    """A sine, a square and a sawtooth wave of random phases, heard by three microphones."""
    time = np.arange(n) / n
    cycles = np.outer(time, [7, 11, 17]) + rng.uniform(size=3)
    sine, square, saw = cycles.T % 1
    S = np.column_stack([np.sin(2 * np.pi * sine), np.where(square < 0.5, 1, -1), 2 * saw - 1])
    return Raw(_mix(S, [[1, 1, 1], [0.5, 2, 1], [1.5, 1, 2]]), metadata={"time": time}, sources=S)


def _mix(S: Matrix, mixing: list[list[float]]) -> Matrix:
    return S @ np.array(mixing).T


GENERATORS: dict[str, Callable[[Generator, int, float], Raw]] = {
    make.__name__: make for make in (gaussian, rings, swiss_roll, uniform_sources, mixed_signals)
}
