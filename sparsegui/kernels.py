"""Compiling numerical loops."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Any:
    """A serial numba function that lets other threads run, cached if there is anywhere to write."""

    def compile_later(function: Callable[..., Any]) -> Any:
        try:
            return njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:
            return njit(nogil=True, **options)(function)

    return compile_later
