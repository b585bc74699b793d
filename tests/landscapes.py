"""Synthetic land as a satellite sees it: fields, woods, water, roads, and roofs with shadows."""

import cv2
import numpy as np
import tifffile

LIGHT = (440, 490, 560, 610, 660, 720, 830, 950)  # nm
COVERS = {
    "crop": (4, 5, 10, 7, 5, 24, 48, 46),
    "wood": (3, 3, 6, 4, 3, 15, 33, 32),
    "soil": (9, 11, 15, 18, 21, 24, 28, 31),
    "water": (7, 7, 6, 4, 3, 2, 1, 1),
    "asphalt": (9, 9, 10, 10, 11, 11, 12, 12),
    "concrete": (26, 29, 33, 35, 36, 37, 38, 38),
    "tile": (7, 8, 11, 19, 25, 28, 30, 32),
    "paint": (22, 25, 16, 11, 10, 14, 26, 30),
}
HAZE = np.array([14, 10, 7, 5, 4, 3, 2, 1.5])
SKY = np.array([0.45, 0.4, 0.32, 0.27, 0.23, 0.2, 0.16, 0.14])
BANDS = {3: [4, 2, 1], 4: [1, 2, 4, 6], 8: list(range(8))}


def land(side=256, seed=0):
    """Eight bands of radiance, at twice the size so that a sensor sees mixed pixels."""
    random, size = np.random.default_rng(seed), 2 * side
    spectra = np.array(list(COVERS.values()), np.float32)
    ground, shade = np.zeros((size, size, 8), np.float32), np.zeros((size, size), np.float32)
    ground[:] = spectra[2]

    def texture(grain):
        noise = cv2.GaussianBlur(random.standard_normal((size, size), np.float32), (0, 0), grain)
        return noise / noise.std()

    def lay(covers, box, height=0, oval=False):
        drift = 1 + np.cumsum(random.normal(0, 0.06, 8))
        spectrum = spectra[random.choice(covers)] * drift * random.lognormal(0, 0.25)
        for lift in (height, 0) if height else (0,):
            mask, moved = np.zeros((size, size), np.uint8), (np.add(box[0], lift), *box[1:])
            if oval:
                cv2.ellipse(mask, moved, 1, -1)
            else:
                cv2.fillConvexPoly(mask, cv2.boxPoints(moved).astype(np.int32), 1)
            left, top, width, tall = cv2.boundingRect(mask)
            part = np.s_[top : top + tall, left : left + width]
            shade[part][mask[part] > 0] = lift > 0
            if not lift:
                ground[part][mask[part] > 0] = spectrum

    def box(least, most):
        return random.uniform(0, size, 2), random.uniform(least, most, 2), random.uniform(0, 180)

    crowd = size * size / 40_000
    for _ in range(int(4 * crowd)):
        lay([0, 0, 1, 2, 2, 3], box(40, 200))
    weeds = (0.15 + 0.12 * texture(2) + 0.1 * texture(9)).clip(0, 1)[..., None]
    ground += weeds * (spectra[0] - ground) * (ground[..., 6:7] > 5)
    for _ in range(int(crowd)):
        lay([4, 5], (box(0, 1)[0], (size, random.uniform(4, 16)), random.uniform(0, 180)))
    for _ in range(int(crowd * random.uniform(15, 50))):
        lay([1], box(6, 20), random.uniform(2, 6), oval=True)
        lay([4, 5, 6, 7], box(3, random.choice([10, 40])), random.uniform(1, 7))
    for _ in range(int(crowd * random.uniform(0, 60))):  # cars, walls and painted lines
        centre, _, turn = box(0, 1)
        lay([4, 5, 5], (centre, (random.uniform(2, 30), random.uniform(0.5, 3)), turn))
    ground *= np.exp(0.1 * texture(1.2) + 0.07 * texture(4))[..., None]
    lit = ground * (1 - shade[..., None] * (1 - SKY)) + HAZE
    return 20 * lit.astype(np.float32)


def seen(truth, ratio=4, gain=0.3, shift=(0, 0)):
    """Through a Gaussian with this gain at the coarse Nyquist frequency, moved by fine pixels."""
    sigma = ratio * np.sqrt(-2 * np.log(gain)) / np.pi
    for axis, moved in zip((1, 0), shift, strict=True):
        centres = (np.arange(int(truth.shape[axis] / ratio)) + 0.5) * ratio - 0.5 + moved
        weights = np.exp(-0.5 * ((np.arange(truth.shape[axis]) - centres[:, None]) / sigma) ** 2)
        weights /= weights.sum(axis=1, keepdims=True)
        truth = np.moveaxis(np.tensordot(weights, truth, (1, axis)), 0, axis)
    return truth


def scene(side=256, bands=4, ratio=4, gain=0.3, noise=2, shift=(0, 0), seed=0, pan_gain=0.3):
    """The pan band, the coarse bands, and what their sensor would see at the pan band's size.

    The pan band is off by `shift` pixels across and down.
    """
    radiance, random = land(side, seed), np.random.default_rng(seed)
    response = np.array([0.2, 0.8, 1, 1, 1, 1, 0.9 * (seed % 2), 0])
    pan = seen(radiance @ (response / response.sum()), 2, pan_gain, np.multiply(shift, 2))
    coarse, truth = (seen(radiance[..., BANDS[bands]], at, gain) for at in (2 * ratio, 2))
    pan, coarse = (each + random.normal(0, noise, each.shape) for each in (pan, coarse))
    return tuple(np.rint(each).clip(1, None).astype(np.uint16) for each in (pan, coarse, truth))


def write_map(path, values, pixel, corner=(500_000, 4_000_000), epsg=32633, no_data=None, **more):
    """A GeoTIFF, written without the product's code."""
    keys = (1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, epsg)
    tags = [(33550, "d", 3, (pixel, pixel, 0)), (33922, "d", 6, (0, 0, 0, *corner, 0))]
    tags += [(34735, "H", len(keys), keys), *more.pop("tags", [])]
    tags += [] if no_data is None else [(42113, "s", 0, str(no_data))]
    layout = {"photometric": "minisblack", "planarconfig": "contig" if values.ndim == 3 else None}
    tifffile.imwrite(path, values, extratags=tags, metadata=None, **layout | more)
    return path
