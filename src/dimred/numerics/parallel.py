"""Threads that never change a result.

Work is cut into blocks whose size does not depend on the thread count, BLAS runs on one thread
inside each block, and sums are taken in block order.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from threading import RLock, get_ident
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def thread_count() -> int:
    """The threads that the calling code may use."""
    return _limit.get() or available_cores()


@lru_cache(maxsize=1)
def _blas(modules_loaded: int) -> ThreadpoolController:
    """The BLAS libraries in this process. The search is slow, so it is repeated only after an import."""
    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """Holds BLAS to one thread.

    Some libraries keep that setting per thread, so every thread makes it. Others keep one for the whole
    process, so only the last caller out restores it.
    """

    def __init__(self) -> None:
        self.lock, self.callers = RLock(), 0
        self.limits: dict[tuple[ThreadpoolController, int], Any] = {}

    def __enter__(self) -> None:
        with self.lock:
            libraries = _blas(len(sys.modules))
            if (libraries, get_ident()) not in self.limits:
                self.limits[libraries, get_ident()] = libraries.limit(limits=1)
                with libraries.limit():  # on leaving this, threadpoolctl lets other threads make settings
                    pass
            self.callers += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.callers -= 1
            while self.limits and not self.callers:
                with self.limits.popitem()[1]:  # leaving it restores what it found
                    pass


@lru_cache
def _serial_blas(process: int) -> _SerialBlas:
    """One per process, since a fork may catch the lock held."""
    return _SerialBlas()


@lru_cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One pool per size and process, since threads do not survive a fork."""
    return ThreadPoolExecutor(workers)


@contextmanager
def threads(count: int | None = None) -> Iterator[None]:
    """Give blocks up to `count` threads (None keeps the current limit), and BLAS one.

    SciPy has a BLAS of its own: enter this again after importing `scipy.linalg` lazily.
    """
    token = _limit.set(count or thread_count())
    try:
        with _serial_blas(os.getpid()):
            yield
    finally:
        _limit.reset(token)


def _serially(work: Callable[..., T], *arguments: Any) -> T:
    """Work that has siblings on the other threads runs its own blocks one by one."""
    with threads(1):
        return work(*arguments)


def blocks(n: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


@contextmanager
def meanwhile(work: Callable[[slice], T], n: int, size: int) -> Iterator[list[T]]:
    """Let the other threads start on the blocks while the body runs, then join them.

    The list holds each block's result once the `with` statement has ended.
    """
    waiting = deque(enumerate(blocks(n, size)))
    results: list[Any] = [None] * len(waiting)

    def take_blocks() -> None:
        try:
            while True:
                try:
                    place, rows = waiting.popleft()
                except IndexError:
                    return
                results[place] = work(rows)
        finally:
            waiting.clear()  # after an error, nobody starts another block

    others = thread_count() - 1
    with _serial_blas(os.getpid()):
        helpers = [_pool(others, os.getpid()).submit(_serially, take_blocks) for _ in results[1 : others + 1]]
        try:
            yield results
            _serially(take_blocks)
        finally:
            waiting.clear()
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error


def map_blocks(work: Callable[[slice], T], n: int, size: int) -> list[T]:
    """`work` of each block of `size` rows, in order."""
    if 0 < n <= size:
        with _serial_blas(os.getpid()):
            return [work(slice(0, n))]
    with meanwhile(work, n, size) as results:
        return results


def iter_blocks(work: Callable[[slice], T], n: int, size: int) -> Iterator[T]:
    """As `map_blocks`, with only a few results alive at a time."""
    parts, workers = blocks(n, size), thread_count()
    with _serial_blas(os.getpid()):
        if workers == 1 or len(parts) == 1:
            yield from map(work, parts)
            return
        pool = _pool(workers, os.getpid())
        pending: deque[Future[T]] = deque()
        try:
            for part in parts:
                pending.append(pool.submit(_serially, work, part))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            wait([future for future in pending if not future.cancel()])


def sum_blocks(work: Callable[[slice], Any], n: int, size: int) -> Any:
    """The sum of `work` over the blocks, in order. A term is kept only until those before it are in."""
    early: dict[int, Any] = {}
    total, start, lock = 0, 0, RLock()

    def add(rows: slice) -> None:
        nonlocal total, start
        early[rows.start] = work(rows)
        with lock:
            while start in early:
                total, start = total + early.pop(start), start + size

    map_blocks(add, n, size)
    return total
