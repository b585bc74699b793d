"""Whole commands against those of an older commit: python -m benchmarks.commands [NAME…]

Each is a new process, after one that fills the caches. The two versions take turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.datasets import DIGITS

OLDER, REPEATS = "77972bd", 5
CHECKOUT = Path(__file__).parents[1]
COMMANDS = {
    "cheque": lambda _: ["digits", "read", DIGITS / "cheques" / "a_car_007000.jpg"],
    "rainfall": lambda _: ["digits", "read", DIGITS / "tables" / "rainfall.jpg"],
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
            rounds = [[seconds(at, words) for at in (CHECKOUT, older)] for _ in range(1 + REPEATS)]
            now, then = map(median, zip(*rounds[1:], strict=True))
            print(f"{name}: {now:.2f} s, which is {then / now:.1f} times as fast as {OLDER}")


if __name__ == "__main__":
    main()
