"""One job for Snakemake."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dimred.common.hashing import key_of
from dimred.common.text import slug
from dimred.config.code import Identity, our_code
from dimred.methods.base import Cost
from dimred.store.layout import folder_path, output_path

_PLUMBING = (
    "dimred.common",
    "dimred.store",
    "dimred.steps.specs",
    "dimred.steps.job",
    "dimred.steps.usage",
    "dimred.config",
)
_PREPARING = ("dimred.io", "dimred.preprocessing.recipe")
_UNUSED = {
    **dict.fromkeys(["shuffle", "space", "components", "reference", "evaluate"], _PLUMBING + _PREPARING),
    **dict.fromkeys(
        ["neighbors", "reduce", "outside"],
        (
            *_PLUMBING,
            *_PREPARING,
            *(f"dimred.preprocessing.{name}" for name in ("dataset", "space", "settings")),
        ),
    ),
}
"""By step, the modules that it imports but that cannot change its numbers. Readers, the preparation and the
space act on a fit only through its inputs, whose keys it has."""


@dataclass(eq=False)
class Task:
    step: str
    """The rule that runs it."""
    name: str
    """Unique within the step, and safe in a path and a shell. For a cached result it holds the key."""
    spec: Any = None
    cost: Cost = field(default_factory=lambda: Cost(megabytes=0, seconds=0))
    needs: dict[str, list["Task"]] = field(default_factory=dict)
    """By the name of the rule's input."""
    module: str = ""
    """The module in `dimred.steps` that does the work, if it is not called like the step."""
    files: dict[str, str | None] = field(default_factory=dict)
    """The user's files that it reads, with the digests that went into its key."""
    fits: list[str] = field(default_factory=list)
    """The names of the fits whose embeddings it reads."""
    runs_users_code: bool = False

    @property
    def folder(self) -> str:
        return folder_path(self.step, self.name)

    @cached_property
    def output(self) -> str:
        return output_path(self.step, self.name)

    @property
    def all_needs(self) -> list["Task"]:
        return [need for needs in self.needs.values() for need in needs]


class Tasks(dict[tuple[str, str], Task]):
    """By step and name, each after those that it needs."""

    def add(self, task: Task) -> Task:
        """Equal work is one task, whoever asks for it."""
        return self.setdefault((task.step, task.name), task)


def keyed(label: str, *decided_by: Any) -> str:
    """The name of a cached result. It holds all that decides the result, so one that exists is current."""
    return f"{slug(label, 100)}-{key_of(decided_by)[:16]}"


def step_code(module: str) -> Identity:
    return our_code(f"dimred.steps.{module}", _UNUSED.get(module, ()))
