"""Run one job: `python -m dimred.steps PLAN STEP NAME THREADS`, with the log on standard output."""

import json
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from dimred.common.errors import UserError
from dimred.common.progress import Listener, listening
from dimred.numerics.parallel import available_cores, threads
from dimred.steps.job import Job
from dimred.store.layout import INTERRUPTED, PROBLEM, UNFINISHED
from dimred.store.manifest import embeddings_digest, install, read_manifest, remove

_SECONDS_BETWEEN_REPORTS = 5


def main(plan: str, step: str, name: str, given_threads: str) -> int:
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    os.dup2(1, 2)
    try:
        execute(Path(plan), step, name, min(int(given_threads), available_cores()))
    except KeyboardInterrupt:
        print(PROBLEM + INTERRUPTED)
        return 130
    except Exception as error:
        message = " ".join(str(error).splitlines())
        if not isinstance(error, UserError):
            sys.excepthook(type(error), error, error.__traceback__)
            message = f"{step} crashed with {type(error).__name__}: {message}"
        print(PROBLEM + message, file=terminal)
        print(PROBLEM + message)
        return 1
    return 0


def read_task(plan: Path, step: str, name: str) -> dict[str, Any]:
    start = f"{step} {name} ".encode()
    with plan.open("rb") as lines:
        return json.loads(next(line for line in lines if line.startswith(start)).removeprefix(start))


def execute(plan: Path, step: str, name: str, thread_limit: int) -> None:
    """Work in a draft folder and move it into place, so that a crash leaves nothing that looks finished."""
    started, planned, task = time.monotonic(), plan.stat().st_mtime, read_task(plan, step, name)
    root = Path(task["root"])
    limit_libraries(thread_limit)
    runs = embeddings_digest(read_manifest(root, "reduce", run) for run in task["runs"])
    draft = root / UNFINISHED / f"{task['key'][:16]}-{os.urandom(4).hex()}"
    draft.mkdir(parents=True)
    try:
        job = Job(root, {role: root / path for role, path in task["inputs"].items()}, task["spec"], draft)
        with threads(thread_limit), listening(progress_log(started)):
            import_module(f"dimred.steps.{task['module']}").run(job)
        for file in chain(edited_code(planned), edited_data(task["files"])):
            # Otherwise a result made from the new contents would be filed under the old.
            raise UserError(f"{file} changed while the workflow was running. Run it again.")
        seconds, peak = round(time.monotonic() - started, 2), peak_mb()
        usage = {"threads": thread_limit, "seconds": seconds, "peak_mb": peak, "cpu": processor()}
        install(draft, root, step, name, {"key": task["key"], "runs": runs, "usage": usage})
    finally:
        remove(draft)
    print(f"Done in {seconds} s with {peak} MB. Threads: {thread_limit}.")


def limit_libraries(thread_limit: int) -> None:
    """Before they load. BLAS gets one thread because our blocks are the parallel part."""
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[pool] = "1"
    for pool in ("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "RAYON_NUM_THREADS"):
        os.environ[pool] = str(thread_limit)


def edited_code(since: float) -> Iterator[str]:
    for module in list(sys.modules.values()):
        with suppress(OSError, KeyError, TypeError):
            file = vars(module)["__file__"]
            if since < os.stat(file).st_mtime <= time.time():  # noqa: PTH116
                yield file


def edited_data(files: dict[str, str]) -> Iterator[str]:
    if files:
        from dimred.common.hashing import file_digest

        yield from (file for file, digest in files.items() if file_digest(Path(file)) != digest)


def progress_log(started: float) -> Listener:
    last = started

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _SECONDS_BETWEEN_REPORTS:
            last = now
            print(f"{now - started:6.0f} s  {stage}: {done:,} of {total:,}", flush=True)

    return report


def peak_mb() -> int:
    if sys.platform == "linux":  # there, getrusage starts from the peak of the process that spawned this one
        return round(int(_proc_entry("self/status", "VmHWM").split()[0]) * 1024 / 1e6)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


def processor() -> str:
    name = _proc_entry("cpuinfo", "model name") if sys.platform == "linux" else ""
    return f"{name} ({os.uname().machine})".strip()


def _proc_entry(file: str, key: str) -> str:
    with Path("/proc", file).open() as lines:
        return next((line.partition(":")[2].strip() for line in lines if line.startswith(key)), "")


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # unloading numba or matplotlib would take longer than a small fit
