"""Timing that counts child processes, and that imports no numerical library."""

import os
import resource
import time

from platformdirs import user_cache_path


def clock(start=(0, 0)):
    """Seconds on the wall and of the processor, since an earlier reading."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    now = time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime
    return tuple(one - other for one, other in zip(now, start, strict=True))


def timed(function):
    start = clock()
    function()
    return clock(start)


def raced(*functions, repeats=5):
    """Each one's least seconds on both clocks. They take turns, so that load slows them alike."""
    rounds = [[*map(timed, functions)] for _ in range(repeats)]
    return [[*map(min, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]


def forget_descriptions():
    """Or a second run would describe nothing. Set XDG_CACHE_HOME first."""
    assert os.environ["XDG_CACHE_HOME"]
    for path in user_cache_path("sparsegui", appauthor=False).glob("descriptions*"):
        path.unlink()
