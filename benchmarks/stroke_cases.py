"""Fields whose phases are known, and strokes on them as people paint: amid large features."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from benchmarks.datasets import METAL
from sparsegui import read_image
from sparsegui.imaging.image import UNLABELLED

BRUSH = 7  # the window's default
SHAPE = 420, 560


def labelled(name):
    """Pairs of pixels and phases, which are numbered from 0."""
    paths = sorted((METAL / name / "images").iterdir())
    masks = [
        read_image(next((METAL / name / "labels").glob(f"{at.stem}.*"))).pixels for at in paths
    ]
    values = np.unique(np.concatenate([np.unique(each) for each in masks]))
    return [
        (read_image(path).pixels, np.searchsorted(values, mask).astype(np.uint8))
        for path, mask in zip(paths, masks, strict=True)
    ]


def ductile_iron():
    """Quarters of the polished fields. Otsu's threshold stands in for the truth."""
    cases = []
    for path in sorted((METAL / "optical" / "ductile_iron" / "polished").iterdir()):
        pixels = read_image(path).pixels
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
        _, graphite = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
        cases += [(pixels[at], graphite[at]) for at in (np.s_[:720, :960], np.s_[720:, 960:])]
    return cases


def _waves(random, sigma):
    waves = ndimage.gaussian_filter(random.normal(size=SHAPE), sigma)
    return waves / waves.std()


def _cells(random, count):
    """Each pixel's cell, and its distance from the cell's border."""
    seeds = np.ones(SHAPE, bool)
    seeds[tuple(random.integers(0, SHAPE, (count, 2)).T)] = False
    rows, columns = ndimage.distance_transform_edt(seeds, None, False, True)
    cells = np.unique(rows * SHAPE[1] + columns, return_inverse=True)[1].reshape(SHAPE)
    inside = ndimage.maximum_filter(cells, 2) == ndimage.minimum_filter(cells, 2)
    return cells, ndimage.distance_transform_edt(inside)


def _scattered(random, labels, phase, flakes):
    for radius in [*random.uniform(14, 28, 7), *random.uniform(2, 7, 120)]:
        centre = random.integers(0, SHAPE[::-1]).tolist()
        cv2.circle(labels, centre, round(radius), phase, -1)
    for _ in range(flakes):
        centre, axes = random.integers(0, SHAPE[::-1]).tolist(), random.integers((15, 1), (45, 3))
        cv2.ellipse(labels, centre, axes.tolist(), random.uniform(0, 180), 0, 360, phase, -1)
    return labels


def _lamellae(random, period):
    cells, _ = _cells(random, 90)
    angles, periods = random.uniform((0, period), (np.pi, 1.8 * period), (90, 2)).T
    rows, columns = np.indices(SHAPE)
    along = columns * np.cos(angles)[cells] + rows * np.sin(angles)[cells]
    return np.sin(2 * np.pi * along / periods[cells] + _waves(random, 8))


def drawn(kind, seed):
    random, blank = np.random.default_rng(seed), np.zeros(SHAPE, np.uint8)
    noise = 5
    if kind == "flakes":
        labels = _scattered(random, blank, 1, 50)
        looks = [185 + 3 * _waves(random, 5), 55 + 8 * _waves(random, 2)]
    elif kind == "noisy":
        labels, looks, noise = _scattered(random, blank, 1, 20), [110, 150], 18
    elif kind == "three":
        labels = _scattered(random, _scattered(random, blank, 2, 25), 1, 25)
        looks = [190, 50, 120 + 4 * _waves(random, 2)]
    elif kind == "network":
        wide = _cells(random, 40)[1] < 2 + 9 * (_waves(random, 30) - 0.3).clip(0, 1.5)
        labels = np.uint8(wide)
        looks = [125 + 15 * _waves(random, 20) + 75 * _lamellae(random, 4), 210]
    elif kind == "textures":
        labels = np.uint8(_waves(random, 22) + 0.35 * _waves(random, 7) > 0.6)
        looks = [128 + 25 * _waves(random, 1.5), 128 + 40 * _lamellae(random, 5)]
    else:
        labels = _scattered(random, blank, 1, 40)
        grains = random.uniform(-25, 25, 60)[_cells(random, 60)[0]]
        looks = [170 + grains, 85]
    picture = np.choose(labels, [np.broadcast_to(each, SHAPE) for each in looks]).astype(float)
    picture = ndimage.gaussian_filter(picture, random.uniform(0.7, 1.2))
    return (picture + random.normal(0, noise, SHAPE)).clip(0, 255).astype(np.uint8), labels


DRAWN = "flakes", "noisy", "three", "network", "textures", "grains"


def strokes_amid(truth, seed, count=4, length=60):
    """Up to `count` straight strokes a phase, each through a place that lies deep inside it."""
    random, strokes = np.random.default_rng(seed), np.full_like(truth, UNLABELLED)
    rows, columns = np.indices(truth.shape, sparse=True)
    for phase in np.unique(truth):
        depth = ndimage.distance_transform_edt(np.pad(truth == phase, 1))[1:-1, 1:-1]
        deep = min(0.6 * np.quantile(depth[depth > 0], 0.99), 25)
        free = depth >= deep
        for _ in range(count):
            if not free.any():
                break
            row, column = place = random.choice(np.argwhere(free))
            angle, line = random.uniform(0, np.pi), np.zeros_like(truth)
            step = (length / 2 * np.array([np.cos(angle), np.sin(angle)])).astype(int)
            cv2.line(line, place[::-1] - step, place[::-1] + step, 1, BRUSH - 1)
            parts, _ = ndimage.label(line & (depth >= deep / 2))
            strokes[parts == parts[row, column]] = phase
            free &= (rows - row) ** 2 + (columns - column) ** 2 > length**2
    return strokes


def strokes_on_layers(layer, seed):
    """Phase 1 is the layer, and phase 0 is painted on both sides of it."""
    passed = np.cumsum(layer, axis=0)
    bands = np.uint8(passed > 0) + ((passed == passed[-1]) & (layer == 0))
    strokes = strokes_amid(bands, seed, 3, 150)
    return np.where(strokes == 2, 0, strokes)


def strokes_along(boundaries, seed, count=6, brush=BRUSH):
    """Phase 1 is brushed along some boundaries, by a hand that wavers; phase 0 lies in grains."""
    random, spine = np.random.default_rng(seed), skeletonize(boundaries > 0)
    strokes = strokes_amid(np.uint8(boundaries > 0), seed, count)
    strokes[strokes == 1] = UNLABELLED
    for place in random.choice(np.argwhere(spine), count):
        near = np.hypot(*(np.indices(spine.shape).T - place).T) < 30
        parts, _ = ndimage.label(spine & near, np.ones((3, 3)))
        path = np.roll(parts == parts[tuple(place)], random.integers(-1, 2, 2), (0, 1))
        strokes[ndimage.distance_transform_edt(~path) <= brush / 2] = 1
    return strokes
