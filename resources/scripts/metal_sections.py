"""Three synthetic fields for each measuring job, as a camera would save them."""

from pathlib import Path

import cv2
import numpy as np
from metal_scenes import FINE, Scene, coating, etched_grains, etched_iron, porous_section
from metal_textures import Generator
from PIL import Image, ImageDraw, ImageFont

from sparsegui.arrays import Array
from sparsegui.files.images.labels import write_labels
from sparsegui.imaging.colours import class_colours
from sparsegui.imaging.filters import blur, shrink
from sparsegui.imaging.image import UNLABELLED

# The pixel sizes in µm are those that a JPEG's whole number of dots an inch can say exactly.
JOBS = {
    "grains": (etched_grains, 0.8),
    "pores": (porous_section, 1.0),
    "iron": (etched_iron, 1.0),
    "layer": (coating, 0.5),
}
LAYER_PHASES = ("Resin", "Metal", "Coating")
BAR = 100  # µm
QUALITY = 72


def photographed(scene: Scene, random: Generator) -> Image.Image:
    """Through a lens, in a light that is a little off centre."""
    picture = shrink(blur(scene.picture, 0.6 * FINE), FINE)
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in picture.shape), indexing="ij")
    x, y = random.uniform(-0.4, 0.4, 2)
    picture *= 1 - 0.045 * ((across - x) ** 2 + 0.6 * (down - y) ** 2)
    picture += random.normal(0, 2, picture.shape)
    return Image.fromarray(picture.round().clip(0, 255).astype(np.uint8))


def draw_scale_bar(picture: Image.Image, pixel_size: float) -> None:
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
    right, bottom = picture.width - 28, picture.height - 24
    left = right - round(BAR / pixel_size)
    draw.rectangle((left - 12, bottom - 34, right + 11, bottom + 9), 255)
    draw.rectangle((left, bottom - 4, right - 1, bottom), 0)
    text, y = f"{BAR} um", bottom - 14
    x = (left + right - font.getlength(text)) / 2
    draw.text((x, y), text, 0, font, "ls")
    x += font.getlength(f"{BAR} ") + 1.5
    draw.line((x, y - 4, x, y + 3), 0, 2)  # the font has no µ


def strokes_on(phases: Array) -> Array:
    """Lines that follow the layer, as a user might paint them: near its faces, and far off."""
    strokes = np.full(phases.shape, UNLABELLED, np.uint8)
    top = (phases != 0).argmax(axis=0)
    bottom = (phases == 1).argmax(axis=0)
    courses = (
        (0, top - 14, 60),
        (0, top // 3, 430),
        (1, bottom + 14, 470),
        (1, (bottom + len(phases)) // 2, 90),
        (2, (3 * top + bottom) // 4, 80),
        (2, (top + 3 * bottom) // 4, 450),
    )
    for phase, rows, start in courses:
        columns = np.arange(start, start + 260, 20)
        cv2.polylines(strokes, [np.column_stack([columns, rows[columns]])], False, (phase,), 9)
    return np.where(strokes == phases, strokes, UNLABELLED).astype(np.uint8)


def write_sections(folder: Path) -> None:
    for seed, (job, (draw, size)) in enumerate(JOBS.items()):
        (folder / job).mkdir(exist_ok=True)
        for number in (1, 2, 3):
            random = np.random.default_rng([seed, number])
            scene, name = draw(size / FINE, random), f"synthetic {job} {number}"
            picture = photographed(scene, random)
            if job in ("grains", "pores"):
                draw_scale_bar(picture, size)
            dots = (25_400 / size,) * 2
            picture.save(folder / job / f"{name}.jpg", quality=QUALITY, optimize=True, dpi=dots)
            print(f"{name}: {scene.truth}")
            if job == "layer" and number == 1:
                (folder / "layer strokes").mkdir(exist_ok=True)
                path = folder / "layer strokes" / f"{name}.png"
                strokes = strokes_on(scene.phases[::FINE, ::FINE])
                write_labels(path, strokes, LAYER_PHASES, class_colours(3), (size, size))
