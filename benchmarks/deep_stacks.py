"""Deep synthetic stacks against their truth: python -m benchmarks.deep_stacks PYTHON

PYTHON is an interpreter that has shinestacker. No program aligns, since the frames are in register.
No constant was chosen on these seeds.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile

from benchmarks.fusion_speed import enfuse
from sparsegui import fuse
from sparsegui.analysis.fusion.depth import depth_of
from tests.deep_stacks import KINDS, deep_stack
from tests.scenes import psnr

SHINESTACKER = """
from shinestacker import FocusStack, PyramidStack, StackJob
from shinestacker.config.config import config
config.init(DISABLE_TQDM=True)
job = StackJob("job", ".", input_path="frames")
job.add_action(FocusStack("stacked", PyramidStack()))
job.run()
"""
# Frames, pixels of blur radius from one to the next, and noise in levels.
STACKS = {100: (12, 1.5, 1.5), 101: (8, 3, 3), 102: (30, 0.8, 1)}


def peers(frames):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "frames")).mkdir()
        for number, frame in enumerate(frames):
            tifffile.imwrite(folder / f"{number:03}.tif", frame)
        enfuse("-o", Path(name, "enfuse.tif"), *sorted(folder.iterdir()))
        words = sys.argv[1], "-I", "-c", SHINESTACKER
        subprocess.run(words, cwd=name, check=True, capture_output=True)
        results = Path(name, "enfuse.tif"), *Path(name, "stacked").glob("*.tif")
        return [tifffile.imread(path)[..., :3] for path in results]


def main():
    print("PSNR of ours, enfuse and shinestacker; median error of our depth, in frames")
    rows = []
    for kind in KINDS:
        for seed, recipe in STACKS.items():
            stack = deep_stack(kind, seed, 384, *recipe)
            result = fuse(stack.frames, "focus", align=False)
            scores = [psnr(each, stack.truth) for each in (result.image, *peers(stack.frames))]
            seen = (stack.depth <= len(stack.frames) - 1) & (stack.truth.max(axis=2) > 30)
            rows.append([*scores, np.median(np.abs(depth_of(result) - stack.depth)[seen])])
        print(kind, np.mean(rows[-len(STACKS) :], axis=0).round(2), flush=True)
    print("all", np.mean(rows, axis=0).round(2))


if __name__ == "__main__":
    main()
