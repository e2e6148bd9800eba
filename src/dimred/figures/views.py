"""A run as a panel: which components to draw, and what to call them and it."""

from collections.abc import Sequence
from pathlib import PurePath

from dimred.advice import wording
from dimred.advice.groups import Setting
from dimred.figures.coloring import Coloring
from dimred.figures.maps import View
from dimred.methods import MODULES, get_method
from dimred.results import Run

COMPONENT_NAMES = {"pca": "PC", "kernel_pca": "KPC", "ica": "IC"}
"""The methods whose components mean something one by one. The others' maps may be turned freely."""


def method_name(method: str) -> str:
    return get_method(method).title if method in MODULES else method.rpartition(".")[2]


def setting_titles(settings: list[Setting]) -> dict[Setting, str]:
    """As in the advice, but a picture gets passed on, so it names no folder of this machine."""
    files = {
        each: PurePath(each.first.parameters["file"]) for each in settings if each.first.method == "file"
    }
    return wording.titles(settings) | {s: p.name if p.is_absolute() else str(p) for s, p in files.items()}


def with_seed(title: str, run: Run) -> str:
    return title if run.seed is None else f"{title}, seed {run.seed}"


def axis_labels(run: Run, components: Sequence[int]) -> list[str]:
    """For components counted from 0, with their share of the variance where the method knows it."""
    own = run.method in MODULES
    prefix = COMPONENT_NAMES.get(run.method, f"{method_name(run.method)} " if own else "Dimension ")
    ratios = run.traces().get("variance_ratios") if run.method in COMPONENT_NAMES else None
    return [f"{prefix}{i + 1}" + ("" if ratios is None else f" ({ratios[i]:.1%})") for i in components]


def shown_components(k: int) -> range:
    """All of up to three components, and else the first two."""
    return range(k if k <= 3 else 2)


def view_of(run: Run, coloring: Coloring, title: str, components: Sequence[int], ticks: bool = False) -> View:
    labels = axis_labels(run, components)
    points = run.embedding()[:, list(components)]
    return View(points, coloring, title, labels, ticks and run.method in COMPONENT_NAMES)
