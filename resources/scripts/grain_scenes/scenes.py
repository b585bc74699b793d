"""Whole fields, with and without grains, and what the network should say of them."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from focus_scenes import Random, spread
from skimage import data

from grain_scenes import clutter, etching, geometry
from grain_scenes.canvas import SIDE, blank, chance, discs, fractal, noise, step, warped
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, shrink

USUAL_INTERCEPT = 48  # on the canvas
# The tests and benchmarks use other photographs.
PHOTOGRAPHS = "camera", "coins", "grass", "hubble_deep_field", "rocket", "page", "moon", "coffee"


@dataclass(frozen=True)
class Field:
    """On the canvas. `light` is RGB from 0 to 1, and `parts` are the grains cut at their twins."""

    light: Array
    labels: Array
    parts: Array
    second_phase: Array


@dataclass(frozen=True)
class Scene:
    """`depths` are distances from a boundary, without and with twins. No grains: `intercept` 0."""

    pixels: Array
    depths: Array
    second_phase: Array
    intercept: float


def draw(seed: int) -> Scene:
    random = np.random.default_rng(seed)
    if chance(random, 0.13):
        nothing = np.zeros((2, SIDE // 2, SIDE // 2), np.float16)
        return Scene(_photographed(random, _grainless(random), 60), nothing, nothing[0], 0)
    size = USUAL_INTERCEPT * float(np.exp(random.normal(0, 0.27)))
    if chance(random, 0.2):
        size = spread(random, 13, 170)
    field = _tinted(random, size) if chance(random, 0.25) else _etched(random, size)
    depths = [shrink(geometry.depths(at), 2) / 2 for at in (field.labels, field.parts)]
    crossings = max(len(geometry.borders(field.labels)[0]), SIDE)
    return Scene(
        _photographed(random, field.light, size),
        np.array(depths, np.float16),
        shrink(field.second_phase.astype(np.float32), 2).astype(np.float16),
        SIDE**2 / crossings,
    )


def _etched(random: Random, size: float) -> Field:
    """Boundaries show as lines or ditches."""
    kind = random.choice(["plain", "twinned", "pearlite", "ditches"], p=[0.45, 0.24, 0.16, 0.15])
    wildness = random.uniform(0, 0.2 if kind in ("twinned", "ditches") else 0.65)
    labels, second = geometry.grains(random, size, wildness), blank() > 0
    busy = random.random() if chance(random, 0.6 if kind == "plain" else 0.2) else 0
    radius = spread(random, 0.5 + 0.6 * busy, max(1.2, size / 15))
    if kind == "pearlite":
        labels, second = geometry.with_pearlite(random, labels, size)
    if kind == "ditches":
        cover = etching.ditches(random, labels, size)
        labels = geometry.tidied(labels * ~etching.swallowed(labels, cover, size), size)
    else:
        cover = etching.lines(random, labels, size, radius, busy)
    twinned = blank() > 0
    if kind == "twinned" or (kind == "ditches" and chance(random, 0.7)):
        twinned = geometry.twins(random, labels, size)
        cover = np.maximum(cover, etching.twin_lines(random, labels, twinned, radius))
    parts = labels * 2 + twinned
    depth = random.uniform(0.5, 0.95) if busy or kind == "ditches" else spread(random, 0.12, 0.95)
    tones = clutter.each_grain(random, parts) * depth * spread(random, 0.004, 0.16)
    light = np.exp(tones) * (1 - depth * cover)
    light *= np.exp(
        -clutter.mottle(random, labels, size) * depth * (busy + spread(random, 0.02, 0.3))
    )
    if chance(random, 0.2):
        light *= np.exp(etching.relief(random, parts) * depth * spread(random, 0.1, 0.8))
    if kind == "pearlite":
        colonies = geometry.grains(random, size, 0.3) if chance(random, 0.3) else 0
        light *= 1 - second * 0.9 * clutter.lamellae(random, labels + colonies)
    elif chance(random, 0.2):  # carbides or small pores in the junctions
        crowded = blur(discs(geometry.borders(labels)[0], 1, 1), size / 12) * size / 12
        specks = crowded + 0.25 * fractal(random, 1.5, size / 3) - random.uniform(1.3, 1.7)
        specks = step(specks * 10)
        light *= 1 - specks * (0.65 + 0.12 * noise(random, 0.8)).clip(0, 1)
        second = specks > 0.5
    light = _soiled(random, light, size, depth)
    if chance(random, 0.16):
        pores = clutter.nodules(random, size, spread(random, 0.01, 0.17))
        light += pores * (random.uniform(0.03, 0.25) * np.exp(0.2 * noise(random, 1.5)) - light)
        second = second | (pores > 0.5)
        labels = geometry.tidied(labels * (pores < 0.5), size)
        parts = labels * 2 + (twinned & (pores < 0.5))
    if chance(random, 0.15):  # dark field, or electrons
        light = (1.15 - light / np.median(light[::4, ::4])).clip(0) + random.uniform(0, 0.5)
    return Field(_cast(random, light, parts), labels, parts, second)


def _tinted(random: Random, size: float) -> Field:
    """Grains differ in colour or brightness."""
    wildness = random.uniform(0.5, 1.1) if chance(random, 0.5) else random.uniform(0, 0.4)
    labels = geometry.grains(random, size, wildness)
    twinned = blank() > 0
    if wildness < 0.25 and chance(random, 0.5):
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
    shade = _soiled(random, blank() + 1, size, float(mixing[0].mean()))
    if wildness < 0.5 and chance(random, 0.4):
        shade *= 1 - spread(random, 0.1, 0.8) * etching.lines(random, labels, size, 1, 0)
    return Field(light * shade[..., None], labels, parts, blank())


def _grainless(random: Random) -> Array:
    kind, size = random.integers(10), spread(random, 14, 120)
    if kind < 2:
        return _photograph(random)
    light, cells = blank() + 1, geometry.grains(random, max(size, 25), 0.8)
    if kind == 2:
        light = np.exp(fractal(random, spread(random, 0.5, 4), size, random.uniform(-1, 1)) / 8)
    elif kind == 3:
        light -= 0.85 * clutter.nodules(random, size, spread(random, 0.01, 0.2))
    elif kind == 4:
        light -= 0.8 * (clutter.flakes if chance(random, 0.5) else clutter.pits)(random, size)
    elif kind in (5, 6):
        light -= 0.9 * clutter.needles(random, cells)
    elif kind == 7:  # lamellae or spheroids throughout
        light -= 0.7 * clutter.nodules(random, size / 4, spread(random, 0.1, 0.5))
        if chance(random, 0.5):
            light = 1 - 0.9 * clutter.lamellae(random, geometry.grains(random, size + 90, 0.6))
    elif kind == 8:  # layers
        layers = np.digitize(noise(random, size, 40), np.sort(random.normal(size=2)))
        light += warped(random, clutter.each_grain(random, layers), 8, random.uniform(0, 5)) / 4
    if chance(random, 0.5):
        light *= np.exp(-clutter.mottle(random, cells * 0, size) * spread(random, 0.02, 1))
    light = _soiled(random, light.clip(0.02), size, spread(random, 0.1, 0.8))
    return _cast(random, 1.2 - light.clip(0, 1.15) if chance(random, 0.25) else light, cells * 0)


@cache
def _loaded(name: str) -> Array:
    return np.atleast_3d(getattr(data, name)()) * np.full(3, 1 / 255, np.float32)


def _photograph(random: Random) -> Array:
    whole = _loaded(random.choice(PHOTOGRAPHS))
    side = int(min(whole.shape[:2]) * spread(random, 0.25, 1))
    top, left = (random.integers(at - side + 1) for at in whole.shape[:2])
    return cv2.resize(whole[top : top + side, left : left + side], (SIDE, SIDE)) + 0.02


def _soiled(random: Random, light: Array, size: float, contrast: float) -> Array:
    if chance(random, 0.7):
        light = light * (1 - random.uniform(0.3, 0.95) * clutter.pits(random, size))
    if chance(random, 0.35):
        light = light * (1 - contrast * random.uniform(-0.3, 0.9) * clutter.scratches(random))
    if chance(random, 0.25):
        light = light * (1 - contrast * random.uniform(0.2, 1) * clutter.stains(random, size))
    return light


def _cast(random: Random, light: Array, parts: Array) -> Array:
    """Grey, or with a lamp's colour and faint tints."""
    if chance(random, 0.55):
        return cv2.merge([light] * 3)
    tints = clutter.each_grain(random, parts) * spread(random, 0.002, 0.04)
    tints += noise(random, spread(random, 3, 60)) * spread(random, 0.002, 0.03)
    gains, powers = random.normal(0, 0.13, (2, 3)).tolist()
    logs = np.log(light.clip(0.01))
    return cv2.merge(
        [np.exp(logs * (1 + powers[at]) + gains[at] + tints * (at - 1)) for at in range(3)]
    )


def _photographed(random: Random, light: Array, size: float) -> Array:
    grey = np.array_equal(light[..., 0], light[..., 2])
    light = light * np.exp(noise(random, 150) * spread(random, 0.005, 0.15))[..., None]
    light = shrink(light.astype(np.float32), 2)
    if chance(random, 0.7):
        light = blur(light, spread(random, 0.35, max(0.5, min(size / 32, 1.8))))
    if chance(random, 0.25):
        light += (light - blur(light, random.uniform(0.8, 2))) * random.uniform(0.3, 1.5)
    light *= random.uniform(110, 265) / max(np.quantile(light[::3, ::3], 0.9), 0.05)
    grain = random.standard_normal(
        (*light.shape[:2], 1 if grey or chance(random, 0.4) else 3), "f4"
    )
    if chance(random, 0.4):
        grain = 2 * np.atleast_3d(blur(grain, random.uniform(0.5, 1)))
    level = min(10, float(light[..., 1].std()) * spread(random, 0.015, 0.35)) + 0.2
    pixels = (light + level * grain).round().clip(0, 255).astype(np.uint8)
    if chance(random, 0.25):
        packed = cv2.imencode(
            ".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(35, 95))]
        )
        return np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_COLOR))
    return pixels
