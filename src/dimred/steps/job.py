"""What a step is told."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from dimred.store.results import Results

Spec = TypeVar("Spec")


@dataclass(frozen=True)
class Job(Generic[Spec]):
    root: Path
    """The results folder."""
    spec: Spec
    out: Path
    """An empty folder to write into."""
    further: dict[tuple[str, str], Path] = field(default_factory=dict)
    """The drafts of further results, by step and name. A rule cannot name them, since their names
    or their number are not known from its wildcards."""

    def new_draft(self) -> Path:
        """An empty folder beside `out`, for `further`."""
        (draft := self.out.with_name(os.urandom(8).hex())).mkdir()
        return draft

    @cached_property
    def results(self) -> "Results":
        """The runs that the job is to compare, draw or report."""
        from dimred.store.results import Results, load

        index = getattr(self.spec, "index", None)
        return Results(self.root, index) if index else load(self.root)
