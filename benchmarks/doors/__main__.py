"""Every job's seconds through each door (Linux): python -m benchmarks.doors [JOB…]

A door's first run is on the small input, in a new process. The command's has empty caches too, so
it compiles its kernels. Descriptions are forgotten before each run, and each has its own copy of
the small input. A line has seconds on the wall, and then those of the processor.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.clock import forget_descriptions
from benchmarks.commands import run_command
from benchmarks.doors.table import JOBS
from sparsegui.progress import silent
from sparsegui.workflows.warm_up import warm_up

DOORS = "command", "python", "window"


def by_command(job, inputs, cold):
    def run(paths, **variables):
        forget_descriptions()
        with tempfile.TemporaryDirectory() as folder:
            meanings = {"ALL": paths, "FIRST": paths[:1], "LAST": paths[-1:]}
            words = [word.replace("OUT", f"{folder}/out") for word in job.command.split()]
            words = [at for word in words for at in meanings.get(word, [word])]
            return run_command(words, **variables)

    run(inputs[0])  # `warm_up` leaves some kernels to the jobs
    return [run(inputs[0], **cold), *map(run, inputs[1:])]


def in_a_process(door, name, inputs, cold):
    words = [sys.executable, "-m", "benchmarks.doors.process", door, name]
    text = json.dumps(inputs, default=str)
    return json.loads(subprocess.check_output([*words, text], env=os.environ | cold))


def copied(paths, folder):
    """A process remembers what it has found out about a file."""
    folder.mkdir()
    return [(shutil.copytree if at.is_dir() else shutil.copy)(at, folder / at.name) for at in paths]


def times_of(name, doors, cold_doors, scratch):
    job, times = JOBS[name], []
    for size in ("small", "large"):
        (scratch / size).mkdir()
    small = job.small(scratch / "small")
    inputs = [small, copied(small, scratch / "again"), job.large(scratch / "large")]
    for door in doors:
        empty = str(scratch / f"caches of {door}")
        cold = {"NUMBA_CACHE_DIR": empty, "XDG_CACHE_HOME": empty} if door in cold_doors else {}
        if door == "command":
            times += by_command(job, inputs, cold)
        elif door == "window" or job.python:
            times += in_a_process(door, name, inputs, cold)
        else:
            times += [None] * len(inputs)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="the starts of jobs' names")
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=DOORS)
    help = "the doors whose first run has empty caches"
    parser.add_argument("--cold", nargs="*", choices=DOORS, default=DOORS[:1], help=help)
    parser.add_argument("--pretrained", action="store_true", help="use the fetched descriptor")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        kinds = ["CONFIG", "STATE", "CACHE", *([] if options.pretrained else ["DATA"])]
        os.environ.update({f"XDG_{kind}_HOME": home for kind in kinds}, PYTHONDONTWRITEBYTECODE="")
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        warm_up(silent)
        print("Job", *(f"{door}: first, small, large" for door in options.doors), sep=" | ")
        for name in (at for at in JOBS if at.startswith(tuple(options.jobs or [""]))):
            with tempfile.TemporaryDirectory() as scratch:
                times = times_of(name, options.doors, options.cold, Path(scratch))
            for kind, title in enumerate([name, "  processor"]):
                cells = (f"{at[kind]:.{2 if at[kind] < 1 else 1}f}" if at else "" for at in times)
                print(f"| {title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
