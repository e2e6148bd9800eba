"""Hand a job to a warm worker, and wait for it: `python -I -S client.py POOL WORKERS KIND ARGUMENTS...`.

Snakemake starts this script for every local job, so it imports almost nothing. The module `socket` alone
would double its time.
"""

import _socket
import fcntl
import os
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


def send(name: str, message: str, files: list[int]) -> _socket.socket:
    """Connect, and send text with open files."""
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(name)
    numbers = b"".join(file.to_bytes(4, sys.byteorder) for file in files)
    connection.sendmsg([os.fsencode(message)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)])
    return connection


def start(name: str, kind: str) -> None:
    listener = _socket.socket(_socket.AF_UNIX)
    listener.bind(f"{name}.new")
    listener.listen()
    os.replace(f"{name}.new", name)  # noqa: PTH105
    send("parent", kind, [listener.fileno()]).close()
    listener.close()


def hand_over(job: str, workers: int, kind: str) -> _socket.socket:
    name = claim(workers) + kind
    try:
        return send(name, job, [1, 2])
    except (FileNotFoundError, ConnectionError):
        start(name, kind)
        return send(name, job, [1, 2])


def main(pool: str, workers: str, kind: str, *arguments: str) -> int:
    directory = os.getcwd()  # noqa: PTH109
    try:
        os.chdir(pool)  # a socket's path must be short
        worker = hand_over("\0".join([directory, *arguments]), int(workers), kind)
    except OSError:  # the workers' parent or their folder is gone
        os.chdir(directory)
        os.execv(sys.executable, [sys.executable, "-P", "-Xutf8", "-m", "dimred.steps", *arguments])
    try:
        return (worker.recv(1) or b"\1")[0]
    except ConnectionError:
        return 1


if __name__ == "__main__":
    try:
        os._exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        print("dimred: interrupted")
        sys.exit(130)
