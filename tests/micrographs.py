"""Synthetic micrographs whose geometry is known."""

import cv2
import numpy as np

from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.image import Image, Tags

GREYS = np.array([175.0, 55, 115])


def discs(count=30, shape=(200, 260), seed=0, phases=2):
    """Labels: discs of phases 1 and up, on phase 0."""
    random, labels = np.random.default_rng(seed), np.zeros(shape, np.uint8)
    for number in range(count):
        x, y = (random.random(2) * shape[::-1]).astype(int)
        cv2.circle(labels, (x, y), int(random.integers(9, 20)), 1 + number % (phases - 1), -1)
    return labels


def photographed(labels, seed=0, gain=1.0, offset=0):
    picture = cv2.GaussianBlur(GREYS[labels], (0, 0), 0.7)
    picture += np.random.default_rng(seed).normal(0, 6, labels.shape)
    return (picture * gain + offset).clip(0, 255).astype(np.uint8)


def strokes_in(labels):
    """Every 16th row, but only well inside a phase."""
    kernel = np.ones((7, 7), np.uint8)
    inside = cv2.erode(labels, kernel) == cv2.dilate(labels, kernel)
    inside &= (np.arange(len(labels)) % 16 < 2)[:, None]
    return np.where(inside, labels, 255).astype(np.uint8)


def texture(kind, seed, shape=(128, 128)):
    random = np.random.default_rng(seed)
    noise, (rows, columns) = random.normal(size=shape), np.indices(shape)
    angle = random.uniform(0, np.pi)
    smooth = cv2.GaussianBlur(random.normal(size=shape), (0, 0), 3 if kind == "dots" else 6)
    smooth /= smooth.std()
    pattern = {
        "stripes": np.sin((columns * np.cos(angle) + rows * np.sin(angle)) * 0.9 + smooth),
        "dots": (smooth > 1) * 2.0 - 1,
        "veins": (np.abs(smooth) > 0.2) * 2.0 - 1,
    }[kind]
    return (128 + 60 * pattern + 8 * noise).clip(0, 255).astype(np.uint8)


def with_bar(picture, height=30, ground=0):
    bar = np.full((height, picture.shape[1]), ground, np.uint8)
    cv2.putText(bar, "20 kV  10 um", (6, height - 9), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 255 - ground)
    return np.vstack([picture, bar])


def labelled(seed, text):
    """With a scale bar of 100 pixels in a white box."""
    picture = photographed(discs(seed=seed, shape=(400, 520)), seed)
    picture[345:392, 380:512], picture[378:383, 396:496] = 255, 0
    return cv2.putText(picture, text, (415, 368), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 2)


def micrograph(pixels, **tags):
    return prepare_micrograph(Image(pixels, tags=Tags(**tags)), "test")


def saved(path, pixels, pixel_size=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_image(path, Image(pixels, tags=Tags(pixel_size=pixel_size and (pixel_size,) * 2)))
    return path


def class_folders(folder, kinds=("stripes", "dots", "veins"), each=3):
    for kind in kinds:
        for seed in range(each):
            saved(folder / kind / f"{kind}{seed}.png", texture(kind, seed))
    return folder
