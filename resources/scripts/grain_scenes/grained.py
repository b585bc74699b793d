"""Fields of grains, etched or tinted."""

from dataclasses import dataclass

import cv2
import numpy as np
from dice import Random, chance, spread

from grain_scenes import clutter, etching, geometry
from grain_scenes.canvas import blank, discs, fractal, noise, step
from grain_scenes.finish import cast, soiled
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur


@dataclass(frozen=True)
class Field:
    """On the canvas. `light` is RGB from 0 to 1, and `parts` are the grains cut at their twins.

    `voids` are pores, nodules and ditches, which the grains around them share.
    """

    light: Array
    labels: Array
    parts: Array
    second_phase: Array
    voids: Array


def etched(random: Random, size: float) -> Field:
    """Boundaries show as lines or ditches."""
    kind = random.choice(["plain", "twinned", "pearlite", "ditches"], p=[0.39, 0.29, 0.17, 0.15])
    wildness = random.uniform(0, 0.3 if kind in ("twinned", "ditches") else 0.65)
    labels, second = geometry.grains(random, size, wildness), blank() > 0
    if kind == "plain" and chance(random, 0.05):
        labels = geometry.lattice(random, size)
    busy = (
        random.uniform(0, 1.3)
        if chance(random, {"plain": 0.6, "pearlite": 0}.get(kind, 0.2))
        else 0
    )
    radius = spread(random, 0.5 + 0.6 * busy, max(1.4, size / 15))
    voids = blank() > 0
    if kind == "pearlite":
        labels, second = geometry.with_pearlite(random, labels, size)
    if kind == "ditches":
        cover = etching.ditches(random, labels, size)
        lost = etching.swallowed(labels, cover, size)
        labels, voids = geometry.tidied(labels * ~lost, size), lost | (blur(cover, 2) > 0.65)
    elif chance(random, 0.6 if kind == "twinned" else 0.08):
        cover = etching.grooves(random, labels, size, max(radius, 0.9))
    else:
        cover = etching.lines(random, labels, size, radius, busy)
    stepped = kind == "twinned" and chance(random, 0.2)  # twins show as plainly as boundaries
    twinned = blank() > 0
    if kind == "twinned" or (kind == "ditches" and chance(random, 0.7)):
        twinned = geometry.twins(random, labels, size)
        cover = np.maximum(cover, etching.twin_lines(random, labels, twinned, radius))
    parts = labels * 2 + twinned
    if stepped:
        cover = etching.lines(random, parts, size, min(radius, 1), 0)
    depth = random.uniform(0.5, 0.95) if busy or kind == "ditches" else spread(random, 0.12, 0.95)
    if kind == "ditches":
        depth = random.uniform(0.7, 0.97)
    tones = clutter.each_grain(random, parts) * depth * spread(random, 0.004, 0.16)
    light = np.exp(tones) * (1 - depth * cover)
    light *= np.exp(
        -clutter.mottle(random, labels, size) * depth * (busy + spread(random, 0.02, 0.3))
    )
    if chance(random, 0.2):
        light *= np.exp(etching.relief(random, parts) * depth * spread(random, 0.1, 0.8))
    if kind == "pearlite":
        colonies = geometry.grains(random, size, 0.3) if chance(random, 0.3) else 0
        pearlite = 1 - random.uniform(0.65, 0.95) * clutter.lamellae(random, labels + colonies)
        light = np.where(second, pearlite * light ** random.uniform(0, 1), light)
    elif chance(random, 0.2):  # carbides or small pores in the junctions
        crowded = blur(discs(geometry.borders(labels)[0], 1, 1), size / 12) * size / 12
        specks = crowded + 0.25 * fractal(random, 1.5, size / 3) - random.uniform(1.3, 1.7)
        specks = step(specks * 10)
        light *= 1 - specks * (0.65 + 0.12 * noise(random, 0.8)).clip(0, 1)
        second, voids = specks > 0.5, voids | (specks > 0.5)
    light = soiled(random, light, size, depth)
    if chance(random, 0.18):
        pores = clutter.nodules(random, size, spread(random, 0.01, 0.17))
        light *= 1 - blur(pores, size / 10) * random.uniform(0, 0.5)
        light += pores * (
            random.uniform(0.03, 0.25)
            * np.exp(random.uniform(0, 0.4) * fractal(random, 1, size / 5))
            - light
        )
        second, voids = second | (pores > 0.5), voids | (pores > 0.5)
        labels = geometry.tidied(labels * (pores < 0.5), size)
        parts = labels * 2 + (twinned & (pores < 0.5))
    if chance(random, 0.04 if kind == "pearlite" else 0.15):  # dark field, or electrons
        light = (1.15 - light / np.median(light[::4, ::4])).clip(0) + random.uniform(0, 0.5)
    return Field(cast(random, light, parts), labels, parts, second, voids)


def tinted(random: Random, size: float) -> Field:
    """Grains differ in colour or brightness."""
    wildness = random.uniform(0.5, 1.1) if chance(random, 0.5) else random.uniform(0, 0.4)
    labels = geometry.grains(random, size, wildness)
    twinned = blank() > 0
    if wildness < 0.25 and chance(random, 0.6):
        twinned = geometry.twins(random, labels, size)
    parts = labels * 2 + twinned
    mixing = np.diag(
        [spread(random, 0.06, 0.4), spread(random, 0.04, 0.4), spread(random, 0.01, 0.2)]
    )
    axes = np.array([[1, 1, 1], [0.6, 0.3, -1], [0.8, -0.7, 0.2]]) + random.normal(0, 0.25, (3, 3))
    mixing = (mixing @ axes).astype(np.float32)
    shades = random.standard_normal((parts.max() + 1, 3), np.float32)
    if chance(random, 0.4):  # a texture: most grains are of a few colours
        few = random.normal(size=(random.integers(2, 6), 3))
        shades = (random.choice(few, len(shades)) + shades * random.uniform(0.3, 0.6)).astype("f4")
    shades = shades[parts]
    if chance(random, 0.25 + 0.6 * wildness):
        shades = blur(shades, spread(random, 0.7, 2.6))
    inner = spread(random, 0.03, 0.2) + random.uniform(0, 0.22) * wildness
    for channel in range(3):
        shades[..., channel] += inner * fractal(random, 1, size / 2, random.uniform(0, 0.6))
    shades[..., 0] += clutter.streaks(random, parts, spread(random, 0.7, 2), 5) * spread(
        random, 0.02, 0.3
    )
    light = np.exp(cv2.transform(shades, mixing.T) + random.normal(0, 0.2, 3).astype(np.float32))
    if chance(random, 0.08):  # an orientation map
        light = random.random((parts.max() + 1, 3), np.float32)[parts] + 0.1 * inner * shades
        light = (light / light.max(axis=2, keepdims=True).clip(0.2)).clip(0.02)
    elif chance(random, 0.3):
        light = np.repeat(light[..., 1:2], 3, axis=2)
    shade = soiled(random, blank() + 1, size, float(mixing[0].mean()))
    if wildness < 0.5 and chance(random, 0.4):
        shade *= 1 - spread(random, 0.1, 0.8) * etching.lines(random, labels, size, 1, 0)
    return Field(light * shade[..., None], labels, parts, blank(), blank())
