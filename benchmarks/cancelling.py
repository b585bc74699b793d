"""How long each job can keep a cancel waiting: python -m benchmarks.cancelling [JOB...]

Prints the longest stretch between two progress calls on large input, in seconds of one core.
The first stretch begins as the job is called, and the last ends as it returns.
"""

import argparse
import os
import tempfile
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks.clock import forget_descriptions
from benchmarks.jobs import JOBS, Inputs
from sparsegui.errors import Cancelled
from sparsegui.progress import silent


def longest_stretch(job, limit):
    """Its seconds, the message before it, and the share done when `limit` seconds were up."""
    start, longest, done = time.process_time(), (0, ""), 1
    last = deque([(start, "the start")], 1)

    def progress(fraction, message):
        nonlocal longest, done
        now = time.process_time()
        longest = max(longest, (now - last[0][0], last[0][1]))
        last.append((now, f"“{message}”"))
        if now - start > limit:
            done = fraction
            raise Cancelled

    with suppress(Cancelled):
        job(progress)
        limit = float("inf")
        progress(1, "")
    return *longest, done, time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="the starts of jobs' names")
    parser.add_argument("--limit", type=float, default=60, help="seconds to give each job")
    options = parser.parse_args()
    os.environ["SPARSEGUI_THREADS"] = "1"
    cv2.setNumThreads(1)
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        os.environ["XDG_CACHE_HOME"] = one
        small, large = Inputs(Path(one), large=False), Inputs(Path(other), large=True)
        for name in (at for at in JOBS if at.startswith(tuple(options.jobs or [""]))):
            JOBS[name](small)(silent)  # kernels are compiled once, as the window starts
            forget_descriptions()
            seconds, after, done, total = longest_stretch(JOBS[name](large), options.limit)
            ending = f"stopped at {done:.0%}" if done < 1 else "finished"
            print(
                f"{name:<26}{seconds:5.2f} s after {after}; {ending} in {total:.0f} s", flush=True
            )


if __name__ == "__main__":
    main()
