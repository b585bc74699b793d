"""How boundaries show. Each function gives a cover from 0 to 1."""

import numpy as np
from dice import Random, chance, spread

from grain_scenes.canvas import discs, fractal, noise, sampled, step
from grain_scenes.geometry import borders, depths
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur


def _each_boundary(random: Random, pairs: Array) -> Array:
    """A normal number that all points between the same two grains share."""
    return random.normal(size=4099)[(pairs[:, 0] * 7919 + pairs[:, 1] * 104729) % 4099]


def lines(random: Random, labels: Array, size: float, radius: float, clutter: float) -> Array:
    """Grooves that vary along themselves and between neighbours. Few are faint amid `clutter`."""
    points, pairs = borders(labels)
    own = _each_boundary(random, pairs)
    along = sampled(fractal(random, size / 16, size / 2), points)
    attack = own * random.uniform(0.1, 1) + along * random.uniform(0.1, 0.7)
    if chance(random, 0.3):
        attack += sampled(noise(random, size * 1.5), points) * random.uniform(0.3, 1)
    radii = radius * np.exp(attack.clip(-2, 2) * random.uniform(0.1, 0.45))
    fading = random.uniform(0.2, 1.3 - 0.7 * clutter)
    strengths = np.exp(fading * np.minimum(attack - 0.4, 0))
    if chance(random, 0.6):
        broken = along + random.uniform(0, 1.2) * _each_boundary(random, pairs)
        gaps = step((broken + random.uniform(0.7, 2.3)) * spread(random, 1, 10))
        strengths *= np.maximum(gaps, random.choice([0, 0, 0.1, 0.25]))
    if chance(random, 0.1):  # carbides in a row
        dotted = random.random(len(points)) < spread(random, 0.12, 0.5) / max(radius, 1)
        sizes = max(radius, 0.9) * np.exp(random.normal(0.1, 0.3, dotted.sum()))
        places = points[dotted] + random.normal(0, 0.4 * radius, (dotted.sum(), 2))
        faint = discs(points, radii / 2, strengths * random.uniform(0, 0.3))
        return np.maximum(faint, discs(places, sizes, strengths[dotted] ** 0.5))
    cover = discs(points, np.maximum(radii, 0.8), strengths * np.minimum(radii / 0.8, 1))
    if radius > 1.4 and chance(random, 0.25):  # both walls of the groove
        cover *= 1 - discs(points, radii - random.uniform(1, 2), random.uniform(0.3, 1))
    if chance(random, 0.2 + 0.5 * clutter):
        cover = blur(cover, random.uniform(0.5, 1 + radius / 2))
        cover *= np.exp(random.uniform(0.15, 0.55) * noise(random, spread(random, 0.7, 2.5)))
    return cover.clip(0, 1)


def grooves(random: Random, labels: Array, size: float, radius: float) -> Array:
    """Even and complete, as an electrolytic etch leaves them."""
    points, pairs = borders(labels)
    attack = 0.5 * _each_boundary(random, pairs) + 0.5 * sampled(noise(random, size / 6), points)
    radii = radius * np.exp(attack.clip(-2, 1) * random.uniform(0.05, 0.3))
    return discs(points, radii, np.exp(np.minimum(attack, 0) * random.uniform(0, 0.4)))


def twin_lines(random: Random, labels: Array, twinned: Array, radius: float) -> Array:
    points, pairs = borders(labels * 2 + twinned)
    within = pairs[:, 0] // 2 == pairs[:, 1] // 2
    points, own = points[within], _each_boundary(random, pairs[within])
    broken = sampled(noise(random, spread(random, 0.7, 8)), points) * random.uniform(0, 1)
    strengths = random.uniform(0.12, 0.9) * np.exp(0.7 * own + broken) * min(1, radius)
    radii = np.maximum(0.8, radius * random.uniform(0.3, 0.9) * np.exp(0.2 * own))
    return discs(points, radii, strengths.clip(0, 1))


def ditches(random: Random, labels: Array, size: float) -> Array:
    """Wide, ragged and pitted, rounding the grains and swallowing the small ones."""
    points, pairs = borders(labels)
    attack = 0.5 * _each_boundary(random, pairs) + 0.5 * sampled(noise(random, size / 3), points)
    radii = size * random.uniform(0.025, 0.11) * np.exp(attack.clip(-2, 1.1))
    ditch = discs(points[::2], radii[::2], 1)
    small = np.bincount(labels.ravel()) * np.exp(random.normal(0, 0.6, labels.max() + 1))
    ditch = np.maximum(ditch, (small < random.uniform(0, 0.45) * size**2)[labels])
    ditch = blur(ditch, size * random.uniform(0.025, 0.09))
    pitted = np.exp(random.normal(-0.3, 0.6, labels.max() + 1)).astype(np.float32)[labels]
    rough = fractal(random, 0.6, 3, 0) * random.uniform(0.05, 0.25)
    cover = step((ditch + rough * np.sqrt(ditch + 0.02) * 1.5 - 0.45) * spread(random, 2, 8))
    fringe = blur(ditch, size / 9) * random.uniform(1, 4) * pitted + pitted * random.uniform(0, 0.9)
    pits = step((noise(random, spread(random, 0.5, 1.2)) + fringe.clip(0, 2.8) - 2.6) * 1.5)
    cover = np.maximum(cover, pits * random.uniform(0.5, 1))
    cover = np.maximum(cover, discs(points, 1, random.uniform(0.3, 0.9)))
    cover *= 1 - random.uniform(0.03, 0.15) * np.abs(fractal(random, 0.7, 5, 0))
    if chance(random, 0.7):  # glints at the bottom of the widest
        glints = step((noise(random, size / 16, 1.6) - random.uniform(0.5, 1.6)) * 4)
        cover *= 1 - glints * step((blur(ditch, size / 14) - 0.8) * 12)
    return cover.clip(0, 1)


def swallowed(labels: Array, cover: Array, size: float) -> Array:
    """The pixels of grains of which too little is left to be seen as one."""
    left = np.bincount(labels.ravel(), (cover < 0.5).ravel() & (depths(labels) > 2).ravel())
    return (left < 0.13 * size**2)[labels]


def relief(random: Random, parts: Array) -> Array:
    """Steps between grains under slanting light, from about −1 to 1."""
    heights = blur(random.normal(size=parts.max() + 1).astype(np.float32)[parts], 1.2)
    if chance(random, 0.35):  # slightly out of focus
        return 3 * (heights - blur(heights, 1.5))
    angle, (down, across) = random.uniform(0, 2 * np.pi), np.gradient(heights)
    return 2 * (float(np.cos(angle)) * down + float(np.sin(angle)) * across)
