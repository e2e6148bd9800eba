"""One job for Snakemake."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dimred.methods.base import Cost
from dimred.store.layout import outputs


@dataclass(eq=False)
class Task:
    step: str
    """The rule that runs it."""
    module: str
    """The module in `dimred.steps` that does the work."""
    name: str
    """Unique within the step, and safe in a path and a shell."""
    key: str
    """The digest of everything that decides its outputs."""
    identity: dict[str, Any]
    """The code and libraries among that."""
    spec: dict[str, Any]
    cost: Callable[[int, int], Cost]
    """From the numbers of samples and features of `dataset`."""
    dataset: str | None = None
    inputs: dict[str, "Task"] = field(default_factory=dict)
    """What the step finds in `job.inputs`."""
    after: list["Task"] = field(default_factory=list)
    """What else it reads."""
    files: dict[str, str] = field(default_factory=dict)
    """The user's files that it reads, with the digests that went into `key`."""

    @cached_property
    def path(self) -> str:
        """Its first output, relative to the results folder."""
        return outputs(self.step, self.name)[0]

    @property
    def needs(self) -> list["Task"]:
        return [*self.inputs.values(), *self.after]

    @property
    def runs(self) -> list[str]:
        """The names of the fits among its needs."""
        return [need.name for need in self.after if need.step == "reduce"]
