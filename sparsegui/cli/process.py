"""Settings for a process of our own. A program that imports the package keeps its own."""

import atexit
import ctypes
import gc
import os
import platform
import sys

# glibc's options by number. Memory that it hands back must be faulted in again for the next frame.
MALLOC_OPTIONS = {-1: 128 << 20, -3: 32 << 20, -8: 1}  # kept when free; mapped from; arenas


def tune() -> None:
    """Call before numpy is imported."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle, its threads would spin
    gc.set_threshold(50_000)  # importing numba makes objects by the hundred thousand
    atexit.register(gc.freeze)  # and collecting them at exit takes longer than many jobs
    sys.setswitchinterval(0.0005)  # a thread back from a library call should not wait for an import
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        for option in MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(*option)
