"""Synthetic focus stacks to train on: lenses' blur, hairs, glints, dyes and things that move."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from dice import Random, spread
from skimage import data

from sparsegui.arrays import Array

SIDE = 192
RADII = np.array([0, 0.6, 1, 1.5, 2.2, 3.2, 4.5, 6.3, 9, 12.5, 17, 23, 30])
# The tests and benchmarks draw their stacks from other photographs.
PHOTOGRAPHS = "camera", "coins", "grass", "hubble_deep_field", "immunohistochemistry", "rocket"


@dataclass(frozen=True)
class Scene:
    """In grey levels. `clean` frames lack the noise and the jitter of the `frames`."""

    frames: Array
    clean: Array
    truth: Array
    depth: Array
    focus: Array
    moved: Array
    noise: float


@dataclass(frozen=True)
class Layer:
    light: Array
    cover: Array
    depth: Array


def draw(seed: int) -> Scene:
    random = np.random.default_rng(seed)
    count = int(random.choice([2, 2, 2, 3, 3, 4, 5, 7, 9, 12]))
    focus = np.arange(count) + random.normal(0, 0.03, count)
    step = spread(random, 1.2, 26) if count < 4 else spread(random, 0.6, 7)  # blur a frame
    lens = random.choice([0, 0, 1, 2])
    kind = random.random()
    if kind < 0.14:
        clean, truth, depth = _dyes(random, focus, min(step, 3))
    elif kind < 0.26:
        clean, truth, depth = _pasted(random, focus, step)
    else:
        clean, truth, depth = _solids(random, focus, step, lens)
    if random.random() < (0.2 if 0.14 <= kind < 0.26 else 0.65):
        softness = spread(random, 0.4, 1.6)
        clean, truth = np.array([_soft(at, softness) for at in clean]), _soft(truth, softness)
    frames, moved = _with_mover(random, clean, step) if random.random() < 0.22 else (clean, None)
    noise = spread(random, 0.15, 9)
    still = np.zeros((SIDE, SIDE), bool)
    frames = _photographed(random, frames, noise)
    return Scene(frames, clean, truth, depth, focus, still if moved is None else moved, noise)


def _solids(random: Random, focus: Array, step: float, lens: int) -> tuple[Array, Array, Array]:
    gamma = 2.2 if random.random() < 0.7 else 1
    last, in_step = len(focus) - 1, len(focus) < 4 and random.random() < 0.7
    depths = np.sort(random.uniform(-0.2, last + 0.2, random.choice([1, 2, 2, 2, 3, 3, 4])))[::-1]
    if in_step:  # a photographer focuses on the things
        depths = np.rint(np.linspace(last, 0, max(2, len(depths))))
    elif random.random() < 0.4:  # a ground that no frame reaches
        depths[0] = last + spread(random, 1, 12) / step
    layers = []
    for number, level in enumerate(depths):
        cover = np.ones((SIDE, SIDE), np.float32)
        if number:
            cover = _hairs(random) if random.random() < 0.3 else _shape(random)
        slope = 0 if random.random() < 0.45 else spread(random, 0.05, 0.5) * last
        depth = (level + slope * (0.3 if in_step else 1) * _field(random, 2, 4)).astype(np.float32)
        light = _texture(random) ** gamma
        if gamma > 1 and random.random() < 0.3:
            light = light + _glints(random)
        layers.append(Layer(light * cover, cover, depth))
    frames = np.zeros((len(focus), SIDE, SIDE), np.float32)
    truth, depth = np.zeros((2, SIDE, SIDE), np.float32)
    for layer in layers:
        both = np.dstack([layer.light, layer.cover])
        for frame, seen in zip(frames, _through(both, layer.depth, focus, step, lens), strict=True):
            frame[:] = seen[..., 0] + frame * (1 - seen[..., 1])
        beyond = np.abs(layer.depth - layer.depth.clip(0, last)) * step
        (best,) = _through(both, beyond, np.zeros(1), 1, lens)
        truth = best[..., 0] + truth * (1 - best[..., 1])
        depth = np.where(best[..., 1] > 0.3, layer.depth, depth)
    frames, truth = (255 * at.clip(0, 1) ** (1 / gamma) for at in (frames, truth))
    return frames, truth, depth


def _pasted(random: Random, focus: Array, step: float) -> tuple[Array, Array, Array]:
    """Blur that stops at an outline, as a light-field camera or a phone computes it."""
    truth, depth = _texture(random), np.zeros((SIDE, SIDE), np.float32)
    for level in range(1, min(len(focus), 5)):
        cover = _shape(random) > 0.5
        truth = np.where(cover, _texture(random), truth) if random.random() < 0.6 else truth
        depth[cover] = level
    truth = 255 * truth.clip(0, 1)
    blurred = cache(lambda far: _soft(truth, min(8, far * step / 2)) if far else truth)
    frames = np.zeros((len(focus), SIDE, SIDE), np.float32)
    for number, frame in enumerate(frames):
        for level in np.unique(depth):
            np.copyto(frame, blurred(abs(level - number)), where=depth == level)
    return frames, truth, depth


def _dyes(random: Random, focus: Array, step: float) -> tuple[Array, Array, Array]:
    """Light adds up. A confocal microscope dims what is out of focus."""
    reach = spread(random, 0.7, 3) if random.random() < 0.6 else np.inf
    frames = np.zeros((len(focus), SIDE, SIDE), np.float32)
    truth, depth = np.zeros((2, SIDE, SIDE), np.float32)
    for level in random.uniform(0, len(focus) - 1, random.integers(2, 7)):
        kind = random.choice([0, 0, 1, 2])
        light = (
            _texture(random) * _shape(random) if kind else np.minimum(_glints(random, 900, 2), 4)
        )
        light = _soft(_hairs(random) if kind == 2 else light, spread(random, 0.5, 2))
        light *= spread(random, 0.15, 1) / max(light.max(), 1e-6)
        for frame, at in zip(frames, focus, strict=True):
            dimming = np.exp(-(((at - level) / reach) ** 2))
            frame += dimming * _soft(light, 0.01 + step * abs(at - level) / 2)
        depth = np.where(_soft(light, 2) > _soft(truth, 2), np.float32(level), depth)
        truth = truth + light if reach == np.inf else np.maximum(truth, light)
    truth = truth if reach == np.inf else frames.max(axis=0)
    dark, gain = random.uniform(0, 25), random.uniform(120, 230) / max(frames.max(), 1e-6)
    return dark + gain * frames, dark + gain * truth, depth


def _through(image: Array, depth: Array, focus: Array, step: float, lens: int) -> list[Array]:
    blurred = cache(lambda radius: cv2.filter2D(image, -1, _blur_disc(radius, lens)))
    frames = []
    for at in focus:
        radii = np.minimum(np.abs(depth - at) * step, RADII[-1])
        if np.ptp(radii) == 0:
            frames.append(blurred(round(float(radii[0, 0]), 1)))
            continue
        places, seen = np.float32(np.interp(radii, RADII, range(len(RADII)))), np.zeros_like(image)
        for place in range(int(places.min()), int(np.ceil(places.max())) + 1):
            share = np.maximum(1 - np.abs(places - place), 0)
            seen += blurred(RADII[place]) * cv2.merge([share, share])
        frames.append(seen)
    return frames


@cache
def _blur_disc(radius: float, lens: int) -> Array:
    """Even, soft, or with a bright rim."""
    reach = int(radius * (1.4 if lens == 1 else 1) + 1)
    distance = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
    disc = (radius + 0.7 - distance).clip(0, 1) * (1 + (lens == 2) * distance / (radius + 1))
    disc = np.exp(-2 * (distance / (radius + 1e-3)) ** 2) if lens == 1 else disc
    return np.asarray(disc / disc.sum(), np.float32)


def _soft(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _field(random: Random, fewest: int, most: int) -> Array:
    knots = random.standard_normal([random.integers(fewest, most + 1)] * 2, np.float32)
    return cv2.resize(knots, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


@cache
def _photograph(name: str) -> Array:
    image = getattr(data, name)()
    return np.asarray(np.atleast_3d(image).mean(axis=2) / 255, np.float32)


def _texture(random: Random) -> Array:
    """From 0 to 1: a photograph, fallen leaves, clouds, or next to nothing."""
    kind = random.choice(4, p=[0.45, 0.17, 0.2, 0.18])
    if kind == 0:
        photograph = _photograph(str(random.choice(PHOTOGRAPHS)))
        side = min(int(SIDE * spread(random, 0.6, 2)), min(photograph.shape))
        top, left = (random.integers(each - side + 1) for each in photograph.shape)
        part = photograph[top : top + side, left : left + side]
        picture: Array = cv2.resize(part, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        picture = np.rot90(
            1 - picture if random.random() < 0.25 else picture, int(random.integers(4))
        )
    elif kind == 1:
        leaves = np.full((SIDE, SIDE), random.integers(256), np.uint8)
        for size in np.sort([spread(random, 2, 70) for _ in range(random.integers(8, 150))])[::-1]:
            points = random.uniform(0, SIDE, 2) + random.normal(0, size / 2, (4, 2))
            cv2.fillPoly(
                leaves, [points.astype(np.int32)], [int(random.integers(256))], cv2.LINE_AA
            )
        picture = leaves / np.float32(255)
    else:
        fall, sides = random.uniform(0, 0.8), (3, 6, 12, 24, 48, 96, 192)
        picture = np.sum([_field(random, at, at) * at**-fall for at in sides], axis=0)
        picture = 0.5 + picture / picture.std() * (
            0.15 if kind == 2 else spread(random, 5e-4, 0.02)
        )
    mean = picture.mean()
    level = mean if kind < 2 and random.random() < 0.5 else random.beta(0.9, 1.1) * 0.95 + 0.03
    contrast = spread(random, 0.3, 1.4) * min(1, 3 * level)
    return np.asarray((level + (picture - mean) * contrast).clip(0.004, 1.1), np.float32)


def _shape(random: Random) -> Array:
    field = _field(random, 2, 6) + spread(random, 0.01, 0.3) * _field(random, 8, 30)
    level = np.quantile(field[::4, ::4], random.uniform(0.4, 0.95))
    return _soft((field > level).astype(np.float32), 0.5)


def _hairs(random: Random) -> Array:
    canvas, way = np.zeros((SIDE, SIDE), np.uint8), random.uniform(0, 7)
    for _ in range(int(spread(random, 1, 25))):
        turns = way + random.normal(0, 0.5) + random.normal(0, 0.04) * np.arange(20)
        steps = np.c_[np.cos(turns), np.sin(turns)] * spread(random, 1.5, 12)
        points = (16 * (random.uniform(0, SIDE, 2) + steps.cumsum(axis=0))).astype(np.int32)
        cv2.polylines(canvas, [points], False, [255], int(spread(random, 1, 4)), cv2.LINE_AA, 4)
    return canvas / np.float32(255)


def _glints(random: Random, most: int = 30, widest: float = 4) -> Array:
    """Far brighter than white."""
    light, top = np.zeros((SIDE, SIDE), np.float32), spread(random, 2, 200)
    for x, y in random.integers(SIDE, size=(int(spread(random, 2, most)), 2)).tolist():
        cv2.circle(
            light, (x, y), int(spread(random, 0.6, widest)), [top * spread(random, 0.2, 1)], -1
        )
    return light


def _with_mover(random: Random, clean: Array, step: float) -> tuple[Array, Array]:
    cover, texture = np.zeros((SIDE, SIDE), np.float32), 255 * _texture(random)
    axes = int(spread(random, 8, 40)), int(spread(random, 8, 40))
    cv2.ellipse(cover, random.integers(30, SIDE - 30, 2).tolist(), axes, 30, 0, 360, [1], -1)
    way, level = np.exp(7j * random.random()) * spread(random, 6, 80), random.uniform(0, len(clean))
    defocus = step * random.choice([0, 0.3, 1])
    comes_and_goes, frames, seen = random.random() < 0.3, [], []
    for number, frame in enumerate(clean):
        shift = way * (number - len(clean) / 2) / np.sqrt(len(clean) - 1)
        matrix = np.array([[1, 0, shift.real], [0, 1, shift.imag]])
        both = cv2.warpAffine(np.dstack([cover * texture, cover]), matrix, (SIDE, SIDE))
        both = _soft(both, 0.3 + min(defocus * abs(number - level) / 2, 6))
        both *= not comes_and_goes or number == int(level)
        frames.append(both[..., 0] + frame * (1 - both[..., 1]))
        seen.append(both[..., 1] > 0.3)
    differs = _soft(np.abs(np.array(frames) - clean).max(axis=0), 2) > 8
    return np.array(frames), np.any(seen, axis=0) & differs


def _photographed(random: Random, frames: Array, noise: float) -> Array:
    jitter = spread(random, 0.1, 1.6) * (random.random() < 0.35)
    flicker, sharpening = random.choice([0, 0.004, 0.015]), random.choice([0, 0, 0.5, 1])
    grain, quality = random.choice([0, 0, 0.6, 0.9]), int(random.choice([0, 0, 75, 85, 92, 97]))
    photons, taken = random.choice([0, 0.5, 0.9]), []
    pattern = random.standard_normal((SIDE, SIDE), np.float32) * random.choice([0, 0, 0, 0.7])
    grid = np.indices((SIDE, SIDE), np.float32)[::-1]
    for frame in frames:
        if jitter:
            x, y = (each + np.float32(jitter) * _field(random, 2, 4) for each in grid)
            frame = cv2.remap(frame, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        speckle = random.standard_normal(frame.shape, np.float32) + pattern
        speckle = _soft(speckle, grain) * 3 * grain if grain else speckle
        sigmas = noise * np.sqrt(1 - photons + photons * frame.clip(0) / 100)
        frame = (frame * random.normal(1, flicker) + sigmas * speckle).astype(np.float32)
        frame = (
            np.rint(frame + sharpening * (frame - _soft(frame, 1))).clip(0, 255).astype(np.uint8)
        )
        if quality:
            packed = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            frame = cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)
        taken.append(frame)
    return np.array(taken, np.float32)
