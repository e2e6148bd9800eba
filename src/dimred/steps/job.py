"""What a step is told."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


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
