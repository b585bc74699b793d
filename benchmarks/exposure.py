"""The still brackets beside enfuse and OpenCV, scored and timed: python -m benchmarks.exposure

Times are from files to an uncompressed TIFF, with the kind left to `auto`. Ours runs warm in this
process; enfuse has no warm mode, and does not align or look for movement. Set the cores with
`taskset`.
"""

import runpy
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.clock import raced
from benchmarks.datasets import FUSION, SHARED
from benchmarks.fusion_speed import ours
from sparsegui import read_image
from sparsegui.parallel import thread_count


def brackets(*patterns):
    """By default the still ones."""
    folders = (FUSION / "exposure").iterdir()
    wanted = patterns or ("pair_*", "seq_*")
    return [sorted(at.iterdir()) for at in sorted(folders) if any(map(at.match, wanted))]


def mef_ssim(frames, results):
    scorer = runpy.run_path(str(SHARED / "tools" / "exposure_metrics.py"))
    frames, results = ([scorer["grey"](each) for each in group] for group in (frames, results))
    return scorer["mef_ssim_many"](frames, results)


def enfuse(paths, output):
    command = "enfuse", "--compression=none", "-o", output, *paths
    subprocess.run(command, check=True, capture_output=True)


def main():
    rows = []
    print(f"{'MEF-SSIM':22}  ours   enfuse OpenCV   ms: ours enfuse")
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "ours.tif"), Path(folder, "enfuse.tif")
        for paths in brackets():
            runs = zip((ours, enfuse), outputs, strict=True)
            least = raced(*(partial(run, paths, output) for run, output in runs))
            times = [1e3 * wall for wall, _ in least]
            frames = [read_image(path).pixels for path in paths]
            results = [read_image(output).pixels for output in outputs]
            results.append(np.rint(255 * cv2.createMergeMertens().process(frames).clip(0, 1)))
            rows.append([*mef_ssim(frames, results), *times])
            show(paths[0].parent.name, rows[-1])
    for name, part in (("tuned on", rows[::2]), ("held out", rows[1::2]), ("all", rows)):
        show(name, np.mean(part, axis=0))
    own, theirs = np.sum(rows, axis=0)[3:]
    print(f"{theirs / own:.2f} times as fast as enfuse, on {thread_count()} threads")


def show(name, row):
    print(f"{name:22}", *(f"{at:.4f}" for at in row[:3]), *(f"{at:8.0f}" for at in row[3:]))


if __name__ == "__main__":
    main()
