"""Starts an installed sparsegui, and prepares the batch workers that it spawns."""

import ctypes
import multiprocessing
import os
import sys
from pathlib import Path

import platformdirs

from sparsegui.version import __version__

# The Start-menu entry carries the same one, so that the task bar takes the two for one program.
APP_USER_MODEL_ID = "sparsegui.Workbench"


def prepare() -> None:
    kernels = platformdirs.user_cache_path("sparsegui", appauthor=False) / "kernels" / __version__
    os.environ.setdefault("NUMBA_CACHE_DIR", str(kernels))
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # there is no console
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_USER_MODEL_ID)


prepare()

if __name__ == "__main__":
    multiprocessing.freeze_support()
    import sparsegui.cli

    sys.exit(sparsegui.cli.run())
