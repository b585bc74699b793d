"""Runs independent pieces of a job on all cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()


def thread_count() -> int:
    """SPARSEGUI_THREADS if it is set, else the cores that this process may use."""
    if chosen := os.environ.get("SPARSEGUI_THREADS"):
        return max(1, int(chosen))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], at_once: int | None = None
) -> Iterator[Result]:
    """Yield `function(item)` in order, working only a little ahead so that memory stays flat.

    `at_once` caps the threads where each piece is large. A map inside a piece of another shares
    that piece's cores.
    """
    threads = min(cores := _cores(), at_once or cores)
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with _pool(threads, cores // threads) as pool:
        try:
            if isinstance(items, Sequence) and 0 < len(items) <= threads:
                # Waking a thread and being woken by it take as long as a small piece does.
                pending.extend(pool.submit(function, item) for item in items[1:])
                yield _with_cores(cores // threads, function, items[0])
                items = ()
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            wait([each for each in pending if not each.cancel()])


def _cores() -> int:
    return getattr(_this_thread, "cores", None) or thread_count()


@contextmanager
def _pool(threads: int, cores_each: int) -> Iterator[ThreadPoolExecutor]:
    kept = getattr(_this_thread, "pools", None)
    pools = {} if kept is None else kept
    if (key := (threads, cores_each)) not in pools:
        setting = _this_thread, "cores", cores_each
        pools[key] = ThreadPoolExecutor(threads, initializer=setattr, initargs=setting)
    try:
        yield pools[key]
    finally:
        if kept is None:
            pools[key].shutdown()


def _with_cores(cores: int, function: Callable[[Item], Result], item: Item) -> Result:
    """Run a piece on this thread as a pool's thread would."""
    outer = vars(_this_thread).copy()
    _this_thread.cores, _this_thread.pools = cores, None
    try:
        return function(item)
    finally:
        _this_thread.cores, _this_thread.pools = outer.get("cores"), outer.get("pools")


@contextmanager
def kept_threads() -> Iterator[None]:
    """Maps in this block share their threads, since starting them would slow a small job."""
    if getattr(_this_thread, "pools", None) is not None:
        yield
        return
    pools = _this_thread.pools = dict[object, ThreadPoolExecutor]()
    try:
        yield
    finally:
        _this_thread.pools = None
        for pool in pools.values():
            pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(function: Callable[[], object]) -> Iterator[None]:
    """Run `function` on another thread, and wait for it at the end of the block."""
    with _pool(2, max(1, _cores() // 2)) as pool:  # which a map of a pair can share
        running = pool.submit(function)
        yield
        running.result()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, or its threads fight ours. Enter it before fanning out."""
    with _libraries(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import brings a new one."""
    return ThreadpoolController()


def chunks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(count)`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
