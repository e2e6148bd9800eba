"""Seeded artificial data: the standard test shapes, and users' own functions.

Each shape takes a random generator and the number of samples. Its further arguments are the config's
`arguments`.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from numpy.random import Generator

from dimred.common.errors import UserError, suggest
from dimred.common.imports import import_object
from dimred.io.raw import Raw, as_column, numbered, text
from dimred.io.readers.matrices import from_array
from dimred.io.source import GENERATORS, Source
from dimred.numerics.arrays import Array, Indices, Matrix, dense

_RING_RADII = np.array([0.3, 1.0])
_BRANCH_LENGTH = 10


def generate(spec: Source) -> Raw:
    assert spec.generator
    rng, noise = np.random.default_rng(spec.seed), spec.noise
    if shape := GENERATORS.get(spec.generator):
        function = _SHAPES[spec.generator]
        raw = _call(function, {"rng": rng, "n": spec.n or shape.samples}, spec.arguments or {})
        noise = shape.noise if noise is None else noise
    else:
        function = import_object(spec.generator)
        raw = _from_result(_call_outside(function, spec, rng))
        noise = None if "noise" in signature(function).parameters else noise
    if noise:
        raw = replace(raw, X=dense(raw.X) + rng.normal(0, noise, raw.X.shape))
    if extra := spec.noise_features:
        X = np.hstack([dense(raw.X), rng.normal(size=(raw.X.shape[0], extra))])
        raw = replace(raw, X=X, columns=[*raw.names, *numbered(extra, "noise")])
    return raw


def _call(function: Callable[..., Any], ours: dict[str, Any], arguments: Mapping[str, Any]) -> Any:
    if taken := sorted(ours.keys() & arguments.keys()):
        raise UserError(f"arguments: remove {taken[0]}, which follows from the keys n, noise and seed.")
    try:
        signature(function).bind(**ours, **arguments)
    except TypeError as error:
        others = [name for name in signature(function).parameters if name not in ours]
        unknown = next((name for name in arguments if name not in others), None)
        remedy = suggest(unknown, others) if unknown and others else "Correct n or arguments."
        raise UserError(f"{error}. {remedy}") from None
    return function(**ours, **arguments)


def _call_outside(function: Callable[..., Any], spec: Source, rng: Generator) -> Any:
    """Pass what the signature asks for, under our names or scikit-learn's."""
    takes = signature(function).parameters
    if spec.n and not {"n", "n_samples"} & takes.keys():
        raise UserError("n is set, but the function has no argument n or n_samples. Add one, or remove n.")
    offered = {"n": spec.n, "n_samples": spec.n, "noise": spec.noise}
    offered |= {"rng": rng, "seed": spec.seed, "random_state": spec.seed}  # type: ignore[dict-item]
    if spec.noise is None and "noise" in takes and takes["noise"].default is takes["noise"].empty:
        offered["noise"] = 0.0
    np.random.seed(spec.seed % 2**32)  # noqa: NPY002 (the function may draw from the global generator)
    ours = {name: value for name, value in offered.items() if name in takes and value is not None}
    return _call(function, ours, spec.arguments or {})


def _from_result(result: Any) -> Raw:
    """A matrix, a matrix and its labels, or a mapping with `X`, perhaps `sources`, and further columns."""
    if not isinstance(result, Mapping):
        result = dict(zip(("X", "label"), result if isinstance(result, tuple) else (result,), strict=False))
    if "X" not in result:
        raise UserError("the function must return X, (X, labels), or a dict with the key X.")
    raw = from_array(result["X"] if hasattr(result["X"], "tocsr") else np.array(result["X"]))
    arrays = {str(name): np.asarray(values) for name, values in result.items() if name != "X"}
    for name, array in arrays.items():
        if array.shape[:1] != raw.X.shape[:1] or array.ndim != 1 + (name == "sources"):
            raise UserError(f"{name} has the shape {array.shape}, but X has {raw.X.shape[0]:,} rows.")
    sources = arrays.pop("sources").astype(np.float64) if "sources" in arrays else None
    metadata = {name: as_column(array) for name, array in arrays.items()}
    return replace(raw, metadata=metadata, label="label" if "label" in arrays else None, sources=sources)


def gaussian(rng: Generator, n: int) -> Raw:
    """A cloud about (3, 2), with standard deviations 2 and 0.7 along axes turned by 30 degrees."""
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return Raw(rng.normal(0, [2, 0.7], (n, 2)) @ [[cos, sin], [-sin, cos]] + [3, 2])


def rings(rng: Generator, n: int) -> Raw:
    ring = (np.arange(n) >= n // 2).astype(int)
    angle = rng.uniform(0, 2 * np.pi, n)
    X = _RING_RADII[ring, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    labels = text(["inner", "outer"])[ring]
    return Raw(X, metadata={"ring": labels}, label="ring")


def swiss_roll(rng: Generator, n: int) -> Raw:
    """A rolled-up sheet, labelled with the angle along it."""
    angle, height = rng.uniform(1.5 * np.pi, 4.5 * np.pi, n), rng.uniform(0, 21, n)
    X = np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)])
    return Raw(X, metadata={"angle": angle}, label="angle")


def uniform_sources(rng: Generator, n: int) -> Raw:
    """A square of unit variance, sheared into a parallelogram."""
    S = rng.uniform(-np.sqrt(3), np.sqrt(3), (n, 2))
    quadrant = text(["III", "II", "IV", "I"])[2 * (S[:, 0] > 0) + (S[:, 1] > 0)]
    return Raw(_mix(S, [[2, 3], [2, 1]]), metadata={"quadrant": quadrant}, label="quadrant", sources=S)


def mixed_signals(rng: Generator, n: int) -> Raw:
    """A sine, a square and a sawtooth wave of random phases, heard by three microphones."""
    time = np.arange(n) / n
    cycles = np.outer(time, [7, 11, 17]) + rng.uniform(size=3)
    sine, square, saw = cycles.T % 1
    S = np.column_stack([np.sin(2 * np.pi * sine), np.where(square < 0.5, 1, -1), 2 * saw - 1])
    return Raw(_mix(S, [[1, 1, 1], [0.5, 2, 1], [1.5, 1, 2]]), metadata={"time": time}, sources=S)


def _mix(S: Matrix, mixing: list[list[float]]) -> Matrix:
    return S @ np.array(mixing).T


def s_curve(rng: Generator, n: int) -> Raw:
    """A sheet bent into an S, labelled with the position along it."""
    position, height = rng.uniform(-1.5 * np.pi, 1.5 * np.pi, n), rng.uniform(0, 2, n)
    X = np.column_stack([np.sin(position), height, np.sign(position) * (np.cos(position) - 1)])
    return Raw(X, metadata={"position": position}, label="position")


def gaussian_mixture(
    rng: Generator, n: int, clusters: int = 6, features: int = 20, separation: float = 10
) -> Raw:
    """Unit Gaussians of equal size, whose centres are all `separation` apart."""
    cluster = _equal_groups(n, clusters)
    X = rng.normal(size=(n, features)) + _offsets(cluster, features, separation)
    return Raw(X, metadata={"cluster": _names("c", cluster)}, label="cluster")


def hierarchical_mixture(
    rng: Generator, n: int, groups: int = 3, clusters: int = 4, features: int = 20, separation: float = 8
) -> Raw:
    """Groups of `clusters` unit Gaussians, `separation` apart within a group and thrice that between."""
    cluster = _equal_groups(n, groups * clusters)
    group = cluster // clusters
    X = rng.normal(size=(n, features)) + _offsets(cluster, features, separation)
    X += _offsets(groups * clusters + group, features, np.sqrt(8) * separation)
    return Raw(X, metadata={"cluster": _names("c", cluster), "group": _names("g", group)}, label="cluster")


def unequal_mixture(
    rng: Generator, n: int, clusters: int = 4, features: int = 20, separation: float = 10
) -> Raw:
    """As `gaussian_mixture`, with standard deviations that fall geometrically from 1 to 1/8."""
    cluster = _equal_groups(n, clusters)
    spread = np.geomspace(1, 1 / 8, clusters)[cluster]
    X = spread[:, None] * rng.normal(size=(n, features)) + _offsets(cluster, features, separation)
    return Raw(X, metadata={"cluster": _names("c", cluster), "spread": spread}, label="cluster")


def branching(rng: Generator, n: int, branches: int = 7, features: int = 20) -> Raw:
    """A binary tree of straight branches, each along its own axis. `time` is the way from the root."""
    branch = _equal_groups(n, branches)
    along = rng.uniform(0, _BRANCH_LENGTH, n)
    X = _axes(branch, features) * along[:, None]
    ancestor = (branch - 1) // 2
    while (below_root := ancestor >= 0).any():
        X[below_root, ancestor[below_root]] = _BRANCH_LENGTH
        ancestor = (ancestor - 1) // 2
    return Raw(X, metadata={"branch": _names("b", branch), "time": X.sum(axis=1)}, label="branch")


def _equal_groups(n: int, groups: int) -> Indices:
    if not isinstance(groups, int) or not 1 <= groups <= n:
        raise UserError(f"arguments: cannot divide {n:,} samples into {groups!r} groups.")
    return np.arange(n) * groups // n


def _axes(axis: Indices, features: int) -> Matrix:
    """Per sample, the unit vector along its axis."""
    if features <= axis.max():
        raise UserError(f"arguments: features must be at least {axis.max() + 1}, one for each group.")
    return (axis[:, None] == np.arange(features)).astype(np.float64)


def _offsets(group: Indices, features: int, distance: float) -> Matrix:
    """Moves each group along its own axis, so that any two are `distance` apart."""
    return _axes(group, features) * (distance / np.sqrt(2))


def _names(prefix: str, group: Indices) -> Array:
    return text(numbered(int(group.max()) + 1, prefix))[group]


_SHAPES: dict[str, Callable[..., Raw]] = {
    make.__name__: make
    for make in (
        *(gaussian, rings, swiss_roll, s_curve, uniform_sources, mixed_signals),
        *(gaussian_mixture, hierarchical_mixture, unequal_mixture, branching),
    )
}
