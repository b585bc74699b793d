"""Settings for a process of our own. A program that imports the package keeps its own."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

# glibc's options by number. Memory that it hands back must be faulted in again for the next frame.
MALLOC_OPTIONS = {-1: 128 << 20, -3: 32 << 20, -8: 1}  # kept when free; mapped from; arenas
# numba imports these only to check a version and to look for a settings file, and does without.
IDLE_IMPORTS = {"scipy": "numba", "yaml": "numba.core.config"}


class _SpareIdleImports:
    """They would take a twentieth of a small job's time."""

    def find_spec(self, name: str, *_: object) -> None:
        if name in IDLE_IMPORTS:
            frames = traceback.walk_stack(sys._getframe(1))
            askers = (frame.f_globals.get("__name__", "") for frame, _ in frames)
            if next(at for at in askers if "importlib" not in at) == IDLE_IMPORTS[name]:
                raise ModuleNotFoundError(name)


def tune() -> None:
    """Call before numpy is imported."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle, its threads would spin
    gc.set_threshold(300_000)  # importing numba makes objects by the hundred thousand
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))
    atexit.register(gc.freeze)  # and collecting them at exit takes longer than many jobs
    sys.setswitchinterval(0.0005)  # a thread back from a library call should not wait for an import
    sys.meta_path.insert(0, _SpareIdleImports())
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        for option in MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(*option)


def run_and_leave(main: Callable[[], int]) -> int:
    """Once the threads have ended and the clean-ups have run, skips taking the modules apart."""

    def leave() -> None:
        logging.shutdown()
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, ValueError):  # none, full, or closed
                stream.flush()
        for code in codes:
            os._exit(code)

    codes: list[int] = []
    atexit.register(leave)  # before the job's own, so it runs after them
    codes.append(main())
    return codes[0]
