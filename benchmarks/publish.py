"""Results as stored records, a Markdown table and a plot."""

import json
import math
import os
import platform
import re
import subprocess
from dataclasses import asdict, dataclass, field
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.case import OURS, Case, Results

START, END = "<!-- results:start -->", "<!-- results:end -->"
LIBRARIES = {
    *("numpy", "scipy", "numba", "pyarrow", "snakemake", "scikit-learn", "scikit-learn-intelex", "zadu"),
    *("brisc", "faiss-cpu", "manifolds-rs", "opentsne", "tsne-h2pack", "umap-learn", "umapers"),
}


@dataclass(frozen=True)
class Record:
    """What results.json holds of a case."""

    commit: str
    machine: str
    results: Results
    conditions: dict[str, bool]
    """Whether each of the case's conditions held."""
    reused: list[str] = field(default_factory=list)
    """Programs whose figures come from an earlier run."""


def record(case: Case, results: Results, reused: Results) -> Record:
    """Of results that were just measured here."""
    results = results | reused
    conditions = {bar.text: bool(bar.holds(results)) for bar in case.bars}
    commit = subprocess.run(["git", "describe", "--always"], capture_output=True, text=True).stdout.strip()
    return Record(commit, _this_machine(), results, conditions, list(reused))


def read_records(path: Path) -> dict[str, Record]:
    return {name: Record(**one) for name, one in json.loads(path.read_text()).items()}


def write_records(path: Path, records: dict[str, Record]) -> None:
    stored = {name: asdict(one) for name, one in records.items()}
    path.write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n")


@dataclass(frozen=True)
class Outcome:
    case: Case
    record: Record

    def seconds(self, name: str) -> float:
        return self.record.results[name]["seconds"]

    @property
    def other(self) -> str | None:
        """The fastest program that ours is compared with."""
        names = [one.name for one in self.case.programs if one.compared and one.name != OURS]
        return min((name for name in names if name in self.record.results), key=self.seconds, default=None)

    @property
    def speedup(self) -> float:
        return self.seconds(self.other or OURS) / self.seconds(OURS)

    @property
    def missed(self) -> list[str]:
        slow = ["speed"] if self.speedup < (self.case.speedup or 0) else []
        return slow + [text for text, held in self.record.conditions.items() if not held]


def _this_machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    libraries = {f"{one.name} {one.version}" for one in distributions() if one.name.lower() in LIBRARIES}
    software = ", ".join([f"Python {platform.python_version()}", *sorted(libraries, key=str.lower)])
    return f"{len(os.sched_getaffinity(0))} cores of {processor[0]}; {software}"


def _table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *lines])


def _seconds(value: float) -> str:
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f} s"


def summary(outcomes: list[Outcome]) -> str:
    def line(one: Outcome) -> list[str]:
        other = f"{_seconds(one.seconds(one.other))} ({one.other})" if one.other else ""
        speedup = f"**{one.speedup:.2f}×**" if one.other else ""
        target = f"{one.case.speedup:.2g}×" if one.case.speedup else ""
        result = f"missed: {'; '.join(one.missed)}" if one.missed else "met"
        times = [_seconds(one.seconds(OURS)), other, speedup, target]
        return [one.case.title, f"`{one.case.name}`", *times, result, one.record.commit]

    header = ["Work", "Case", OURS, "Fastest other", "Speed-up", "Target", "Result", "Commit"]
    return _table(header, list(map(line, outcomes)))


def details(outcome: Outcome) -> str:
    """Every figure of every program, for the terminal."""
    results = outcome.record.results
    figures = list(dict.fromkeys(key for one in results.values() for key in one))
    lines = [
        [name, *(f"{one[key]:.5g}" if key in one else "" for key in figures)] for name, one in results.items()
    ]
    return f"{outcome.case.title}\n\n{_table(['', *figures], lines)}"


def write_page(page: Path, outcomes: list[Outcome]) -> None:
    """Replace what stands between the page's markers."""
    processors = dict.fromkeys(one.record.machine.split(";")[0] for one in outcomes)
    parts = [summary(outcomes), f"Measured on {' and on '.join(processors)}."]
    before, rest = page.read_text().split(START)
    page.write_text("\n\n".join([before + START, *parts, END + rest.split(END)[1]]))


def write_plot(path: Path, outcomes: list[Outcome]) -> None:
    """The speed-ups, beside their targets."""
    from matplotlib.figure import Figure

    from dimred.figures.palette import class_colors
    from dimred.figures.style import FAINT, INK, MUTED

    compared = [one for one in outcomes if one.other]
    figure = Figure(figsize=(9, 1 + 0.3 * len(compared)), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="Speed-up over the fastest other program (│ is the target)"
    )
    for row, one in enumerate(compared):
        target = one.case.speedup or 1
        axes.barh(
            row, one.speedup - 1, 0.6, left=1, color=class_colors(1)[0] if one.speedup >= target else MUTED
        )
        axes.vlines(target, row - 0.42, row + 0.42, color=INK)
        label = f"  {one.speedup:.1f}× {one.other}"
        axes.text(max(one.speedup, target, 1), row, label, va="center", fontsize=8.5)
    axes.set_yticks(range(len(compared)), [one.case.title for one in compared], fontsize=9)
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20, 50, 100], [f"{tick:g}×" for tick in ticks])
    speedups = [1, *(one.speedup for one in compared)]
    axes.set(xlim=(0.6 * min(speedups), 4 * max(speedups)), ylim=(len(compared) - 0.3, -0.7), axisbelow=True)
    axes.grid(axis="x", color=FAINT)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=150)
