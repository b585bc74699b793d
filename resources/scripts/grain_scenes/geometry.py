"""The shapes of grains, of their twins and of a second phase between them."""

import cv2
import numpy as np
from dice import Random, chance, spread
from scipy import ndimage
from skimage.measure import label

from grain_scenes.canvas import COLUMNS, ROWS, SIDE, fractal, noise, warped
from sparsegui.arrays import Array
from sparsegui.kernels import kernel


def grains(random: Random, size: float, wildness: float) -> Array:
    """Labels with a mean intercept near `size`: polygons at wildness 0, ragged shreds at 1."""
    stretch = spread(random, 1, 6) if chance(random, 0.25) else spread(random, 1, 1.25)
    joined = random.uniform(0, 0.5) * wildness
    radius, variety = 0.62 * size * (1 - joined / 2), random.uniform(0.15, 0.55) + 0.25 * wildness
    count = int(2.5 * (SIDE * stretch**0.5 / radius + 4) ** 2 / np.pi) + 6
    radii = radius * np.exp(variety * random.normal(-variety, 1, count).clip(-2, 2.5))
    reach = SIDE * stretch**0.5 / 2 + 2 * radius
    centres = random.uniform(-reach, reach, (count, 2))
    early = count // 4
    radii[:early] = np.sort(radii[:early])[::-1]
    if chance(random, 0.12):  # duplex
        radii *= 0.7
        radii[: count // 100 + 1] = radius * random.uniform(2, 3.5)
    kept = _packed(centres, radii, random.uniform(0.45, 0.95))
    centres, radii = centres[kept], radii[kept]
    whole = _metric(random.uniform(0, np.pi, 1), np.array([stretch]))[0]
    own = np.exp(np.abs(random.normal(0, 0.04 + 0.6 * wildness, len(radii))))
    metrics = _metric(random.uniform(0, np.pi, len(radii)), own) @ whole
    centres = centres @ np.linalg.inv(whole).T + SIDE / 2
    windows = (1.5 * radii + 1.5 * radius) * np.sqrt(own * stretch)
    labels = _grown(SIDE, centres, radii, metrics, windows, random.uniform(0, 1))
    labels = _joined(random, labels, joined).astype(np.float32)
    labels = warped(random, labels, size * 0.45, size * random.uniform(0, 0.05 + 0.14 * wildness))
    for scale in (0.14, 0.05):
        if chance(random, 0.15 + wildness):
            reach = size * scale * random.uniform(0.1, 0.3 + 0.4 * wildness)
            labels = warped(random, labels, max(1, size * scale), reach)
    return tidied(labels.astype(np.int32), size)


def lattice(random: Random, size: float) -> Array:
    """Squares, oblongs or hexagons, as on a comparison chart."""
    count, shift = int(1.6 * SIDE / size) + 3, random.choice([0, 0.5])
    rows, columns = (
        np.indices((2 * count, 2 * count)).reshape(2, -1) - count + random.random((2, 1))
    )
    centres = size * np.c_[rows * (1 - 0.27 * shift), columns + shift * np.floor(rows)]
    angle = random.uniform(0, np.pi, 1) * random.integers(2)
    whole = _metric(angle, np.array([random.choice([1, spread(random, 1, 3)])]))[0]
    ones, centres = np.ones(len(centres)), centres @ np.linalg.inv(whole).T + SIDE / 2
    metrics = ones[:, None, None] * whole
    return tidied(_grown(SIDE, centres, ones, metrics, 2 * size * ones, 0.0), size)


def _metric(angles: Array, stretches: Array) -> Array:
    cos, sin, root = np.cos(angles), np.sin(angles), np.sqrt(stretches)
    return np.array([[cos / root, sin / root], [-sin * root, cos * root]]).transpose(2, 0, 1)


@kernel(fastmath=True)
def _packed(centres: Array, radii: Array, apart: float) -> Array:
    kept, count = np.empty(len(radii), np.int64), 0
    for at in range(len(radii)):
        for other in kept[:count]:
            y, x = centres[at, 0] - centres[other, 0], centres[at, 1] - centres[other, 1]
            if y * y + x * x < (apart * (radii[at] + radii[other])) ** 2:
                break
        else:
            kept[count] = at
            count += 1
    return kept[:count]


@kernel(fastmath=True)
def _grown(
    side: int, centres: Array, radii: Array, metrics: Array, windows: Array, curving: float
) -> Array:
    """A power diagram, in which small grains bulge into large ones by `curving`."""
    labels, least = np.zeros((side, side), np.int32), np.full((side, side), 1e30)
    for at in range(len(radii)):
        y, x, reach, metric = centres[at, 0], centres[at, 1], windows[at], metrics[at]
        weight = radii[at] ** -curving
        for row in range(max(0, int(y - reach)), min(side, int(y + reach))):
            for column in range(max(0, int(x - reach)), min(side, int(x + reach))):
                along = metric[0, 0] * (row - y) + metric[0, 1] * (column - x)
                across = metric[1, 0] * (row - y) + metric[1, 1] * (column - x)
                cost = (along**2 + across**2 - radii[at] ** 2) * weight
                if cost < least[row, column]:
                    labels[row, column], least[row, column] = at + 1, cost
    return labels


def _joined(random: Random, labels: Array, share: float) -> Array:
    """Neighbours are joined into concave grains."""
    _, pairs = borders(labels)
    names = np.arange(labels.max() + 1)
    if len(pairs):
        for first, second in random.choice(pairs, int(share * len(np.unique(pairs)))):
            names[names == names[first]] = names[second]
    return names[labels]


def tidied(labels: Array, size: float) -> Array:
    """Connected grains numbered from 1; specks and zeros go to their nearest neighbour."""
    labels = label(labels, connectivity=1)
    gaps = (np.bincount(labels.ravel()) < 0.015 * size**2)[labels] | (labels == 0)
    if gaps.all():
        return np.ones_like(labels)
    _, nearest = cv2.distanceTransformWithLabels(
        gaps.astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return labels[~gaps][nearest - 1]


def borders(labels: Array) -> tuple[Array, Array]:
    """The points between unlike pixels, and the two labels at each, the lower first."""
    points, pairs = [], []
    for down, across in ((1, 0), (0, 1)):
        first, second = labels[: SIDE - down, : SIDE - across], labels[down:, across:]
        rows, columns = np.nonzero(first != second)
        points.append(np.c_[rows + down / 2, columns + across / 2])
        pairs.append(np.c_[first[rows, columns], second[rows, columns]])
    return np.concatenate(points), np.sort(np.concatenate(pairs), axis=1)


def depths(labels: Array) -> Array:
    """Each pixel's distance from a boundary."""
    image, cross = labels.astype(np.float32), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    inside = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, cross) == 0
    return np.minimum(cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 5), SIDE) + 0.4


def twins(random: Random, labels: Array, size: float) -> Array:
    """True in straight, parallel bands, most of which cross their grain."""
    twinned, share = np.zeros(labels.shape, bool), random.uniform(0.35, 1)
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        if box is None or not chance(random, share):
            continue
        inside = labels[box] == number
        if inside.sum() < 0.3 * size**2:
            continue
        angle, rows, columns = random.uniform(0, np.pi), ROWS[box][inside], COLUMNS[box][inside]
        across = rows * np.cos(angle) + columns * np.sin(angle)
        along = rows * np.sin(angle) - columns * np.cos(angle)
        bands = np.zeros(len(rows), bool)
        for _ in range(random.choice([1, 1, 1, 2, 2, 3])):
            start = random.choice(across)
            band = (across > start) & (across < start + size * spread(random, 0.08, 1.5))
            if chance(random, 0.2):
                band &= along + across * random.normal(0, 0.4) > random.choice(along)
            bands ^= band
        twinned[box][inside] = bands
    return twinned


def with_pearlite(random: Random, labels: Array, size: float) -> tuple[Array, Array]:
    """New labels, and where the pearlite is: whole cells, islands, or inside a ferrite network."""
    kind, count = random.random(), labels.max() + 1
    if kind < 0.4:
        scores = random.normal(size=count)
        scores += np.log(np.bincount(labels.ravel()) + 1) * random.uniform(-1, 0.3)
        if chance(random, 0.4):
            bands = noise(random, size / 2, 12).ravel()
            scores += 3 * np.bincount(labels.ravel(), bands) / (np.bincount(labels.ravel()) + 1)
        scores = scores[labels]
        return labels, scores > np.quantile(scores[::4, ::4], random.uniform(0.25, 0.95))
    depth = cv2.blur(depths(labels), (int(size / 5) + 1,) * 2)
    depth = depth + size * random.uniform(0.06, 0.22) * fractal(random, size / 14, size / 3, 1)
    between = depth < np.quantile(depth[::4, ::4], random.uniform(0.1, 0.45))
    others = grains(random, size * (0.8 if kind > 0.65 else 1.5), 0.3) + count
    labels = tidied(np.where(between, others, labels), size)
    between = np.bincount(labels.ravel(), between.ravel()) > np.bincount(labels.ravel()) / 2
    return labels, between[labels] ^ (kind > 0.65)
