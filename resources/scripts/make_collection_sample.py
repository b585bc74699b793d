"""Draws the Collections sample: synthetic particles of five shapes, each turned and lit anew."""

from pathlib import Path

import cv2
import numpy as np

from sparsegui.arrays import Array
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.image import Image

FOLDER = Path(__file__).parents[1] / "samples" / "particles"
SIDE, FINER, EACH = 96, 3, 12
# Lobes, how deep they are, how elongated the whole is, and the size of its hole.
SHAPES = {
    "beads": (0, 0.0, 1.0, 0.0),
    "rings": (0, 0.0, 1.1, 0.55),
    "rods": (0, 0.0, 3.5, 0.0),
    "stars": (5, 0.38, 1.0, 0.0),
    "burrs": (15, 0.16, 1.1, 0.0),
}


def particle(shape: tuple[int, float, float, float], random: np.random.Generator) -> Array:
    lobes, depth, length, hole = shape
    y, x = (
        np.indices((SIDE * FINER,) * 2) / (SIDE * FINER / 2) - 1 + random.normal(0, 0.05, (2, 1, 1))
    )
    place = (x + 1j * y) * np.exp(2j * np.pi * random.random()) / random.uniform(0.52, 0.68)
    place = place.real + 1j * place.imag * length * random.uniform(0.9, 1.15)
    radius = np.abs(place) / (1 + depth * np.cos(lobes * np.angle(place)))
    height = np.sqrt(
        (1 - ((radius - (1 + hole) / 2) / ((1 - hole) / 2) if hole else radius) ** 2).clip(0)
    )
    height = blur(height.astype(np.float32), 2)
    lit = 60 + random.uniform(90, 130) * height + 700 * cv2.Sobel(height, -1, 1, 1, ksize=1)
    lit += 250 * cv2.Sobel(height, -1, 1, 0, ksize=1) + random.uniform(-20, 20) * x
    return np.rint(shrink(lit.astype(np.float32), FINER) + random.normal(0, 3, (SIDE, SIDE))).clip(
        0, 255
    )


def main() -> None:
    random = np.random.default_rng(0)
    for name, shape in SHAPES.items():
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
        for number in range(1, EACH + 1):
            pixels = particle(shape, random).astype(np.uint8)
            write_image(FOLDER / name / f"synthetic {number}.jpg", Image(pixels))


if __name__ == "__main__":
    main()
