"""What a benchmark case is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

CACHE = Path(__file__).parent / "cache"
OURS = "dimred"
MODULES = ("decompositions", "scores", "reading", "neighbors", "maps", "workflow", "single_cell")
"""Each defines `CASES`."""

Output = Mapping[str, Any]
"""What a program returns, as arrays or numbers by name."""
Results = dict[str, dict[str, float]]
"""Per program: `seconds`, `megabytes`, and the judge's figures."""


@dataclass(frozen=True)
class Program:
    name: str
    run: Callable[..., Output]
    """`run(*data)`, in a process of its own. It imports its library itself."""
    warm_up: int | None = None
    """Rows for an untimed first call, which imports and compiles. None is all the data; 0 is no such call."""
    compared: bool = True
    """Whether the speed target is set against it. If not, it is only a reference for quality."""


@dataclass(frozen=True)
class Bar:
    """A condition beside speed."""

    text: str
    holds: Callable[[Results], bool]


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    data: Callable[[float], tuple[Any, ...]]
    """The programs' arguments at a scale of the full size. Every process calls it, so it must cache."""
    programs: tuple[Program, ...]
    """One of them is called `OURS`."""
    speedup: float | None = None
    """The target for the time of the fastest other program over ours."""
    judge: Callable[..., Callable[[Output], Mapping[str, float]]] = lambda *data: dict
    """`judge(*data)(output)` gives figures of quality, outside every program. By default, the output."""
    bars: tuple[Bar, ...] = ()
    compiles: bool = False
    """Whether to time compilation too, from an empty numba cache."""
    huge: bool = False
    """It takes many minutes, and runs only when asked for."""


def all_cases() -> dict[str, Case]:
    return {case.name: case for module in MODULES for case in import_module(f"benchmarks.{module}").CASES}


def at_most(figure: str, limit: float) -> Bar:
    return Bar(f"{figure} ≤ {limit:g}", lambda results: results[OURS][figure] <= limit)


def at_most_times(figure: str, factor: float, peer: str) -> Bar:
    text = f"{figure} ≤ {factor:g} × that of {peer}"
    return Bar(text, lambda results: results[OURS][figure] <= factor * results[peer][figure])


def not_below(figure: str, peer: str, margin: float = 0) -> Bar:
    text = f"{figure} ≥ that of {peer}" + (f" - {margin:g}" if margin else "")
    return Bar(text, lambda results: results[OURS][figure] >= results[peer][figure] - margin)


def agrees(figure: str, peer: str, margin: float) -> Bar:
    text = f"{figure} within {margin:g} of {peer}"
    return Bar(text, lambda results: abs(results[OURS][figure] - results[peer][figure]) <= margin)
