"""Peak memory of the commands on 24 MP of 16-bit colour (Linux): python -m benchmarks.memory"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAKE_IMAGES = """
import cv2, numpy, tifffile
from sparsegui import read_image
from sparsegui.bundled import resource
for name in ("near", "far"):
    image = read_image(resource("samples", f"synthetic_{name}.jpg")).pixels * numpy.uint16(230)
    image = cv2.resize(image, (6000, 4000), interpolation=cv2.INTER_CUBIC)
    image += numpy.random.default_rng(len(name)).integers(0, 1500, image.shape, numpy.uint16)
    tifffile.imwrite(f"{name}.tif", image)
"""
COMMANDS = ("fuse near.tif far.tif", "denoise near.tif", "denoise near.tif --method clustered")


def main():
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, because a child's peak starts from its parent's.
        subprocess.run([sys.executable, "-c", MAKE_IMAGES], cwd=folder, check=True)
        for command in COMMANDS:
            words = [sys.executable, "-m", "sparsegui", *command.split(), "-o", "out.tif"]
            start = time.perf_counter()
            process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0, command
            seconds = time.perf_counter() - start
            print(f"{command}: {usage.ru_maxrss * 1024 / 1e9:.2f} GB, {seconds:.0f} s")
            Path(folder, "out.tif").unlink()


if __name__ == "__main__":
    main()
