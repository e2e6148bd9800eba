"""Time each program of a case in a process of its own. Peak memory is read as Linux reports it."""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.case import OURS, Case, Program, Results, all_cases

MOST_REPEATS, REPEAT_SECONDS = 7, 4
"""The best time counts. Calls repeat until either limit is reached, so a slow program runs once."""
PINNED_BLAS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""Some machines set these, and so keep every program from the processor's own kernels."""


def measure(case: Case, names: list[str], scale: float) -> Results:
    """The figures of these programs."""
    data = case.data(scale)
    outputs = {name: _in_process(case, name, scale) for name in names}
    judge, results = case.judge(*data), {}
    for name, output in outputs.items():
        usage = {key: output.pop(key) for key in ("seconds", "megabytes", "first_seconds")}
        first = usage.pop("first_seconds")
        if case.compiles and name == OURS:
            with TemporaryDirectory() as empty:
                cold = _in_process(case, name, scale, NUMBA_CACHE_DIR=empty)
            usage["compilation"] = cold["first_seconds"] - first
        results[name] = {key: float(value) for key, value in {**usage, **judge(output)}.items()}
    return results


def _in_process(case: Case, name: str, scale: float, **variables: str) -> dict[str, Any]:
    environment = {key: value for key, value in os.environ.items() if key not in PINNED_BLAS} | variables
    with TemporaryDirectory() as folder:
        file = Path(folder, "output.npz")
        command = [sys.executable, "-m", __name__, case.name, name, str(scale), str(file)]
        subprocess.run(command, check=True, env=environment, cwd=Path(__file__).parent.parent)
        with np.load(file) as output:
            return dict(output)


def _time(program: Program, data: tuple[Any, ...]) -> dict[str, Any]:
    rows, start = program.warm_up, perf_counter()
    if rows != 0:
        program.run(*(data if rows is None else (part[:rows] for part in data)))
    first, times = perf_counter() - start, []
    while len(times) < MOST_REPEATS and sum(times) < REPEAT_SECONDS:
        output, start = {}, perf_counter()  # the last output must not add to this call's memory
        output = program.run(*data)
        times.append(perf_counter() - start)
    return {**output, "seconds": min(times), "first_seconds": first, "megabytes": _peak_megabytes()}


def _peak_megabytes() -> float:
    """Of this process or its largest child. getrusage's own figure would include the parent's."""
    own = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    return max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 / 1e6


def _serve(case_name: str, name: str, scale: str, file: str) -> None:
    case = all_cases()[case_name]
    (program,) = (program for program in case.programs if program.name == name)
    np.savez(file, **_time(program, case.data(float(scale))))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
