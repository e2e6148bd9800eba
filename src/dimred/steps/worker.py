"""A warm worker: a process that runs one local job after another, and so imports each library only once.

`client.py` starts it and hands it jobs. A crash takes only the current job, and the next client starts
a new worker. It ends when its client or Snakemake does.
"""

import fcntl
import os
import shutil
import signal
import socket
from pathlib import Path
from threading import Event, Thread

from dimred.steps import runner
from dimred.steps.usage import peak_mb, reset_peak

RETAINED_MB = 600
"""A worker that holds more after a job ends itself, so that no job's memory counts against the next."""


def serve(pool: str, listening: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # also in the middle of a compiled kernel
    Thread(target=_end_with_snakemake, args=[Path(pool)], daemon=True).start()
    listener, nowhere = socket.socket(fileno=int(listening)), os.open(os.devnull, os.O_WRONLY)
    while True:
        with listener.accept()[0] as client:
            message, streams, _, _ = socket.recv_fds(client, 1 << 16, 2)
            finished = Event()
            watcher = Thread(target=_end_with_client, args=[client, finished], daemon=True)
            watcher.start()
            for number, stream in enumerate(streams, start=1):
                os.dup2(stream, number)
                os.close(stream)
            status = runner.main(*os.fsdecode(message).split("\0"))
            for number in (1, 2):
                os.dup2(nowhere, number)
            reset_peak()
            if retiring := status or peak_mb() > RETAINED_MB:
                listener.close()
            finished.set()
            client.send(bytes([status]))
            watcher.join()
        if retiring:
            return 0


def _end_with_client(client: socket.socket, finished: Event) -> None:
    client.recv(1)
    if not finished.is_set():
        os._exit(1)


def _end_with_snakemake(pool: Path) -> None:
    try:
        with (pool / "owner").open() as owner:
            fcntl.flock(owner, fcntl.LOCK_SH)
        shutil.rmtree(pool, ignore_errors=True)
    finally:
        os._exit(1)
