"""Warm workers: processes that run one local job after another, and so import each library only once.

`pool.py` starts their parent, and `client.py` asks it for a worker and hands that one a job. A crash takes
only the current job, and the next client gets a new worker. A worker ends when its client or Snakemake does.
"""

import os
import shutil
import signal
import socket
from contextlib import suppress
from importlib import import_module
from select import select
from threading import Event, Thread

from dimred.steps import runner
from dimred.steps.usage import peak_mb, reset_peak

RETAINED_MB = 400
"""A worker that holds more after a job ends itself, so that no job's memory counts against the next."""
PRELOADED = (
    *("steps.prepare", "steps.space", "steps.reduce", "numerics.compiled", "methods.graph", "steps.evaluate"),
    *("methods.tsne.optimizer", "methods.umap.descent", "steps.publish", "steps.draw", "steps.collect"),
    *("steps.advise", "steps.figures", "steps.report"),
)
"""Imported in this order, for as long as no job is waiting."""
FOR_USERS_CODE = ("dimred.steps.outside", "dimred.config.code", "sklearn.base")
"""Imported before the first `single` worker. It runs one job of the user's code and ends, so that no state of
that code reaches another job."""


def serve(pool: str, listening: str, lifeline: str) -> int:
    """Fork a worker for each socket that a client sends, until the pipe `lifeline` is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests, ended = socket.socket(fileno=int(listening)), int(lifeline)
    for module in PRELOADED:
        if select([requests.fileno(), ended], [], [], 0)[0]:
            break
        _preload(f"dimred.{module}")
    while ended not in select([requests.fileno(), ended], [], [])[0]:
        with requests.accept()[0] as client:
            kind, listeners, _, _ = socket.recv_fds(client, 16, 1)
        if is_single := kind == b"single":
            _preload(*FOR_USERS_CODE)
        for listener in listeners:
            if os.fork() == 0:
                requests.close()
                return _work(socket.socket(fileno=listener), ended, is_single)
            os.close(listener)
    shutil.rmtree(pool, ignore_errors=True)
    return 0


def _preload(*modules: str) -> None:
    with suppress(Exception):  # the job that needs one will say what is wrong
        for module in modules:
            import_module(module)


def _work(listener: socket.socket, lifeline: int, is_single: bool) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # also in the middle of a compiled kernel
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    Thread(target=_end_with, args=[lifeline, Event()], daemon=True).start()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    while True:
        with listener.accept()[0] as client:
            message, streams, _, _ = socket.recv_fds(client, 1 << 16, 2)
            finished = Event()
            watcher = Thread(target=_end_with, args=[client.fileno(), finished], daemon=True)
            watcher.start()
            for number, stream in enumerate(streams, start=1):
                os.dup2(stream, number)
                os.close(stream)
            directory, *arguments = os.fsdecode(message).split("\0")
            os.chdir(directory)
            status = runner.main(*arguments)
            for number in (1, 2):
                os.dup2(nowhere, number)
            reset_peak()
            if retiring := is_single or status or peak_mb() > RETAINED_MB:
                listener.close()
            finished.set()
            client.send(bytes([status]))
            watcher.join()
        if retiring:
            return 0


def _end_with(connection: int, finished: Event) -> None:
    select([connection], [], [])
    if not finished.is_set():
        os._exit(1)
