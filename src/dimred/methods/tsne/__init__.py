"""t-SNE: a map whose Student-t affinities Q match the Gaussian affinities P of the data."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dimred.common.errors import Impossible, UserError
from dimred.common.parameters import parameter
from dimred.common.progress import advance
from dimred.methods.base import Cost, Fit, GraphRequest, Method, metric_needs_origin
from dimred.methods.graph import Graph, build_graph, check_graph, pca_parameter, searched_width
from dimred.methods.neighbor_map import NeighborMap
from dimred.methods.start import check_spread, given_start, graph_points, pca_start
from dimred.neighbors.metric import Metric
from dimred.numerics.arrays import Array, Data, Indices, Matrix

NEIGHBORS_PER_PERPLEXITY = 3
MAX_ALL_PAIRS = 20_000  # rows for `neighbors: all`, which then takes about 11 GB
MAX_FRAME_VALUES = 1_000_000_000  # 4 GB
EDGE_BYTES = 28  # per neighbour at the peak: the graph, the conditional, and both directions of the edge
ROW_BYTES = {1: 200, 2: 200, 3: 1500}  # by k: the map, its forces and a share of the mesh
START_SPREAD = 0.01
AUTO_STEPS = {1: 250, 2: 250, 3: 600}
"""By k: as many as it takes to keep neighbours as well as other programs do."""
CROWDED, CROWDED_STEPS = 20, 400
"""Z / n counts the points close to each point, and ends near 5. Above this the map is still unfolding,
as that of high-dimensional noise is for long, and `auto` goes on for up to so many steps."""
THINNED_ROWS = 20_000  # above this, the early steps use a sample of the edges; below, they take little time
KL_STEPS = 25  # between two values of the KL trace, each of which costs about one step


@dataclass(frozen=True)
class Settings:
    k: int = parameter(2, "Dimensions of the map.", at_least=1, at_most=3)
    perplexity: float | tuple[float, ...] = parameter(
        30.0,
        "Effective number of neighbours of each point. A list inside the grid's list, as in [[30, 300]], "
        "mixes several scales in one run.",
        at_least=1,
    )
    exaggeration: float = parameter(
        1.0,
        "Factor on the attraction after the early steps. About 4 gives clusters as tight as UMAP's.",
        at_least=1,
        at_most=1000,
    )
    metric: Metric = parameter("euclidean", "Distance between samples.")
    pca: int | Literal["auto"] | None = pca_parameter()
    neighbors: Literal["nearest", "all"] = parameter(
        "nearest", "Which pairs attract: each point's nearest (3 × perplexity), or all, with exact forces."
    )
    init: Literal["pca", "random"] = parameter(
        "pca", "The start: principal components with a seeded jitter, or seeded noise."
    )
    steps: int | Literal["auto"] = parameter(
        "auto",
        "Gradient steps in all, the early ones included. auto is 250 to 400, or 600 in 3-D.",
        at_least=0,
    )
    early_steps: int = parameter(100, "Steps with early exaggeration.", at_least=0)
    early_exaggeration: float = parameter(
        12.0, "Factor on the attraction in the early steps.", at_least=1, at_most=1000
    )
    learning_rate: float | Literal["auto"] = parameter(
        "auto",
        "Step size, as in scikit-learn. auto is n / (4 × the current exaggeration).",
        above=0,
        at_most=10**9,
    )
    momentum: float = parameter(
        0.85, "Share of each step that carries over to the next.", at_least=0, at_most=0.99
    )
    accelerate: bool = parameter(
        True,
        "Use gains, fade the early exaggeration out, and inflate the map directly. "
        "Without this, allow about 1000 steps.",
    )
    frames: tuple[int, ...] = parameter(
        (), "Steps after which the map is recorded; 0 is the start.", at_least=0
    )

    def __post_init__(self) -> None:
        if not self.perplexities:
            raise UserError("perplexity is an empty list. Give at least one number.")
        if max(self.frames, default=0) > self.least_steps:
            raise UserError(f"frames asks for step {max(self.frames)}, but steps is {self.least_steps}.")
        # One spelling for one run.
        scales = tuple(sorted(self.perplexities))
        object.__setattr__(self, "perplexity", scales if len(scales) > 1 else scales[0])
        object.__setattr__(self, "frames", tuple(sorted(set(self.frames))))

    @property
    def least_steps(self) -> int:
        return AUTO_STEPS[self.k] if self.steps == "auto" else self.steps

    @property
    def last_step(self) -> int:
        """Exaggeration keeps a map crowded on purpose."""
        may_go_on = self.steps == "auto" and self.exaggeration == 1
        return max(self.least_steps, CROWDED_STEPS * may_go_on)

    @property
    def perplexities(self) -> tuple[float, ...]:
        return self.perplexity if isinstance(self.perplexity, tuple) else (self.perplexity,)


@dataclass(frozen=True)
class Model(NeighborMap):
    perplexities: tuple[float, ...]
    exaggeration: float

    @property
    def neighbor_count(self) -> int:
        return _neighbor_count(self.perplexities)

    def place(self, indices: Indices, distances: Matrix) -> Matrix:
        from dimred.methods.tsne.affinities import conditionals
        from dimred.methods.tsne.placing import place

        return place(indices, conditionals(distances, self.perplexities), self.embedding, self.exaggeration)


def _neighbor_count(perplexities: tuple[float, ...]) -> int:
    return math.ceil(NEIGHBORS_PER_PERPLEXITY * max(perplexities))


def graph_request(settings: Settings) -> GraphRequest:
    count = MAX_ALL_PAIRS if settings.neighbors == "all" else _neighbor_count(settings.perplexities)
    return GraphRequest(count, settings.metric, settings.pca)


def fit(
    X: Data, settings: Settings, seed: int, graph: Graph | None = None, start: Matrix | None = None
) -> Fit[Model]:
    """`start` takes the place of `settings.init`, and is used as it is."""
    from dimred.methods.tsne.affinities import conditionals, joint
    from dimred.methods.tsne.attraction import edge_cost
    from dimred.methods.tsne.optimizer import Schedule, descend

    graph = graph or build_graph(X, graph_request(settings))
    order = graph.order
    if start is None:
        start = _start(graph_points(X, graph, settings.k), settings, np.random.default_rng(seed))
    else:
        start = given_start(start, len(order), settings.k)
    P = joint(graph.indices, conditionals(graph.distances, settings.perplexities), order)
    exaggerations, rates = _exaggerations_and_rates(settings, len(order))
    exact = settings.neighbors == "all"
    thinned = settings.early_steps if settings.accelerate and not exact and len(order) > THINNED_ROWS else 0
    schedule = Schedule(exaggerations, rates, settings.momentum, settings.accelerate, exact, thinned)

    rows = np.argsort(order)[graph.first_copy]  # back to the input's order, with equal rows in one place
    kl, frames = {}, {}
    for step, (Y, Z) in enumerate(descend(P, start[order], schedule)):
        if step % KL_STEPS == 0 or step == settings.last_step:
            kl[step] = edge_cost(P, Y) + math.log(Z)
        if step in settings.frames:
            frames[step] = Y[rows, : settings.k]
        advance("t-SNE", step, settings.least_steps if step <= settings.least_steps else settings.last_step)
        if step >= settings.least_steps and step in kl and CROWDED * len(Y) >= Z:
            break

    traces = {"kl_steps": np.array(list(kl)), "kl": np.array(list(kl.values()))}
    if frames:
        traces |= {"frame_steps": np.array(list(frames)), "frames": np.stack(list(frames.values()))}
    model = Model(graph.index, Y[rows, : settings.k], settings.perplexities, settings.exaggeration)
    facts = {"kl": kl[step], "fitted_steps": step} | graph.facts
    return Fit(model.embedding, model, facts, traces)


def _start(points: Matrix, settings: Settings, rng: np.random.Generator) -> Matrix:
    if settings.init == "pca":
        return START_SPREAD * pca_start(points, settings.k, rng)
    check_spread(points)
    return rng.normal(0, START_SPREAD, (len(points), settings.k))


def _exaggerations_and_rates(settings: Settings, n: int) -> tuple[Array, Array]:
    """One of each per step. When accelerating, the second half of the early steps is a geometric fade."""
    left = settings.early_steps - np.arange(settings.last_step)
    share = np.clip(2 * left / max(settings.early_steps, 1) if settings.accelerate else left, 0, 1)
    exaggerations = settings.early_exaggeration**share * settings.exaggeration ** (1 - share)
    if settings.learning_rate == "auto":
        return exaggerations, n / (4 * exaggerations)
    return exaggerations, np.full(settings.last_step, settings.learning_rate)


def check(settings: Settings, n: int, d: int) -> None:
    if (perplexity := max(settings.perplexities)) >= n - 1:
        raise Impossible(
            f"perplexity = {perplexity:g} needs more than {perplexity + 1:g} samples, but the data has "
            f"{n} sample(s). Use a perplexity below {max(n - 1, 0)}, such as a third of that."
        )
    if settings.neighbors == "all" and n > MAX_ALL_PAIRS:
        raise Impossible(
            f"neighbors = all is limited to {MAX_ALL_PAIRS:,} samples; {n:,} would need about "
            f"{cost(settings, n, d).megabytes / 1000:,.0f} GB. "
            "Use neighbors: nearest, or set subsample for the data set."
        )
    if (values := len(settings.frames) * n * settings.k) > MAX_FRAME_VALUES:
        raise Impossible(
            f"{len(settings.frames):,} frames of {n:,} samples take {4 * values / 1e9:,.0f} GB. Record fewer."
        )
    check_graph(graph_request(settings), n, d)


def cost(settings: Settings, n: int, d: int) -> Cost:
    """The graph counts as part of the fit's memory, and its search does not count towards the time."""
    edges, depth = n * min(graph_request(settings).n_neighbors, n), max(settings.k - 1, 1)
    per_row = (
        4 * searched_width(graph_request(settings), n, d)
        + ROW_BYTES[settings.k]
        + 8 * settings.k * len(settings.frames)
    )
    return Cost(
        megabytes=20 + 1e-6 * (EDGE_BYTES * edges + per_row * n),
        seconds=8e-8 * edges + settings.last_step * (1e-4 + depth * (1e-9 * edges + 8e-8 * n)),
    )


METHOD = Method(
    title="t-SNE",
    settings=Settings,
    model=Model,
    fit=fit,
    cost=cost,
    check=check,
    random=True,
    graph=graph_request,
    needs_origin=metric_needs_origin,
    without_data=Model.without_data,
    with_data=lambda model, X, settings, embedding: model.with_data(X, graph_request(settings), embedding),
    citation="van der Maaten, L. and Hinton, G. (2008). Visualizing data using t-SNE. "
    "Journal of Machine Learning Research 9, 2579–2605.",
)
