"""The config's `scores:` section, and what scoring costs."""

from dataclasses import dataclass
from typing import Any

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import parameter
from dimred.methods.base import Cost
from dimred.metrics.catalogue import SCORES


@dataclass(frozen=True)
class ScoreSettings:
    n_neighbors: tuple[int, ...] = parameter(
        (10,),
        "Neighbourhood sizes of the local scores. The first gives `trustworthiness` and its kin; "
        "a further size such as 50 adds `trustworthiness_50`. Sizes shrink to below half the samples.",
        at_least=1,
        at_most=1000,
    )
    sample: int = parameter(
        2000,
        "Scores are exact up to this many samples. Larger data is scored at this many query points, "
        "the same for every run, with standard errors.",
        at_least=100,
        at_most=10_000,
    )
    rank_by: str | None = parameter(
        None,
        "The score that picks the recommended run. Unset, it is `source_recovery` where the true sources "
        "are known, and otherwise `rnx_auc`, which weighs neighbourhoods of all sizes.",
    )

    def __post_init__(self) -> None:
        if not self.n_neighbors or len(set(self.n_neighbors)) < len(self.n_neighbors):
            raise UserError(f"n_neighbors must list different sizes, got {list(self.n_neighbors)}.")
        sized = [name for name, score in SCORES.items() if score.sized]
        known = [name for name in SCORES if name != "converged"]
        known += [f"{name}_{size}" for size in self.n_neighbors[1:] for name in sized]
        if self.rank_by is not None and self.rank_by not in known:
            raise UserError(f"rank_by: there is no score {self.rank_by!r}. {suggest(self.rank_by, known)}")

    def measuring(self) -> dict[str, Any]:
        """The keys that change a run's scores. The others change only the advice."""
        return {"n_neighbors": list(self.n_neighbors), "sample": self.sample}


def scoring_cost(settings: ScoreSettings, n: int, d: int, runs: int) -> Cost:
    """The cost of building the reference and then scoring `runs` runs (0 for the reference alone)."""
    queries = min(n, settings.sample)
    megabytes = 150 + (8 * min(n * d, 2**26) + 600 * n + 32 * queries**2) / 1e6
    reference = n * queries * (min(d, 2000) * 6e-11 + 4e-9) + queries**2 * 6e-8
    return Cost(megabytes, reference + runs * (n * (queries * 4e-9 + 1e-5) + queries**2 * 6e-8))
