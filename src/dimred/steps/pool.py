"""Start the process from which warm workers are forked. It imports libraries while Snakemake starts."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import cache

NEW_PROCESS = (sys.executable, "-P", "-Xutf8", "-m", "dimred.steps")
"""With `-P`, no file in the working directory can hide a library."""
INHERITED = "DIMRED_WORKERS"
"""By this variable, `dimred run` hands its pool to the Snakemake that it becomes."""


@cache
def start_pool() -> str:
    """A private folder for the sockets. The workers end, and the folder goes, when this process ends."""
    if inherited := os.environ.pop(INHERITED, None):
        return inherited
    pool, (lifeline, held) = tempfile.mkdtemp(prefix="dimred-"), os.pipe()
    os.set_inheritable(held, True)  # never closed
    with socket.socket(socket.AF_UNIX) as listener:
        with chdir(pool):  # a socket's path must be short
            listener.bind("parent")
        listener.listen()
        passed = [listener.fileno(), lifeline]
        command = [*NEW_PROCESS, "serve", pool, *map(str, passed)]
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, pass_fds=passed, stdin=quiet, stdout=quiet, stderr=quiet)
    os.close(lifeline)
    return pool
