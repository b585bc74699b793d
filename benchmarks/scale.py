"""Peak memory and time of the commands on large input (Linux): python -m benchmarks.scale"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LARGE = (
    "fuse near.tif far.tif -o out.tif",
    "fuse near.tif moved.tif -o out.png",
    "fuse near.tif far.tif -o out.tif --mode infrared",
    "fuse near.tif far.tif -o out.tif --mode medical",
    *(
        f"fuse near.tif moved.tif -o out.tif --method {method}"
        for method in ("block-sparse", "sparse", "dwt", "contourlet")
    ),
    "denoise near.tif -o out.tif",
    "denoise near.tif -o out.tif --method clustered",
)


def make_images(folder):
    """24 megapixels of 16-bit colour, and stacks of 3-megapixel frames."""
    import cv2
    import numpy as np
    import tifffile

    from sparsegui import read_image
    from sparsegui.bundled import resource

    random = np.random.default_rng(0)
    for name in ("near", "far"):
        sample = read_image(resource("samples", f"synthetic_{name}.jpg")).pixels * np.uint16(230)
        image = cv2.resize(sample, (6000, 4000), interpolation=cv2.INTER_CUBIC)
        image += random.integers(0, 1500, image.shape, np.uint16)
        tifffile.imwrite(Path(folder, f"{name}.tif"), image)
    move = cv2.getRotationMatrix2D((3000, 2000), 0.3, 1.02)
    tifffile.imwrite(Path(folder, "moved.tif"), cv2.warpAffine(image, move, (6000, 4000)))
    sharp = np.tile(sample >> 8, (8, 8, 1))[:1500, :2000].astype(np.uint8)
    soft = cv2.GaussianBlur(sharp, (0, 0), 4)
    for count in (10, 100):
        Path(folder, f"stack{count}").mkdir()
        for number, rows in enumerate(np.array_split(np.arange(len(sharp)), count)):
            frame = soft.copy()
            frame[rows] = sharp[rows]
            move = cv2.getRotationMatrix2D((1000, 750), 0, 1 + 0.03 * number / count)
            frame = cv2.warpAffine(frame, move, (2000, 1500))
            cv2.imwrite(f"{folder}/stack{count}/{number:03}.jpg", frame)


def peak_of(command, folder):
    words = [sys.executable, "-m", "sparsegui", *command.split(), "--overwrite"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(words, cwd=folder, **quiet).pid, 0)
    assert status == 0, command
    return usage.ru_maxrss * 1024 / 1e9


def time_of_ten_times_the_pixels():
    """One pair tiled to 2.4 and to 24 megapixels, so that both hold the same detail."""
    import numpy as np

    from sparsegui import fuse, read_image
    from sparsegui.analysis.fusion.settings import METHODS
    from sparsegui.bundled import resource

    pair = [read_image(resource("samples", f"synthetic_{n}.jpg")).pixels for n in ("near", "far")]
    pair = [np.tile(image * np.uint16(257), (16, 16, 1)) for image in pair]
    for mode, method in [("infrared", "best"), *(("focus", method) for method in METHODS)]:
        seconds = []
        for height, width in ((1265, 1897), (4000, 6000)):
            parts, times = [np.ascontiguousarray(each[:height, :width]) for each in pair], []
            for _ in range(2):
                start = time.perf_counter()
                fuse(parts, mode, method)
                times.append(time.perf_counter() - start)
            seconds.append(min(times))
        print(f"{mode}, {method}: {seconds[1]:.1f} s, {seconds[1] / seconds[0]:.1f} times as long")


def main():
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, because a child's peak starts from its parent's.
        maker = multiprocessing.Process(target=make_images, args=[folder])
        maker.start()
        maker.join()
        peak_of("fuse stack10 -o out.tif", folder)  # compiles the kernels
        for command in ("fuse stack10 -o out.tif", "fuse stack100 -o out.tif", *LARGE):
            if command.startswith(tuple(sys.argv[1:] or [""])):
                print(f"{command}: {peak_of(command, folder):.2f} GB", flush=True)
    time_of_ten_times_the_pixels()


if __name__ == "__main__":
    main()
