"""Drawn fields of particles, cast irons and phases, with their true geometry."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
from scipy.spatial import KDTree

from sparsegui.analysis.metallography.lighting import evened
from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.imaging.image import Image
from sparsegui.workflows.metal.arrays import answer

SHAPE = (480, 640)


def scattered(count, radii, shape=SHAPE, seed=0, gap=5):
    """Rows of x, y and radius, clear of one another and of the edge. The largest come first."""
    random, placed = np.random.default_rng(seed), np.empty((0, 3))
    for radius in np.sort(random.uniform(*radii, count))[::-1]:
        tries = random.uniform(radius + gap, np.subtract(shape[::-1], radius + gap), (200, 2))
        apart = np.linalg.norm(tries[:, None] - placed[:, :2], axis=2) - placed[:, 2]
        if len(free := tries[(apart > radius + gap).all(axis=1)]):
            placed = np.vstack([placed, [*free[0], radius]])
    return placed


def cover(discs, shape=SHAPE):
    """The share of each pixel that the discs cover."""
    covered = np.zeros(shape)
    for x, y, radius in discs:
        box = tuple(slice(max(0, int(at - radius - 1)), int(at + radius + 3)) for at in (y, x))
        rows, columns = (np.arange(side)[part] for side, part in zip(shape, box, strict=True))
        inside = radius + 0.5 - np.hypot(columns - x, rows[:, None] - y)
        covered[box] = np.maximum(covered[box], inside.clip(0, 1))
    return covered


def worms(count, length, width, bend=0.02, shape=SHAPE, seed=0, swell=0.0):
    """The cover of curved strokes with tapering ends: flakes, or compacted graphite."""
    random, discs = np.random.default_rng(seed), []
    for _ in range(count):
        steps = int(length * random.uniform(0.6, 1.4))
        along = np.linspace(0, 1, steps)
        angles = random.uniform(0, 7) + np.cumsum(
            random.normal(0, bend, steps) + random.normal(0, bend / 3)
        )
        path = random.random(2) * shape[::-1] + np.cumsum(np.c_[np.cos(angles), np.sin(angles)], 0)
        radii = width / 2 * (0.4 + 0.6 * np.sin(np.pi * along) ** 0.5)
        radii *= 1 + swell * np.sin(along * steps / width * 2.5 + random.uniform(0, 7))
        discs += [each for each in np.c_[path, radii] if min(each[:2]) > 0]
    return cover(discs, shape)


def grains(count, width=2.0, shape=SHAPE, seed=0):
    """Each pixel's grain, and the cover of the boundaries."""
    seeds = np.random.default_rng(seed).random((count, 2)) * shape
    distances, nearest = KDTree(seeds).query(np.dstack(np.indices(shape)), 2)
    apart = np.linalg.norm(seeds[nearest[..., 0]] - seeds[nearest[..., 1]], axis=2)
    depth = np.diff(distances**2)[..., 0] / (2 * apart)
    return nearest[..., 0], (width / 2 + 0.5 - depth).clip(0, 1)


def pearlite(colonies, level=105, swing=45, seed=0):
    """Lamellae whose spacing, direction and tone differ from one colony to the next."""
    random, (rows, columns) = np.random.default_rng(seed), np.indices(colonies.shape)
    angle, period, tone = (
        random.uniform(*ends, colonies.max() + 1)[colonies] for ends in ((0, 7), (3, 8), (-15, 15))
    )
    waves = np.sin((columns * np.cos(angle) + rows * np.sin(angle)) * 2 * np.pi / period)
    return level + tone + swing * waves


def laid(ground, covered, level):
    return ground + (level - ground) * covered


def photograph(levels, noise=3.0, blur=0.7, light=1.0, seed=0, quality=None):
    picture = cv2.GaussianBlur(np.asarray(levels, float), (0, 0), blur) * light
    picture += np.random.default_rng(seed).normal(0, noise, picture.shape)
    picture = np.rint(picture).clip(0, 255).astype(np.uint8)
    if quality:
        picture = cv2.imdecode(cv2.imencode(".jpg", picture, [1, quality])[1], 0)
    return picture


def micrograph(pixels, pixel_size=None):
    prepared = evened(prepare_micrograph(Image(pixels), "field"))
    return replace(prepared, pixel_size=pixel_size and (pixel_size, pixel_size))


def falling_lights(shape, drop=0.35):
    y, x = np.meshgrid(*(np.linspace(0, 1, side) for side in shape), indexing="ij")
    vignette = 2 * ((x - 0.5) ** 2 + (y - 0.5) ** 2)
    return {"across": 1 - drop * x, "down": 1 - drop * y, "vignette": 1 - drop * vignette}


def cast_iron(micrograph):
    """Its figures as attributes, with `doubts`."""
    measured = answer(QUESTIONS["graphite"], micrograph)
    return SimpleNamespace(**measured.record(), doubts=measured.doubts, measured=measured)
