"""Pan-sharpening beside GDAL's: python -m benchmarks.pansharpening [--megapixels 100]

Both run as commands, from files to a tiled GeoTIFF, with the same compression and threads. The
large scene is synthetic, has four 16-bit bands at a ratio of 4, and needs 2 GB of disk.
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.datasets import FUSION, SHARED
from sparsegui import read_image
from sparsegui.parallel import thread_count
from tests.landscapes import scene, write_map

RATIO = 4


def scores(truth, result, ratio=RATIO):
    scorer = runpy.run_path(str(SHARED / "tools" / "pan_metrics.py"))
    return scorer["ergas"](truth, result, ratio), scorer["sam"](truth, result)


def bicubic(bands, shape):
    planes = np.moveaxis(bands.astype(np.float32), 2, 0)
    return np.dstack([cv2.resize(at, shape[1::-1], interpolation=cv2.INTER_CUBIC) for at in planes])


def ours(pan, bands, output, compress=True):
    flags = ["--overwrite", *([] if compress else ["--no-compress"])]
    return [sys.executable, "-m", "sparsegui", "fuse", pan, bands, "-o", output, *flags]


def gdal(pan, bands, output, compress=True):
    options = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", f"NUM_THREADS={thread_count()}"]
    options += ["COMPRESS=DEFLATE", "ZLEVEL=1"] if compress else []
    flags = [word for option in options for word in ("-co", option)]
    return ["gdal_pansharpen.py", "-q", "-threads", str(thread_count()), *flags, pan, bands, output]


def run(command):
    """Seconds on the clock and of CPU, and the peak of memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def quality(folder):
    print(f"{'ERGAS / SAM':12}{'ours':>14}{'GDAL':>14}{'bicubic':>14}")
    for name in ("worldview2", "village"):
        files = [FUSION / "pan" / name / f"{each}.tif" for each in ("pan", "ms", "truth")]
        pan, bands, truth = (read_image(path).values for path in files)
        mapped = (
            write_map(folder / "pan.tif", pan[..., 0], 1),
            write_map(folder / "ms.tif", bands, RATIO),
        )
        run(ours(*files[:2], folder / "ours.tif"))
        run(gdal(*mapped, folder / "gdal.tif"))
        results = [read_image(folder / f"{who}.tif").values for who in ("ours", "gdal")]
        found = (scores(truth, each) for each in [*results, bicubic(bands, truth.shape)])
        print(f"{name:12}", *(f"{ergas:6.2f} / {sam:4.2f}" for ergas, sam in found))


def write_large(folder, megapixels):
    """Mirrored copies of one scene. Its pan band is soft and displaced, so no step is spared."""
    side, random = round(megapixels**0.5 * 1000 / RATIO), np.random.default_rng(0)
    pan, bands, _ = scene(512, pan_gain=0.15)
    paths = []
    for name, values, step in (("pan", pan, 1), ("ms", bands, RATIO)):
        more = [(0, side * RATIO // step - len(values))] * 2 + [(0, 0)] * (values.ndim - 2)
        large = np.pad(values, more, "symmetric")
        large += random.integers(0, 4, large.shape, np.uint16)
        corner = 500_000 + 0.6 * (step > 1), 4_000_000
        paths.append(write_map(folder / f"{name}.tif", large, step, corner, tile=(512, 512)))
    return paths


def speed(folder, megapixels):
    with ProcessPoolExecutor(1) as pool:  # a command would inherit this process's peak of memory
        paths, output = pool.submit(write_large, folder, megapixels).result(), folder / "result.tif"
    print(f"{megapixels} megapixels on {thread_count()} threads: seconds, CPU seconds, MB")
    for compress in (True, False):
        found = []
        for command in (ours, gdal):
            found.append(run(command(*paths, output, compress)))
            output.unlink()
        ratios = np.divide(*found)
        print(
            f"{'Deflate' if compress else 'plain':8}",
            *(
                f"{who} {a:5.1f} {b:5.1f} {c:5.0f}  "
                for who, (a, b, c) in zip(("ours", "GDAL"), found, strict=True)
            ),
            f"time {ratios[0]:.2f} of GDAL's, CPU {ratios[1]:.2f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megapixels", type=int, default=100)
    megapixels = parser.parse_args().megapixels
    with tempfile.TemporaryDirectory() as folder:
        quality(Path(folder))
        speed(Path(folder), megapixels)


if __name__ == "__main__":
    main()
