"""Threads that never change a result.

Work is cut into blocks whose size does not depend on the thread count, BLAS runs on one thread
inside each block, and sums are taken in block order.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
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


@contextmanager
def threads(count: int | None = None) -> Iterator[None]:
    """Give blocks up to `count` threads (None keeps the current limit), and BLAS one.

    SciPy has a BLAS of its own: enter this again after importing `scipy.linalg` lazily.
    """
    token = _limit.set(count or _limit.get())
    try:
        with _blas(len(sys.modules)).limit(limits=1):
            yield
    finally:
        _limit.reset(token)


def blocks(n: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


@lru_cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One pool per size and process, since threads do not survive a fork. Nested blocks run serially."""
    return ThreadPoolExecutor(workers, initializer=_limit.set, initargs=(1,))


def iter_blocks(work: Callable[[slice], T], n: int, size: int) -> Iterator[T]:
    """`work` of each block of `size` rows, in order, with only a few results alive at a time."""
    parts, workers = blocks(n, size), thread_count()
    with _blas(len(sys.modules)).limit(limits=1):
        if workers == 1 or len(parts) == 1:
            yield from map(work, parts)
            return
        pool = _pool(workers, os.getpid())
        pending: deque[Future[T]] = deque()
        for part in parts:
            pending.append(pool.submit(work, part))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_blocks(work: Callable[[slice], T], n: int, size: int) -> list[T]:
    return list(iter_blocks(work, n, size))


def sum_blocks(work: Callable[[slice], Any], n: int, size: int) -> Any:
    return sum(iter_blocks(work, n, size))
