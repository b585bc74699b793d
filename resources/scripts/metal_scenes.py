"""Sections, drawn finer than they are saved. `size` is that of a drawn pixel, in µm."""

from dataclasses import dataclass

import cv2
import numpy as np
from metal_textures import Generator, grains, waves
from scipy.spatial import KDTree
from skimage.measure import label, regionprops

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

FINE = 2  # drawn pixels to a saved one
SHAPE = (600 * FINE, 800 * FINE)
LABEL = (290, 124)  # the width and height of the scale bar's corner, which has no pores
ROWS, COLUMNS = np.indices(SHAPE)


@dataclass(frozen=True)
class Scene:
    picture: Array
    phases: Array
    truth: str


def places(count: int, random: Generator, apart: float = 0) -> Array:
    """As x, y."""
    found = np.zeros((0, 2))
    while len(found) < count:
        place = random.random(2) * SHAPE[::-1]
        if np.hypot(*(found - place).T).min(initial=np.inf) > apart:
            found = np.vstack([found, place])
    return found


def draw_blob(mask: Array, place: Array, radius: float, ragged: float, random: Generator) -> None:
    angles, orders = np.linspace(0, 2 * np.pi, 120, endpoint=False), np.arange(2, 14)[:, None]
    ripples = np.cos(orders * angles + random.uniform(0, 7, orders.shape)) / orders**1.3
    radii = radius * np.exp(ragged * random.normal(size=len(orders)) @ ripples)
    outline = place + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    cv2.fillPoly(mask, [outline.round().astype(np.int32)], (1,))


def draw_worm(mask: Array, place: Array, steps: int, radius: float, random: Generator) -> None:
    heading = random.uniform(0, 7) + random.normal(0, 0.22, steps).cumsum()
    path = place + 3 * np.column_stack([np.cos(heading), np.sin(heading)]).cumsum(axis=0)
    swell = 1 + 0.25 * np.sin(np.arange(steps) / 3 + random.uniform(0, 7))
    for point, each in zip(path.round().astype(int).tolist(), swell, strict=True):
        cv2.circle(mask, point, round(radius * each), (1,), -1)


def blemishes(pits: int, scratches: int, random: Generator) -> Array:
    """The share of the light that they leave."""
    left = np.ones(SHAPE)
    for place in places(scratches, random):
        way = random.normal(size=2)
        way *= random.uniform(200, 700) / np.hypot(*way)
        start, end = np.array([place - way, place + way]).astype(int).tolist()
        cv2.line(left, start, end, (random.uniform(0.85, 0.93),), 1)
    for place in places(pits, random).astype(int).tolist():
        cv2.circle(left, place, round(random.lognormal(0.6, 0.4)), (random.uniform(0.3, 0.8),), -1)
    return left


def grooves(depth: Array, width: float, random: Generator, gaps: float = 1.5) -> Array:
    """The share of the light left by boundaries that the etch has bitten unevenly, or missed."""
    bite = ((waves(SHAPE, 14, random) + gaps) / 1.2).clip(0.05, 1)
    return 1 - 0.7 * bite * np.exp(-((depth / width / (0.6 + 0.5 * bite)) ** 2))


def etched_grains(size: float, random: Generator) -> Scene:
    seeds = places(int(random.integers(200, 260)), random, 45)
    warped = np.dstack([each + 2.5 * waves(SHAPE, 30, random) for each in (COLUMNS, ROWS)])
    distances, nearest = KDTree(seeds).query(warped, 2)
    owner = nearest[..., 0]
    depth = np.diff(distances**2)[..., 0] / 2
    depth /= np.linalg.norm(seeds[owner] - seeds[nearest[..., 1]], axis=2)
    picture = random.normal(205, 4, len(seeds))[owner] + 1.5 * waves(SHAPE, 3, random)
    angle, half = random.uniform(0, np.pi, len(seeds)), random.uniform(5, 13, len(seeds))
    aside = (COLUMNS - seeds[owner, 0]) * np.cos(angle)[owner]
    aside = np.abs(aside + (ROWS - seeds[owner, 1]) * np.sin(angle)[owner]) - half[owner]
    twinned = (random.random(len(seeds)) < 0.2)[owner]
    picture -= twinned * (9 * (aside < 0) + 38 * np.exp(-((aside / 1.2) ** 2)))
    picture *= grooves(depth, 2.4, random) * blemishes(170, 3, random)
    crossings = sum(np.count_nonzero(np.diff(owner, axis=axis)) for axis in (0, 1))
    intercept = 2 * owner.size * size / crossings
    number = -6.6439 * np.log10(intercept / 1000) - 3.288
    return Scene(picture, owner, f"mean intercept {intercept:.1f} µm, G {number:.2f}")


def porous_section(size: float, random: Generator) -> Scene:
    pores, count = np.zeros(SHAPE, np.uint8), 0
    for number, place in enumerate(places(int(random.integers(56, 68)), random, 105)):
        if (place > np.subtract(SHAPE[::-1], LABEL) - 80).all():
            continue
        radius = np.clip(random.lognormal(2.6, 0.35), 7, 25)
        if number % 7 == 0:  # left by shrinkage, between the arms of dendrites
            draw_blob(pores, place, 1.2 * radius, 0.65, random)
        else:
            draw_blob(pores, place, radius, 0.03, random)
        if number % 7 == 1:
            turn, other = random.uniform(0, 7), radius * random.uniform(0.75, 1)
            step = 0.88 * (radius + other) * np.array([np.cos(turn), np.sin(turn)])
            draw_blob(pores, place + step, other, 0.03, random)
            count += 1
        count += 1
    metal = (200 + 1.5 * waves(SHAPE, 10, random)) * blemishes(0, 9, random)
    metal *= 1 - 0.3 * blur(pores.astype(float), 2.5)  # polishing rounds their rims
    picture = np.where(pores, 38 + 7 * waves(SHAPE, 3, random), metal)
    truth = f"{pores.sum() * size**2:.0f} µm² in {count} pores, {100 * pores.mean():.2f}% of it all"
    return Scene(picture, pores, truth)


def etched_iron(size: float, random: Generator) -> Scene:
    """Bull's-eye: the graphite has drawn the carbon from around it, and left ferrite there."""
    graphite = np.zeros(SHAPE, np.uint8)
    for number, place in enumerate(places(72, random, 88)):
        if number % 8 == 0:
            draw_worm(graphite, place, int(random.integers(20, 34)), 8, random)
        else:
            draw_blob(graphite, place, np.clip(random.lognormal(3.2, 0.3), 12, 39), 0.05, random)
    away = cv2.distanceTransform(1 - graphite, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    owner, depth = grains(SHAPE, 42, random)
    count = owner.max() + 1
    reach = 36 + 7 * waves(SHAPE, 30, random) + random.normal(0, 4, count)[owner]
    pearlite = blur((away > reach).astype(float), 2.5) > 0.5
    angle, period = random.uniform(0, np.pi, count)[owner], random.uniform(4, 7.5, count)[owner]
    along = (COLUMNS * np.cos(angle) + ROWS * np.sin(angle)) / period
    plates = 26 * np.sin(2 * np.pi * along + 1.5 * waves(SHAPE, 8, random))
    dark = random.normal(122, 10, count)[owner] + plates + 6 * waves(SHAPE, 2, random)
    ferrite = random.normal(212, 2, count)[owner] * grooves(depth, 1.1, random, 0.9)
    picture = np.where(pearlite, dark, ferrite * blemishes(60, 0, random))
    picture = np.where(graphite, 42 + 7 * waves(SHAPE, 2.5, random), picture)
    whole = [
        each
        for each in regionprops(label(graphite))
        if min(each.bbox[:2]) > 0 and np.less(each.bbox[2:], SHAPE).all()
    ]
    areas = np.array([each.area for each in whole])
    nodules = 4 * areas / (np.pi * np.array([each.feret_diameter_max for each in whole]) ** 2) > 0.6
    truth = (
        f"graphite {100 * graphite.mean():.1f}%, pearlite {100 * pearlite.mean():.1f}%, "
        f"ferrite {100 * (1 - graphite.mean() - pearlite.mean()):.1f}%, nodularity "
        f"{100 * areas[nodules].sum() / areas.sum():.1f}%, {nodules.sum()} whole nodules "
        f"in {graphite.size * size**2 / 1e6:.2f} mm²"
    )
    return Scene(picture, graphite, truth)


def coating(size: float, random: Generator) -> Scene:
    """A sprayed coating, with flattened pores, on a blasted and etched steel."""

    def line(sigma: float) -> Array:
        return waves((1, 3 * SHAPE[1]), sigma, random)[0, : SHAPE[1]]

    x = COLUMNS[0]
    middle = SHAPE[0] * 0.45 + random.uniform(-0.1, 0.1) * (x - x.mean())
    middle += 34 * np.sin(x / 190 + random.uniform(0, 7))
    top = middle - 100 + 9 * line(60) + 3 * line(9)
    bottom = middle + 100 + 5 * line(40) + 3 * line(7)
    phases = np.select([top > ROWS, bottom <= ROWS], [0, 1], 2).astype(np.uint8)
    owner, depth = grains(SHAPE, 60, random)
    metal = random.normal(208, 4, owner.max() + 1)[owner] * grooves(depth, 1.3, random)
    splats = cv2.resize(waves((SHAPE[0], SHAPE[1] // 5), 2.5, random), SHAPE[::-1])
    splats = splats[(ROWS - middle.astype(int)) % SHAPE[0], COLUMNS]
    inner = (top + 12 < ROWS) & (bottom - 12 > ROWS)
    sprayed = np.where(inner & (splats > 2.1), 60, 138 + 6 * splats + 4 * waves(SHAPE, 2, random))
    resin = 58 + 3 * waves(SHAPE, 5, random) + 9 * (waves(SHAPE, 6, random) > 1.5)
    picture = np.choose(phases, [resin, metal * blemishes(120, 2, random), sprayed])
    across = (bottom - top) * size / np.hypot(1, np.gradient(middle))
    truth = (
        f"{across.mean():.1f} µm thick, from {across.min():.1f} to {across.max():.1f}, "
        f"SD {across.std():.1f}"
    )
    return Scene(picture, phases, truth)
