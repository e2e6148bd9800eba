"""Look into the runs of one space: their groups, and what their components go with."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dimred.advice.associations import Association, Covariate, as_covariate
from dimred.advice.setting import COMPARED_SEEDS, Setting
from dimred.advice.stability import Stability, stability
from dimred.methods.naming import has_trait
from dimred.metrics.sampling import draw
from dimred.numerics.arrays import Indices, Matrix
from dimred.preprocessing.dataset import Prepared
from dimred.store.results import Results
from dimred.store.runs import Run

if TYPE_CHECKING:
    from dimred.metrics.groups import GroupFinder, SampleGroups

MAX_ROWS, MAX_COMPONENTS = 50_000, 50
"""Associations are measured on a seeded sample of so many rows, for so many leading components."""


@dataclass(frozen=True, eq=False)
class Inspector:
    results: Results
    run: Run
    """Any run that was scored in the space."""
    examined: "dict[str, SampleGroups]" = field(default_factory=dict, repr=False)
    """By the name of the run's folder."""

    @property
    def data(self) -> Prepared:
        return self.results.data(self.run)

    @property
    def has_features(self) -> bool:
        return self.results.space(self.run).metric != "precomputed"

    def groups(self, run: Run) -> "SampleGroups":
        """The supported groups and the islands of a map, as the workflow stored them or else found now."""
        from dimred.metrics.groups import SampleGroups

        if (name := run.path.rpartition("/")[2]) not in self.examined:
            folder = self.results.datasets[run.dataset].get("groups")
            if folder and (stored := run.root / folder / f"{name}.npy").exists():
                self.examined[name] = SampleGroups(*np.load(stored).astype(int))
            else:
                self.examined[name] = self._group_finder.find(run.embedding())
        return self.examined[name]

    @cached_property
    def _group_finder(self) -> "GroupFinder":
        from dimred.metrics.groups import GroupFinder  # it loads SciPy and numba

        return GroupFinder(self.results.coordinates(self.run), self.results.space(self.run).metric)

    @cached_property
    def _rows(self) -> Indices:
        return draw(self.data.X.shape[0], MAX_ROWS)

    @cached_property
    def covariates(self) -> dict[str, Covariate]:
        columns = self.data.metadata.items()
        return {name: found for name, column in columns if (found := as_covariate(column[self._rows]))}

    def places(self, run: Run) -> Matrix:
        """The part of the run's embedding that the covariates are compared with."""
        return run.embedding()[self._rows, :MAX_COMPONENTS]

    def associations(self, run: Run) -> list[Association]:
        if not self.covariates:
            return []
        Y = self.places(run)
        return [
            Association(component, name, covariate.measure, round(share, 6), len(covariate.rows))
            for name, covariate in self.covariates.items()
            for component, share in enumerate(covariate.explained(Y).tolist(), start=1)
        ]

    def stability(self, setting: Setting, run: Run) -> Stability | None:
        """Of the components of `run`, if it is an ICA."""
        if not has_trait(run.method, "separates_sources"):
            return None
        others = [other for other in setting.seeds if other is not run][: COMPARED_SEEDS - 1]
        return stability(run.embedding(), (other.embedding() for other in others))
