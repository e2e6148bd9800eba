"""How numba kernels are compiled and cached.

numba's cache watches only the file that defines a kernel. So a kernel uses kernels and constants of
its own file alone, or an edit elsewhere would leave stale machine code behind.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[F], F]:
    """`numba.njit`, cached, without the GIL, and without the division checks that stop vector code."""

    def compile_lazily(function: F) -> F:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # a read-only install and no writable home: compile in every process
            compiled.enable_caching()
        return cast(F, compiled)

    return compile_lazily
