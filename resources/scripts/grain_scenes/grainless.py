"""Fields that show no grains."""

from functools import cache

import cv2
import numpy as np
from dice import Random, chance, spread
from skimage import data

from grain_scenes import clutter, geometry
from grain_scenes.canvas import SIDE, blank, fractal, noise, step, strokes, warped
from grain_scenes.finish import cast, soiled
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

# The tests and benchmarks use other photographs.
PHOTOGRAPHS = "camera", "coins", "grass", "hubble_deep_field", "rocket", "page", "moon", "coffee"


def grainless(random: Random) -> Array:
    kind, size = random.integers(15), spread(random, 14, 120)
    if kind < 2:
        return _photograph(random)
    light, cells = blank() + 1, geometry.grains(random, max(size, 25), 0.8)
    if kind == 2:
        light = np.exp(fractal(random, spread(random, 0.5, 4), size, random.uniform(-1, 1)) / 8)
    elif kind == 3:
        light -= 0.85 * clutter.nodules(random, size, spread(random, 0.01, 0.2))
    elif kind == 4:
        light -= 0.8 * clutter.flakes(random, size, spread(random, 2, 7), 1)
    elif kind in (5, 6, 14):
        light -= 0.9 * clutter.needles(random, cells)
    elif kind == 7:  # lamellae or spheroids throughout
        light -= 0.7 * clutter.nodules(random, size / 4, spread(random, 0.1, 0.5))
        if chance(random, 0.5):
            light = 1 - 0.9 * clutter.lamellae(random, geometry.grains(random, size + 90, 0.6))
    elif kind in (8, 9):
        light = _layers(random, size)
    elif kind > 10:
        light = _carbides(random, size)
    if chance(random, 0.5):
        light *= np.exp(-clutter.mottle(random, cells * 0, size) * spread(random, 0.02, 1))
    light = soiled(random, light.clip(0.02), size, spread(random, 0.1, 0.8))
    return cast(random, 1.2 - light.clip(0, 1.15) if chance(random, 0.25) else light, cells * 0)


def _layers(random: Random, size: float) -> Array:
    """A coating's section, with pores and cracks along it."""
    angle = random.uniform(0, np.pi)
    layers = np.digitize(noise(random, size + 30, 40, angle), np.sort(random.normal(size=2)))
    layers = warped(random, layers.astype(np.float32), spread(random, 3, 20), random.uniform(0, 6))
    layers = layers.astype(int)
    light = np.exp(clutter.each_grain(random, layers) / 2)
    for _ in range(random.integers(3)):
        flaws = noise(random, spread(random, 1.5, 6), spread(random, 1, 6), angle)
        flaws += 0.4 * noise(random, 1.5) + clutter.each_grain(random, layers)
        light *= 1 - random.uniform(0.2, 0.9) * step((flaws - random.uniform(0.8, 2)) * 5)
    return light


def _carbides(random: Random, size: float) -> Array:
    """Particles, plates and a few large lumps, with the bright rims that electrons give them."""
    fine, kind = spread(random, 0.8, 6), random.random()
    colonies = geometry.grains(random, 160, 0.6)
    if kind < 0.7:
        texture = clutter.streaks(
            random, colonies, fine, 1.2 if kind < 0.4 else spread(random, 2, 12)
        )
        raised = step((texture - random.uniform(0, 1.3)) * 2 * fine)
    else:
        raised = clutter.lamellae(random, colonies)
    if chance(random, 0.4):
        angles = random.uniform(0, np.pi, 3)
        raised = np.maximum(raised, strokes(random, int(spread(random, 3, 40)), 120, fine, angles))
    light = 0.5 + raised * random.uniform(-0.2, 0.5)
    if chance(random, 0.6):
        lumps = step((fractal(random, 6, size + 25, 1.3) - random.uniform(0.4, 1.4)) * 30)
        light += lumps * (random.uniform(0.1, 0.6) - light)
        raised = np.maximum(raised, lumps)
    rims = (raised - blur(raised, random.uniform(1, 3))).clip(-0.1)
    return (light + rims * random.uniform(0, 1.5)).clip(0.02)


@cache
def _loaded(name: str) -> Array:
    return np.atleast_3d(getattr(data, name)()) * np.full(3, 1 / 255, np.float32)


def _photograph(random: Random) -> Array:
    whole = _loaded(random.choice(PHOTOGRAPHS))
    side = int(min(whole.shape[:2]) * spread(random, 0.25, 1))
    top, left = (random.integers(at - side + 1) for at in whole.shape[:2])
    return cv2.resize(whole[top : top + side, left : left + side], (SIDE, SIDE)) + 0.02
