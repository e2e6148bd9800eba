"""Run one job: look up its order, call its step, and move the result into place."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, get_args, get_type_hints

from dimred.common.errors import UserError
from dimred.common.hashing import file_digest
from dimred.common.progress import Listener, listening
from dimred.common.records import from_json
from dimred.numerics.parallel import available_cores, threads
from dimred.steps.job import Job
from dimred.steps.stopwatch import timing_work
from dimred.steps.usage import added_mb, peak_mb, processor, reset_peak
from dimred.store.layout import DONE, INTERRUPTED, PROBLEM, UNFINISHED
from dimred.store.manifest import Manifest, Usage, embeddings_digest, install, read_manifest

_SECONDS_BETWEEN_REPORTS = 5
_LOADED = time.time()
"""A worker may have loaded its code before planning took the digests."""


@dataclass(frozen=True)
class Order:
    """A line of a plan file. Jobs read their orders there, so that no text of the user's reaches a shell."""

    root: Path
    step: str
    name: str
    module: str
    spec: Any
    files: dict[str, str | None] = field(default_factory=dict)
    """The user's files that the job reads, with the digests that went into its key."""
    fits: list[str] = field(default_factory=list)
    """The fits whose embeddings it reads."""
    runs_users_code: bool = False


def main(plan: str, step: str, name: str, planned: str, given_threads: str) -> int:
    """The log goes to standard output. A failure is also said in one line on standard error."""
    with os.fdopen(os.dup(2), "w", errors="replace") as terminal:
        os.dup2(1, 2)
        try:
            order = from_json(Order, json.loads(_lines(plan)[step, name]), plan)
            since = min(float(planned), _LOADED)
            usage = execute(order, min(int(given_threads), available_cores()), since)
            print(f"{DONE} {usage.seconds} s with {usage.peak_mb} MB. Threads: {usage.threads}.")
            return 0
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
        finally:
            sys.stdout.flush()


@lru_cache(maxsize=4)
def _lines(plan: str) -> dict[tuple[str, str], str]:
    with Path(plan).open(encoding="utf-8") as lines:
        return {(step, name): order for step, name, order in (line.split(" ", 2) for line in lines)}


def execute(order: Order, thread_limit: int, planned: float) -> Usage:
    """Work in a draft folder, so that a crash leaves nothing that looks finished."""
    reset_peak()
    loaded = set(sys.modules)
    run, root = import_module(f"dimred.steps.{order.module}").run, order.root
    (spec_type,) = get_args(get_type_hints(run)["job"])
    embeddings = embeddings_digest(read_manifest(root, "reduce", fit) for fit in order.fits)
    drafts = root / UNFINISHED / os.urandom(8).hex()
    job = Job(root, from_json(spec_type, order.spec), drafts / "out")
    job.out.mkdir(parents=True)
    try:
        started = time.monotonic()
        with threads(thread_limit), listening(_progress_log(started)), timing_work() as work:
            run(job)
        seconds = round(time.monotonic() - started, 3)
        usage = Usage(thread_limit, seconds, peak_mb(), processor(), round(work.seconds, 4), added_mb())
        for file in chain(_edited_code(planned), _edited_data(order.files)):
            # Otherwise a result made from the new contents would be filed under the old.
            raise UserError(f"{file} changed while the workflow was running. Run it again.")
        about = Manifest({}, usage, embeddings=embeddings, sources=_users_sources(order, loaded))
        for (step, name), draft in (job.further | {(order.step, order.name): job.out}).items():
            install(draft, root, step, name, about)
    finally:
        shutil.rmtree(drafts)
    return usage


def _users_sources(order: Order, loaded_before: set[str]) -> dict[str, str]:
    if not order.runs_users_code:
        return {}
    from dimred.config.code import own_sources

    return own_sources(sys.modules.keys() - loaded_before)


def _edited_code(since: float) -> Iterator[str]:
    for module in list(sys.modules.values()):
        with suppress(OSError, KeyError, TypeError):
            file = vars(module)["__file__"]
            if since < os.stat(file).st_mtime <= time.time():  # noqa: PTH116
                yield file


def _edited_data(files: dict[str, str | None]) -> Iterator[str]:
    return (file for file, digest in files.items() if file_digest(Path(file)) != digest)


def _progress_log(started: float) -> Listener:
    last = started

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _SECONDS_BETWEEN_REPORTS:
            last = now
            print(f"{now - started:6.0f} s  {stage}: {done:,} of {total:,}", flush=True)

    return report
