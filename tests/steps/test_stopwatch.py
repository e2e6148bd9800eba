import sys
import time

import numba

from dimred.steps.stopwatch import timing_work


def test_imports_and_compilation_are_not_work(tmp_path, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(sys, "test_clock", clock, raising=False)
    (tmp_path / "slow_import.py").write_text("import sys\nsys.test_clock[0] += 100\n")
    monkeypatch.syspath_prepend(tmp_path)

    def slow_to_compile(): ...

    @numba.extending.overload(slow_to_compile)
    def _():
        clock[0] += 100
        return lambda: 1

    with timing_work() as work:
        clock[0] += 1
        import slow_import  # noqa: F401

        numba.njit(lambda: slow_to_compile())()
        clock[0] += 1
    assert clock[0] > 200 and work.seconds == 2
