"""Makes the Change sample and the bundled statistics: cut-outs of photographs moved over others."""

from pathlib import Path

import cv2
import numpy as np
import tifffile
from skimage import data

from sparsegui.analysis.change.statistics import measure_statistics
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.imaging.levels import luma
from sparsegui.progress import silent
from sparsegui.saved.container import Container, save_container

RESOURCES = Path(__file__).parents[1]
SHAPE = 180, 240


def sequence(ground: Array, skin: Array, count: int, noise: float, seed: int) -> list[Array]:
    random, frames = np.random.default_rng(seed), []
    ground, skin = (
        cv2.resize(luma(at), SHAPE[::-1], interpolation=cv2.INTER_AREA) for at in (ground, skin)
    )
    starts, speeds = random.uniform(0.2, 0.8, (4, 2)) * SHAPE[::-1], random.normal(0, 1.8, (4, 2))
    sizes, rows, columns = random.uniform(7, 18, (4, 2)), *np.indices(SHAPE)
    for number in range(count):
        frame = ground
        for (x, y), (width, height), move in zip(
            starts, sizes, speeds * (number - count / 2), strict=True
        ):
            mask = blur(
                (np.hypot((columns - x) / width, (rows - y) / height) < 1).astype(np.float32), 0.6
            )
            shift = np.column_stack([np.eye(2), move])
            cover, thing = (cv2.warpAffine(at, shift, SHAPE[::-1]) for at in (mask, mask * skin))
            frame = frame * (1 - cover) + thing
        frames.append(
            np.rint(frame + random.normal(0, noise, SHAPE)).clip(0, 255).astype(np.float32)
        )
    return frames


def main() -> None:
    photographs = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()]
    scenes = [
        sequence(photographs[at % 4], photographs[(at + 1 + at // 4) % 4], 8, 1 + at % 3, at)
        for at in range(12)
    ]
    arrays = {}
    for side in (8, 16):
        found = [measure_statistics(each, len(each), 1, side, silent) for each in scenes]
        arrays[f"moments{side}"] = np.mean([each.moments for each in found], axis=0).astype(
            np.float32
        )
        arrays[f"odds{side}"] = np.mean([each.priors for each in found], axis=0)
    save_container(RESOURCES / "models" / "change.sgmodel", Container("change statistics", arrays))
    (RESOURCES / "samples" / "change").mkdir(exist_ok=True)
    frames = np.array(
        sequence(data.camera()[:384], data.brick()[:135, :180], 16, 0.7, 99), np.uint8
    )
    path = RESOURCES / "samples" / "change" / "synthetic motion.tif"
    tifffile.imwrite(
        path, frames, photometric="minisblack", compression="zlib", predictor=True, metadata=None
    )


if __name__ == "__main__":
    main()
