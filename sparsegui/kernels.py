"""Compiling numerical loops, or loading those that an installer brought or an earlier run made."""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from sparsegui.bundled import resource
from sparsegui.version import __version__

SHIPPED = resource("kernels")  # only an installer has it, from packaging/precompile.py
BASELINE = "x86-64-v3"
BASELINE_FEATURES = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse4.2 ssse3 xsave"


def _choose_processor() -> set[str]:
    """Compiles for the shipped kernels' processor if this one can run them. Gives the features."""
    present = {name for name, there in binding.get_host_cpu_features().items() if there}
    baseline = set(BASELINE_FEATURES.split())
    if not (SHIPPED.is_dir() and baseline <= present):
        return present
    os.environ.update(NUMBA_CPU_NAME=BASELINE, NUMBA_CPU_FEATURES="")
    numba.core.config.reload_config()
    return baseline


FEATURES = _choose_processor()
"""Of the processor that kernels are compiled for, which may be fewer than this one's."""


class _OwnCache(FunctionCache):
    """Loads a kernel without first loading numba's compiler, which takes half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """numba would not notice that an upgrade has changed only what a kernel calls."""
        return super()._index_key(signature, codegen), __version__


class _Cache(NullCache):
    """The shipped kernels, and then numba's own cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _own(self) -> Any:
        with suppress(RuntimeError):  # there is nowhere to write
            return _OwnCache(self._function)
        return NullCache()

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(FileNotFoundError):
            shipped = SHIPPED / shipped_name(self._function, signature, context.codegen())
            return CompileResult._rebuild(context, *pickle.loads(shipped.read_bytes()))
        return self._own.load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._own.save_overload(signature, compiled)


def shipped_name(function: Callable[..., Any], signature: Any, codegen: Any) -> str:
    """A kernel's file. Another system, processor, numba or version asks for another name."""
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    key = function.__module__, function.__qualname__, captured, signature, codegen.magic_tuple()
    return hashlib.sha256(repr((key, numba.__version__, __version__)).encode()).hexdigest()[:20]


def kernel(**options: Any) -> Any:
    """A serial numba function that lets other threads run, cached if there is anywhere to write."""

    def compile_later(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, **options)(function)
        compiled._cache = _Cache(function)
        return compiled

    return compile_later
