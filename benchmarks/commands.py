"""Whole commands against those of an older commit: python -m benchmarks.commands [NAME…]

Each is a new process, after one that fills the caches; a long one runs only once. The two versions
take turns, without the pretrained descriptor, and each one's least time counts.
"""

import math
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.clock import clock, forget_descriptions
from benchmarks.datasets import COLLECTIONS, DIGITS, FUSION, pairs
from benchmarks.denoising import pairs_of

OLDER, MOST_REPEATS, LONG = "77972bd", 10, 120  # seconds
CHECKOUT = Path(__file__).parents[1]


def denoising(megapixels, folder):
    """A real camera's noise, repeated to that size."""
    tiles = cycle(noisy for noisy, _ in pairs_of("cc"))
    rows, columns = {3: (3, 4), 24: (8, 12)}[megapixels]
    pixels = np.vstack([np.hstack([*islice(tiles, columns)]) for _ in range(rows)])
    Image.fromarray(pixels).save(folder / "noisy.jpg", quality=97)
    return ["denoise", folder / "noisy.jpg", "-o", folder / "clean.jpg", "--overwrite"]


def saving(name, *words):
    return lambda folder: [*words, "-o", folder / name, "--overwrite"]


COMMANDS = {
    "pair": saving("fused.tif", "fuse", *pairs("lytro")[0]),
    "pcb": saving("fused.jpg", "fuse", FUSION / "stacks" / "pcb"),
    "train": saving("scenes.sgmodel", "classify", "train", COLLECTIONS / "scene15"),
    "cheque": lambda _: ["digits", "read", DIGITS / "cheques" / "a_car_007000.jpg"],
    "rainfall": lambda _: ["digits", "read", DIGITS / "tables" / "rainfall.jpg"],
    **{f"denoise{at}": partial(denoising, at) for at in (3, 24)},
}


def run_command(words, checkout=CHECKOUT, **variables):
    """Its seconds on the wall and of the processor."""
    variables |= {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    start, command = clock(), [sys.executable, "-m", "sparsegui", *words]
    done = subprocess.run(command, cwd=checkout, env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return clock(start)


def main():
    with tempfile.TemporaryDirectory() as older:
        files = subprocess.check_output(["git", "archive", OLDER], cwd=CHECKOUT)
        subprocess.run(["tar", "x", "-C", older], input=files, check=True)
        os.environ.update(XDG_CACHE_HOME=older, XDG_DATA_HOME=older)

        def race(words):
            forget_descriptions()
            return [run_command(words, at) for at in (CHECKOUT, older)]

        for name in sys.argv[1:] or COMMANDS:
            first = race(words := COMMANDS[name](Path(older)))
            took = sum(wall for wall, _ in first)
            repeats = 0 if took > LONG else min(MOST_REPEATS, math.ceil(LONG / took))
            now, then = np.min([first, *(race(words) for _ in range(repeats))], axis=0)
            wall, processor = then / now
            print(
                f"{name}: {now[0]:.2f} s, {wall:.2f} times as fast as {OLDER}; "
                f"{now[1]:.2f} s of the processor, {processor:.2f} times as fast"
            )


if __name__ == "__main__":
    main()
