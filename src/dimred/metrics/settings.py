"""The config's `scores:` section, and what scoring costs."""

from dataclasses import dataclass
from typing import Any

from dimred.common.errors import UserError, suggest
from dimred.common.parameters import parameter
from dimred.methods.base import Cost
from dimred.metrics.catalogue import SCORES, Score, find_score

OTHER_COLUMNS = (
    "dataset",
    "method",
    "name",
    "k",
    "seed",
    "control",
    "status",
    "reason",
    "path",
    "rank",
    "runs",
    "fit_seconds",
    "fit_peak_mb",
)


@dataclass(frozen=True)
class ScoreSettings:
    n_neighbors: tuple[int, ...] = parameter(
        (10,),
        "Neighbourhood sizes of the local scores. The first gives columns such as `trustworthiness`; "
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
        "are known, and otherwise `rnx_auc`, which weighs neighbourhoods of all sizes, among the "
        "settings that no other beats on both `trustworthiness` and `distance_correlation`.",
    )
    custom: tuple[str, ...] = parameter(
        (),
        "Your own scores, by import path: functions `f(X, Y)` of the data and the embedding that return a "
        "number. One that names an argument `labels` also gets the labels. Its name becomes the column.",
    )
    lower_is_better: tuple[str, ...] = parameter((), "Those of your own scores for which lower is better.")

    def __post_init__(self) -> None:
        if not self.n_neighbors or len(set(self.n_neighbors)) < len(self.n_neighbors):
            raise UserError(f"n_neighbors must list different sizes, got {list(self.n_neighbors)}.")
        columns = [path.rpartition(".")[2] for path in self.custom]
        for path, name in zip(self.custom, columns, strict=True):
            if "." not in path or not all(part.isidentifier() for part in path.split(".")):
                raise UserError(f"custom: {path!r} is not an import path such as my_scores.my_function.")
            if find_score(name) or name in OTHER_COLUMNS or columns.count(name) > 1:
                raise UserError(f"custom: the table already has a column {name}. Rename the function {path}.")
        for name in self.lower_is_better:
            if name not in (*columns, *self.custom):
                raise UserError(
                    f"lower_is_better: {name!r} is not listed in custom. {suggest(name, columns)}"
                )
        self.check_rank_by(self.rank_by, "rank_by")

    def check_rank_by(self, name: str | None, key: str) -> None:
        """Refuse a name that is no score under these settings. `key` says where the config has it."""
        sized = [column for column, score in SCORES.items() if score.sized]
        known = [column for column in SCORES if column != "converged"]
        known += [f"{column}_{size}" for size in self.n_neighbors[1:] for column in sized]
        known += self.custom_scores
        if name is not None and name not in known:
            raise UserError(f"{key}: there is no score {name!r}. {suggest(name, known)}")

    @property
    def custom_scores(self) -> dict[str, Score]:
        """The user's own scores, by column."""
        scores = {}
        for path in self.custom:
            name = path.rpartition(".")[2]
            lower = name in self.lower_is_better or path in self.lower_is_better
            scores[name] = Score(name, f"Computed by {path}.", (None, None), "lower" if lower else "higher")
        return scores

    def measuring(self) -> dict[str, Any]:
        """The keys that change a run's scores. The others change only the advice."""
        return {"n_neighbors": list(self.n_neighbors), "sample": self.sample, "custom": list(self.custom)}


def scoring_cost(settings: ScoreSettings, n: int, d: int, runs: int) -> Cost:
    """The cost of building the reference and then scoring `runs` runs (0 for the reference alone)."""
    queries = min(n, settings.sample)
    megabytes = 150 + (8 * min(n * d, 2**26) + 600 * n + 32 * queries**2) / 1e6
    reference = n * queries * (min(d, 2000) * 6e-11 + 4e-9) + queries**2 * 6e-8
    return Cost(megabytes, reference + runs * (n * (queries * 4e-9 + 1e-5) + queries**2 * 6e-8))
