"""How numba kernels are compiled and cached. This is the one module that uses numba's internals.

A kernel may use the kernels and constants of its own file, and `simd`. The cache watches those
two alone, so anything else would leave stale machine code behind when it is edited.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache  # noqa: TID251
from numba.core.runtime import rtsys  # noqa: TID251

F = TypeVar("F", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[F], F]:
    """`numba.njit`, cached, without the GIL, and without the division checks that stop vector code."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

    def compile_lazily(function: F) -> F:
        compiled: Any = numba.njit(**options)(function)
        with suppress(RuntimeError):  # a read-only install and no writable home: compile in every process
            compiled._cache = _KernelCache(function)
        return cast(F, compiled)

    return compile_lazily


@cache
def _shared_source() -> bytes:
    return b"".join(Path(__file__).with_name(name).read_bytes() for name in ("compiled.py", "simd.py"))


class _KernelCache(FunctionCache):
    """A file per signature and processor, which holds the stamp of the source it was made from.

    numba's own cache numbers its files through an index, so two jobs that compile different signatures
    at once can be left with each other's code. It also imports the whole compiler before it loads.
    """

    def _entry(self, signature: Any, codegen: Any) -> tuple[str, Any]:
        key = hashlib.sha256(repr(self._index_key(signature, codegen)).encode()).hexdigest()
        stamp = numba.__version__, self._cache_file._source_stamp, hashlib.sha256(_shared_source()).digest()
        return f"{self._impl.filename_base}.{key[:16]}.nbc", stamp

    def load_overload(self, signature: Any, context: Any) -> Any:
        name, stamp = self._entry(signature, context.codegen())
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            made_from, code = self._cache_file._load_data(name)
            if made_from == stamp:
                rtsys.initialize(context)
                return self._impl.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        name, stamp = self._entry(signature, result.codegen)
        if self._impl.check_cachable(result):
            with suppress(OSError):  # a full disk costs another compilation, not the job
                self._impl.locator.ensure_cache_path()
                self._cache_file._save_data(name, (stamp, self._cache_file._dump(self._impl.reduce(result))))
