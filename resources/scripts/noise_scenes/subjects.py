"""Clean pictures, from 0 to 1 in three colours: photographs, and drawings of what labs look at.

Some photographs are from Debian's lomiri-wallpapers-16.04 and libjxl-testdata.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pywt
from dice import Random, chance, pick, spread
from metal_textures import grains, lamellae, waves
from skimage import data
from sklearn.datasets import load_sample_images

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur, zoomed

DRAWINGS, SCANS, CANVAS = 800, 400, 384
SCIKIT_IMAGE = (
    "astronaut brick camera chelsea coffee coins grass gravel immunohistochemistry page rocket text"
)
PHOTOGRAPHERS = "Aitzol_Berasategi", "freespace", "Clements_Engelhardt", "Jakkub_Mede"
CODEC_PHOTOGRAPHS = "jxl/flower/flower.png", "external/wesaturate/500px/*_srgb8.png"


@cache
def photographs() -> list[list[Array]]:
    """Each at several sizes, the largest first. Shrinking takes away its own noise."""
    paths = [
        at for name in PHOTOGRAPHERS for at in Path("/usr/share/backgrounds").glob(f"*{name}*")
    ]
    paths += [at for it in CODEC_PHOTOGRAPHS for at in Path("/usr/share/libjxl-testdata").glob(it)]
    assert paths, "install the packages that this file names"
    found = [np.asarray(cv2.imread(str(at), cv2.IMREAD_COLOR_RGB)) for at in sorted(paths)]
    found += [getattr(data, name)() for name in SCIKIT_IMAGE.split()]
    found += [*data.stereo_motorcycle()[:2], *load_sample_images().images]
    found += [pywt.data.ascent(), pywt.data.aero()]
    sizes = []
    for photo in found:
        if (
            photo.ndim == 3 and photo.size < 4e6
        ):  # too small to shrink much, so its noise is filtered
            photo = cv2.fastNlMeansDenoisingColored(photo, None, 1.8, 6, 5, 13)
        colours = np.atleast_3d(photo) * np.full(3, 1 / 255, np.float32)
        zooms = (0.5, 0.35, 0.25, 0.16) if colours.size > 4e6 else (1, 0.8, 0.62, 0.5)
        sizes += [[zoomed(colours, zoom)[0] for zoom in zooms]] * (2 if colours.size > 4e6 else 1)
    return sizes


def cut(random: Random, picture: Array, side: int) -> Array:
    picture = (
        np.pad(picture, [*((0, max(0, side - at)) for at in picture.shape[:2]), (0, 0)], "reflect")
        if min(picture.shape[:2]) < side
        else picture
    )
    top, left = (random.integers(length - side + 1) for length in picture.shape[:2])
    part = np.rot90(picture[top : top + side, left : left + side], int(random.integers(4)))
    return np.ascontiguousarray(part[:, :: pick(random, (1, -1))], np.float32)


def texture(random: Random, side: int) -> Array:
    """Of about unit contrast: cloth, gratings, clouds, grit, or a photograph's."""
    rows, columns = np.mgrid[:side, :side].astype(np.float32)
    kind = random.integers(5)
    if kind < 2:
        bend: Array = blur(random.normal(size=(8, 8)), 1) * spread(random, 0.3, 40)
        bend, found = cv2.resize(bend, (side, side), interpolation=cv2.INTER_CUBIC), 0 * rows
        angle, period = random.uniform(0, np.pi), spread(random, 5, 50)
        for turn in (angle, angle + random.normal(np.pi / 2, 0.3))[: kind + 1]:
            phase = (rows * np.cos(turn) + columns * np.sin(turn) + bend) * (2 * np.pi / period)
            found = found + np.tanh(spread(random, 1, 5) * (np.sin(phase) + random.normal(0, 0.4)))
        return found
    if kind == 2:
        return cut(random, pick(random, photographs())[0], side)[..., 1] * 5 - 2
    size, slope = spread(random, 1.2, 5), random.uniform(-0.3, 0.7)
    found = sum(
        cv2.resize(
            random.normal(size=(2 + int(side / size / 2**at), 2 + int(side / size / 2**at))),
            (side, side),
            interpolation=cv2.INTER_CUBIC,
        )
        * 2 ** (slope * at)
        for at in range(5)
    )
    found = found / np.std(found)
    return np.asarray(found if kind == 3 else np.tanh(3 * (found - random.uniform(0, 1.5))))


def leaves(random: Random) -> Array:
    """Dead leaves (Achddou and others 2021): shapes of all sizes that hide each other."""
    side = 2 * CANVAS
    palette = pick(random, photographs())[-1].reshape(-1, 3)
    canvas = np.ones((side, side, 3), np.float32) * pick(random, palette)
    smallest, textured = spread(random, 8, 90), random.random()
    radii = smallest / np.sqrt(random.uniform((smallest / 300) ** 2, 1, int(9000 / smallest)))
    for radius in [*[300] * 6, *radii]:
        size = 2 * int(radius)
        mask, kind = np.zeros((size, size), np.uint8), random.integers(6)
        corners = (random.random((random.integers(3, 6), 2)) * size).astype(np.int32)
        if kind == 0:
            cv2.ellipse(
                mask,
                ((radius, radius), (size, size * random.uniform(0.3, 1)), random.uniform(0, 180)),
                1,
                -1,
            )
        elif kind == 1:
            cv2.polylines(
                mask, [corners[: random.integers(2, 4)]], False, 1, int(spread(random, 1, 12))
            )
        elif kind == 2:
            word = "".join(map(chr, random.integers(48, 123, 5)))
            cv2.putText(mask, word, (0, size // 2), 0, radius / 40, 1, 1 + size // 40)
        elif kind == 3:
            cv2.rectangle(mask, corners[0].tolist(), corners[1].tolist(), 1, -1)
        else:
            cv2.fillPoly(mask, [corners], 1)
        slope = np.linspace(-1, 1, size, dtype=np.float32)
        shade = 1 + random.normal(0, 0.12) * slope + random.normal(0, 0.12) * slope[:, None]
        if radius > 20 and chance(random, textured):
            shade = shade + spread(random, 0.02, 0.35) * texture(random, size)
        colour = pick(random, palette) if chance(random, 0.8) else random.random(3)
        top, left = random.integers(-size // 2, side - size // 2, 2)
        inside = np.s_[max(0, -top) : side - top, max(0, -left) : side - left]
        window = canvas[max(0, top) : top + size, max(0, left) : left + size]
        np.copyto(window, shade[inside][..., None] * colour, where=mask[inside][..., None] > 0)
    return zoomed(blur(canvas, spread(random, 0.4, 2)), 0.5)[0]


def section(random: Random) -> Array:
    """An etched metal, or a surface that is texture all over."""
    shape = CANVAS, CANVAS
    owners, depth = grains(shape, spread(random, 12, 120), random)
    tones = 0.5 + random.normal(0, spread(random, 0.02, 0.15), owners.max() + 1)[owners]
    filled = (random.random(owners.max() + 1) < random.uniform(0.3, 2))[owners]
    inner = (
        lamellae(owners, spread(random, 2.6, 12), random)
        if chance(random, 0.5)
        else zoomed(texture(random, 2 * CANVAS).astype(np.float32), 0.5)[0]
    )
    tones += filled * spread(random, 0.03, 0.2) * (inner - inner.mean()) / (inner.std() + 1e-3)
    tones += random.normal(0, 0.2) * np.exp(-((depth / spread(random, 0.7, 3)) ** 2))
    return blur(tones, spread(random, 0.4, 1.2))[..., None] * (1 + random.normal(0, 0.08, 3))


def scan(random: Random) -> Array:
    """An electron beam samples points, so that texture finer than a pixel is as white as noise.

    Unlike noise, it is stronger in some places than in others that are as bright.
    """
    shape = CANVAS, CANVAS
    owners, depth = grains(shape, spread(random, 7, 130), random)
    count, fine = owners.max() + 1, np.zeros(shape)
    for kind in random.integers(5, size=random.integers(1, 4)):
        if kind < 2:
            found = lamellae(
                grains(shape, spread(random, 5, 40), random)[0], spread(random, 1.1, 5), random
            )
        elif kind == 2:
            found = texture(random, 3 * CANVAS)[::3, ::3]
        else:
            found = blur(random.normal(size=shape), spread(random, 0.2, 0.6))
            found = np.tanh(spread(random, 0.3, 3) * (found / found.std() - random.uniform(0, 1.5)))
        fine += (found - found.mean()) / (found.std() + 1e-3) * random.uniform(0.3, 1)
    uneven = random.normal(0, random.uniform(0.1, 0.5), count)[owners]
    uneven += random.uniform(0.12, 0.45) * waves(shape, spread(random, 1.5, 10), random)
    fine *= np.exp(uneven) * (random.random(count) < random.uniform(0.6, 1.5))[owners]
    tones = random.uniform(0.35, 0.7) + random.normal(0, spread(random, 0.02, 0.12), count)[owners]
    tones += spread(random, 0.01, 0.12) * texture(random, CANVAS)
    tones += random.normal(0, 0.2) * np.exp(-((depth / spread(random, 0.7, 3)) ** 2))
    return np.dstack([tones + random.choice([-1, 1]) * spread(random, 0.03, 0.3) * fine] * 3)


def stain(random: Random) -> Array:
    """Fluorescent nuclei, fibres and spots on a dark ground."""
    shape = CANVAS, CANVAS
    bodies, fine = np.zeros(shape, np.float32), np.zeros(shape, np.uint8)
    for _ in range(int(spread(random, 3, 40)) * chance(random, 0.7)):
        axes = spread(random, 12, 70) * random.uniform(0.7, 1.3, 2)
        cv2.ellipse(
            bodies,
            ([*random.random(2) * CANVAS], [*axes], random.uniform(0, 180)),
            random.uniform(0.2, 1),
            -1,
        )
    longest = spread(random, 1, 60)
    for _ in range(int(spread(random, 20, 2500) / np.sqrt(longest)) * chance(random, 0.8)):
        heading = (
            random.uniform(0, 7)
            + random.normal(0, 0.8 / np.sqrt(longest), 2 + int(random.random() * longest)).cumsum()
        )
        steps = min(2, longest / 2) * np.column_stack([np.cos(heading), np.sin(heading)])
        path = 16 * (random.random(2) * CANVAS + steps.cumsum(axis=0))
        cv2.polylines(
            fine,
            [path.astype(np.int32)],
            False,
            spread(random, 40, 255),
            pick(random, (1, 1, 2)),
            cv2.LINE_AA,
            4,
        )
    cells = np.tanh(waves(shape, 20, random) + random.uniform(0, 2)).clip(0)
    light = bodies * np.exp(
        spread(random, 0.02, 0.4) * waves(shape, spread(random, 1, 5), random)
    ) + cells * (fine / 255 + spread(random, 0.005, 0.2))
    light = blur(light, spread(random, 0.6, 2.2)) + random.uniform(0, 0.6) * blur(light, 7)
    return light / (light.max() + 0.01)


@cache
def drawing(number: int) -> Array:
    random = np.random.default_rng(number)
    kind = scan if number >= DRAWINGS else pick(random, (leaves, leaves, leaves, section, stain))
    if kind is stain:
        found = np.dstack([stain(random) for _ in range(3)]) * random.uniform(0.3, 1, 3)
    else:
        found = kind(random)
    return found.clip(0, 1).astype(np.float16)


def subject(random: Random, side: int, may_be_a_scan: bool) -> Array:
    """Some are soft or nearly plain, as most of a large photograph is."""
    if may_be_a_scan and chance(random, 0.27):
        return cut(random, drawing(DRAWINGS + int(random.integers(SCANS))), side)
    zoom = spread(random, 1.2, 5) if chance(random, 0.25) else 1
    source = (
        pick(random, pick(random, photographs()))
        if chance(random, 0.55)
        else drawing(int(random.integers(DRAWINGS)))
    )
    found = cut(random, source, round(side / zoom))
    if zoom > 1:
        found = cv2.resize(found, (side, side), interpolation=cv2.INTER_CUBIC)
    elif chance(random, 0.2):
        found = blur(found, spread(random, 0.5, 1.5))
    if chance(random, 0.5):
        mixing = np.eye(3)[random.permutation(3)] + spread(random, 0.05, 1) * random.normal() * (
            np.eye(3) - 1 / 3
        )
        found = cv2.transform(found, mixing * np.exp(random.normal(0, 0.12, (3, 1))))
    if chance(random, 0.2):
        ground = random.random(3) if chance(random, 0.5) else found.mean(axis=(0, 1))
        found += np.float32(random.uniform(0.3, 0.9)) * (ground.astype(np.float32) - found)
    return found.clip(0, 1)
