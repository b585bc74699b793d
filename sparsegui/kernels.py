"""Compiling numerical loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Loads a kernel without first loading numba's compiler, which takes half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(**options: Any) -> Any:
    """A serial numba function that lets other threads run, cached if there is anywhere to write."""

    def compile_later(function: Callable[..., Any]) -> Any:
        compiled = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):
            compiled._cache = _QuickCache(function)
        return compiled

    return compile_later
