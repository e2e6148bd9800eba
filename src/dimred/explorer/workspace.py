"""One version of a data set in a temporary folder, which the server and the processes of its fits share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from dimred.common.hashing import key_of
from dimred.common.records import load_record, save_record
from dimred.figures.palette import drawing_order
from dimred.methods.base import GraphRequest
from dimred.methods.graph import Graph, build_graph
from dimred.metrics.reference import MIN_ROWS, Reference
from dimred.metrics.scorer import Scorer
from dimred.metrics.settings import ScoreSettings
from dimred.numerics.arrays import Indices
from dimred.preprocessing.dataset import Prepared
from dimred.preprocessing.settings import DatasetSpec
from dimred.preprocessing.space import Space, space_of
from dimred.report.samples import MOST_POINTS
from dimred.store.data import load_prepared

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Workspace:
    folder: Path
    spec: DatasetSpec
    scores: ScoreSettings

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process reads the data from the folder, and is sent none of it."""
        return Workspace, (self.folder, self.spec, self.scores)

    @cached_property
    def data(self) -> Prepared:
        return load_prepared(self.folder / "data")

    @cached_property
    def features(self) -> Prepared | None:
        """The same rows with all their features, before selection and standardizing. None for distances."""
        return load_prepared(self.folder / "features") if (self.folder / "features").exists() else None

    @cached_property
    def rows(self) -> Indices:
        """The rows that the page draws, in its order."""
        return drawing_order(len(self.data.ids))[:MOST_POINTS]

    def space(self, metric: Any = None) -> Space:
        """The data set's space, or the one that a run's explicit `metric` asks for."""
        spec = replace(self.spec, distance=metric or self.spec.distance)
        return self._stored(f"space-{spec.distance}", Space, lambda: space_of(self.data, spec))

    def graph(self, space: Space, request: GraphRequest) -> Graph:
        """Only the latest graph is kept, since each position of a slider may need another."""

        def build() -> Graph:
            for earlier in self.folder.glob("graph-*"):
                earlier.unlink(missing_ok=True)
            return build_graph(space.coordinates(self.data.X), request)

        return self._stored(f"graph-{key_of([space.distance, request])}", Graph, build)

    def scorer(self, space: Space) -> Scorer:
        data = self.data
        codes = data.classes.codes if data.classes else None
        scorer = Scorer(space.coordinates(data.X), codes, data.sources, space.metric, self.scores)
        labels = data.metadata[data.label] if data.label else None
        scorer = replace(scorer, batches=data.batches, labels=labels)
        if len(data.ids) < MIN_ROWS:
            return scorer
        return replace(
            scorer, stored=self._stored(f"reference-{space.distance}", Reference, lambda: scorer.reference)
        )

    def _stored(self, name: str, kind: type[T], compute: Callable[[], T]) -> T:
        """A record is renamed into place when it is whole, since a fit may be stopped at any moment."""
        path, draft = self.folder / f"{name}.npz", self.folder / f"{uuid4().hex}.npz"
        with suppress(FileNotFoundError):
            return load_record(path, kind)
        save_record(draft, record := compute())
        draft.replace(path)
        return record
