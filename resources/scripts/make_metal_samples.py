"""Draw the synthetic micrographs: a small library, three fields, and strokes on the first;
and three fields for each measuring job, whose true figures are printed.

Run: python resources/scripts/make_metal_samples.py
"""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from metal_sections import write_sections
from metal_textures import Generator, Shape, grains, lamellae, waves

from sparsegui.arrays import Array
from sparsegui.files.images.labels import write_labels
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.colours import class_colours
from sparsegui.imaging.filters import blur
from sparsegui.imaging.image import UNLABELLED, Image, Tags

FOLDER = Path(__file__).parents[1] / "samples" / "metal"
PHASES = ("Ferrite", "Pearlite", "Grain boundaries", "Graphite")
FERRITE, PEARLITE, BOUNDARIES, GRAPHITE = range(4)
FIELD, REFERENCE = (440, 600), (256, 256)
PIXEL_SIZE = 0.5  # µm


def pearlite(shape: Shape, random: Generator) -> Array:
    return lamellae(grains(shape, random.uniform(60, 90), random)[0], random.uniform(5, 8), random)


def spheroidite(shape: Shape, random: Generator) -> Array:
    picture, radius = 85 + 5 * waves(shape, 12, random), random.uniform(2.5, 4)
    for x, y in (random.random((round(picture.size / radius**2 / 18), 2)) * shape[::-1]).astype(
        int
    ):
        axes = (radius * random.lognormal(0, 0.25, 2)).round().astype(int).tolist()
        cv2.ellipse(picture, (x, y), axes, random.uniform(0, 180), 0, 360, (205,), -1)
    return picture


def martensite(shape: Shape, random: Generator) -> Array:
    picture, turn = np.full(shape, 200.0), random.uniform(0, 60)
    for x, y in (random.random((picture.size // 110, 2)) * shape[::-1]).astype(int):
        length, angle = int(random.lognormal(2.6, 0.5)), turn + 60 * random.integers(3)
        axes, grey = (length, 1 + length // 14), random.uniform(50, 140)
        cv2.ellipse(picture, (x, y), axes, angle + random.normal(0, 6), 0, 360, (grey,), -1)
    return picture


def ductile_iron(shape: Shape, random: Generator) -> tuple[Array, Array]:
    """The picture and its phases."""
    owner, depth = grains(shape, 48, random)
    count = owner.max() + 1
    phases = np.where((random.random(count) < 0.3)[owner], PEARLITE, FERRITE).astype(np.uint8)
    picture = np.where(phases, lamellae(owner, 5, random), random.normal(205, 6, count)[owner])
    phases[depth < 1.2], picture[depth < 1.2] = BOUNDARIES, 90
    for x, y in (random.random((picture.size // 13_000, 2)) * shape[::-1]).astype(int):
        cv2.circle(phases, (x, y), int(random.uniform(9, 22)), (GRAPHITE,), -1)
    return np.where(phases == GRAPHITE, 35 + 6 * waves(shape, 2, random), picture), phases


def photographed(picture: Array, random: Generator) -> Array:
    return (blur(picture, 0.7) + random.normal(0, 4, picture.shape)).clip(0, 255).astype(np.uint8)


def with_data_bar(picture: Array) -> Array:
    bar, font = np.zeros((36, picture.shape[1]), np.uint8), cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(bar, "SYNTHETIC: drawn, not photographed", (10, 24), font, 0.5, (255,))
    cv2.putText(bar, "50 um", (410, 24), font, 0.5, (255,))
    bar[16:21, 480 : 480 + round(50 / PIXEL_SIZE)] = 255
    return np.vstack([picture, bar])


def strokes_on(phases: Array, shape: tuple[int, ...], random: Generator) -> Array:
    """Some short lines within each phase, as a user might paint them."""
    strokes = np.full(shape, UNLABELLED, np.uint8)
    for phase, count in enumerate((14, 12, 14, 5)):
        inside = phases == phase
        for y, x in random.permutation(np.argwhere(inside))[:count]:
            line, step = np.zeros(phases.shape, np.uint8), random.normal(size=2)
            step *= 20 / np.linalg.norm(step)
            ends = [np.add((x, y), sign * step).astype(int).tolist() for sign in (-1, 1)]
            cv2.line(line, ends[0], ends[1], (1,), 16 if phase == BOUNDARIES else 4)
            strokes[: len(phases)][inside & (line > 0)] = phase
    return strokes


def main() -> None:
    random = np.random.default_rng(4)
    kinds: dict[str, Callable[[Shape, Generator], Array]] = {
        "ductile iron": lambda shape, random: ductile_iron(shape, random)[0],
        "martensite": martensite,
        "pearlite": pearlite,
        "spheroidite": spheroidite,
    }
    for name, draw in kinds.items():
        (folder := FOLDER / "library" / f"synthetic {name}").mkdir(parents=True, exist_ok=True)
        for number in (1, 2, 3):
            picture = photographed(draw(REFERENCE, random), random)
            write_image(folder / f"synthetic {name} {number}.jpg", Image(picture))
    (FOLDER / "fields").mkdir(exist_ok=True)
    for number in (1, 2, 3):
        picture, phases = ductile_iron(FIELD, random)
        picture, size = with_data_bar(photographed(picture, random)), (PIXEL_SIZE, PIXEL_SIZE)
        path = FOLDER / "fields" / f"synthetic iron {number}.png"
        write_image(path, Image(picture, tags=Tags(pixel_size=size)))
        if number == 1:
            strokes = strokes_on(phases, picture.shape, random)
            write_labels(
                FOLDER / f"{path.stem}_labels.png", strokes, PHASES, class_colours(4), size
            )
    write_sections(FOLDER)


if __name__ == "__main__":
    main()
