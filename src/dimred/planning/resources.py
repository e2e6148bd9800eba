"""Threads, memory and run time, from a task's cost."""

import math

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
SERIAL = {"fetch", "outside", "adopt", "publish", "draw", "collect", "compare", "figures", "paper"}
"""Outside methods are among these, because their results may depend on the number of threads."""


def threads(task: Task) -> int:
    if (task.module or task.step) in SERIAL:
        return 1
    return min(MAX_THREADS, max(1, int(task.cost.seconds / SECONDS_PER_THREAD)))


def mem_mb(task: Task, attempt: int = 1) -> int:
    """Each retry doubles it, and the run time."""
    return 2 ** (attempt - 1) * math.ceil(INTERPRETER_MB + MEMORY_MARGIN * task.cost.megabytes)


def minutes(task: Task, attempt: int = 1) -> int:
    return 2 ** (attempt - 1) * math.ceil(START_UP_MINUTES + SLOW_MACHINE * task.cost.seconds / 60)


def is_quick(task: Task) -> bool:
    return task.cost.seconds < QUICK_SECONDS
