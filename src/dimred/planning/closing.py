"""What a run says on the terminal when it ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from dimred.planning.integrity import problem
from dimred.planning.task import Task
from dimred.store.layout import INTERRUPTED, log_path

_MOST_LINES = 6
_PLACES = {
    "report.html": "the recommendation, every run and the figures; open it in a browser",
    "metrics.csv": "a row per run, with its scores and its folder",
    "recommended": "the recommended embeddings, with ids and metadata",
    "figures": "the figures",
    "comparison": "the methods compared across the data sets",
    "paper": "the paper figures",
}


def places(root: Path) -> str:
    names = [name for name in _PLACES if (root / name).exists()]
    width = max((len(str(root / name)) for name in names), default=0)
    lines = [f"  {root / name!s:{width}}  {_PLACES[name]}" for name in names]
    return "\n".join([f"Results are in {root.resolve()}", *lines])


def outcome(root: Path) -> str:
    """How the runs went, with the reason for each that did not happen, and the advice."""
    from dimred.advice.record import load_advice
    from dimred.advice.terminal import closing_lines
    from dimred.store.results import load

    runs = load(root).runs
    counts = Counter("controls" if run.control and not run.failure else run.status for run in runs)
    unfinished = [run for run in runs if run.status == "failed" or (run.status != "ok" and not run.control)]
    reasons = (f"{run.status}: {run.dataset}, {run.method}: {run.outcome.reason}" for run in unfinished)
    lines = [
        f"Runs: {', '.join(f'{count} {status}' for status, count in counts.items())}.",
        *_listed(reasons),
    ]
    if (root / "advice.json").exists():
        lines += ["Advice:", *(f"  {line}" for line in closing_lines(load_advice(root)))]
    return "\n".join(lines)


def failure(tasks: list[Task], root: Path, since: float) -> str:
    problems: dict[str, Task] = {}
    for task in tasks:
        if message := problem(task, root, since):
            problems.setdefault(message, task)
    if INTERRUPTED in problems:
        return "The run was interrupted. Finished runs are kept; the same command resumes."
    lines = [
        f"{message} (log: {root / log_path(task.step, task.name)})" for message, task in problems.items()
    ]
    advice = "Finished runs are kept."
    if any(task.step == "reduce" for task in problems.values()):
        advice += " For a report without the failed ones: dimred run --partial"
    return "\n".join(["The run failed.", *_listed(lines), advice])


def _listed(lines: Iterable[str]) -> Iterator[str]:
    counts = Counter(lines)
    for line, count in list(counts.items())[:_MOST_LINES]:
        yield f"  {line}" + (f" ({count} runs)" if count > 1 else "")
    if len(counts) > _MOST_LINES:
        yield f"  and {len(counts) - _MOST_LINES} more."
