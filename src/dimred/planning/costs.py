"""What the steps around a fit take on one core, from the numbers of samples and features.

Methods and scores state their own costs. `benchmarks/` compares the resulting requests with measured peaks.
"""

import math

from dimred.methods.base import Cost, GraphRequest
from dimred.preprocessing.settings import DatasetSpec

_DENSE_VALUES = 2**27
"""Data beyond this many values is most likely sparse, and its own size is added to every request anyway."""

FETCH = Cost(megabytes=500, seconds=600)


def prepare(specs: list[DatasetSpec]) -> Cost:
    values = (min(math.prod(spec.shape_hint()), _DENSE_VALUES) for spec in specs)
    return Cost(max(spec.memory_mb() for spec in specs), seconds=1 + sum(values) * 5e-8)


def shuffle(n: int, d: int) -> Cost:
    values = min(n * d, _DENSE_VALUES)
    return Cost(megabytes=values * 12e-6, seconds=values * 3e-8)


def space(n: int, d: int) -> Cost:
    analysis = components(n, d)
    return Cost(analysis.megabytes + n * min(d, 100) * 40e-6, analysis.seconds + n * min(d, 100) * 2e-7)


def neighbors(request: GraphRequest, n: int, d: int) -> Cost:
    from dimred.methods.graph import graph_cost

    return graph_cost(request, n, d)


def publish(n: int) -> Cost:
    return Cost(megabytes=100 + n * 4e-4, seconds=n * 5e-6)


def components(n: int, d: int) -> Cost:
    return Cost(megabytes=min(n * d * 40e-6, 1000), seconds=min(n * d * min(n, d) * 4e-9, 30))


def groups(runs: int, n: int, values_mb: float) -> Cost:
    return Cost(summarize(runs, n, values_mb).megabytes, seconds=min(n, 20_000) * 3e-4 + runs * n * 2e-6)


def draw(runs: int, n: int, values_mb: float) -> Cost:
    return Cost(megabytes=300 + runs + n * 5e-4 + values_mb, seconds=2 + runs * (0.03 + n * 2e-6))


def summarize(runs: int, n: int, values_mb: float) -> Cost:
    """The steps over all runs; n and `values_mb` are those of the largest data set."""
    copies = min(3 * values_mb, 1000)  # of the samples that the report shows, to rank their features
    return Cost(
        megabytes=400 + runs / 10 + n * 1e-3 + values_mb + copies, seconds=2 + runs * (0.002 + n * 2e-6)
    )
