"""What the steps around a fit take on one core, from the numbers of samples and features.

Methods and scores state their own costs. `benchmarks/` compares the resulting requests with measured peaks.
"""

from dimred.methods.base import Cost, GraphRequest
from dimred.preprocessing.settings import DatasetSpec

_DENSE_VALUES = 2**27
"""Data beyond this many values is most likely sparse, and its own size is added to every request anyway."""


def fetch(n: int, d: int) -> Cost:
    return Cost(megabytes=500, seconds=600)


def standardize(spec: DatasetSpec, n: int, d: int) -> Cost:
    return Cost(spec.memory_mb(), seconds=1 + min(n * d, _DENSE_VALUES) * 5e-8)


def shuffle(n: int, d: int) -> Cost:
    values = min(n * d, _DENSE_VALUES)
    return Cost(megabytes=values * 12e-6, seconds=values * 3e-8)


def neighbors(request: GraphRequest, n: int, d: int) -> Cost:
    from dimred.methods.graph import graph_cost

    return graph_cost(request, n, d)


def components(n: int, d: int) -> Cost:
    return Cost(megabytes=min(n * d * 40e-6, 1000), seconds=min(n * d * min(n, d) * 4e-9, 30))


def draw(runs: int, n: int, d: int) -> Cost:
    return Cost(megabytes=300 + runs + n * 3e-4, seconds=2 + runs * (0.03 + n * 2e-6))


def collect(n: int, d: int) -> Cost:
    return Cost(megabytes=200, seconds=1)


def summarize(samples: list[int], n: int, d: int) -> Cost:
    """Steps over all runs; `samples` has each run's expected number of rows."""
    return Cost(megabytes=400 + len(samples) / 10 + max(samples) * 1e-3, seconds=2 + sum(samples) * 2e-6)


def paper(n: int, d: int) -> Cost:
    return Cost(megabytes=400, seconds=15)
