"""A run as a panel: which components to draw, and what to call them and it."""

from collections.abc import Sequence

from dimred.figures.coloring import Coloring
from dimred.figures.maps import View
from dimred.methods.naming import axis_titles, has_trait
from dimred.store.results import Run


def with_seed(title: str, run: Run) -> str:
    return title if run.seed is None else f"{title}, seed {run.seed}"


def axis_labels(run: Run, components: Sequence[int]) -> list[str]:
    return axis_titles(run.method, components, run.traces())


def shown_components(k: int) -> range:
    """All of up to three components, and else the first two."""
    return range(k if k <= 3 else 2)


def view_of(run: Run, coloring: Coloring, title: str, components: Sequence[int], ticks: bool = False) -> View:
    labels = axis_labels(run, components)
    points = run.embedding()[:, list(components)]
    return View(points, coloring, title, labels, ticks and has_trait(run.method, "component_name"))
