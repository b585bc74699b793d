"""1,000 pairs on one core and on two (Linux): python -m benchmarks.batch"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.datasets import pairs

COUNT = 1000


def run(source, output, cores):
    """The seconds taken, and the memory of all its processes at each count of results."""
    command = [sys.executable, "-m", "sparsegui", "batch", "fuse", source, "-o", output]
    start, memory = time.perf_counter(), {}
    process = psutil.Popen(
        command, stderr=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, cores)
    )
    while process.poll() is None:
        time.sleep(0.5)
        with suppress(psutil.Error, FileNotFoundError):
            used = sum(each.memory_info().rss for each in [process, *process.children()])
            memory[len(list(output.iterdir()))] = used
    assert process.returncode == 0
    return time.perf_counter() - start, memory


def main():
    with tempfile.TemporaryDirectory() as name:
        (source := Path(name, "in")).mkdir()
        for number, pair in zip(range(COUNT), cycle(pairs("lytro"))):
            for ending, path in zip("AB", pair, strict=True):
                shutil.copy(path, source / f"{number}_{ending}.jpg")
        cores, seconds = sorted(os.sched_getaffinity(0)), []
        for count in (1, 2):
            took, memory = run(source, Path(name, f"out{count}"), cores[:count])
            early, late = (
                max(used for done, used in memory.items() if low <= done < low + 200) / 1e6
                for low in (0, COUNT - 200)
            )
            print(f"{count} cores: peak {early:.0f} MB in the first 200, {late:.0f} MB in the last")
            seconds.append(took)
        print(f"Two cores are {seconds[0] / seconds[1]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
