"""Whole commands against those of an older commit: python -m benchmarks.commands [NAME…]

Each is a new process, after one that fills the caches; a long one runs only once. The two versions
take turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.datasets import DIGITS
from benchmarks.denoising import pairs_of

OLDER, REPEATS, LONG = "77972bd", 3, 120  # seconds
CHECKOUT = Path(__file__).parents[1]


def denoising(megapixels, folder):
    """A real camera's noise, repeated to that size."""
    tiles = cycle(noisy for noisy, _ in pairs_of("cc"))
    rows, columns = {3: (3, 4), 24: (8, 12)}[megapixels]
    pixels = np.vstack([np.hstack([*islice(tiles, columns)]) for _ in range(rows)])
    Image.fromarray(pixels).save(folder / "noisy.jpg", quality=97)
    return ["denoise", folder / "noisy.jpg", "-o", folder / "clean.jpg", "--overwrite"]


COMMANDS = {
    "cheque": lambda _: ["digits", "read", DIGITS / "cheques" / "a_car_007000.jpg"],
    "rainfall": lambda _: ["digits", "read", DIGITS / "tables" / "rainfall.jpg"],
    **{f"denoise{at}": partial(denoising, at) for at in (3, 24)},
}


def seconds(checkout, words):
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    start, command = time.perf_counter(), [sys.executable, "-m", "sparsegui", *words]
    subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as older:
        files = subprocess.check_output(["git", "archive", OLDER], cwd=CHECKOUT)
        subprocess.run(["tar", "x", "-C", older], input=files, check=True)
        for name in sys.argv[1:] or COMMANDS:
            words = COMMANDS[name](Path(older))
            rounds = [[seconds(at, words) for at in (CHECKOUT, older)]]
            if sum(rounds[0]) < LONG:
                rounds = [[seconds(at, words) for at in (CHECKOUT, older)] for _ in range(REPEATS)]
            now, then = map(median, zip(*rounds, strict=True))
            print(f"{name}: {now:.2f} s, which is {then / now:.1f} times as fast as {OLDER}")


if __name__ == "__main__":
    main()
