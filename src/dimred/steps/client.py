"""Hand a job to a warm worker, and wait for it: `python -I -S client.py POOL WORKERS ARGUMENTS...`.

It is a script that imports almost nothing, because Snakemake starts it for every local job.
"""

import fcntl
import os
import socket
import sys
import time


def claim(workers: int) -> str:
    """The name of a free worker, which is ours until this process ends."""
    locks = {f"worker{number}": os.open(f"lock{number}", os.O_RDWR | os.O_CREAT) for number in range(workers)}
    while True:
        for name, lock in locks.items():
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return name
            except BlockingIOError:
                pass
        time.sleep(0.005)


def start(name: str, pool: str, directory: str) -> None:
    import subprocess

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{name}.new")
        listener.listen()
        os.replace(f"{name}.new", name)  # noqa: PTH105
        command = [
            sys.executable,
            "-P",
            "-Xutf8",
            "-m",
            "dimred.steps",
            "serve",
            pool,
            str(listener.fileno()),
        ]
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, cwd=directory, pass_fds=[listener.fileno()], stdin=quiet, stdout=quiet)


def main(pool: str, workers: str, *arguments: str) -> int:
    directory = os.getcwd()  # noqa: PTH109
    os.chdir(pool)  # a socket's path must be short
    name = claim(int(workers))
    with socket.socket(socket.AF_UNIX) as worker:
        if worker.connect_ex(name):
            start(name, pool, directory)
            worker.connect(name)
        socket.send_fds(worker, [os.fsencode("\0".join(arguments))], [1, 2])
        try:
            status = worker.recv(1)
        except ConnectionError:
            status = b""
    return status[0] if status else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        print("dimred: interrupted")
        sys.exit(130)
