"""Time a job's work without its imports and compilation, which depend on what its process did before."""

import builtins
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0
        self._since, self._pauses, self._lock = time.perf_counter(), 0, threading.Lock()

    def pause(self, *_: object) -> None:
        """Pauses may nest and overlap."""
        with self._lock:
            self.seconds += 0 if self._pauses else time.perf_counter() - self._since
            self._pauses += 1

    def resume(self, *_: object) -> None:
        with self._lock:
            self._pauses -= 1
            self._since = time.perf_counter()


@contextmanager
def timing_work() -> Iterator[Stopwatch]:
    watch, plain_import, follows_numba = Stopwatch(), builtins.__import__, False

    def follow_numba() -> None:
        nonlocal follows_numba
        event: Any = sys.modules.get(
            "numba.core.event"
        )  # numba's documented events; only if the job loads it
        if not follows_numba and hasattr(event, "install_listener"):
            follows_numba = True
            listener = type("Pausing", (event.Listener,), {"on_start": watch.pause, "on_end": watch.resume})
            exits.enter_context(event.install_listener("numba:compiler_lock", listener()))

    def timed_import(*arguments: Any, **options: Any) -> Any:
        watch.pause()
        try:
            return plain_import(*arguments, **options)
        finally:
            follow_numba()
            watch.resume()

    with ExitStack() as exits:
        follow_numba()
        builtins.__import__ = timed_import
        try:
            yield watch
        finally:
            builtins.__import__ = plain_import
            watch.pause()
