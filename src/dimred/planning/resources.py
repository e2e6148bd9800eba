"""Threads, memory, run time and cluster groups, from a task's cost."""

import math
from dataclasses import dataclass
from pathlib import Path

from dimred.common.files import read_json
from dimred.planning.plan import Plan
from dimred.planning.task import Task

INTERPRETER_MB = 450
"""Python with NumPy, SciPy and numba at work compiling, and the Snakemake that a cluster job runs in."""
MEMORY_MARGIN = 1.25
SLOW_MACHINE = 4
"""Costs were measured on a fast core."""
START_UP_MINUTES = 2
SECONDS_PER_THREAD = 1.0
"""A job gets another thread for each such share of work, since more would idle through its start-up."""
MAX_THREADS = 8
QUICK_SECONDS = 20
"""Quicker jobs are sent to a cluster in groups."""
SERIAL = {"fetch", "outside", "adopt", "draw", "collect", "figures", "report", "paper"}
"""Outside methods are among these, because their results may depend on the number of threads."""


@dataclass(frozen=True)
class Request:
    threads: int
    mem_mb: int
    runtime: int
    """In minutes."""


def request(task: Task, plan: Plan, root: Path, attempt: int = 1) -> Request:
    """Sized by the prepared data once it exists, and by a guess until then. Each retry doubles it."""
    n, d = plan.shapes[task.dataset] if task.dataset else (0, 0)
    data_mb = 0.0
    if task.dataset and task.step != "standardize":
        try:
            facts = read_json(root / plan.data[task.dataset].path / "data.json")
            n, d, data_mb = facts["samples"], facts["features"], facts["megabytes"]
        except (OSError, ValueError):
            pass
    cost, growth = task.cost(n, d), 2 ** (attempt - 1)
    threads = 1 if task.module in SERIAL else min(MAX_THREADS, max(1, int(cost.seconds / SECONDS_PER_THREAD)))
    return Request(
        threads=threads,
        mem_mb=growth * math.ceil(INTERPRETER_MB + MEMORY_MARGIN * (data_mb + cost.megabytes)),
        runtime=growth * math.ceil(START_UP_MINUTES + SLOW_MACHINE * cost.seconds / 60),
    )


def is_quick(task: Task, plan: Plan) -> bool:
    """By the guessed shape alone: Snakemake forms groups before any data is prepared."""
    return task.dataset is not None and task.cost(*plan.shapes[task.dataset]).seconds < QUICK_SECONDS
