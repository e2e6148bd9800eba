"""Each fit has a process of its own, so that it can be stopped at once and a crash harms nothing else."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Generator
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any

from dimred.common.errors import UserError
from dimred.common.progress import listening
from dimred.explorer.trial import Event, Trial, trial_events
from dimred.explorer.workspace import Workspace

_BEAT_SECONDS = 0.1
_loaded = threading.Event()
"""After an installation the fork server first compiles every method. Until then, fits start on their own."""


def start_fork_server() -> None:
    """Fits are forked from one process that has loaded the methods, which takes them milliseconds."""
    os.environ["PYTHONSAFEPATH"] = "1"  # or a file in the working directory could stand in for a library
    forkserver.set_forkserver_preload(["dimred.explorer.warm"])
    forkserver.ensure_running()
    threading.Thread(target=_await_fork_server, daemon=True).start()


def _await_fork_server() -> None:
    probe = multiprocessing.get_context("forkserver").Process(daemon=True)
    with suppress(EOFError, OSError):  # the explorer was stopped meanwhile
        probe.start()
        probe.join()
        _loaded.set()


def run_apart(workspace: Workspace, trial: Trial) -> Generator[Event, None, None]:
    """The trial's events, with an empty one whenever it is silent. Closing the generator stops the fit."""
    context: Any = multiprocessing.get_context("forkserver" if _loaded.is_set() else "spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(sender, workspace, trial), daemon=True)
    with sender:
        process.start()
    try:
        while True:
            yield receiver.recv() if receiver.poll(_BEAT_SECONDS) else {}
    except EOFError:
        process.join()
        if process.exitcode:
            raise UserError("The fit ended without a result. It may have run out of memory.") from None
    finally:
        process.kill()
        process.join()
        receiver.close()


def _work(sender: Connection, workspace: Workspace, trial: Trial) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C reaches this process too
    last = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last
        if not total or time.monotonic() - last > _BEAT_SECONDS:
            last = time.monotonic()
            sender.send({"progress": {"stage": stage, "done": done, "total": total}})

    try:
        with listening(report):
            for event in trial_events(workspace, trial):
                sender.send(event)
    except UserError as error:
        sender.send({"error": str(error)})
    except Exception as error:
        traceback.print_exc()
        sender.send({"error": f"The fit failed: {type(error).__name__}: {error}"})
