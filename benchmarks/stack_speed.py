"""The pcb stack, aligned and fused from files to a file: python -m benchmarks.stack_speed PYTHON

PYTHON is an interpreter, 3.12 or later, that has shinestacker. Each program is timed warm, inside
its own process, and as a whole process from start to end. Both write JPEG.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.clock import raced
from benchmarks.datasets import FUSION
from benchmarks.fusion_speed import ours

SHINESTACKER = """
import sys, time
from shinestacker import AlignFrames, CombinedActions, FocusStack, PyramidStack, StackJob
from shinestacker.config.config import config
config.init(DISABLE_TQDM=True)
for _ in range(int(sys.argv[1])):
    start = time.perf_counter()
    job = StackJob("job", ".", input_path="frames")
    job.add_action(CombinedActions("aligned", [AlignFrames()]))
    job.add_action(FocusStack("stacked", PyramidStack()))
    job.run()
    print("seconds", time.perf_counter() - start)
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        frames = shutil.copytree(FUSION / "stacks" / "pcb", Path(folder, "frames"))

        def run(*words):
            return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True)

        lines = run(sys.argv[1], "-I", "-c", SHINESTACKER, "5").stdout.splitlines()
        assert len(list(Path(folder, "stacked").glob("*.jpg"))) == 1
        theirs = min(float(line.split()[-1]) for line in lines if "seconds " in line)
        [(own, _)] = raced(lambda: ours([frames], Path(folder, "fused.jpg")))
        print(f"warm: {own:.2f} s against {theirs:.2f} s, {theirs / own:.1f} times as fast")
        command = "-m", "sparsegui", "fuse", "frames", "-o", "fused.jpg", "--overwrite"
        (own, _), (theirs, _) = raced(
            lambda: run(sys.executable, *command),
            lambda: run(sys.argv[1], "-I", "-c", SHINESTACKER, "1"),
        )
        print(f"whole: {own:.2f} s against {theirs:.2f} s, {theirs / own:.1f} times as fast")


if __name__ == "__main__":
    main()
