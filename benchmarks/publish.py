"""Results as Markdown tables and a plot."""

import math
import os
import platform
import re
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.case import OURS, Case, Results

START, END = "<!-- results:start -->", "<!-- results:end -->"
LIBRARIES = {
    *("numpy", "scipy", "numba", "pyarrow", "snakemake", "scikit-learn", "scikit-learn-intelex"),
    *("manifolds-rs", "opentsne", "umap-learn", "zadu"),
}


@dataclass(frozen=True)
class Outcome:
    case: Case
    results: Results
    machine: str

    @property
    def rival(self) -> str | None:
        """The fastest."""
        rivals = [one.name for one in self.case.programs if one.compared and one.name != OURS]
        return min(rivals, key=lambda name: self.results[name]["seconds"], default=None)

    @property
    def speedup(self) -> float:
        return self.results[self.rival or OURS]["seconds"] / self.results[OURS]["seconds"]

    @property
    def missed(self) -> list[str]:
        slow = ["speed"] if self.speedup < (self.case.speedup or 0) else []
        return slow + [bar.text for bar in self.case.bars if not bar.holds(self.results)]


def this_machine() -> str:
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
        rival = f"{_seconds(one.results[one.rival]['seconds'])} ({one.rival})" if one.rival else ""
        ratios = [f"**{one.speedup:.2f}×**", f"{one.case.speedup:.2g}×"] if one.rival else ["", ""]
        verdict = f"missed: {'; '.join(one.missed)}" if one.missed else "met"
        return [one.case.title, _seconds(one.results[OURS]["seconds"]), rival, *ratios, verdict]

    return _table(["Work", OURS, "Fastest rival", "Speed-up", "Target", "Verdict"], list(map(line, outcomes)))


def details(outcome: Outcome) -> str:
    results, case = outcome.results, outcome.case
    usage = ("seconds", "megabytes", "compilation")
    figures = list(dict.fromkeys(key for one in results.values() for key in one if key not in usage))
    lines = [
        [name, _seconds(one["seconds"]), f"{one['megabytes']:,.0f} MB"]
        + [f"{one[key]:.{5 if key == 'recovery' else 4}g}" if key in one else "" for key in figures]
        for name, one in results.items()
    ]
    notes = [f"Case `{case.name}`."]
    if case.bars:
        notes.append(f"Required: {'; '.join(bar.text for bar in case.bars)}.")
    if case.compiles:
        notes.append(f"Compiling takes {results[OURS]['compilation']:.0f} s, once per installation.")
    return f"### {case.title}\n\n{_table(['', 'time', 'peak memory', *figures], lines)}\n\n{' '.join(notes)}"


def write_page(page: Path, outcomes: list[Outcome]) -> None:
    """Replace what stands between the page's markers."""
    machines = " Also on ".join(f"{machine}." for machine in dict.fromkeys(one.machine for one in outcomes))
    parts = [summary(outcomes), f"Measured on {machines}", "## Each case", *map(details, outcomes)]
    before, rest = page.read_text().split(START)
    page.write_text("\n\n".join([before + START, *parts, END + rest.split(END)[1]]))


def write_plot(path: Path, outcomes: list[Outcome]) -> None:
    """The speed-ups, beside their targets."""
    from matplotlib.figure import Figure

    from dimred.figures.style import ACCENT, FAINT, INK, MUTED

    races = [one for one in outcomes if one.rival]
    figure = Figure(figsize=(9, 1 + 0.3 * len(races)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Speed-up over the fastest rival (│ marks the target)")
    for row, one in enumerate(races):
        target = one.case.speedup or 1
        axes.barh(row, one.speedup - 1, 0.6, left=1, color=ACCENT if one.speedup >= target else MUTED)
        axes.vlines(target, row - 0.42, row + 0.42, color=INK)
        label = f"  {one.speedup:.1f}× {one.rival}"
        axes.text(max(one.speedup, target, 1), row, label, va="center", fontsize=8.5)
    axes.set_yticks(range(len(races)), [one.case.title for one in races], fontsize=9)
    axes.set_xticks(ticks := [0.5, 1, 2, 5, 10, 20, 50, 100], [f"{tick:g}×" for tick in ticks])
    speedups = [1, *(one.speedup for one in races)]
    axes.set(xlim=(0.6 * min(speedups), 4 * max(speedups)), ylim=(len(races) - 0.3, -0.7), axisbelow=True)
    axes.grid(axis="x", color=FAINT)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=150)
