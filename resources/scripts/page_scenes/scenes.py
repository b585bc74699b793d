"""Finished pages: on worn or patterned paper, in any light, through a camera or a scanner."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from dice import Random, chance, pick, spread
from skimage import data

from page_scenes import layouts
from page_scenes.page import Page, Truth, stroke
from page_scenes.shapes import pieces_of
from page_scenes.wording import word
from sparsegui.analysis.digits.page.darkness import darkness_of
from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur

# The tests and benchmarks use other photographs.
PHOTOGRAPHS = "camera", "coins", "grass", "gravel", "astronaut", "moon", "immunohistochemistry"
LAYOUTS = [layouts.table] * 11 + [layouts.lines] * 5 + [layouts.form] * 3
NOISE_SIDE = 1024


@dataclass(frozen=True)
class Scene:
    """`masks` are of the rules across and down, and the numbers' ink. No edge cuts the `whole`."""

    darkness: Array
    masks: Array
    truths: list[Truth]
    whole: list[Truth]


def draw(random: Random, side: int, height: float, angle: float, expected: float) -> Scene:
    """With digits of about this `height`, prepared as if they had the `expected` one."""
    page = Page(random, (side, side), height, angle)
    pick(random, LAYOUTS)(page)
    marks = page.writing[::2][page.writing[::2] > 0.05]
    ink = float(np.quantile(marks, 0.75)) if marks.size else 1  # so that all stays legible
    _litter(page, ink)
    grain = np.exp(spread(random, 0.02, 0.35) * _noise(random, side, 0.7))
    light = (1 - (page.writing * grain).clip(0, 1)) * (1 - (page.clutter * grain).clip(0, 1))
    if chance(random, 0.2):  # the other side shows through
        behind = np.roll(light[:, ::-1], random.integers(side, size=2), (0, 1))
        light *= 1 - (1 - blur(behind, height * spread(random, 0.03, 0.12))) * spread(
            random, 0.05, 0.3
        )
    light = light * 0.93 + 0.07
    shown, on_desk = np.ones((side, side), bool), False
    if chance(random, 0.3):  # the page or the picture ends
        shown = _part(page)
        if on_desk := chance(random, 0.5):
            light = np.where(shown, light, _photograph(random, side))
    darkness = darkness_of(
        _photographed(random, light * _paper(random, side, ink), height, ink), expected
    )
    inked = page.writing > 0.3 * cv2.dilate(page.writing, np.ones((3, 3), np.uint8)) + 0.02
    masks = np.array([*(page.rules > 0.5), inked]) & shown
    seen = [(each, _seen(each, shown)) for each in page.truths]
    truths, whole = ([each for each, parts in seen if enough(parts)] for enough in (any, all))
    return Scene(darkness if on_desk else darkness * shown, masks, truths, whole)


def draw_nothing(random: Random, side: int, expected: float) -> Scene:
    light = _photograph(random, side) if chance(random, 0.7) else np.ones((side, side), np.float32)
    levels = _photographed(random, light * _paper(random, side, 1), expected, 1)
    return Scene(darkness_of(levels, expected), np.zeros((3, side, side), bool), [], [])


def _litter(page: Page, ink: float) -> None:
    """Specks, a cheque's waves, a watermark, folds and narrow shadows."""
    random, side = page.random, len(page.writing)
    count = int(spread(random, 1, 150) * page.size.prod() / 400)
    specks = np.tile(random.random((count, 2)) * side, 2) + random.normal(
        0, page.height / 40, (count, 4)
    )
    radii = page.height * 0.02 * np.exp(random.normal(0, 0.5, count))
    stroke(page.clutter, np.column_stack([specks, radii, ink * random.uniform(0.15, 0.9, count)]))
    for _ in range(pick(random, [0] * 16 + [1, 2, 2, 3])):
        gap, angle = page.height * spread(random, 0.13, 0.5), random.uniform(0, np.pi)
        down, across = np.indices((side, side), np.float32)
        phase = np.cos(angle, dtype="f") * across + np.sin(angle, dtype="f") * down
        phase += page.height * random.uniform(0, 0.8) * _noise(random, side, 24)
        waves = (np.cos(phase * np.float32(2 * np.pi / max(gap, 2.6))) - 0.2).clip(0)
        np.maximum(page.clutter, waves * ink * random.uniform(0.08, 0.4), out=page.clutter)
    if chance(random, 0.05):
        page.print_darkness = ink
        text, size = word(random, 14).upper() * 4, random.uniform(0.3, 0.6)
        for y in np.arange(0, page.size[1], 1.6 * size):
            page.print(text, random.uniform(-4, 0), y, size, seen=False)
    if chance(random, 0.15):
        ends, band = random.uniform(-0.2, 1.2, (2, 2)) * side, np.zeros_like(page.clutter)
        pieces = pieces_of(np.linspace(ends[0], ends[1], 30))
        radius, darkness = page.height * spread(random, 0.02, 0.4), random.uniform(0.1, 0.6)
        stroke(band, np.column_stack([pieces, np.tile([radius, darkness], (len(pieces), 1))]))
        page.clutter += (1 - page.clutter) * blur(band, spread(random, 0.5, 1 + radius / 2))


def _part(page: Page) -> Array:
    """Often it is cut close round one number."""
    random, side = page.random, len(page.writing)
    low, high = random.uniform(-0.3, 0.3, 2) * side, random.uniform(0.7, 1.3, 2) * side
    if page.truths and chance(random, 0.4):
        entry = pick(random, page.truths).entry
        reach = np.array([entry.width / 2, entry.height / 2])
        low, high = [entry.x, entry.y] + np.array([[-1], [1]]) * (
            reach + entry.height * random.uniform(0, 0.7, (2, 2)) ** 1.5
        )
    rows, columns = np.ogrid[:side, :side]
    return (low[0] < columns) & (columns < high[0]) & (low[1] < rows) & (rows < high[1])


def _seen(truth: Truth, shown: Array) -> list[bool]:
    """Of the corners of its core."""
    entry, side = truth.entry, len(shown)
    across, down = entry.width / 2 - entry.height / 10, entry.height / 3
    corners = [
        (entry.x + x, entry.y + x * entry.slope + y)
        for x in (-across, across)
        for y in (-down, down)
    ]
    return [0 <= x < side and 0 <= y < side and shown[int(y), int(x)] for x, y in corners]


def _paper(random: Random, side: int, ink: float) -> Array:
    paper = ink * spread(random, 0.004, 0.07) * _noise(random, side, pick(random, [0.7, 1.5, 4]))
    paper += spread(random, 0.005, 0.12) * _noise(random, side, 24)
    if chance(random, 0.2):  # stains and shadows
        size, least = pick(random, [(4, 2), (24, 0.5)])
        stains = (_noise(random, side, size) - least - random.uniform(0, 1.5)) * 5
        paper -= stains.clip(0, 1) * random.uniform(0.05, 0.6) * ink
    return np.exp(paper) * random.uniform(0.4, 1)


def _photographed(random: Random, light: Array, height: float, ink: float) -> Array:
    levels = blur(255 * light.astype(np.float32), spread(random, 0.25, max(0.5, height / 19)))
    if chance(random, 0.15):
        levels += random.uniform(0.3, 1.2) * (levels - blur(levels, 1.5))
    levels += ink * spread(random, 0.4, 7) * _noise(random, len(levels), 0.1)
    if chance(random, 0.04):  # a fax
        darkness = darkness_of(levels, height)
        levels = blur(255 * (darkness < 0.3 * ink).astype(np.float32), 0.5)
    pixels = levels.clip(0, 255).astype(np.uint8)
    if chance(random, 0.4):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(30, 90))]
        pixels = np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], 0))
    return pixels.astype(np.float32)


def _noise(random: Random, side: int, sigma: float) -> Array:
    top, left = random.integers(NOISE_SIDE - side, size=2)
    return _noises(sigma)[top : top + side, left : left + side]


@cache
def _noises(sigma: float) -> Array:
    noise = np.random.default_rng(0).standard_normal((NOISE_SIDE,) * 2, np.float32)
    noise = blur(noise, sigma)
    return np.asarray(noise / noise.std())


def _photograph(random: Random, side: int) -> Array:
    whole = _loaded(pick(random, PHOTOGRAPHS))
    part = int(min(whole.shape) * spread(random, 0.2, 1))
    top, left = (random.integers(at - part + 1) for at in whole.shape)
    picture = cv2.resize(whole[top : top + part, left : left + part], (side, side))
    picture = np.rot90(picture, int(random.integers(4))) ** spread(random, 0.3, 1.5)
    return (1.05 - picture if chance(random, 0.4) else picture).clip(0.03, 1)


@cache
def _loaded(name: str) -> Array:
    return np.atleast_3d(getattr(data, name)()).mean(axis=2, dtype=np.float32) / 255
