"""Worker processes on this computer. Threads would wait for each other on small images."""

import ctypes
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

import cv2
import psutil
from threadpoolctl import threadpool_limits

from sparsegui.errors import Cancelled
from sparsegui.log import start_log
from sparsegui.parallel import thread_count
from sparsegui.workflows.batch.items import Item, Outcome
from sparsegui.workflows.batch.order import WorkOrder, carry_out

BYTES_A_WORKER = 2 << 30  # what a pair of camera pictures needs
SPAWN = multiprocessing.get_context("spawn")  # forking a process that has threads is unsafe

_in_this_worker: dict[str, Any] = {}


class LocalPool:
    """Each process has an executor of its own, so one that dies takes only its own item along."""

    crashes: tuple[type[BaseException], ...] = (BrokenProcessPool,)

    def __init__(self, order: WorkOrder, workers: int, items: int) -> None:
        room = psutil.virtual_memory().available // BYTES_A_WORKER
        self.width = max(1, min(workers or min(thread_count(), room), items))
        self._stop = SPAWN.RawValue(ctypes.c_bool, False)  # no lock that a dying worker could hold
        setup = order, max(1, thread_count() // self.width), self._stop
        self._start = partial(ProcessPoolExecutor, 1, SPAWN, _set_up, setup)
        self._lanes: dict[ProcessPoolExecutor, Future[Outcome]] = {}

    def submit(self, item: Item) -> Future[Outcome]:
        lane = next((each for each, last in self._lanes.items() if last.done()), None)
        lane = lane or self._start()
        try:
            self._lanes[lane] = lane.submit(_work, item)
        except BrokenProcessPool:
            lane.shutdown()
            del self._lanes[lane]
            return self.submit(item)
        return self._lanes[lane]

    def close(self) -> None:
        self._stop.value = True
        for lane in self._lanes:
            lane.shutdown()


def _set_up(order: WorkOrder, threads: int, stop: ctypes.c_bool) -> None:
    def progress(fraction: float, message: str) -> None:
        if stop.value:
            raise Cancelled

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    start_log()
    os.environ["SPARSEGUI_THREADS"] = str(threads)
    cv2.setNumThreads(threads)
    threadpool_limits(threads)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _in_this_worker.update(order=order, progress=progress)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(item: Item) -> Outcome:
    return carry_out(item=item, **_in_this_worker)
