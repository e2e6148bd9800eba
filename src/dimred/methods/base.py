"""What every method provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from dimred.common.parameters import resolve
from dimred.neighbors.metric import SHIFT_INVARIANT, Metric
from dimred.numerics.arrays import Array, Data, Matrix
from dimred.numerics.parallel import threads

S = TypeVar("S")
M = TypeVar("M")


@dataclass(frozen=True)
class Fit(Generic[M]):
    embedding: Matrix
    model: M
    """A frozen dataclass of arrays with `transform(X)`."""
    facts: Mapping[str, float | int | bool | str] = field(default_factory=dict)
    """Single values about the fit. They go to `run.json` and become columns of the table."""
    traces: Mapping[str, Array] = field(default_factory=dict)
    """Arrays about the fit that `transform` does not need, such as frames or a spectrum."""


@dataclass(frozen=True)
class GraphRequest:
    """The neighbour graph that a run needs. Runs with equal requests share one graph."""

    n_neighbors: int
    """Not counting the point itself; fewer are found where the data has no more."""
    metric: Metric
    pca: int | Literal["auto"] | None
    """Search among this many principal components where the data has more features.

    "auto" takes that step only for data too large to search as it is.
    """


@dataclass(frozen=True)
class Cost:
    """What a fit takes on one core, beyond start-up and the data itself. It sizes cluster jobs."""

    megabytes: float
    seconds: float


def metric_needs_origin(settings: Any) -> bool:
    """`Method.needs_origin` of a method that reads the data only through the distance `settings.metric`."""
    return settings.metric not in SHIFT_INVARIANT


@dataclass(frozen=True)
class Method(Generic[S, M]):
    """A method's module imports only NumPy until `fit` is called: Snakemake imports it to read this."""

    title: str
    settings: type[S]
    """A frozen dataclass of declared parameters, with the output dimension as `k`."""
    model: type[M]
    fit: Callable[..., Fit[M]]
    """`fit(X, settings, seed)`, with the built graph as a fourth argument if the method has one."""
    cost: Callable[[S, int, int], Cost]
    """From the settings and the numbers of samples and features."""
    check: Callable[[S, int, int], None] = lambda settings, n, d: None
    """Raises `Impossible` for settings that data of this shape cannot meet, before any work."""
    random: bool = False
    graph: Callable[[S], GraphRequest] | None = None
    needs_origin: Callable[[S], bool] = lambda settings: False
    """Whether shifting the data changes the result, so that uncentred sparse data will not do."""
    citation: str = ""
    linear: bool = False
    """A linear method reads the values. The others read the space."""
    component_name: str | None = None
    """Such as "PC", where the components mean something one by one. Other maps may be turned freely."""
    has_loadings: bool = False
    """Whether the model has `components`: per component, a weight for each feature."""
    separates_sources: bool = False
    """Whether the components are independent sources."""
    without_data: Callable[[M], M] = lambda model: model
    """The model as a run stores it: without what follows from the training rows."""
    with_data: Callable[[M, Data, S, Matrix], M] = lambda model, X, settings, embedding: model
    """The whole model again, from the stored one and the rows that it was fitted to."""

    @property
    def places_new_rows(self) -> bool:
        return hasattr(self.model, "transform")

    def run(
        self, X: Data, settings: S | Mapping[str, Any], seed: int = 0, graph: Any = None, **extras: Any
    ) -> Fit[M]:
        """Fit finite data, on the threads that `dimred.numerics.parallel.threads` allows.

        `extras` are further arguments of `fit` that no config can give, such as an array to start from.
        """
        if isinstance(settings, Mapping):
            settings = resolve(self.settings, settings)
        self.check(settings, *X.shape)
        with threads():
            return self.fit(X, settings, seed, *([graph] if self.graph else []), **extras)
