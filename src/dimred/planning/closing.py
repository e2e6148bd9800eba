"""What a run says on the terminal when it ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from dimred.advice.record import load_advice
from dimred.planning.state import problem
from dimred.planning.task import Task
from dimred.store.layout import INTERRUPTED, log_path
from dimred.store.results import load

_MOST_LINES = 12
_PLACES = {
    "report.html": "the recommendation, every run and the figures; open it in a browser",
    "metrics.csv": "a row per run, with its scores and its folder",
    "summary.csv": "a row per setting, over its seeds",
    "recommended": "the recommended embeddings, with ids and metadata",
    "figures": "the figures",
    "paper": "the paper figures",
}


def places(root: Path) -> str:
    names = [name for name in _PLACES if (root / name).exists()]
    width = max((len(str(root / name)) for name in names), default=0)
    lines = [f"  {root / name!s:{width}}  {_PLACES[name]}" for name in names]
    return "\n".join(["", f"Results are in {root.resolve()}", *lines])


def outcome(root: Path) -> str:
    """How the runs went, with the reason for each that did not happen."""
    runs = load(root).runs
    counts = Counter("control" if run.control and not run.failure else run.status for run in runs)
    unfinished = [run for run in runs if run.status == "failed" or (run.status != "ok" and not run.control)]
    reasons = (f"{run.status}: {run.dataset}, {run.method}: {run.record['reason']}" for run in unfinished)
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    return "\n".join(["", f"Runs: {tally}.", *_listed(reasons), *_advice(root)])


def _advice(root: Path) -> Iterator[str]:
    if (root / "advice.json").exists():
        recommendations = load_advice(root).recommendations
        yield "\nAdvice:"
        yield from _listed(" ".join([each.headline, *each.warnings[:1]]) for each in recommendations)


def failure(tasks: list[Task], root: Path, since: float) -> str:
    problems: dict[str, Task] = {}
    for task in tasks:
        if message := problem(task, root, since):
            problems.setdefault(message, task)
    if list(problems) == [INTERRUPTED]:
        return "\nThe run was interrupted. Finished runs are kept; the same command resumes."
    lines = [
        f"{message} (log: {root / log_path(task.step, task.name)})" for message, task in problems.items()
    ]
    advice = "Finished runs are kept."
    if not problems or any(task.step == "reduce" for task in problems.values()):
        advice += " For a report without the failed ones: dimred run --partial"
    return "\n".join(["", "The run failed.", *_listed(lines), advice])


def _listed(lines: Iterable[str]) -> Iterator[str]:
    counts = Counter(lines)
    for line, count in list(counts.items())[:_MOST_LINES]:
        yield f"  {line}" + (f" ({count} runs)" if count > 1 else "")
    if len(counts) > _MOST_LINES:
        yield f"  and {len(counts) - _MOST_LINES} more."
