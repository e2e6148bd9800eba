"""What a step is told."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimred.store.results import Results


@dataclass(frozen=True)
class Job:
    root: Path
    """The results folder."""
    inputs: dict[str, Path]
    """The folders made by earlier jobs, by role."""
    spec: dict[str, Any]
    """Everything else that decides the result, as it came through JSON."""
    out: Path
    """An empty folder to write into."""

    @cached_property
    def results(self) -> "Results":
        """The runs that the job is to compare, draw or report."""
        from dimred.store.results import Results

        return Results(self.root, self.spec["index"])
