"""Batch workers that are forked from a process which has done their imports, saving seconds each.

The self-test and the tests of stopped runs and dying workers spawn them, as the program does.
"""

import multiprocessing
import os
from functools import cache
from multiprocessing import context, forkserver
from pathlib import Path
from unittest import mock

RECIPES = "denoising", "digits", "fusing", "metal", "volumes"
IMPORTS = [
    "sparsegui.workflows.batch.local_pool",
    *(f"sparsegui.workflows.batch.recipes.{each}" for each in RECIPES),
    "sparsegui.workflows.warm_up",  # which imports most of the analyses
    __name__,
]


@cache
def _start_server():
    multiprocessing.set_forkserver_preload(IMPORTS)
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1]), PYTHONSAFEPATH="1"):
        forkserver.ensure_running()


class Worker(context.ForkServerProcess):
    """With the environment of the test that starts it, not that of the first."""

    def start(self):
        _start_server()
        self.environment = dict(os.environ)
        super().start()

    def run(self):
        os.environ.clear()
        os.environ.update(self.environment)
        super().run()


class Forking(context.ForkServerContext):
    Process = Worker
